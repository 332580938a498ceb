package main

import (
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/syncer"
)

func newHostCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "host",
		Short: "Run the host controller, which protects the disks of every virtual cluster on a host",
		Long: `Run the host controller, once for a host. It sets Retain on the PV of every virtual cluster's PVC, and on its snapshots'
contents. Data is then deleted only when its owner deletes it. If the host namespace or a host PVC is deleted instead,
the data stays for --keep-for, and "volbridge recover" brings it back.

It needs only the host's kubeconfig, and talks to no virtual cluster.`,
		Args: cobra.NoArgs,
	}
	var options syncer.HostOptions
	load, process, flags := addHostFlags(cmd, &options, &clusterOptions{}), addDaemonFlags(cmd), cmd.Flags()
	flags.StringVar(&options.Namespace, "host-namespace", "", "`namespace` for the controller's Lease (default: that of its pod, or else kube-system)")
	flags.BoolVar(&options.LeaderElect, "leader-elect", false, "for one of several replicas: wait in turn for the Lease volbridge-host.controller")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := load(); err != nil {
			return err
		}
		if options.Namespace != "" && len(validation.IsDNS1123Label(options.Namespace)) > 0 {
			return usageErrorf("%q is not a valid namespace", options.Namespace)
		}
		shrinkFootprint(hostHeapGrowth)
		defer process.stop()
		if err := process.start(cmd); err != nil {
			return err
		}
		options.Log, options.Metrics, options.Ready, options.Instance = process.log, process.metrics, process.ready, process.instance()
		return syncer.RunHost(cmd.Context(), options)
	}
	cmd.AddCommand(newHostReleaseCommand())
	return cmd
}

func newHostReleaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "release",
		Short: "Give every PV and snapshot content its own policy back, after uninstalling the host controller",
		Long: `Give every PV and snapshot content its own policy back, and carry out what was waiting for the host controller.
Syncers then work as they do without one. Data that is being kept for an undelete stays.

Stop the host controller first.`,
		Args: cobra.NoArgs,
	}
	var options syncer.HostOptions
	var host clusterOptions
	load, flags := addHostFlags(cmd, &options, &host), addWriteFlags(cmd)
	addRequestTimeoutFlag(cmd.Flags(), &host)
	timeout := cmd.Flags().Duration("connect-timeout", 10*time.Second, "how long to wait for the host to answer")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := load(); err != nil {
			return err
		}
		newLogger(cmd.ErrOrStderr(), slog.LevelError)
		options.Host = sync.OnceValues(options.Host) // The file may be a pipe.
		repair, err := syncer.ReleaseHost(cmd.Context(), options, *timeout)
		if err != nil {
			return err
		}
		return flags.carryOut(cmd, repair, repairWords{nothing: "The host controller holds nothing.", done: "Released."})
	}
	return cmd
}

// addHostFlags returns what completes options from the flags and their variables.
func addHostFlags(cmd *cobra.Command, options *syncer.HostOptions, host *clusterOptions) (load func() error) {
	addHostKubeconfigFlags(cmd, host)
	cmd.Flags().DurationVar(&options.KeepFor, "keep-for", 7*24*time.Hour,
		"how long data is kept that was deleted on the host, and the most that a virtual cluster's policy.keepDeleted.for gets")
	return func() error {
		if _, err := applyVariables(cmd.Flags()); err != nil {
			return err
		}
		if options.Host = host.hostConfig; options.KeepFor <= 0 {
			return usageErrorf("--keep-for must be more than zero, and is %s", options.KeepFor)
		}
		return nil
	}
}
