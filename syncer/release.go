package syncer

import (
	"context"
	"errors"
	"fmt"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/admission"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/repair"
)

const namingStopsVCluster = "vCluster cannot take over PVCs that are synced under `naming: same`: it would look for them under other names"

// PrepareRelease returns what makes the volumes ready for vCluster's own syncers. It comes before vCluster's values change.
func PrepareRelease(ctx context.Context, o Options) (*Repair, error) {
	if o.Settings.Naming != config.NamingVCluster {
		return nil, errors.New(namingStopsVCluster)
	}
	clusters, err := o.loadOwn(ctx)
	if err != nil {
		return nil, err
	}
	return repairEverything(ctx, clusters, repair.PrepareRelease)
}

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
	removals, err := admission.Tenant{API: clusters.Tenant, Log: o.logger()}.Removals(ctx)
	if err != nil {
		return nil, err
	}
	var first []RepairItem
	for _, removal := range removals {
		first = append(first, RepairItem{Kind: removal.Kind, Name: removal.Name, Effect: "delete it", apply: removal.Apply})
	}
	return &Repair{Items: append(first, pairs.Items...), Notes: notes}, nil
}

func handBackNotes(ctx context.Context, clusters *cluster.Clusters) ([]string, error) {
	notes, err := unseen(clusters)
	if err != nil {
		return nil, err
	}
	notes = append(notes, "turn vCluster's own syncers on before this: while its PV sync is off, it deletes the virtual cluster's PVs that no PVC names, "+
		"and deletes and recreates each PVC whose PV was created in the virtual cluster")
	unprepared, err := repairItems(ctx, clusters, repair.PrepareRelease, Selection{}, false)
	if len(unprepared) > 0 {
		notes = append(notes, fmt.Sprintf("some PVs were not prepared (%d): run this with --prepare before vCluster's PV sync is turned on. "+
			"If that is on already, vCluster deletes them from the virtual cluster, and shows them again if it is restarted three minutes later", len(unprepared)))
	}
	return notes, err
}

// Adopt returns what makes a running vCluster's volumes ready for us. It comes before vCluster's values change.
func Adopt(ctx context.Context, o Options) (*Repair, error) {
	clusters, err := o.loadOwn(ctx)
	if err != nil {
		return nil, err
	}
	return repairEverything(ctx, clusters, repair.Adopt)
}

func repairEverything(ctx context.Context, clusters *cluster.Clusters, decide repair.Repair) (*Repair, error) {
	items, err := repairItems(ctx, clusters, decide, Selection{}, false)
	if err != nil {
		return nil, err
	}
	return newRepair(clusters, decide, items), nil
}
