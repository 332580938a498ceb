package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/volbridge/volbridge/config"
)

// clusterFlags are the flags of every command that talks to clusters.
type clusterFlags struct {
	configFiles []string
	options     clusterOptions
}

// clusterOptions is what flags, variables and files say together.
type clusterOptions struct {
	Settings config.Settings
	// Notes are for the start-up log: how vCluster values were read, and what can have no effect.
	Notes []string

	Name, HostNamespace               string
	VirtualKubeconfig, HostKubeconfig string
	VirtualContext, HostContext       string
	VirtualServer                     string
}

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	f := &clusterFlags{}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.configFiles, "config", nil, "settings or vCluster values `file`; repeat it to merge several, as Helm merges -f")
	flags.StringVar(&f.options.Name, "name", "", "`name` of the virtual cluster")
	flags.StringVar(&f.options.HostNamespace, "host-namespace", "", "the virtual cluster's `namespace` on the host")
	flags.StringVar(&f.options.VirtualKubeconfig, "virtual-kubeconfig", "", "kubeconfig `file` of the virtual cluster")
	flags.StringVar(&f.options.VirtualServer, "virtual-server", "", "`URL` of the virtual cluster's API, in place of the one in its kubeconfig")
	flags.StringVar(&f.options.HostKubeconfig, "host-kubeconfig", "", "kubeconfig `file` of the host (default: in-cluster, then $KUBECONFIG or ~/.kube/config)")
	flags.StringVar(&f.options.VirtualContext, "virtual-context", "", "`context` in the virtual cluster's kubeconfig (default: its current one)")
	flags.StringVar(&f.options.HostContext, "host-context", "", "`context` in the host's kubeconfig (default: its current one)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("virtual-context", completeContexts(&f.options.VirtualKubeconfig)))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("host-context", completeContexts(&f.options.HostKubeconfig)))
	return f
}

func completeContexts(file *string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		if _, err := applyVariables(cmd.Flags()); err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		kubeconfig, err := kubeconfigRules(*file).Load()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.Sorted(maps.Keys(kubeconfig.Contexts)), cobra.ShellCompDirectiveNoFileComp
	}
}

// load fills every flag of cmd that was not given from its VOLBRIDGE_* variable, and reads the settings.
func (f *clusterFlags) load(cmd *cobra.Command) (clusterOptions, error) {
	ignored, err := applyVariables(cmd.Flags())
	if err != nil {
		return clusterOptions{}, err
	}
	options := f.options
	options.Settings, options.Notes, err = config.Load(f.configFiles...)
	if err != nil {
		return clusterOptions{}, err
	}
	options.Notes = append(options.Notes, ignored...)
	return options, nil
}

// applyVariables returns a note for each variable that it will not obey.
func applyVariables(flags *pflag.FlagSet) (notes []string, err error) {
	// A variable left over in a shell must never consent to a deletion.
	consent := []string{"yes", "all", "tenant-gone"}

	v := viper.NewWithOptions(viper.EnvKeyReplacer(strings.NewReplacer("-", "_")))
	v.SetEnvPrefix("volbridge")
	v.AutomaticEnv()
	if err := v.BindPFlags(flags); err != nil {
		return nil, err
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if err != nil || flag.Changed || flag.Name == "help" || !v.IsSet(flag.Name) {
			return
		}
		variable := "VOLBRIDGE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if slices.Contains(consent, flag.Name) {
			notes = append(notes, fmt.Sprintf("%s is ignored: give --%s on the command line", variable, flag.Name))
		} else if setErr := flags.Set(flag.Name, v.GetString(flag.Name)); setErr != nil {
			err = usageErrorf("%s: %w", variable, setErr)
		}
	})
	return notes, err
}
