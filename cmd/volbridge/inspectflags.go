package main

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/syncer"
)

// inspectFlags are the flags of the commands that can do with the tenant's kubeconfig alone, and of plan.
type inspectFlags struct {
	cluster *clusterFlags
	formats []string

	namespace, output, hostUser string
	allNamespaces               bool
	connectTimeout              time.Duration
}

// addInspectFlags takes no formats for a command that prints no report.
func addInspectFlags(cmd *cobra.Command, formats ...string) *inspectFlags {
	f := &inspectFlags{cluster: addClusterFlags(cmd), formats: formats}
	flags := cmd.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "`namespace` in the virtual cluster (default: the context's for a named PVC, otherwise all)")
	if len(formats) > 0 {
		flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "look in all namespaces, even if one is given")
		flags.StringVarP(&f.output, "output", "o", formats[0], "output `format`: "+strings.Join(formats, ", "))
		flags.StringVar(&f.hostUser, "host-as", "", "`user` to impersonate on the host, to see with the syncer's RBAC permissions: system:serviceaccount:NAMESPACE:NAME")
		cmd.ValidArgsFunction = f.completion(syncer.CompleteObject)
		completeFormats(cmd, formats)
	}
	flags.DurationVar(&f.connectTimeout, "connect-timeout", 5*time.Second, "how long to wait for each cluster to answer")
	// kubectl's own flags mean the cluster that its user works in.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "kubeconfig" || name == "context" {
			name = "virtual-" + name
		}
		return pflag.NormalizedName(name)
	})
	flags.Lookup("virtual-kubeconfig").Usage += ", also spelt --kubeconfig (default: $KUBECONFIG or ~/.kube/config)"
	flags.Lookup("virtual-context").Usage += ", also spelt --context"

	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("namespace", f.completion(syncer.CompleteNamespace)))
	return f
}

// options leaves out the host if nothing names it, unless needsHost.
func (f *inspectFlags) options(cmd *cobra.Command, args []string, needsHost bool) (syncer.InspectOptions, error) {
	loaded, err := f.cluster.load(cmd)
	if err != nil {
		return syncer.InspectOptions{}, err
	}
	options := f.tenantOptions(args)
	options.Out, options.Format, options.Color = cmd.OutOrStdout(), f.output, wantsColor(cmd.OutOrStdout())
	switch err := options.ValidateObjects(); {
	case err != nil:
		return options, usageError{err}
	case len(f.formats) > 0 && !slices.Contains(f.formats, f.output):
		return options, usageErrorf("unknown output format %q: want one of %s", f.output, strings.Join(f.formats, ", "))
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
	given.Host, given.AnswerTimeout, given.Log = host, cmp.Or(f.connectTimeout, time.Minute), options.Log
	found, err := loaded.find(cmd, given, mayDoWithout && same)
	switch {
	case mayDoWithout && same && errors.Is(err, syncer.ErrNoTenant):
		printNotes(cmd, []string{"the current context is taken for the virtual cluster: as a host, it has none in namespace " + loaded.HostNamespace})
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
	options := syncer.InspectOptions{Objects: args, ConnectTimeout: f.connectTimeout, ContextNamespace: metav1.NamespaceDefault}
	if !f.allNamespaces {
		options.Namespace = f.namespace
	}
	rules, name := kubeconfigRules(f.cluster.options.VirtualKubeconfig), f.cluster.options.VirtualContext
	var config *rest.Config
	kubeconfig, err := rules.Load()
	if err == nil {
		if current := kubeconfig.Contexts[cmp.Or(name, kubeconfig.CurrentContext)]; current != nil && current.Namespace != "" {
			options.ContextNamespace = current.Namespace
		}
		config, err = restConfigOf(kubeconfig, name, rules)
	}
	if err == nil {
		config.Host = cmp.Or(f.cluster.options.VirtualServer, config.Host)
	}
	options.Tenant = func() (*rest.Config, error) { return config, err }
	return options
}
