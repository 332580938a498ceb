package keeper

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// LetGo returns the writes that end a host claim. Its volume is first made to say what has been decided, and whose it is:
// once the claim has gone, nothing else does. note, if there is one, lets the claim be undeleted.
func (k Keeper) LetGo(claim *corev1.PersistentVolumeClaim, d disk.Disk, decision disk.Decision, note *translate.DeletedClaim, why string) plan.Plan {
	if decision.Wait != disk.NoWait || decision.Fate == disk.Orphaned {
		return plan.Plan{}
	}
	if k.StandsBack(d) {
		order := k.orderFor(decision.Fate, note)
		if note != nil {
			order.ReplacedBy = note.ReplacedBy
		}
		return Order(claim, order, decision, why)
	}
	free := claim.DeepCopy()
	controllerutil.RemoveFinalizer(free, translate.Finalizer)
	controllerutil.RemoveFinalizer(free, translate.RetainFinalizer)
	p := k.prepare(d, decision.Fate, note)
	return p.Change(view.Host, claim, free, why).Delete(view.Host, claim, why).Permitted(decision.Permit)
}

func (k Keeper) prepare(d disk.Disk, fate disk.Fate, note *translate.DeletedClaim) plan.Plan {
	var p plan.Plan
	if !d.CanHold() {
		return p
	}
	if fate == disk.Untouched && d.RetainIsNoted() {
		fate = disk.Retained
	}
	if fate == disk.Destroyed && translate.GuardsItsClaim(d.Host) {
		// A snapshot that we keep for a backup, and that the tenant no longer has, must not hold the claim.
		fate = disk.Deferred
	}
	switch fate {
	case disk.Untouched:
		return k.change(p, d, "keep the disk when its PVC goes", hold, noting(note), undiscard)
	case disk.Retained:
		return k.change(p, d, "mark the disk as the virtual cluster's, to be kept when its PVC goes", retain, noting(note))
	case disk.Kept:
		return k.change(p, d, "keep the disk, so that its PVC can be undeleted", hold, noting(note))
	case disk.Deferred:
		return k.change(p, d, "keep the disk for as long as others need its data", hold, noting(nil), k.discard)
	case disk.Destroyed:
		// The mark keeps Reconcile from holding the volume again before its claim has gone.
		if d.IsHeld() || k.KeepFor > 0 {
			return k.change(p, d, "let the disk go with its PVC", k.erase)
		}
	}
	return p
}

// noting leaves a note of the same deletion as it is, so that a second pass has nothing to write.
func noting(note *translate.DeletedClaim) edit {
	return func(host *corev1.PersistentVolume, record *translate.Record) {
		record.Undo = nil
		switch was := record.Deleted; {
		case note == nil:
			record.Deleted = nil
		case was == nil || !was.Unstarted || was.UID != note.UID || !was.Asked.Equal(&note.Asked) || was.Unasked != note.Unasked:
			forgetDeletion(host, record)
			record.Deleted = note
		}
	}
}
