package main

import (
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/syncer"
)

func newTenantsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tenants",
		Short: "List every virtual cluster of a host, and the storage that it has there",
		Long: `List every virtual cluster of a host, present or departed: its syncer, its PVCs, what is stuck or orphaned,
and the disks that have outlived their PVCs. It needs only the host's kubeconfig, and writes nothing.`,
		Example: `  volbridge tenants
  volbridge tenants --host-namespace team-a --host-namespace team-b -o wide`,
		Args: cobra.NoArgs,
	}
	var (
		options syncer.TenantsOptions
		host    clusterOptions
	)
	flags, output := cmd.Flags(), addTableFlags(cmd, "wide")
	flags.StringVar(&host.HostKubeconfig, "host-kubeconfig", "", "kubeconfig `file` of the host, also spelt --kubeconfig (default: in-cluster, then $KUBECONFIG or ~/.kube/config)")
	flags.StringVar(&host.HostContext, "host-context", "", "`context` in that kubeconfig, also spelt --context (default: its current one)")
	flags.StringSliceVarP(&options.Namespaces, "host-namespace", "n", nil, "only the virtual clusters in this `namespace` of the host; may be repeated")
	all := flags.BoolP("all-namespaces", "A", false, "look in all of the host's namespaces, even if one is given")
	exitCode := flags.Bool("exit-code", false, "exit 1 if a syncer has stopped, or anything is stuck, orphaned, held or leaked")
	addRequestTimeoutFlag(flags, &host)
	flags.DurationVar(&options.ConnectTimeout, "connect-timeout", 5*time.Second, "how long to wait for the host to answer")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if slices.Contains([]string{"kubeconfig", "context", "namespace"}, name) {
			name = "host-" + name
		}
		return pflag.NormalizedName(name)
	})
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch _, err := applyVariables(flags); {
		case err != nil:
			return err
		case options.ConnectTimeout < 0:
			return usageErrorf("--connect-timeout must not be negative")
		case *all:
			options.Namespaces = nil
		}
		if options.Output, err = output.output(cmd); err != nil {
			return err
		}
		options.Namespaces = slices.Compact(slices.Sorted(slices.Values(options.Namespaces)))
		for _, namespace := range options.Namespaces {
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				return usageErrorf("%q is not a valid namespace", namespace)
			}
		}
		newLogger(io.Discard, slog.LevelError)
		config, namespace, err := host.hostKubeconfig()
		options.Host, options.ContextNamespace = func() (*rest.Config, error) { return config, err }, namespace
		needAttention, failure := syncer.Tenants(cmd.Context(), options)
		if failure == nil && needAttention && *exitCode {
			return errSilent
		}
		return failure
	}
	return cmd
}
