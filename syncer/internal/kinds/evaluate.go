package kinds

import (
	"fmt"
	"runtime/debug"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Outcome is a pair's plan, with what was gathered for it. That tells the tenant's object, and can describe the rest.
type Outcome struct {
	plan.Plan
	kind.Gathered
	// Subject is the tenant's object, or nil if there is none.
	Subject client.Object
	// Ousted says that the pair has shown another control plane to own the data, so that we must stop syncing.
	Ousted bool
	// Say is how far the tenant's object is ours to speak for.
	Say Say
}

// Reader reads for one gathering. Once a read has failed, what was gathered must be discarded.
type Reader interface {
	view.Reader
	Failure() (view.Side, error)
}

// Evaluator takes pairs from their names to their plans. It may be used concurrently.
type Evaluator struct {
	Kinds kind.Table
	Env   *view.Env
	Halt  Halt
	// Unguarded says that we sync without a Lease, so that only the records tell of another control plane.
	Unguarded bool

	exclusive sync.Mutex
}

// Evaluate decides on a pair from the caches, and then again as the plan demands: under the lock if it is exclusive,
// and on uncached reads if it must be confirmed. live may return nil, to let the caches stand. use, which may be nil,
// is given the outcome while the lock is held. A failure, or a panic, is also returned as the outcome's verdict.
func (e *Evaluator) Evaluate(pair view.Pair, cached Reader, live func() Reader, use func(*Outcome) error) (out Outcome, err error) {
	// One bad object must never stop the others.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v\n%s", fault, debug.Stack())
			out = Outcome{Gathered: nothing{}, Subject: cached.Get(view.Ref{Collection: view.Collection{Kind: pair.Kind}, Key: pair.Key})}
			out.Verdict = plan.Stuck.Because(plan.InternalError, "The syncer failed on this object: %v.", fault).Mend("Please report it, with the syncer's log.")
		}
	}()

	// A plan that turns out to be exclusive was gathered without the lock, be that from the caches or not.
	if out, err = e.confirmed(pair, cached, live, false); err == nil && out.Exclusive {
		e.exclusive.Lock()
		defer e.exclusive.Unlock()
		out, err = e.confirmed(pair, cached, live, true)
	}
	if err == nil && use != nil {
		err = use(&out)
	}
	return out, err
}

func (e *Evaluator) confirmed(pair view.Pair, cached Reader, live func() Reader, locked bool) (Outcome, error) {
	out := e.withoutFutileWrites(pair, cached)
	side, err := cached.Failure()
	if err == nil && out.Confirm && (locked || !out.Exclusive) {
		if reader := live(); reader != nil {
			confirmed := e.withoutFutileWrites(pair, reader)
			if side, err = reader.Failure(); err == nil {
				return confirmed, nil
			}
		}
	}
	if err != nil {
		out.Plan, out.Ousted = plan.Say(plan.Failure(side, "answer", err)), false
	}
	return out, err
}

func (e *Evaluator) decide(pair view.Pair, reader view.Reader) Outcome {
	d := e.Kinds.Of(pair.Kind)
	gathered := d.Gather(view.View{Env: e.Env, Reader: reader}, pair.Key)
	out, other := Outcome{Gathered: gathered, Subject: gathered.Subject()}, kind.OtherSyncer(e.Env, gathered)
	out.Say = e.sayOn(gathered, other)
	switch {
	case other != "":
		out.Verdict = e.besideAnother(d, gathered, other)
	case !e.Halt.OK():
		out.Plan = e.standAside(d, gathered)
	case e.Env.Access[pair.Kind].Lingers:
		out.Verdict = e.whileOff(d, out.Subject)
	default:
		if out.Plan = gathered.Decide(); e.Unguarded && takesFromOwner(e.Env, out.Plan) {
			out.Plan, out.Ousted = plan.Say(Excluded(e.Env).Verdict), true
		}
	}
	out.Verdict = out.Verdict.Typeable(e.Env.Names.HostNamespace)
	for i := range out.Writes {
		out.Writes[i].Notice = out.Writes[i].Notice.Typeable(e.Env.Names.HostNamespace)
	}
	return out
}

// Refusal is the verdict on one of an outcome's writes that failed, in the tenant's names.
func (e *Evaluator) Refusal(out Outcome, write plan.Write, err error) plan.Verdict {
	verdict := plan.Failure(write.Side, write.Action(e.Kinds.Of(write.Ref().Kind).Word), err)
	verdict.Message = out.InTenantNames(verdict.Message)
	return verdict
}

// nothing is what is known of a pair that could not be gathered.
type nothing struct{ kind.NoRecord }

func (nothing) Subject() client.Object { return nil }
func (nothing) Decide() plan.Plan      { return plan.Plan{} }
