package main

import (
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config"
)

var settingsVariable = regexp.MustCompile(`^VOLBRIDGE_(SETTINGS|NAMING|(SYNC|POLICY)_\w+)=\s*\S`)

// clusterFlags are the flags of every command that talks to clusters.
type clusterFlags struct {
	configFiles []string
	options     clusterOptions
	// sidecar has settings that are not valid noted in settingsFault, and the defaults taken in their place.
	sidecar       bool
	settingsFault error
}

// clusterOptions is what flags, variables and files say together.
type clusterOptions struct {
	Settings config.Settings
	// HasSettings says that a file or a variable gave any.
	HasSettings bool
	// Notes are for the start-up log: how vCluster values were read, and what can have no effect.
	Notes []string

	Name, HostNamespace               string
	VirtualKubeconfig, HostKubeconfig string
	VirtualContext, HostContext       string
	VirtualServer, VirtualSecret      string
	RequestTimeout                    time.Duration
}

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	f := &clusterFlags{}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.configFiles, "config", nil, "settings or vCluster values `file`; repeat it to merge several, as Helm merges -f")
	flags.StringVar(&f.options.Name, "name", "", "`name` of the virtual cluster; only run needs it where the host namespace has just one")
	flags.StringVar(&f.options.HostNamespace, "host-namespace", "", "the virtual cluster's `namespace` on the host")
	flags.StringVar(&f.options.VirtualKubeconfig, "virtual-kubeconfig", "", "kubeconfig `file` of the virtual cluster")
	flags.StringVar(&f.options.VirtualSecret, "virtual-secret", "", "`NAME[/KEY]` of the Secret in the host namespace that holds that kubeconfig; run only publishes it (default: as published, or vc-NAME)")
	flags.StringVar(&f.options.VirtualServer, "virtual-server", "", "`URL` of the virtual cluster's API, in place of the one in its kubeconfig")
	flags.StringVar(&f.options.VirtualContext, "virtual-context", "", "`context` in the virtual cluster's kubeconfig (default: its current one)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("virtual-context", completeContexts(&f.options.VirtualKubeconfig)))
	addHostKubeconfigFlags(cmd, &f.options)
	return f
}

func addHostKubeconfigFlags(cmd *cobra.Command, options *clusterOptions) {
	flags := cmd.Flags()
	flags.StringVar(&options.HostKubeconfig, "host-kubeconfig", "", "kubeconfig `file` of the host (default: in-cluster, then $KUBECONFIG or ~/.kube/config)")
	flags.StringVar(&options.HostContext, "host-context", "", "`context` in the host's kubeconfig (default: its current one)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("host-context", completeContexts(&options.HostKubeconfig)))
}

// load fills every flag of cmd that was not given from its VOLBRIDGE_* variable, and reads the settings.
func (f *clusterFlags) load(cmd *cobra.Command) (clusterOptions, error) {
	ignored, err := applyVariables(cmd.Flags())
	if err != nil {
		return clusterOptions{}, err
	}
	options := f.options
	options.Settings, options.Notes, err = config.Load(f.configFiles...)
	if err != nil && f.sidecar {
		options.Settings, f.settingsFault = config.Default(), err
	} else if err != nil {
		return clusterOptions{}, err
	}
	options.Notes = append(options.Notes, ignored...)
	options.HasSettings = len(f.configFiles) > 0 || slices.ContainsFunc(os.Environ(), settingsVariable.MatchString)
	return options, nil
}
