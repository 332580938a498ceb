package syncer

import (
	"context"
	"fmt"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// unseen says which kinds of orphan our rights hide. Without claims, there is nothing to go on at all.
func unseen(clusters *cluster.Clusters) (notes []string, err error) {
	if !clusters.Access[view.Claim].Read {
		return nil, fmt.Errorf("the host does not allow reading the PVCs of %s: get, list and watch on persistentvolumeclaims are needed", clusters.Names.Name)
	}
	for _, d := range clusters.Kinds.Ranked() {
		if clusters.Serves(view.Host, d.Kind()) && !clusters.Access[d.Kind()].Read {
			notes = append(notes, fmt.Sprintf("The host's %s cannot be read, so their orphans are not shown.", d.Resource))
		}
	}
	return notes, nil
}

// Recover returns what makes the tenant's objects again from their orphans on the host, with the volumes and classes
// that selected claims need. A running syncer then binds them to their disks.
func Recover(ctx context.Context, o Options, selection Selection) (*Repair, error) {
	clusters, err := o.loadOwn(ctx)
	if err != nil {
		return nil, err
	}
	leadership, err := refuseSecondControlPlane(ctx, clusters)
	if err != nil {
		return nil, err
	}
	notes, err := unseen(clusters)
	if err != nil {
		return nil, err
	}
	items, err := repairItems(ctx, clusters, repair.Recover, selection, true)
	if err != nil {
		return nil, err
	}
	r := newRepair(clusters, repair.Recover, items)
	if r.Notes = notes; len(items) > 0 {
		r.Items = append(r.Items, confirmation(clusters.Leases(), leadership)...)
	}
	return r, nil
}
