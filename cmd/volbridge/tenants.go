package main

import (
	"cmp"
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
	flags, formats := cmd.Flags(), []string{"text", "wide", "json", "yaml"}
	flags.StringVar(&host.HostKubeconfig, "host-kubeconfig", "", "kubeconfig `file` of the host, also spelt --kubeconfig (default: in-cluster, then $KUBECONFIG or ~/.kube/config)")
	flags.StringVar(&host.HostContext, "host-context", "", "`context` in that kubeconfig, also spelt --context (default: its current one)")
	flags.StringSliceVarP(&options.Namespaces, "host-namespace", "n", nil, "only the virtual clusters in this `namespace` of the host; may be repeated")
	flags.StringVarP(&options.Format, "output", "o", formats[0], "output `format`: text, wide, json or yaml")
	flags.DurationVar(&options.ConnectTimeout, "connect-timeout", 5*time.Second, "how long to wait for the host to answer")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if slices.Contains([]string{"kubeconfig", "context", "namespace"}, name) {
			name = "host-" + name
		}
		return pflag.NormalizedName(name)
	})
	completeFormats(cmd, formats)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch _, err := applyVariables(flags); {
		case err != nil:
			return err
		case !slices.Contains(formats, options.Format):
			return usageErrorf("unknown output format %q: want text, wide, json or yaml", options.Format)
		case options.ConnectTimeout < 0:
			return usageErrorf("--connect-timeout must not be negative")
		}
		options.Namespaces = slices.Compact(slices.Sorted(slices.Values(options.Namespaces)))
		for _, namespace := range options.Namespaces {
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				return usageErrorf("%q is not a valid namespace", namespace)
			}
		}
		newLogger(io.Discard, slog.LevelError)
		config, err := host.hostConfig()
		options.Host = func() (*rest.Config, error) { return config, err }
		if kubeconfig, err := kubeconfigRules(host.HostKubeconfig).Load(); err == nil {
			if current := kubeconfig.Contexts[cmp.Or(host.HostContext, kubeconfig.CurrentContext)]; current != nil {
				options.ContextNamespace = current.Namespace
			}
		}
		options.Out, options.Color = cmd.OutOrStdout(), wantsColor(cmd.OutOrStdout())
		return syncer.Tenants(cmd.Context(), options)
	}
	return cmd
}
