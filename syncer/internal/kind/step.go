package kind

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Step is what a repair does to one pair. The zero Step does nothing.
type Step struct {
	Writes []plan.Write
	// Effect says what the writes come to or, with Blocked, why there are none.
	Effect  string
	Blocked bool
	// Host is the host object concerned, if there is one.
	Host client.Object
	// Needs are the pairs that must be repaired first.
	Needs []view.Pair
	// OnlyByName leaves the pair out unless it is asked for by name.
	OnlyByName bool
	// Retained says that the data was kept on purpose. The pair is left out unless such pairs are asked for, or it is by name.
	Retained bool
	// Doubt, if set, is why the pair may be someone else's. It is then listed, and repaired only if it is asked for by name.
	Doubt string
	// Alias is another name under which the pair may be asked for.
	Alias view.Pair
	// Awaits, if set, is what must happen after the writes. The pair is then decided again.
	Awaits string
}

// Doing returns the Step that makes a plan's writes.
func Doing(p plan.Plan, host client.Object, effect string) Step {
	if !p.HasWrites() {
		return Step{}
	}
	return Step{Writes: p.Writes, Host: host, Effect: effect}
}

// Blocked returns a Step that says why nothing can be done.
func Blocked(host client.Object, why string) Step {
	return Step{Host: host, Effect: why, Blocked: true}
}

// InTheWay blocks the recovery of an orphan whose name is held by an object with this verdict, if that will not adopt it.
func InTheWay(host client.Object, verdict plan.Verdict) Step {
	if !RefusesOrphan(verdict) {
		return Step{}
	}
	return Blocked(host, "the virtual cluster has another object of this name. "+verdict.Text())
}

// RefusesOrphan reports whether an object with this verdict will never adopt the orphan of its name.
func RefusesOrphan(verdict plan.Verdict) bool {
	return slices.Contains([]plan.Reason{plan.OrphanDiffers, plan.Crossed, plan.KeptOnHost, plan.Lost}, verdict.Reason)
}

// AllowAdoption returns the write that lets an orphan that was kept on purpose be adopted.
func AllowAdoption(env *view.Env, host client.Object, record translate.Record) plan.Plan {
	if !record.Outlived {
		return plan.Plan{}
	}
	record.Outlived = false
	return plan.Plan{}.Change(view.Host, host, env.WithRecord(host, record), "let the orphan be adopted")
}

// HandToVCluster turns a host object into after, with the marks of vCluster's. An orphan keeps our record and is
// shielded: vCluster deletes a host object of its own that has no counterpart.
func HandToVCluster(env *view.Env, before, after client.Object, record translate.Record, paired bool) plan.Plan {
	switch {
	case paired && record.FromVCluster:
		return plan.Plan{}
	case paired:
		env.Names.HandToVCluster(after, record)
		return plan.Plan{}.Change(view.Host, before, after, "mark it as vCluster's")
	case record.FromVCluster:
		env.Names.Store(after, record)
	}
	translate.Shield(after)
	return plan.Plan{}.Change(view.Host, before, after, "shield the orphan from vCluster")
}
