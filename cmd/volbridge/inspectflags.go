package main

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/syncer"
)

// completionTimeout keeps a shell from hanging on a cluster that does not answer.
const completionTimeout = 3 * time.Second

// inspectFlags are the flags of the commands that only read.
type inspectFlags struct {
	cluster *clusterFlags
	formats []string

	namespace, output, hostUser string
	allNamespaces               bool
	connectTimeout              time.Duration
}

func addInspectFlags(cmd *cobra.Command, formats ...string) *inspectFlags {
	f := &inspectFlags{cluster: addClusterFlags(cmd), formats: formats}
	flags := cmd.Flags()
	flags.StringVarP(&f.namespace, "namespace", "n", "", "`namespace` in the tenant (default: the context's for a named claim, otherwise all)")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "look in all namespaces, even if one is given")
	flags.StringVarP(&f.output, "output", "o", formats[0], "output `format`: "+strings.Join(formats, ", "))
	flags.StringVar(&f.hostUser, "host-as", "", "`user` to impersonate on the host, to see with the syncer's rights: system:serviceaccount:NAMESPACE:NAME")
	flags.DurationVar(&f.connectTimeout, "connect-timeout", 5*time.Second, "how long each cluster has for its first answers")
	// kubectl's own flags mean the cluster that its user works in.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "kubeconfig" || name == "context" {
			name = "virtual-" + name
		}
		return pflag.NormalizedName(name)
	})
	flags.Lookup("virtual-kubeconfig").Usage += ", also spelt --kubeconfig (default: $KUBECONFIG or ~/.kube/config)"
	flags.Lookup("virtual-context").Usage += ", also spelt --context"

	cmd.ValidArgsFunction = f.completion(syncer.CompleteObject)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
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
		return options, usageErrorf("%w", err)
	case !slices.Contains(f.formats, f.output):
		return options, usageErrorf("unknown output format %q: want one of %s", f.output, strings.Join(f.formats, ", "))
	case f.namespace != "" && len(validation.IsDNS1123Label(f.namespace)) > 0:
		return options, usageErrorf("%q is not a valid namespace", f.namespace)
	case f.connectTimeout < 0:
		return options, usageErrorf("--connect-timeout must not be negative")
	}
	// What the Kubernetes libraries log comes back as an error too.
	newLogger(io.Discard, slog.LevelError)
	options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))

	hostGiven := cmp.Or(loaded.HostKubeconfig, loaded.HostContext, f.hostUser) != ""
	if !needsHost && !hostGiven && (loaded.Name+loaded.HostNamespace == "" || !hasOtherHost(loaded, options.Tenant)) {
		return options, nil
	}
	both, _, err := f.cluster.syncerOptions(cmd, false)
	if err != nil {
		return options, err
	}
	if both.Tenant == nil && sameServer(options.Tenant, both.Host) {
		return options, usageErrorf("--virtual-kubeconfig or --virtual-context is required: the current context is the host's")
	}
	if !hostGiven && sameServer(options.Tenant, both.Host) {
		return options, usageErrorf("--host-kubeconfig or --host-context is required: the current context is the tenant's")
	}
	options.Name, options.HostNamespace, options.Settings = both.Name, both.HostNamespace, both.Settings
	options.Host = func() (*rest.Config, error) {
		config, err := both.Host()
		if err == nil && f.hostUser != "" {
			config.Impersonate = rest.ImpersonationConfig{UserName: f.hostUser}
		}
		return config, err
	}
	return options, nil
}

// hasOtherHost reports whether the default way to the host leads anywhere but to the tenant.
func hasOtherHost(loaded clusterOptions, tenant func() (*rest.Config, error)) bool {
	_, err := loaded.hostConfig()
	return err == nil && !sameServer(tenant, loaded.hostConfig)
}

func sameServer(a, b func() (*rest.Config, error)) bool {
	first, firstErr := a()
	second, secondErr := b()
	return firstErr == nil && secondErr == nil && first.Host == second.Host
}

func (f *inspectFlags) tenantOptions(args []string) syncer.InspectOptions {
	file, name := f.cluster.options.VirtualKubeconfig, f.cluster.options.VirtualContext
	options := syncer.InspectOptions{Objects: args, ContextNamespace: metav1.NamespaceDefault, ConnectTimeout: f.connectTimeout}
	options.Tenant = func() (*rest.Config, error) { return loadKubeconfig(file, name) }
	if !f.allNamespaces {
		options.Namespace = f.namespace
	}
	// A kubeconfig that cannot be read is reported when it is used.
	if kubeconfig, err := kubeconfigRules(file).Load(); err == nil {
		if current := kubeconfig.Contexts[cmp.Or(name, kubeconfig.CurrentContext)]; current != nil && current.Namespace != "" {
			options.ContextNamespace = current.Namespace
		}
	}
	return options
}

func (f *inspectFlags) completion(complete func(context.Context, syncer.InspectOptions, string) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
		newLogger(io.Discard, slog.LevelError)
		if _, err := applyVariables(cmd.Flags()); err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		words, err := complete(ctx, f.tenantOptions(args), partial)
		if err != nil {
			cobra.CompDebugln(err.Error(), false)
		}
		if len(words) > 0 && strings.HasSuffix(words[0], "/") {
			return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}
