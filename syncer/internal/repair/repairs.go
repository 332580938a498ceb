package repair

import (
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Recover makes an orphan's tenant object again.
func Recover(v view.View, in kind.Gathered) kind.Step { return in.Recover(v) }

// Prune deletes an orphan.
func Prune(v view.View, in kind.Gathered) kind.Step { return in.Prune(v) }

// PruneNow is Prune at the moment of deletion, when what had to go first must be going.
func PruneNow(v view.View, in kind.Gathered) kind.Step {
	step := in.Prune(v)
	if len(step.Needs) > 0 {
		return kind.Blocked(step.Host, step.Needs[0].Name()+" still holds it")
	}
	return step
}

// Release takes our finalizer off a tenant's object. The host keeps its data.
func Release(v view.View, in kind.Gathered) kind.Step {
	return after(in.BeforeLeaving(v, false), summed(letGo(in), nil))
}

func letGo(in kind.Gathered) plan.Plan {
	obj := in.Subject()
	if obj == nil {
		return plan.Plan{}
	}
	why := "remove volbridge's finalizer"
	if obj.GetDeletionTimestamp() != nil {
		why += "; it is being deleted, and what it has on the host stays as an orphan"
	}
	return in.Release().RemoveFinalizer(obj, why)
}

// after puts a step off until a plan has no more writes. It would otherwise undo them, since both start from the same objects.
func after(first plan.Plan, step kind.Step) kind.Step {
	if !first.HasWrites() {
		return step
	}
	before := summed(first, step.Host)
	before.Effect, before.Awaits = strings.TrimSuffix(before.Effect+", "+step.Effect, ", "), "the host does not take this write: "+before.Effect
	return before
}

// EndCustody has the host controller's pair leave its data as it would be without one.
func EndCustody(v view.View, in kind.Gathered) kind.Step {
	p := in.BeforeLeaving(v, true)
	switch {
	case !p.HasWrites():
		return kind.Step{Effect: p.Verdict.Message, Awaits: p.Verdict.Message}
	case p.Recheck:
		return after(p, kind.Step{})
	}
	return summed(p, nil)
}

// ReleaseToVCluster is Release, and also leaves the marks under which vCluster takes a pair for its own.
func ReleaseToVCluster(v view.View, in kind.Gathered) kind.Step {
	p, host := in.ToVCluster()
	return after(in.BeforeLeaving(v, true), summed(p.Then(letGo(in)), host))
}

// PrepareTakeover makes a tenant's object ready for vCluster's syncers to be turned off.
func PrepareTakeover(_ view.View, in kind.Gathered) kind.Step { return summed(in.FromVCluster(), nil) }

// HandOver notes on a host object that the control plane which has it must give way to this one.
// It serves syncers that have no right to a Lease, and so only the records to go by.
func HandOver(v view.View, in kind.Gathered) kind.Step {
	host := in.Describe(v, plan.Verdict{}, nil).Host
	if host == nil {
		return kind.Step{}
	}
	record := v.Names.RecordOf(host)
	if record == nil || !v.Names.FromLostDatastore(record) {
		return kind.Step{}
	}
	record.Rival, record.Earlier = record.ControlPlane, ""
	return summed(plan.Plan{}.Change(view.Host, host, v.WithRecord(host, *record), "let this control plane adopt it, and keep the other away"), host)
}

func summed(p plan.Plan, host client.Object) kind.Step {
	var whys []string
	for _, write := range p.Writes {
		whys = append(whys, write.Why)
	}
	return kind.Doing(p, host, strings.Join(whys, ", "))
}
