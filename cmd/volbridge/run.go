package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newRunCommand() *cobra.Command {
	var run syncer.RunOptions
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Sync PVCs, PVs, StorageClasses and snapshots between a virtual cluster and its host",
		Args:  cobra.NoArgs,
	}
	clusters, process := addClusterFlags(cmd), addDaemonFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&run.AdmissionAddress, "admission-addr", "", "for a vCluster, which deletes the PVs that volbridge does not label at admission: the webhook's `address`, as the virtual cluster's API server reaches it (default: no admission objects)")
	flags.BoolVar(&run.LeaderElect, "leader-elect", false, "for one of several replicas: wait in turn for the Lease volbridge-NAME in the host namespace, and do not take it at once from another syncer of this control plane")
	flags.BoolVar(&clusters.sidecar, "sidecar", false, "stay up and ready if the settings are not valid, so as not to take the pod down: sync nothing, and say why")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		loaded, err := clusters.load(cmd)
		if err != nil {
			return err
		}
		options, err := loaded.forRun()
		if err != nil {
			return err
		}
		shrinkFootprint(syncerHeapGrowth)
		defer process.stop()
		if err := process.start(cmd); err != nil {
			return err
		}
		options.Log = process.log
		for _, note := range loaded.Notes {
			options.Log.Info(note)
		}
		run.Options, run.SettingsFault, run.Ready, run.Metrics = options, clusters.settingsFault, process.ready, process.metrics
		run.Version, run.Instance = buildVersion(), process.instance(run.AdmissionAddress)
		if run.TenantSecret = loaded.VirtualSecret; clusters.sidecar {
			run.TenantSecret = cmp.Or(run.TenantSecret, "vc-"+options.Name)
		}
		return syncer.Run(cmd.Context(), run)
	}
	return cmd
}
