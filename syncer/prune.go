package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Prune returns what deletes orphans from the host. It needs the control plane that owns the data, to know what is
// an orphan. tenantGone says that this one is gone for good: then whatever the given tenant, if any, lacks is an orphan.
func Prune(ctx context.Context, o Options, selection Selection, tenantGone bool) (*Repair, error) {
	clusters, tenantErr, err := o.loadForPrune(ctx)
	if err != nil {
		return nil, err
	}
	leadership, err := refuseSecondControlPlane(ctx, clusters)
	if err != nil {
		return nil, err
	}
	onRecord := leadership.Standing == election.Owner || leadership.Standing == election.Unknown && isOnRecord(clusters)
	switch {
	case leadership.Leader != "" && !onRecord:
		return nil, fmt.Errorf("%w; but the syncer %s holds its lease, so the virtual cluster may be alive. Give its kubeconfig, or stop that syncer first. "+
			"After an uninstall, the lease runs out within a minute",
			cmp.Or(tenantErr, errors.New(notOnRecord)), leadership.Leader)
	case tenantErr != nil && !tenantGone:
		return nil, fmt.Errorf("%w; without the virtual cluster there is no telling what is an orphan. If it is gone for good, give --tenant-gone", tenantErr)
	case tenantGone:
		if err := refuseLivingTenant(ctx, clusters, tenantErr); err != nil {
			return nil, err
		}
		clusters.ReadOwnership = nil // The owner is said to be gone.
	}

	notes, err := unseen(clusters)
	if err != nil {
		return nil, err
	}
	if tenantGone && tenantErr == nil {
		notes = append(notes, "The virtual cluster answers, so what it still has is not counted as orphaned.")
	}
	items, err := repairItems(ctx, clusters, repair.Prune, selection, false)
	if err != nil {
		return nil, err
	}
	withRetained := selection
	withRetained.Retained = true
	all, _ := repairItems(ctx, clusters, repair.Prune, withRetained, false) // It fails only where the first did.
	notes = append(notes, leftOutNotes(all, items)...)
	// A claim goes before its volume, and a volume before its class.
	order := func(item repair.Item) int { return slices.Index(clusters.Kinds, clusters.Kinds.Of(item.Kind)) }
	slices.SortStableFunc(items, func(a, b repair.Item) int { return order(b) - order(a) })
	r := newRepair(clusters, repair.PruneNow, items)
	if r.Notes = notes; !onRecord && !tenantGone && len(items) > 0 {
		r.Notes = append(r.Notes, notOnRecord+", so these may not be orphans. Check its kubeconfig. If the control plane that made them is gone for good, give --tenant-gone")
		for i := range r.Items {
			r.Items[i].Blocked, r.Items[i].Effect = true, r.Items[i].Effect+" (only with --tenant-gone)"
		}
	}
	return r, nil
}

// refuseLivingTenant checks the word that the tenant is gone. One that is paused or restarting does not answer either, but still has its Secret.
func refuseLivingTenant(ctx context.Context, clusters *cluster.Clusters, tenantErr error) error {
	if tenantErr == nil {
		_, err := refuseNeighbour(ctx, clusters)
		return err
	}
	lease := &coordinationv1.Lease{}
	if err := clusters.Host.Get(ctx, clusters.Leases().HostKey(), lease); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return fmt.Errorf("reading the Lease on the host: %w", err)
	}
	key := client.ObjectKey{Namespace: clusters.Names.HostNamespace, Name: fleet.SecretOf(clusters.Names.Name, fleet.ReportOn(lease))}
	switch err := clusters.Host.Get(ctx, key, &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}); {
	case apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return fmt.Errorf("--tenant-gone needs to see that the virtual cluster's Secret %s is gone too: %w", key, err)
	}
	return fmt.Errorf("%w; but its Secret %s is still on the host, so it may only be paused or restarting, and nothing was changed. "+
		"Start it, and prune without --tenant-gone. If it is gone for good, delete that Secret first", tenantErr, key)
}

// leftOutNotes tell of what only --retained would take.
func leftOutNotes(all, listed []repair.Item) (notes []string) {
	const how = " `volbridge status` lists them; to delete them, name them or give --retained."
	disks := func(items []repair.Item) int {
		return len(slices.DeleteFunc(slices.Clone(items), func(item repair.Item) bool { return item.Kind != view.Volume }))
	}
	kept := disks(all) - disks(listed)
	if kept > 0 {
		notes = append(notes, fmt.Sprintf("Disks that are kept for an undelete, or for others that need their data, are left out (%d).", kept)+how)
	}
	if snapshots := len(all) - len(listed) - kept; snapshots > 0 {
		notes = append(notes, fmt.Sprintf("Retained snapshots are left out (%d), since a backup may need them.", snapshots)+how)
	}
	return notes
}

// loadForPrune goes on without a tenant that cannot be reached, and says why in tenantErr.
func (o Options) loadForPrune(ctx context.Context) (clusters *cluster.Clusters, tenantErr, err error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	var tenant *cluster.API
	tenantMinor, tenantErr := 0, errors.New("no kubeconfig was given for the virtual cluster")
	if o.Tenant != nil {
		dialCtx, cancel := o.connecting(ctx)
		defer cancel()
		if tenant, tenantMinor, tenantErr = dial(dialCtx, view.Tenant, o.Tenant); tenantErr != nil {
			tenantErr = o.whyUnreachable(ctx, tenantErr)
		}
	}
	dialCtx, cancel := o.connecting(ctx)
	defer cancel()
	if clusters, err = o.withSnapshots().connectHost(dialCtx, tenant, tenantMinor); err != nil {
		return nil, nil, err
	}
	return clusters, tenantErr, clusters.Load(ctx)
}
