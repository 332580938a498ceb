package syncer

import (
	"context"
	"errors"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
)

var errNoLongerExcluded = errors.New("this control plane is no longer kept from the data")

// standAside tells the tenant that another control plane owns the data, until that changes. It has no way to the host.
func (r *runner) standAside(ctx context.Context, connected *cluster.Clusters) error {
	r.logger().Warn("not syncing: " + election.ErrExcluded.Error() + "; `volbridge handover` moves it here")
	r.teller.hush()
	clusters := cluster.New(connected.Clone(), connected.Tenant, nil)
	return r.runHalted(ctx, clusters, kinds.Excluded(clusters.Env), r.ready, func(ctx context.Context) error {
		if excluded, err := clusters.Leases().IsExcluded(ctx); err == nil && !excluded {
			return errNoLongerExcluded
		}
		return nil
	})
}
