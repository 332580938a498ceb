package syncer

import (
	"context"
	"fmt"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/repair"
)

// Handover returns what makes the tenant's control plane the owner of the data, in place of another one under the same name.
func Handover(ctx context.Context, o Options) (*Repair, error) {
	clusters, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	leases := clusters.Leases()
	leadership, err := leases.Examine(ctx)
	if err != nil {
		return nil, err
	}
	if leadership.Standing == election.Owner {
		return &Repair{}, nil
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
	r.Items = append(r.Items, RepairItem{Kind: "lease", Name: leases.HostKey().Name, Effect: effect, apply: leases.HandOver})
	r.Notes = []string{"volbridge does not stop the other control plane's pods: stop those that use the disks first"}
	return r, nil
}

// refuseSecondControlPlane keeps a command from changing the host for a control plane that does not own the data.
func refuseSecondControlPlane(ctx context.Context, clusters *cluster.Clusters) (election.Leadership, error) {
	leadership, err := clusters.Leases().Examine(ctx)
	if err == nil && leadership.Standing == election.Excluded {
		err = fmt.Errorf("%w, so nothing was changed. Check the virtual cluster's kubeconfig; `volbridge handover` moves the data to the control plane that it leads to", election.ErrExcluded)
	}
	return leadership, err
}
