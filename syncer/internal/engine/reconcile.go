package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/decide"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// maxSteps is more than any pair needs in a row. Past it, something undoes our writes, and we slow down.
const maxSteps = 8

var errRestless = errors.New("something keeps undoing the syncer's writes")

// reconcile takes a pair as far as it can go, reports where it stands, and sees to it that it is woken again.
func (e *Engine) reconcile(ctx context.Context, pair world.Pair) {
	out, err := e.settle(ctx, pair)
	if out.Verdict.Reason == plan.OtherControlPlane && !e.clusters.Excluded {
		e.stop(election.ErrExcluded)
	}
	if ctx.Err() != nil {
		return
	}
	var again time.Duration
	// A plan with writes and no verdict is only a step on the way, and the watch will bring the next.
	if !errors.Is(err, cluster.ErrStale) && (err != nil || !out.Busy() || !out.Verdict.OK()) {
		e.metrics.Decided(pair, out)
		var reportErr error
		again, reportErr = e.reporter.Report(ctx, pair, e.withCurrentSubject(ctx, out))
		if err == nil {
			err = reportErr
		}
	}

	switch {
	case errors.Is(err, cluster.ErrStale):
		again = e.backoff.When(pair)
	case err != nil:
		e.metrics.Failed(pair)
		if e.backoff.NumRequeues(pair) == 0 && ctx.Err() == nil {
			e.log.Warn("failed; trying again", "kind", pair.Kind.String(), "name", pair.Name(), "error", err)
		}
		again = max(e.backoff.When(pair), e.retryRate.Reserve().Delay())
	case out.Recheck:
		again = max(maxRetry, e.retryRate.Reserve().Delay())
	default:
		e.backoff.Forget(pair)
	}
	if again > 0 {
		e.wakeAfter(again, pair)
	}
}

// withCurrentSubject brings the outcome's subject up to date with the writes that were made after it was read.
func (e *Engine) withCurrentSubject(ctx context.Context, out decide.Outcome) decide.Outcome {
	if out.Subject != nil && out.Busy() {
		if current := e.clusters.Cached(ctx).Get(world.RefTo(world.Tenant, out.Subject)); current != nil && current.GetUID() == out.Subject.GetUID() {
			out.Subject = current
		}
	}
	return out
}

// settle decides and applies until there is nothing more to write. A failure is also given as the outcome's verdict.
func (e *Engine) settle(ctx context.Context, pair world.Pair) (out decide.Outcome, err error) {
	// One bad object must never stop the others.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
			out.Verdict = plan.Stuck.Because(plan.InternalError, "The syncer failed on this object: %v.", fault).Mend("Please report it, with the syncer's log.")
		}
	}()
	for range maxSteps {
		var more bool
		if more, err = e.step(ctx, pair, &out); err != nil || !more {
			return out, err
		}
	}
	return out, errRestless
}

// step decides once and applies the plan. It reports whether deciding again at once may find more to do.
func (e *Engine) step(ctx context.Context, pair world.Pair, out *decide.Outcome) (more bool, err error) {
	e.readers.forget(pair)
	gathered := &recorder{Reader: e.clusters.Cached(ctx), readers: e.readers, pair: pair}
	*out = decide.Pair(world.View{Env: e.clusters.Env, Reader: gathered}, pair)
	if out.Exclusive {
		e.exclusive.Lock()
		defer e.exclusive.Unlock()
		*out = decide.Pair(world.View{Env: e.clusters.Env, Reader: gathered}, pair)
	}
	if out.Confirm {
		live := e.clusters.Live(ctx)
		gathered.Reader = live
		confirmed := decide.Pair(world.View{Env: e.clusters.Env, Reader: gathered}, pair)
		if live.Err != nil {
			out.Verdict = plan.Failure(live.Failed, "answer", live.Err)
			return false, live.Err
		}
		*out = confirmed
	}
	if !gathered.found {
		e.readers.forget(pair) // Nothing of the pair is left. PairsWokenBy names it again when there is.
	}

	effective := false
	err = e.clusters.Apply(ctx, out.Writes, func(applied cluster.Applied) {
		e.applied(pair, applied)
		if applied.Effective {
			// A write that the mirror did not learn from its answer comes through the watch, which then wakes the pair.
			effective, more = true, applied.Change != nil
		}
		if !applied.Notice.OK() {
			// A pair that had no tenant object has just been given one.
			e.reporter.Notify(ctx, pair, cmp.Or(out.Subject, applied.Result), applied.Notice)
		}
	})
	if failed, ok := errors.AsType[*cluster.WriteError](err); ok {
		out.Verdict = plan.Failure(failed.Write.Side, failed.Write.Action(), failed.Err)
		out.Verdict.Message = out.InTenantNames(out.Verdict.Message)
	} else if !effective {
		out.Writes, more = nil, false // The server drops what we would add, so this is as settled as the pair gets.
	}
	return more, err
}

// applyQuietly makes the writes that only report.
func (e *Engine) applyQuietly(ctx context.Context, pair world.Pair, writes []plan.Write) error {
	return e.clusters.Apply(ctx, writes, func(applied cluster.Applied) { e.applied(pair, applied) })
}

// applied logs a write, and wakes the other pairs that read its object. The pair that wrote it knows already.
func (e *Engine) applied(pair world.Pair, applied cluster.Applied) {
	if applied.Effective {
		e.metrics.Wrote(applied.Write)
		ref := applied.Ref()
		e.log.Info(applied.Why, "verb", string(applied.Verb), "side", ref.Side.String(), "kind", ref.Kind.String(),
			"name", world.Pair{Key: ref.Key}.Name())
	}
	if applied.Change != nil {
		e.metrics.Saw(*applied.Change)
		e.wake(0, slices.DeleteFunc(e.affectedBy(*applied.Change), func(other world.Pair) bool { return other == pair }))
	}
}
