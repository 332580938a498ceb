package inspect

import (
	"context"
	"log/slog"
	"time"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	// minPause lets a burst of changes be seen in one look.
	minPause = 300 * time.Millisecond
	// maxPause is for what changes unwatched: pods, quotas and the time.
	maxPause = 2 * time.Second
)

// follower keeps the mirrors current from the first wait on. Most commands need only one look, and never start it.
type follower struct {
	clusters *cluster.Clusters
	log      *slog.Logger
	changed  chan struct{}
	// following is nil until it has started, and ends with the cause for which it has stopped.
	following context.Context
	// woke is when the last wait ended.
	woke time.Time
	// lost says that a wait ended while a mirror was not current.
	lost bool
}

// await waits for a change, and then until the mirrors are current: a look at stale ones could call a pair settled.
// They are followed until the context of the first call ends.
func (f *follower) await(ctx context.Context) error {
	if f.following == nil {
		following, stop := context.WithCancelCause(ctx)
		f.following, f.changed = following, make(chan struct{}, 1)
		go func() { stop(f.clusters.Follow(following, f.log, f.note, func(context.Context) error { return nil })) }()
	}
	// Resting for as long as the last look took keeps a large tenant from costing a whole core.
	if err := pause(f.following, min(max(minPause, time.Since(f.woke)), maxPause), nil); err != nil {
		return err
	}
	if err := pause(f.following, maxPause, f.changed); err != nil {
		return err
	}
	f.lost = !f.clusters.Current(view.Tenant, view.Host) && !f.clusters.Await(f.following, view.Tenant, view.Host)
	f.woke = time.Now()
	return context.Cause(f.following)
}

func (f *follower) note(cluster.Change) {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

// pause ends early at a signal. With nil, none comes.
func pause(ctx context.Context, d time.Duration, signal <-chan struct{}) error {
	select {
	case <-ctx.Done():
	case <-signal:
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
