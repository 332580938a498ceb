package syncer

import (
	"context"
	"fmt"

	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Handover returns what makes the tenant's control plane the owner of the data, in place of another one under the same name.
func Handover(ctx context.Context, o Options) (*Repair, error) {
	clusters, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	isKnown, err := refuseNeighbour(ctx, clusters)
	if err != nil {
		return nil, err
	}
	leases := clusters.Leases()
	leadership, err := leases.Examine(ctx)
	if err != nil {
		return nil, err
	}
	switch {
	case leadership.Standing == election.Owner:
		return &Repair{Items: confirmation(leases, leadership)}, nil
	case !isKnown && (leadership.Leader != "" || leadership.Vacancy != ""):
		return nil, fmt.Errorf("%w for %s in host namespace %s, and no syncer has run for it under those names. Nothing was changed. Check its kubeconfig; if that is right, start its syncer first",
			errStranger, clusters.Names.Name, clusters.Names.HostNamespace)
	}

	r := &Repair{}
	if leadership.Leader == "" && leadership.Vacancy == "" {
		leases.Host = nil
		if r, err = repairEverything(ctx, clusters, repair.HandOver); err != nil || len(r.Items) == 0 && leadership.Standing != election.Excluded {
			return r, err
		}
	}
	effect := "make this control plane the owner of the data"
	if leadership.Leader != "" {
		effect += ", and stop the syncer " + leadership.Leader
	}
	r.Items = append(r.Items, RepairItem{pair: view.Named("Lease", leases.HostKey().Name), Effect: effect, apply: leases.HandOver})
	r.Notes = []string{"volbridge does not stop the other control plane's pods: stop those that use the disks first"}
	return r, nil
}
