package engine

import (
	"context"
	"slices"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// RunWithoutWorkers is Run for a test that takes each pair off the queue itself, with Next.
func (e *Engine) RunWithoutWorkers(ctx context.Context) error {
	e.workers = 0
	return e.Run(ctx, func() {})
}

// Next reconciles one of the pairs that are ready, and reports whether there was any. Workers keep no order, so pick chooses.
func (e *Engine) Next(ctx context.Context, pick func(count int) int) bool {
	var ready []view.Pair
	for e.queue.Len() > 0 {
		pair, _ := e.queue.Get()
		ready = append(ready, pair)
	}
	if len(ready) == 0 {
		return false
	}
	for _, pair := range e.clusters.Kinds.Sorted(ready) {
		e.queue.Done(pair)
	}
	i := pick(len(ready))
	e.wake(0, slices.Concat(ready[:i], ready[i+1:]))
	e.reconcile(ctx, ready[i])
	return true
}

// Tidy ends the watches that are no longer needed, as Run does from time to time.
func (e *Engine) Tidy() { e.tidy() }
