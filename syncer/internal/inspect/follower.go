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
	// ended is nil until it has started.
	ended chan error
	// woke is when the last wait ended.
	woke time.Time
	// lost says that a wait ended while a mirror was not current.
	lost bool
}

func newFollower(clusters *cluster.Clusters, log *slog.Logger) *follower {
	return &follower{clusters: clusters, log: log, changed: make(chan struct{}, 1), woke: time.Now()}
}

// await waits for a change, and then until the mirrors are current: a look at stale ones could call a pair settled.
// They are followed until the context of the first call ends.
func (f *follower) await(ctx context.Context) error {
	if f.ended == nil {
		f.ended = make(chan error, 1)
		go func() { f.ended <- f.clusters.Follow(ctx, f.log, f) }()
	}
	// Resting for as long as the last look took keeps a large tenant from costing a whole core.
	if err := pause(ctx, min(max(minPause, time.Since(f.woke)), maxPause)); err != nil {
		return err
	}
	for {
		select {
		case <-f.changed:
		case <-time.After(maxPause):
		case <-ctx.Done():
		case err := <-f.ended:
			if err != nil {
				return err
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if f.lost = !f.clusters.Current(view.Tenant) || !f.clusters.Current(view.Host); !f.lost {
			f.woke = time.Now()
			return nil
		}
	}
}

func (f *follower) Relisted(context.Context, view.Side) error { return nil }
func (f *follower) Listed(cluster.Change)                     {}
func (f *follower) Changed(cluster.Change)                    { f.Flipped() }

func (f *follower) Flipped() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
