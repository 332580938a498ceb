package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	// maxSteps is more than any pair needs in a row. Past it, something undoes our writes, or the tenant is very busy.
	maxSteps = 8
	// restlessTries is how often such a pair is tried again at once.
	restlessTries = 2
)

var errRestless = errors.New("something keeps undoing the syncer's writes")

// reconcile takes a pair as far as it can go, reports where it stands, and sees to it that it is woken again.
func (e *Engine) reconcile(ctx context.Context, pair view.Pair) {
	out, err := e.settle(ctx, pair)
	if out.Ousted {
		e.stop(election.ErrExcluded)
	}
	if ctx.Err() != nil || e.evaluator.Halt.Spares(out) {
		return
	}
	// A plan with writes and no verdict is only a step on the way, and the watch will bring the next.
	if !errors.Is(err, cluster.ErrStale) && (err != nil || !out.HasWrites() || !out.Verdict.OK()) {
		e.metrics.Decided(pair, out)
		e.board.Decided(pair, out)
		due, reportErr := e.reporter.Report(ctx, pair, e.withCurrentSubject(ctx, out))
		if err = cmp.Or(err, reportErr); reportErr == nil {
			e.wakeAfter(due, pair)
		}
	}

	e.wakeAfter(e.retryAfter(ctx, pair, out, err), pair)
	if !out.Due.IsZero() {
		e.wakeAfter(max(time.Until(out.Due), time.Second), pair)
	}
}

// retryAfter returns when a pair is to be decided again though nothing changes, or 0 for never.
func (e *Engine) retryAfter(ctx context.Context, pair view.Pair, out kinds.Outcome, err error) time.Duration {
	switch {
	case errors.Is(err, cluster.ErrStale):
		return e.conflicts.When(pair)
	case err != nil:
		e.metrics.Failed(pair)
		backoff := e.failures
		if errors.Is(err, errRestless) {
			backoff = e.restless
		}
		if backoff.NumRequeues(pair) == 0 && ctx.Err() == nil {
			e.log.Warn("failed; trying again", "kind", e.clusters.Kinds.Of(pair.Kind).Word, "name", pair.Name(), "error", err)
		}
		return max(backoff.When(pair), e.retryRate.Reserve().Delay())
	case out.Recheck:
		return max(maxRetry, e.retryRate.Reserve().Delay())
	}
	e.conflicts.Forget(pair)
	e.failures.Forget(pair)
	e.restless.Forget(pair)
	if out.Verdict.Reason == plan.WriteUndone {
		return cluster.OverrideLifetime
	}
	return 0
}

// withCurrentSubject brings the outcome's subject up to date with the writes that were made after it was read.
func (e *Engine) withCurrentSubject(ctx context.Context, out kinds.Outcome) kinds.Outcome {
	if out.Subject != nil && out.HasWrites() {
		if current := e.clusters.Cached(ctx).Get(view.RefTo(view.Tenant, out.Subject)); current != nil && current.GetUID() == out.Subject.GetUID() {
			out.Subject = current
		}
	}
	return out
}

// settle decides and applies until there is nothing more to write. A failure is also given as the outcome's verdict.
func (e *Engine) settle(ctx context.Context, pair view.Pair) (out kinds.Outcome, err error) {
	for range maxSteps {
		var more bool
		if out, more, err = e.step(ctx, pair); err != nil || !more {
			return out, err
		}
	}
	out.Verdict = plan.Working.Because(plan.WriteUndone, "The syncer keeps having to repeat its writes. The last was: %s.", lastWhy(out)).
		Mend("Look for a mutating webhook, a policy or a controller on either side. It is tried again every few minutes.")
	return out, errRestless
}

func lastWhy(out kinds.Outcome) string {
	if !out.HasWrites() {
		return "without effect"
	}
	return out.Writes[len(out.Writes)-1].Why
}

// step decides once and applies the plan. It reports whether deciding again at once may find more to do.
func (e *Engine) step(ctx context.Context, pair view.Pair) (out kinds.Outcome, more bool, err error) {
	wasKnown := e.readers.begin(pair)
	defer e.readers.end(pair)
	reads := &reads{readers: e.readers, pair: pair, overdue: e.reporter.Overdue(pair), isFirst: !wasKnown}
	live := func() kinds.Reader { return recorder{e.clusters.Live(ctx), reads} }
	out, err = e.evaluator.Evaluate(pair, recorder{e.clusters.Cached(ctx), reads}, live, func(out *kinds.Outcome) (err error) {
		if !reads.found {
			e.readers.begin(pair) // Nothing of the pair is left. Its kind's HostPairs names it again when there is.
		}
		more, err = e.apply(ctx, pair, out)
		return err
	})
	return out, more, err
}

func (e *Engine) apply(ctx context.Context, pair view.Pair, out *kinds.Outcome) (more bool, err error) {
	effective := false
	err = e.clusters.Apply(ctx, out.Writes, func(applied cluster.Applied) {
		e.applied(pair, applied)
		if applied.Effective {
			// A write that the mirror did not learn from its answer comes through the watch, which then wakes the pair.
			effective, more = true, applied.Change != nil
		}
		more = more || applied.Undone && !applied.Effective // No echo of it will come.
		if !applied.Notice.OK() && !applied.Undone {
			// A pair that had no tenant object has just been given one.
			e.reporter.Notify(ctx, pair, cmp.Or(out.Subject, applied.Result), applied.Notice)
		}
	})
	if failed, ok := errors.AsType[*cluster.WriteError](err); ok {
		out.Verdict = e.evaluator.Refusal(*out, failed.Write, failed.Err)
	} else if !effective {
		out.Writes = nil // The server drops what we would add, so this is as settled as the pair gets.
	}
	return more, err
}

// applyQuietly makes the writes that only report.
func (e *Engine) applyQuietly(ctx context.Context, pair view.Pair, writes []plan.Write) error {
	writes, _ = e.evaluator.UpToFutile(writes, e.clusters.Cached(ctx))
	return e.clusters.Apply(ctx, writes, func(applied cluster.Applied) { e.applied(pair, applied) })
}

// applied logs a write, and wakes the other pairs that read its object. The pair that wrote it knows already.
func (e *Engine) applied(pair view.Pair, applied cluster.Applied) {
	if applied.Effective {
		e.metrics.Wrote(applied.Write)
		ref := applied.Ref()
		e.log.Info(applied.Why, "verb", string(applied.Verb), "side", ref.Side.String(), "kind", e.clusters.Kinds.Of(ref.Kind).Word,
			"name", view.Pair{Key: ref.Key}.Name())
	}
	if applied.Change != nil {
		e.metrics.Saw(*applied.Change)
		e.wake(0, slices.DeleteFunc(e.affectedBy(*applied.Change), func(other view.Pair) bool { return other == pair }))
	}
}
