package syncer

import (
	"context"
	"fmt"

	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// unseen says which kinds of orphan our rights hide. Without claims, there is nothing to go on at all.
func unseen(env *world.Env) (notes []string, err error) {
	if !env.Rights.ReadClaims {
		return nil, fmt.Errorf("the host does not let us read the claims of %s: get, list and watch on persistentvolumeclaims are needed", env.Names.Name)
	}
	if !env.Rights.ReadVolumes {
		notes = append(notes, "Host volumes cannot be read, so orphaned volumes are not shown.")
	}
	if !env.Rights.ReadClasses {
		notes = append(notes, "Host classes cannot be read, so orphaned classes are not shown.")
	}
	if env.Rights.APIs.Kinds.Has(world.Snapshot) && !env.Rights.Read.Has(world.Snapshot) {
		notes = append(notes, "Host snapshots cannot be read, so orphaned snapshots are not shown.")
	}
	return notes, nil
}

// Recover returns what makes the tenant's objects again from their orphans on the host, with the volumes and classes
// that selected claims need. A running syncer then binds them to their disks.
func Recover(ctx context.Context, o Options, selection Selection) (*Repair, error) {
	clusters, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := refuseSecondControlPlane(ctx, clusters); err != nil {
		return nil, err
	}
	notes, err := unseen(clusters.Env)
	if err != nil {
		return nil, err
	}
	items, err := repairItems(ctx, clusters, repair.Recover, selection, true)
	if err != nil {
		return nil, err
	}
	r := newRepair(clusters, repair.Recover, items)
	r.Notes = notes
	return r, nil
}
