// Package engine runs the loop: it wakes a pair when something that it read has changed, applies its plan,
// and reports its verdict.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
	"github.com/volbridge/volbridge/syncer/internal/report"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	workers = 8

	// A refused write is tried again within seconds, however long it has been refused,
	// but all such retries together stay within a rate that a host can bear.
	minRetry         = 50 * time.Millisecond
	maxRetry         = 4 * time.Second
	retriesPerSecond = 20

	// tidyEvery is how long a watch may outlast the need for it.
	tidyEvery = 10 * time.Second
	// Retries and the first pass over every pair give way to fresh changes.
	background = -100
)

// Engine syncs one tenant.
type Engine struct {
	clusters  *cluster.Clusters
	evaluator *kinds.Evaluator
	log       *slog.Logger
	metrics   *metrics.Metrics
	reporter  *report.Reporter
	board     *report.Board
	readers   *readers
	queue     priorityqueue.PriorityQueue[view.Pair]
	workers   int

	// Each sort of failure has its own count, so that one neither keeps another out of the log nor uses up its tries.
	conflicts, failures, restless workqueue.TypedRateLimiter[view.Pair]
	retryRate                     *rate.Limiter

	// stop ends Run.
	stop context.CancelCauseFunc
}

// New returns an Engine that is ready to run, once.
func New(clusters *cluster.Clusters, evaluator *kinds.Evaluator, log *slog.Logger, metrics *metrics.Metrics) *Engine {
	e := &Engine{
		clusters:  clusters,
		evaluator: evaluator,
		log:       log,
		metrics:   metrics,
		readers:   newReaders(),
		queue:     priorityqueue.New[view.Pair](""),
		workers:   workers,
		conflicts: workqueue.NewTypedItemExponentialFailureRateLimiter[view.Pair](minRetry, maxRetry),
		failures:  workqueue.NewTypedItemExponentialFailureRateLimiter[view.Pair](minRetry, maxRetry),
		restless:  workqueue.NewTypedItemFastSlowRateLimiter[view.Pair](minRetry, cluster.OverrideLifetime, restlessTries),
		retryRate: rate.NewLimiter(retriesPerSecond, 2*retriesPerSecond),
	}
	e.reporter = report.New(clusters.Tenant, clusters.Kinds, e.applyQuietly, log)
	e.board = report.NewBoard(e.reporter, clusters.Tenant, clusters.Names.Tenant)
	return e
}

// Run syncs until ctx ends, or until a cluster keeps denying us. It calls ready once both clusters have been read.
func (e *Engine) Run(ctx context.Context, ready func()) error {
	stopped, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	e.stop = stop
	group, ctx := errgroup.WithContext(stopped)
	context.AfterFunc(ctx, e.queue.ShutDown)
	group.Go(func() error { return e.clusters.Follow(ctx, e.log, e.changed, e.checkDatastore) })
	if e.clusters.Await(ctx, view.Tenant, view.Host) {
		ready()
		e.wake(background, e.clusters.ConfiguredPairs())
		if e.workers > 0 && e.evaluator.Halt.OK() {
			group.Go(func() error {
				if e.clusters.Tenant != nil {
					wait.UntilWithContext(ctx, func(ctx context.Context) { e.board.Post(ctx, e.queue.Len() == 0) }, time.Second)
				}
				return nil
			})
			group.Go(func() error {
				wait.Until(e.tidy, tidyEvery, ctx.Done())
				return nil
			})
		}
		for range e.workers {
			group.Go(func() error {
				e.work(ctx)
				return nil
			})
		}
	}
	return cmp.Or(group.Wait(), context.Cause(stopped))
}

func (e *Engine) work(ctx context.Context) {
	for {
		pair, shutDown := e.queue.Get()
		// A tenant that we lost touch with may be back on another datastore, and no mirror of the old one may be
		// mixed with one of the new. Without the host we go on, because its absence has to be told to the tenant.
		if shutDown || !e.clusters.Await(ctx, view.Tenant) {
			return
		}
		e.reconcile(ctx, pair)
		e.queue.Done(pair)
	}
}

func (e *Engine) tidy() {
	isRead := func(ref view.Ref) bool { return e.readers.has(read{Collection: ref.Collection, key: ref.Key}) }
	isAsked := func(query view.Query) bool {
		return e.readers.has(read{Collection: query.Collection, term: query.Term})
	}
	if e.clusters.Tidy(isRead, isAsked) {
		e.wake(background, e.readers.pairs())
	}
}

// checkDatastore calls for a new start under a new control plane, because records name it.
func (e *Engine) checkDatastore(ctx context.Context) error {
	now, err := e.clusters.Tenant.ControlPlane(ctx)
	if err == nil && now != "" && now != e.clusters.Names.ControlPlane {
		return cluster.ErrNewDatastore
	}
	return err
}

func (e *Engine) changed(change cluster.Change) {
	if change.Listed {
		e.wake(background, e.affectedBy(change))
		return
	}
	e.metrics.Saw(change)
	if isChatter := e.clusters.Kinds.Of(change.Ref.Kind).IsChatter; isChatter != nil && change.New != nil && isChatter(change.New) {
		e.wake(background, slices.DeleteFunc(e.affectedBy(change), func(pair view.Pair) bool { return !e.reporter.Overdue(pair) }))
		return
	}
	e.wake(0, e.affectedBy(change))
}

// affectedBy returns the pairs that read an object, and those that it belongs to, which may not have been decided yet.
func (e *Engine) affectedBy(change cluster.Change) []view.Pair {
	pairs := e.readers.of(change)
	if change.New != nil {
		pairs = append(pairs, e.clusters.Kinds.PairsOf(e.clusters.Cached(context.Background()).View(), change.Ref.Side, change.New)...)
	}
	return pairs
}

func (e *Engine) wake(priority int, pairs []view.Pair) {
	e.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, pairs...)
}

// wakeAfter takes 0 for never. Of several times for one pair, the earliest counts.
func (e *Engine) wakeAfter(delay time.Duration, pair view.Pair) {
	if delay > 0 {
		e.queue.AddWithOpts(priorityqueue.AddOpts{After: delay, Priority: new(background)}, pair)
	}
}
