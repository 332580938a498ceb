package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/volbridge/volbridge/syncer"
)

// syncerOptions turns a command's flags into the way to both clusters. needsTenant makes its kubeconfig required.
func (f *clusterFlags) syncerOptions(cmd *cobra.Command, needsTenant bool) (syncer.Options, []string, error) {
	loaded, err := f.load(cmd)
	if err != nil {
		return syncer.Options{}, nil, err
	}
	options, err := loaded.syncerOptions(needsTenant)
	return options, loaded.Notes, err
}

func (o clusterOptions) syncerOptions(needsTenant bool) (syncer.Options, error) {
	var err error
	switch {
	case o.Name == "":
		err = usageErrorf("--name is required: the name of the virtual cluster")
	case o.HostNamespace == "":
		err = usageErrorf("--host-namespace is required: the virtual cluster's namespace on the host")
	case needsTenant && o.VirtualKubeconfig == "" && o.VirtualContext == "":
		err = usageErrorf("--virtual-kubeconfig or --virtual-context is required")
	default:
		err = o.virtualServerFault()
	}
	if err != nil {
		return syncer.Options{}, err
	}
	options := syncer.Options{Name: o.Name, HostNamespace: o.HostNamespace, Settings: o.Settings, Host: o.hostConfig}
	if o.VirtualKubeconfig != "" || o.VirtualContext != "" {
		options.Tenant = o.tenantConfig
	}
	if err := options.Validate(); err != nil {
		return syncer.Options{}, usageErrorf("%w", err)
	}
	return options, nil
}

func (o clusterOptions) tenantConfig() (*rest.Config, error) {
	config, err := loadKubeconfig(o.VirtualKubeconfig, o.VirtualContext)
	if err == nil && o.VirtualServer != "" {
		config.Host = o.VirtualServer
	}
	return config, err
}

func (o clusterOptions) virtualServerFault() error {
	if o.VirtualServer != "" && !strings.HasPrefix(o.VirtualServer, "https://") {
		return usageErrorf("--virtual-server must start with https://, and is %q", o.VirtualServer)
	}
	return nil
}

func (o clusterOptions) hostConfig() (*rest.Config, error) {
	if o.HostKubeconfig == "" && o.HostContext == "" {
		if config, err := rest.InClusterConfig(); !errors.Is(err, rest.ErrNotInCluster) {
			return config, err
		}
	}
	return loadKubeconfig(o.HostKubeconfig, o.HostContext)
}

// loadKubeconfig never falls back to the cluster that we run in: a tenant's kubeconfig that is still empty
// would otherwise make the host its own tenant.
func loadKubeconfig(file, context string) (*rest.Config, error) {
	rules := kubeconfigRules(file)
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, err
	}
	return restConfigOf(kubeconfig, context, rules)
}

func restConfigOf(kubeconfig *clientcmdapi.Config, context string, rules *clientcmd.ClientConfigLoadingRules) (*rest.Config, error) {
	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, context, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("no cluster is configured in %v", rules.GetLoadingPrecedence())
	}
	return config, err
}

func kubeconfigRules(file string) *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = file, nil
	return rules
}

// newLogger returns the program's logger, and sends the Kubernetes libraries' lines to it too.
func newLogger(w io.Writer, level slog.Level) *slog.Logger {
	return loggerOf(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
}

func loggerOf(handler slog.Handler) *slog.Logger {
	log := slog.New(handler)
	klog.SetSlogLogger(log)
	ctrllog.SetLogger(logr.FromSlogHandler(log.Handler()))
	return log
}
