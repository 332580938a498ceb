package syncer

import (
	"context"
	"errors"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/engine"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
)

var errNoLongerExcluded = errors.New("this control plane is no longer kept from the data")

// standAside tells the tenant that another control plane owns the data, until that changes. It has no way to the host.
func (r *runner) standAside(ctx context.Context, connected *cluster.Clusters) error {
	r.logger().Warn("not syncing: " + election.ErrExcluded.Error() + "; `volbridge handover` moves it here")
	clusters := cluster.New(connected.Clone(), connected.Tenant, nil)

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go poll(ctx, localInterval, cancel, func() error {
		if excluded, err := clusters.Leases().IsExcluded(ctx); err == nil && !excluded {
			return errNoLongerExcluded
		}
		return nil
	})
	// To the metrics, this process does not sync.
	unserved, err := metrics.New(nil, kinds.Table())
	if err != nil {
		return err
	}
	unserved.Start(clusters)
	evaluator := &kinds.Evaluator{Kinds: clusters.Kinds, Env: clusters.Env, Halt: kinds.Excluded(clusters.Env)}
	return engine.New(clusters, evaluator, r.logger(), unserved).Run(ctx, r.Ready)
}
