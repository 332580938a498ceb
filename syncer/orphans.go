package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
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

// Prune returns what deletes orphans from the host. It needs the tenant, to know what is an orphan, unless
// tenantGone is set: then everything of ours on the host is one. A tenant that answers is believed all the same.
func Prune(ctx context.Context, o Options, selection Selection, tenantGone bool) (*Repair, error) {
	clusters, notes, err := o.loadForPrune(ctx, tenantGone)
	if err != nil {
		return nil, err
	}
	hidden, err := unseen(clusters.Env)
	if err != nil {
		return nil, err
	}
	items, err := repairItems(ctx, clusters, repair.Prune, selection, false)
	if err != nil {
		return nil, err
	}
	// A claim goes before its volume, and a volume before its class.
	slices.SortStableFunc(items, func(a, b repair.Item) int { return int(b.Kind) - int(a.Kind) })
	r := newRepair(clusters, repair.PruneNow, items)
	r.Notes = slices.Concat(notes, hidden)
	return r, nil
}

func (o Options) loadForPrune(ctx context.Context, tenantGone bool) (clusters *cluster.Clusters, notes []string, err error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	var tenant *cluster.API
	tenantMinor, tenantErr := 0, errors.New("no kubeconfig was given for the tenant")
	if o.Tenant != nil {
		dialCtx, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		tenant, tenantMinor, tenantErr = dial(dialCtx, world.Tenant, o.Tenant)
	}
	switch {
	case tenantErr != nil && !tenantGone:
		return nil, nil, fmt.Errorf("%w; without the tenant there is no telling what is an orphan. If it is gone for good, give --tenant-gone", tenantErr)
	case tenantErr != nil:
		tenant = nil
	case tenantGone:
		notes = append(notes, "The tenant answers, so what it still has is not counted as orphaned.")
	}
	dialCtx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if clusters, err = o.withSnapshots().connectHost(dialCtx, tenant, tenantMinor); err != nil {
		return nil, nil, err
	}
	return clusters, notes, clusters.Load(ctx)
}
