package kinds

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Halt is why nothing is synced. The zero Halt stops nothing.
type Halt struct {
	plan.Verdict
	// excluded says that the data is not ours. Any other halt only keeps us from it for a time.
	excluded bool
}

// Excluded is the Halt of a control plane that does not own the data.
func Excluded(env *view.Env) Halt {
	return Halt{excluded: true, Verdict: plan.Stuck.Because(plan.OtherControlPlane,
		"Another control plane owns the data of %q in host namespace %q, so nothing here is synced. Pods that name a PVC which it has too may mount its disk.",
		env.Names.Name, env.Names.HostNamespace).
		Mend("Give this control plane another --name or --host-namespace. To move the data here instead, run `volbridge handover`.")}
}

// Spares reports whether what was last said of a pair still stands, because it does not wait for a host that is out of reach.
func (h Halt) Spares(out Outcome) bool { return !h.OK() && !h.excluded && out.Verdict.OK() }

// standAside is the plan for any pair while nothing is synced. The deletions of a control plane that does not own the
// data are let through, and forgotten: a later handover must not carry out what was deleted in a drill.
func (e *Evaluator) standAside(d *kind.Description, gathered kind.Gathered) plan.Plan {
	subject, excluded := gathered.Subject(), e.Halt.excluded
	if subject == nil {
		return plan.Plan{}
	}
	switch held, deleted := plan.HasFinalizer(subject), subject.GetDeletionTimestamp() != nil; {
	case deleted && excluded:
		return gathered.Release().RemoveFinalizer(subject, "another control plane owns the data, which stays")
	case d.Waits == nil:
	case held && (deleted || excluded), !deleted && d.Waits(subject) && (held || d.Kind() != view.Claim || e.Env.Selects(subject)):
		return plan.Say(e.Halt.Verdict)
	}
	return plan.Plan{}
}

// takesFromOwner reports whether a plan would write to a host object whose owner has had to take it back from us.
func takesFromOwner(env *view.Env, p plan.Plan) bool {
	return slices.ContainsFunc(p.Writes, func(w plan.Write) bool {
		if w.Side != view.Host || w.Before == nil {
			return false
		}
		record := env.Names.RecordOf(w.Before)
		return record != nil && record.Rival != "" && record.Rival == env.Names.ControlPlane
	})
}

// whileOff is the verdict on an object of a kind that is no longer synced. Nothing is written: a deletion may carry a request.
func (e *Evaluator) whileOff(d *kind.Description, subject client.Object) plan.Verdict {
	setting, _ := d.Switch(e.Env.Settings)
	switch off := plan.Off(false, setting, d.Resource); {
	case subject == nil:
	case subject.GetDeletionTimestamp() != nil && plan.HasFinalizer(subject):
		return off.Mend("%s The deletion then goes on. To leave the data on the host instead, stop the syncer and run `volbridge release`.", off.Remedy)
	case subject.GetDeletionTimestamp() == nil && d.Waits != nil && d.Waits(subject):
		return off
	}
	return plan.Verdict{}
}
