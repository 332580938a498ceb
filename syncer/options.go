// Package syncer gives a tenant cluster storage from a host cluster.
package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Options names a tenant and its host.
type Options struct {
	// Name is the virtual cluster's name, and HostNamespace its namespace on the host. Together they are its identity.
	Name, HostNamespace string
	Settings            config.Settings
	// Tenant and Host return the way to each cluster. They are called for each new connection,
	// so that a kubeconfig may appear late, or change.
	Tenant, Host func() (*rest.Config, error)
	// ConnectTimeout is how long a command gives each cluster to show that it is there. With 0, it is a minute.
	ConnectTimeout time.Duration
	// Log gets one line for each change made. With nil, nothing is logged.
	Log *slog.Logger

	// These are set by Find. syncersRights is nil unless a syncer runs with these settings.
	hasSyncersSettings bool
	syncersRights      map[view.Kind]fleet.Right
	// isSyncer is set by Run.
	isSyncer bool
}

// Validate reports a name or host namespace that no host object could be named after.
func (o Options) Validate() error {
	var errs []error
	if faults := validation.IsDNS1123Label(o.Name); len(faults) > 0 {
		errs = append(errs, fmt.Errorf("the name %q is not valid: %s", o.Name, strings.Join(faults, "; ")))
	}
	if faults := validation.IsDNS1123Label(o.HostNamespace); len(faults) > 0 {
		errs = append(errs, fmt.Errorf("the host namespace %q is not valid: %s", o.HostNamespace, strings.Join(faults, "; ")))
	}
	return errors.Join(errs...)
}

func (o Options) logger() *slog.Logger {
	if o.Log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return o.Log
}

func (o Options) connecting(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(o.ConnectTimeout, time.Minute)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
}

// dial reaches one cluster, and returns its minor version.
func dial(ctx context.Context, side view.Side, load func() (*rest.Config, error)) (*cluster.API, int, error) {
	return dialFor(ctx, side, kinds.Table(), load)
}

func dialFor(ctx context.Context, side view.Side, table kind.Table, load func() (*rest.Config, error)) (*cluster.API, int, error) {
	restConfig, err := load()
	if err != nil {
		return nil, 0, fmt.Errorf("the %s's kubeconfig: %w", side.Noun(), err)
	}
	api, err := cluster.Connect(side, table, restConfig)
	if err != nil {
		return nil, 0, err
	}
	minor, err := api.Minor(ctx)
	if err != nil {
		return nil, 0, err
	}
	return api, minor, nil
}

// connect reaches both clusters and finds out our rights. The mirrors that it returns are still empty.
func (o Options) connect(ctx context.Context) (*cluster.Clusters, error) {
	tenant, tenantMinor, err := dial(ctx, view.Tenant, o.Tenant)
	if err != nil {
		return nil, o.whyUnreachable(ctx, err)
	}
	return o.connectHost(ctx, tenant, tenantMinor)
}

// connectHost is connect for a tenant that has been reached already or, with nil, is done without.
func (o Options) connectHost(ctx context.Context, tenant *cluster.API, tenantMinor int) (*cluster.Clusters, error) {
	host, _, err := dial(ctx, view.Host, o.Host)
	if err == nil && tenant != nil {
		err = cluster.RefuseOwnTenant(ctx, tenant, host, o.HostNamespace)
	}
	if err != nil {
		return nil, err
	}
	return o.clustersOf(ctx, tenant, tenantMinor, host)
}

// clustersOf finds out what two clusters serve and allow. One of them may be nil.
func (o Options) clustersOf(ctx context.Context, tenant *cluster.API, tenantMinor int, host *cluster.API) (*cluster.Clusters, error) {
	env, err := view.NewEnv(o.Name, o.HostNamespace, o.Settings, tenantMinor)
	if err == nil && tenant != nil {
		env.Names.ControlPlane, err = tenant.ControlPlane(ctx)
	}
	if err != nil {
		return nil, err
	}
	env.IsCommand = !o.isSyncer
	cmp.Or(tenant, host).Kinds.Want(env)
	if err := cmp.Or(noteLingering(ctx, env, tenant), explore(ctx, env, tenant, host)); err != nil {
		return nil, err
	}
	return cluster.New(env, tenant, host), nil
}

// explore adds to env the APIs that are served, the tenant's virtual node, and our rights. One of the clusters may be nil.
func explore(ctx context.Context, env *view.Env, tenant, host *cluster.API) error {
	if tenant != nil {
		if err := cmp.Or(tenant.Discover(ctx, env), tenant.FindVirtualNode(ctx, env)); err != nil || host == nil {
			return err
		}
	}
	if err := host.Discover(ctx, env); err != nil {
		return err
	}
	return host.AskRights(ctx, env)
}
