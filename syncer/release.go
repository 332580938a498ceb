package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/admission"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/report"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const namingStopsVCluster = "vCluster cannot take over PVCs that are synced under `naming: same` or `naming: k3k`: it would look for them under other names"

// Release returns what lets go of the tenant once the syncer has stopped, so that nothing hangs in Terminating.
// With toVCluster, it also hands each pair to vCluster's own syncers.
func Release(ctx context.Context, o Options, toVCluster bool) (*Repair, error) {
	if toVCluster && o.Settings.Naming != config.NamingVCluster {
		return nil, errors.New(namingStopsVCluster)
	}
	clusters, err := o.loadOwn(ctx)
	if err != nil {
		return nil, err
	}
	decide := repair.Release
	var notes []string
	if toVCluster {
		decide = repair.ReleaseToVCluster
		if _, err := refuseSecondControlPlane(ctx, clusters); err != nil {
			return nil, err
		}
		if notes, err = handBackNotes(ctx, clusters); err != nil {
			return nil, err
		}
	}
	if leader := clusters.Leases().ReadLeadership(ctx).Leader; leader != "" {
		notes = append(notes, fmt.Sprintf("the syncer %q held its lease moments ago; if it still runs, it puts back what this removes", leader))
	}
	pairs, err := repairEverything(ctx, clusters, decide)
	if err != nil {
		return nil, err
	}
	// These go first, or they would put back each label that is taken off.
	removals, err := admission.Tenant{API: clusters.Tenant, Names: clusters.Names.Tenant, Log: o.logger()}.Removals(ctx)
	if err != nil {
		return nil, err
	}
	var first []RepairItem
	for _, removal := range removals {
		first = append(first, RepairItem{pair: view.Named(view.Kind(removal.Kind), removal.Name), Effect: "delete it", apply: removal.Apply})
	}
	last, err := ledgerRemovals(ctx, clusters)
	return &Repair{Items: slices.Concat(first, pairs.Items, last), Notes: append(notes, keptNotes(ctx, clusters)...)}, err
}

func handBackNotes(ctx context.Context, clusters *cluster.Clusters) ([]string, error) {
	notes, err := unseen(clusters)
	if !fleet.VClusterSyncsClaims(ctx, clusters.Host, clusters.Names.Tenant) {
		notes = append(notes, "turn vCluster's own syncers on before this: while its PV sync is off, it deletes the virtual cluster's PVs that no PVC names, "+
			"and deletes and recreates each PVC whose PV was created in the virtual cluster")
	}
	return notes, err
}

// keptNotes tell of the disks that no syncer will undelete or let expire any more.
func keptNotes(ctx context.Context, clusters *cluster.Clusters) []string {
	var names []string
	for _, kept := range clusters.Kinds.Kept(clusters.Cached(ctx).View()) {
		names = append(names, fmt.Sprintf("%s (pv/%s)", client.ObjectKeyFromObject(kept.Claim), kept.Claim.Spec.VolumeName))
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the host goes on keeping the disks of these deleted PVCs: %s. Only a running syncer can undelete them, and only the host controller "+
		"deletes them on time. `volbridge tenants -o wide` lists them, and `volbridge prune --retained --host-namespace %s` deletes them", kind.Listed(names), clusters.Names.HostNamespace)}
}

// ledgerRemovals take away a list that no one keeps true any more.
func ledgerRemovals(ctx context.Context, clusters *cluster.Clusters) (items []RepairItem, err error) {
	entries, err := report.LedgerEntries(ctx, clusters.Tenant, metav1.NamespaceAll, report.LedgerOf(clusters.Names.Tenant))
	for _, entry := range entries {
		items = append(items, RepairItem{
			pair: view.Pair{Kind: "ConfigMap", Key: client.ObjectKeyFromObject(&entry)}, Effect: "delete it; the disk that it tells of stays",
			apply: func(ctx context.Context) error { return client.IgnoreNotFound(clusters.Tenant.Delete(ctx, &entry)) },
		})
	}
	return items, err
}

// Adopt returns what makes a running vCluster's volumes ready for us. It comes before vCluster's values change.
func Adopt(ctx context.Context, o Options) (*Repair, error) {
	clusters, err := o.loadOwn(ctx)
	if err != nil {
		return nil, err
	}
	return repairEverything(ctx, clusters, repair.PrepareTakeover)
}

func repairEverything(ctx context.Context, clusters *cluster.Clusters, decide repair.Repair) (*Repair, error) {
	items, err := repairItems(ctx, clusters, decide, Selection{}, false)
	if err != nil {
		return nil, err
	}
	return newRepair(clusters, decide, items), nil
}
