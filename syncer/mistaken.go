package syncer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/kind"
)

// A command can be given a host where it wants a virtual cluster, and the other way round. Whatever the credentials
// may not read here counts as no sign.

// signs tell what a cluster is. One that is nested is both.
type signs struct {
	isTenant bool
	// tenants holds the names of its virtual clusters, by host namespace.
	tenants map[string]string
}

func signsOn(ctx context.Context, api *cluster.API) signs {
	s := signs{tenants: map[string]string{}}
	var leases coordinationv1.LeaseList
	if api.List(ctx, &leases, client.InNamespace(metav1.NamespaceSystem)) == nil && slices.ContainsFunc(leases.Items, election.IsTenantsLease) {
		s.isTenant = true
		return s
	}
	_, _ = api.ListEach(ctx, &coordinationv1.LeaseList{}, func(obj client.Object) {
		if name := fleet.TenantOfLease(obj.(*coordinationv1.Lease)); name != "" {
			s.tenants[obj.GetNamespace()] = name
		}
	}, client.MatchingFieldsSelector{Selector: fleet.NotOfNodes()})
	vClusters, _ := fleet.VClusters(ctx, api, metav1.NamespaceAll)
	for _, key := range vClusters {
		s.tenants[key.Namespace] = key.Name
	}
	return s
}

// noTenant is the error for a host namespace that has no sign of the tenant. where ends in "in".
func noTenant(ctx context.Context, host *cluster.API, where, hostNamespace string) error {
	s := signsOn(ctx, host)
	advice := errors.New("check that and the host's context, or give --name. If the current context is the virtual cluster's, leave --host-namespace out")
	if nearest, _ := words.Nearest(hostNamespace, slices.Sorted(maps.Keys(s.tenants))); s.isTenant {
		advice = ErrHostIsTenant
	} else if nearest != "" {
		advice = fmt.Errorf("the nearest is %s, with --host-namespace %s. For one that has never run, give --name", s.tenants[nearest], nearest)
	}
	return fmt.Errorf("no virtual cluster was found %s host namespace %s: %w", where, hostNamespace, advice)
}

// refuseHost keeps a command that has only one cluster from showing a host's own objects as a virtual cluster's.
func refuseHost(ctx context.Context, api *cluster.API) error {
	s := signsOn(ctx, api)
	if len(s.tenants) == 0 {
		return nil
	}
	namespaces := slices.Sorted(maps.Keys(s.tenants))
	return fmt.Errorf("this kubeconfig leads to a host cluster, not to a virtual one: choose one of its virtual clusters with --host-namespace (%s), or list them with `volbridge tenants`",
		kind.Listed(namespaces))
}
