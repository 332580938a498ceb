package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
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

// leftOutNotes tell of what only --retained would take.
func leftOutNotes(all, listed []repair.Item) (notes []string) {
	const how = " `volbridge status` lists them; to delete them, name them or give --retained."
	disks := func(items []repair.Item) int {
		return len(slices.DeleteFunc(slices.Clone(items), func(item repair.Item) bool { return item.Kind != view.Volume }))
	}
	kept := disks(all) - disks(listed)
	if kept > 0 {
		notes = append(notes, fmt.Sprintf("Disks that are kept for an undelete are left out (%d).", kept)+how)
	}
	if snapshots := len(all) - len(listed) - kept; snapshots > 0 {
		notes = append(notes, fmt.Sprintf("Retained snapshots are left out (%d), since a backup may need them.", snapshots)+how)
	}
	return notes
}

const notOnRecord = "the virtual cluster that was given is not the control plane on record"

// isOnRecord reports whether any of the host's records was made for this control plane, or for an object that it has.
func isOnRecord(clusters *cluster.Clusters) bool {
	if clusters.Tenant == nil {
		return false
	}
	tenant := clusters.Cached(context.Background()).View()
	for _, d := range clusters.Kinds.Ranked() {
		for _, host := range clusters.All(view.Collection{Side: view.Host, Kind: d.Kind()}) {
			record := clusters.Names.RecordOf(host)
			if record == nil {
				continue
			}
			paired := tenant.Object(view.Tenant, view.Pair{Kind: d.Kind(), Key: record.Key()})
			if paired != nil && paired.GetUID() == record.UID || record.ControlPlane != "" && record.ControlPlane == clusters.Names.ControlPlane {
				return true
			}
		}
	}
	return false
}

// loadForPrune goes on without a tenant that cannot be reached, and says why in tenantErr.
func (o Options) loadForPrune(ctx context.Context) (clusters *cluster.Clusters, tenantErr, err error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	var tenant *cluster.API
	tenantMinor, tenantErr := 0, errors.New("no kubeconfig was given for the virtual cluster")
	if o.Tenant != nil {
		dialCtx, cancel := o.answering(ctx)
		defer cancel()
		if tenant, tenantMinor, tenantErr = dial(dialCtx, view.Tenant, o.Tenant); tenantErr != nil {
			tenant = nil
		}
	}
	dialCtx, cancel := o.answering(ctx)
	defer cancel()
	if clusters, err = o.withSnapshots().connectHost(dialCtx, tenant, tenantMinor); err != nil {
		return nil, nil, err
	}
	return clusters, tenantErr, clusters.Load(ctx)
}
