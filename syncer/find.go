package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/reach"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// ErrHostIsTenant says that what was taken for the host is a virtual cluster, and has none of its own in the host namespace.
var ErrHostIsTenant = errors.New("the host's context leads to a virtual cluster")

// Lookup is what a command was told of a tenant. Of the Options, Name and Tenant may be empty.
type Lookup struct {
	Options
	// HasSettings says that Settings were given, and are not just the defaults.
	HasSettings bool
	// TenantSecret is "NAME" or "NAME/KEY" of the Secret in the host namespace that has the tenant's kubeconfig.
	// The default is the one that the syncer names, or else vCluster's.
	TenantSecret string
	// TenantServer, if set, is used in place of the server in that kubeconfig, and with no port-forward.
	TenantServer string
	// NeedsSign has Find fail unless the host has the tenant's Lease or Secret, even if Name is given.
	NeedsSign bool
}

// Find completes options from what the syncer has published on the host. A port-forward to the tenant lasts until ctx ends.
// The notes tell of settings that differ from the syncer's.
func Find(ctx context.Context, l Lookup) (o Options, notes []string, err error) {
	asking, cancel := l.connecting(ctx)
	defer cancel()
	host, _, err := dial(asking, view.Host, l.Host)
	if err != nil {
		return o, nil, err
	}
	if o = l.Options; o.Name == "" {
		if o.Name, err = onlyTenantIn(asking, host, o.HostNamespace); err != nil {
			return o, nil, err
		}
	}
	lease := &coordinationv1.Lease{}
	key := election.Leases{Names: translate.Tenant{Name: o.Name, HostNamespace: o.HostNamespace}}.HostKey()
	if err := host.Get(asking, key, lease); apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		lease = nil
	} else if err != nil {
		return o, nil, fmt.Errorf("reading the Lease %s on the host: %w", key, err)
	}
	report := fleet.ReportOn(lease)
	if settings, found := report.SyncersSettings(); found {
		if differences := fleet.Differences(o.Settings, settings); l.HasSettings && len(differences) > 0 {
			notes = append(notes, "these settings differ from the syncer's in "+kind.Listed(differences)+"; give none to use the syncer's")
		} else if o.Settings, o.hasSyncersSettings = settings, true; election.LeadershipOf(lease, time.Now()).Leader != "" {
			o.syncersRights = report.Rights
		}
	}
	if o.Tenant != nil {
		return o, notes, nil
	}
	way := l.wayTo(host, o.Name, report)
	config, unread := way.Kubeconfig(asking)
	if unread != nil && lease == nil && l.NeedsSign && l.Name != "" {
		return o, nil, noTenant(asking, host, "under the name "+o.Name+" in", o.HostNamespace)
	}
	o.Tenant = sync.OnceValues(func() (*rest.Config, error) {
		if unread != nil {
			return nil, fmt.Errorf("%w; give it with --virtual-kubeconfig, or name its Secret with --virtual-secret", unread)
		}
		return l.reachable(ctx, way, config)
	})
	return o, notes, nil
}

func (l Lookup) wayTo(host *cluster.API, name string, report *fleet.Report) reach.Tenant {
	way := reach.Tenant{Host: host, Namespace: l.HostNamespace, Name: name, Secret: l.TenantSecret}
	// The syncer's address goes with the syncer's Secret.
	if report != nil && report.Secret != "" && (way.Secret == "" || way.Secret == report.Secret) {
		way.Secret, way.Server, way.Pod = report.Secret, report.Server, report.Pod
	}
	way.Secret = cmp.Or(way.Secret, fleet.DefaultSecret(name))
	return way
}

func (l Lookup) reachable(ctx context.Context, way reach.Tenant, config *rest.Config) (_ *rest.Config, err error) {
	if way.HostConfig, err = l.Host(); err != nil {
		return nil, err
	}
	if config.Timeout = way.HostConfig.Timeout; l.TenantServer != "" {
		config.Host = l.TenantServer
		return config, nil
	}
	asking, cancel := l.connecting(ctx)
	defer cancel()
	return way.Forwarded(asking, ctx, config)
}

// onlyTenantIn asks the cheapest witness first.
func onlyTenantIn(ctx context.Context, host *cluster.API, namespace string) (string, error) {
	for _, witness := range []func(context.Context, *cluster.API, string) ([]string, error){tenantsByLease, tenantsByData, vClustersIn} {
		switch names, err := witness(ctx, host, namespace); {
		case err != nil && !apierrors.IsForbidden(err):
			return "", err
		case len(names) == 1:
			return names[0], nil
		case len(names) > 1:
			return "", fmt.Errorf("host namespace %s has several virtual clusters (%s): choose one with --name", namespace, strings.Join(names, ", "))
		}
	}
	return "", noTenant(ctx, host, "in", namespace)
}

func tenantsByLease(ctx context.Context, host *cluster.API, namespace string) (names []string, err error) {
	_, err = host.ListEach(ctx, &coordinationv1.LeaseList{}, func(obj client.Object) {
		if name := fleet.TenantOfLease(obj.(*coordinationv1.Lease)); name != "" {
			names = append(names, name)
		}
	}, client.InNamespace(namespace))
	return names, err
}

func tenantsByData(ctx context.Context, host *cluster.API, namespace string) (names []string, err error) {
	read, err := fleet.ReadHost(ctx, host, []string{namespace}, namespace)
	for _, tenant := range fleet.Survey(read, time.Now()) {
		if tenant.Namespace == namespace && tenant.Name != "" && tenant.Syncer != fleet.Absent {
			names = append(names, tenant.Name)
		}
	}
	return names, err
}

// vClustersIn finds the tenants that have never had a syncer.
func vClustersIn(ctx context.Context, host *cluster.API, namespace string) (names []string, err error) {
	found, err := fleet.VClusters(ctx, host, namespace)
	for _, key := range found {
		names = append(names, key.Name)
	}
	return names, err
}
