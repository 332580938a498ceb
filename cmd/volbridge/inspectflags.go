package main

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/syncer"
)

// inspectFlags are the flags of the commands that can do with the tenant's kubeconfig alone, and of plan.
type inspectFlags struct {
	cluster *clusterFlags
	*outputFlags

	namespace, hostUser string
	selector            labels.Selector
	allNamespaces       bool
	connectTimeout      time.Duration
}

// addReportFlags is for the commands that only read.
func addReportFlags(cmd *cobra.Command, output *outputFlags) *inspectFlags {
	f, flags := addInspectFlags(cmd, output), cmd.Flags()
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "look in all namespaces, even if one is given")
	flags.StringVar(&f.hostUser, "host-as", "", "`user` to impersonate on the host, to see with the syncer's RBAC permissions: system:serviceaccount:NAMESPACE:NAME")
	cmd.ValidArgsFunction = f.completion(syncer.CompleteObject)
	return f
}

func addInspectFlags(cmd *cobra.Command, output *outputFlags) *inspectFlags {
	f, flags := &inspectFlags{cluster: addClusterFlags(cmd), outputFlags: output}, cmd.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "`namespace` in the virtual cluster (default: the context's for a named PVC, otherwise all)")
	addSelectorFlag(flags, &f.selector)
	addRequestTimeoutFlag(flags, &f.cluster.options)
	flags.DurationVar(&f.connectTimeout, "connect-timeout", 5*time.Second, "how long to wait for each cluster to answer")
	takeKubectlsFlags(flags)

	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("namespace", f.completion(syncer.CompleteNamespace)))
	return f
}

// takeKubectlsFlags has kubectl's own flags mean the cluster that its user works in.
func takeKubectlsFlags(flags *pflag.FlagSet) {
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "kubeconfig" || name == "context" {
			name = "virtual-" + name
		}
		return pflag.NormalizedName(name)
	})
	flags.Lookup("virtual-kubeconfig").Usage += ", also spelt --kubeconfig (default: $KUBECONFIG or ~/.kube/config)"
	flags.Lookup("virtual-context").Usage += ", also spelt --context"
}

// options leaves out the host if nothing names it, unless needsHost.
func (f *inspectFlags) options(cmd *cobra.Command, args []string, needsHost bool) (syncer.InspectOptions, error) {
	loaded, err := f.cluster.load(cmd)
	if err != nil {
		return syncer.InspectOptions{}, err
	}
	options := f.tenantOptions(args)
	if options.Output, err = f.output(cmd); err != nil {
		return options, err
	}
	switch err := options.ValidateObjects(); {
	case err != nil:
		return options, usageError{err}
	case f.namespace != "" && len(validation.IsDNS1123Label(f.namespace)) > 0:
		return options, usageErrorf("%q is not a valid namespace", f.namespace)
	case loaded.virtualServerFault() != nil:
		return options, loaded.virtualServerFault()
	case f.connectTimeout < 0:
		return options, usageErrorf("--connect-timeout must not be negative")
	}
	// What the Kubernetes libraries log comes back as an error too.
	newLogger(io.Discard, slog.LevelError)
	options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))

	printNotes(cmd, loaded.Notes)
	return f.withHost(cmd, options, loaded, needsHost)
}

func (f *inspectFlags) withHost(cmd *cobra.Command, options syncer.InspectOptions, loaded clusterOptions, needsHost bool) (syncer.InspectOptions, error) {
	// Each file is read once, because it may be a pipe.
	host := sync.OnceValues(loaded.hostConfig)
	hostGiven, tenantGiven := cmp.Or(loaded.HostKubeconfig, loaded.HostContext, f.hostUser) != "", cmp.Or(loaded.VirtualKubeconfig, loaded.VirtualContext) != ""
	mayDoWithout := !needsHost && !hostGiven
	if mayDoWithout && (loaded.Name+loaded.HostNamespace == "" || !configured(host)) {
		return options, nil
	}
	same := sameServer(options.Tenant, host)
	if mayDoWithout && same && (tenantGiven || loaded.HostNamespace == "") {
		return options, nil
	}
	given, err := loaded.given()
	switch {
	case err != nil:
		return options, err
	case same && tenantGiven && !hostGiven:
		return options, usageErrorf("--host-kubeconfig or --host-context is required: the current context is the virtual cluster's")
	case tenantGiven || !same && configured(options.Tenant):
		given.Tenant = options.Tenant
	}
	given.Host, given.ConnectTimeout, given.Log = host, f.connectTimeout, options.Log
	found, err := loaded.find(cmd, given, mayDoWithout && same)
	switch {
	case mayDoWithout && same && errors.Is(err, syncer.ErrHostIsTenant):
		printNotes(cmd, []string{"the current context is a virtual cluster, so --host-namespace is not used"})
		return options, nil
	case err != nil:
		return options, err
	case given.Tenant == nil:
		options.ContextNamespace = metav1.NamespaceDefault // The context's is one of the host's.
	}
	options.Options = found
	options.Host = func() (*rest.Config, error) {
		config, err := host()
		if err == nil && f.hostUser != "" {
			config = rest.CopyConfig(config)
			config.Impersonate = rest.ImpersonationConfig{UserName: f.hostUser}
		}
		return config, err
	}
	return options, nil
}

func configured(cluster func() (*rest.Config, error)) bool {
	_, err := cluster()
	return err == nil
}

func sameServer(a, b func() (*rest.Config, error)) bool {
	first, firstErr := a()
	second, secondErr := b()
	return firstErr == nil && secondErr == nil && first.Host == second.Host
}

func (f *inspectFlags) tenantOptions(args []string) syncer.InspectOptions {
	config, namespace, err := f.cluster.options.tenantKubeconfig()
	options := syncer.InspectOptions{Objects: args, Selector: f.selector, ContextNamespace: namespace}
	options.Tenant, options.ConnectTimeout = func() (*rest.Config, error) { return config, err }, f.connectTimeout
	if !f.allNamespaces {
		options.Namespace = f.namespace
	}
	return options
}
