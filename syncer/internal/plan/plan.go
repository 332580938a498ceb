// Package plan is what a decision returns: ordered writes, and a verdict on where the pair stands.
package plan

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Plan is the next step for one pair. Any prefix of its writes leaves a state from which deciding again resumes.
// A pair is decided again after its writes, until a plan has none.
type Plan struct {
	Writes  []Write
	Verdict Verdict
	// Confirm says that the plan rests on something that a cache can get wrong, such as an absence.
	// A precondition guards only the target of a write, so the pair must be gathered again, uncached.
	Confirm bool
	// Exclusive says that no other exclusive plan may be gathered or applied at the same time.
	Exclusive bool
	// Recheck says that the verdict rests on something that we do not watch.
	Recheck bool
	// Due, if set, is when the decision changes with nothing but the time.
	Due time.Time
}

// Verb is what a write does.
type Verb string

// The verbs.
const (
	Create       Verb = "create"
	Change       Verb = "change"
	ChangeStatus Verb = "change status"
	Delete       Verb = "delete"
)

// Write is one change to one object. It holds only if the object is still as Before shows it,
// or as an earlier write of the same plan left it.
type Write struct {
	Verb          Verb
	Side          view.Side
	Before, After client.Object
	// Why is a short phrase for logs and for people.
	Why string
	// Notice is told to the tenant once, after the write.
	Notice Verdict
	// Permit is needed for a write that could cost data.
	Permit disk.Permit
}

// Object returns the object that is written.
func (w Write) Object() client.Object {
	if w.After != nil {
		return w.After
	}
	return w.Before
}

// Ref names the object that is written.
func (w Write) Ref() view.Ref {
	return view.RefTo(w.Side, w.Object())
}

// Action describes the write to a kind of this name, in words that complete "The host refused to".
func (w Write) Action(word string) string {
	return map[Verb]string{Create: "create", Change: "change", ChangeStatus: "change the status of", Delete: "delete"}[w.Verb] + " the " + view.Noun(word)
}

// Say returns a plan that writes nothing.
func Say(verdict Verdict) Plan {
	return Plan{Verdict: verdict}
}

// Confirmed returns an empty plan for writes that must not rest on a cache.
func Confirmed() Plan {
	return Plan{Confirm: true}
}

// HasWrites reports whether the plan has writes.
func (p Plan) HasWrites() bool {
	return len(p.Writes) > 0
}

// Create adds the creation of an object.
func (p Plan) Create(side view.Side, obj client.Object, why string) Plan {
	return p.add(Write{Verb: Create, Side: side, After: obj, Why: why})
}

// Change adds a change to an object, unless before and after are equal.
func (p Plan) Change(side view.Side, before, after client.Object, why string) Plan {
	return p.addIfDifferent(Write{Verb: Change, Side: side, Before: before, After: after, Why: why})
}

// ChangeStatus adds a change to a tenant object's status, unless before and after are equal.
func (p Plan) ChangeStatus(before, after client.Object, why string) Plan {
	return p.addIfDifferent(Write{Verb: ChangeStatus, Side: view.Tenant, Before: before, After: after, Why: why})
}

// Delete adds the deletion of an object, unless it is being deleted already.
func (p Plan) Delete(side view.Side, obj client.Object, why string) Plan {
	if obj.GetDeletionTimestamp() != nil {
		return p
	}
	return p.add(Write{Verb: Delete, Side: side, Before: obj, Why: why})
}

// AddFinalizer adds our finalizer to a tenant's object. It must come before anything is made for the object:
// one that is being deleted accepts no new finalizer.
func (p Plan) AddFinalizer(names translate.Translator, obj client.Object) Plan {
	finalized := obj.DeepCopyObject().(client.Object)
	names.AddFinalizers(finalized)
	return p.Change(view.Tenant, obj, finalized, "add the finalizer")
}

// RemoveFinalizer removes our finalizer from a tenant's object.
func (p Plan) RemoveFinalizer(obj client.Object, why string) Plan {
	free := obj.DeepCopyObject().(client.Object)
	free.SetFinalizers(slices.DeleteFunc(free.GetFinalizers(), translate.IsSyncFinalizer))
	return p.Change(view.Tenant, obj, free, why)
}

// HasFinalizer reports whether an object has our finalizer.
func HasFinalizer(obj client.Object) bool {
	return controllerutil.ContainsFinalizer(obj, translate.Finalizer)
}

// Noting has the plan's last write, if there is one, tell the tenant something.
func (p Plan) Noting(notice Verdict) Plan {
	if p.HasWrites() {
		p.Writes[len(p.Writes)-1].Notice = notice
	}
	return p
}

// Permitted gives each of the plan's writes a permit. Only facts that were read just now yield one, so the plan must be confirmed.
func (p Plan) Permitted(permit disk.Permit) Plan {
	for i := range p.Writes {
		p.Writes[i].Permit, p.Confirm = permit, true
	}
	return p
}

// Then returns the plan with another's writes after its own. Its own verdict and time come first.
func (p Plan) Then(next Plan) Plan {
	p.Writes, p.Verdict = append(p.Writes, next.Writes...), cmp.Or(p.Verdict, next.Verdict)
	p.Confirm, p.Exclusive, p.Recheck = p.Confirm || next.Confirm, p.Exclusive || next.Exclusive, p.Recheck || next.Recheck
	if p.Due.IsZero() || !next.Due.IsZero() && next.Due.Before(p.Due) {
		p.Due = next.Due
	}
	return p
}

// WritesTo reports whether the plan has a write to one side.
func (p Plan) WritesTo(side view.Side) bool {
	return slices.ContainsFunc(p.Writes, func(w Write) bool { return w.Side == side })
}

// Saying sets the plan's verdict.
func (p Plan) Saying(verdict Verdict) Plan {
	p.Verdict = verdict
	return p
}

func (p Plan) addIfDifferent(w Write) Plan {
	if w.Before == w.After || Same(w.Before, w.After) {
		return p
	}
	return p.add(w)
}

// Same reports whether two objects are equal. It compares encodings first: most comparisons find no change,
// and that is cheaper than by reflection.
func Same(a, b client.Object) bool {
	type message interface{ Marshal() ([]byte, error) }
	if a, isMessage := a.(message); isMessage && view.HasProtobuf(b) {
		encodedA, errA := a.Marshal()
		encodedB, errB := b.(message).Marshal()
		if errA == nil && errB == nil && bytes.Equal(encodedA, encodedB) {
			return true
		}
	}
	return equality.Semantic.DeepEqual(a, b)
}

func (p Plan) add(w Write) Plan {
	p.Writes = append(p.Writes, w)
	return p
}
