package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/volbridge/volbridge/syncer"
)

// forRun returns the way to both clusters, all of which the flags must give.
func (o clusterOptions) forRun() (syncer.Options, error) {
	if o.Name == "" {
		return syncer.Options{}, usageErrorf("--name is required: the name of the virtual cluster")
	}
	options, err := o.given()
	if err == nil && options.Tenant == nil {
		err = usageErrorf("--virtual-kubeconfig or --virtual-context is required")
	}
	return options, err
}

// given returns as much of the way to both clusters as the flags give.
func (o clusterOptions) given() (syncer.Options, error) {
	if o.HostNamespace == "" {
		return syncer.Options{}, usageErrorf("--host-namespace is required: the virtual cluster's namespace on the host")
	}
	options := syncer.Options{Name: o.Name, HostNamespace: o.HostNamespace, Settings: o.Settings, Host: o.hostConfig}
	if o.VirtualKubeconfig != "" || o.VirtualContext != "" {
		options.Tenant = o.tenantConfig
	}
	if err := (syncer.Options{Name: cmp.Or(o.Name, "unknown"), HostNamespace: o.HostNamespace}).Validate(); err != nil {
		return syncer.Options{}, usageErrorf("%w", err)
	}
	return options, o.virtualServerFault()
}

// find asks the host for what the flags leave open.
func (o clusterOptions) find(cmd *cobra.Command, given syncer.Options, needsSign bool) (syncer.Options, error) {
	options, notes, err := syncer.Find(cmd.Context(), syncer.Lookup{
		Options: given, HasSettings: o.HasSettings, TenantSecret: o.VirtualSecret, TenantServer: o.VirtualServer, NeedsSign: needsSign,
	})
	printNotes(cmd, notes)
	return options, err
}

func (o clusterOptions) tenantConfig() (*rest.Config, error) {
	config, _, err := o.tenantKubeconfig()
	return config, err
}

func (o clusterOptions) tenantKubeconfig() (config *rest.Config, namespace string, err error) {
	if config, namespace, err = o.loadKubeconfig(o.VirtualKubeconfig, o.VirtualContext); err == nil {
		config.Host = cmp.Or(o.VirtualServer, config.Host)
	}
	return config, namespace, err
}

func (o clusterOptions) virtualServerFault() error {
	if o.VirtualServer != "" && !strings.HasPrefix(o.VirtualServer, "https://") {
		return usageErrorf("--virtual-server must start with https://, and is %q", o.VirtualServer)
	}
	return nil
}

func (o clusterOptions) hostConfig() (*rest.Config, error) {
	config, _, err := o.hostKubeconfig()
	return config, err
}

func (o clusterOptions) hostKubeconfig() (config *rest.Config, namespace string, err error) {
	if o.HostKubeconfig == "" && o.HostContext == "" {
		if config, err = rest.InClusterConfig(); err == nil {
			config.Timeout = o.RequestTimeout
		}
		if !errors.Is(err, rest.ErrNotInCluster) {
			return config, "", err
		}
	}
	return o.loadKubeconfig(o.HostKubeconfig, o.HostContext)
}

// loadKubeconfig also returns the context's namespace, or "". It never falls back to the cluster that we run in:
// a tenant's kubeconfig that is still empty would otherwise make the host its own tenant.
func (o clusterOptions) loadKubeconfig(file, context string) (config *rest.Config, namespace string, err error) {
	rules := kubeconfigRules(file)
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, "", err
	}
	config, err = clientcmd.NewNonInteractiveClientConfig(*kubeconfig, context, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", fmt.Errorf("no cluster is configured in %v", rules.GetLoadingPrecedence())
	} else if err != nil {
		return nil, "", err
	}
	if current := kubeconfig.Contexts[cmp.Or(context, kubeconfig.CurrentContext)]; current != nil {
		namespace = current.Namespace
	}
	config.Timeout = o.RequestTimeout
	return config, namespace, nil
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
