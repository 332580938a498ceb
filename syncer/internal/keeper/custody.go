package keeper

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Mark adds the write that tells the syncer of the host controller's custody or, given nil, of its end.
func Mark(p plan.Plan, host client.Object, custody *translate.Custody) plan.Plan {
	marked := host.DeepCopyObject().(client.Object)
	translate.SetCustody(marked, custody)
	return p.Change(view.Host, host, marked, "tell the syncer who looks after the data")
}

func (k Keeper) custodyOf(d disk.Disk) *translate.Custody {
	return &translate.Custody{Policy: d.OwnPolicy(), Revocable: d.Record != nil && d.Record.Retain, KeepFor: metav1.Duration{Duration: k.KeepFor}}
}

// TakeCustody holds a bound disk, and has its volume keep all that it takes to make the claim again.
//
// The claim is marked first. A syncer that is deleting it by itself then either fails, and gives an order instead,
// or makes the mark fail. So no deletion that the owner asked for is taken for an accident.
func (k Keeper) TakeCustody(d disk.Disk) plan.Plan {
	p := Mark(plan.Plan{}, d.HostClaim, k.custodyOf(d))
	isPrepared := d.Record != nil && (d.Record.Deleted != nil || !d.Record.Discarded.IsZero())
	if isPrepared && d.HostClaim.DeletionTimestamp != nil {
		return p
	}
	p.Confirm = isPrepared
	return k.change(p, d, "hold the disk, so that only its owner can delete it", forgetDeletion, hold, func(_ *corev1.PersistentVolume, record *translate.Record) {
		record.Undo = d.ClaimRecord.UndoOf(d.HostClaim)
	})
}

// ServePolicy carries out the request for a policy that a host claim has, and then takes it off.
func (k Keeper) ServePolicy(d disk.Disk, decision disk.Decision) plan.Plan {
	switch {
	case d.RetainIsNoted():
		return k.serveNote(d, decision)
	case !d.DeleteIsNoted():
		return plan.Plan{}
	case d.Record != nil && d.Record.Retain:
		return k.Unretain(d, false)
	}
	// Once the request is off, the syncer goes by the mark, even in the midst of a deletion.
	if p := Mark(plan.Plan{}, d.HostClaim, k.custodyOf(d)); p.HasWrites() {
		return p
	}
	return k.note(plan.Plan{}, d, "", "the PV has the policy that the host allows")
}

// Inherit takes custody of a kept disk from a syncer. One whose time is over was being spared for a reason that the
// host cannot see, so it gets as long as a disk whose claim went unasked.
func (k Keeper) Inherit(d disk.Disk) plan.Plan {
	if due := d.Record.Discarded.Add(k.KeepFor); d.Hold == disk.ForOthers && k.Now.Before(due) {
		return plan.Plan{Due: due}
	}
	return k.change(plan.Confirmed(), d, "look after the kept disk", func(_ *corev1.PersistentVolume, record *translate.Record) {
		if note := record.Deleted; note != nil && !note.Unstarted && !k.Now.Before(note.Until) {
			record.Deleted = note.KeptUntil(k.Now.Add(k.KeepFor))
		}
	})
}

// lossDeadline is when data goes whose claim or snapshot went unasked, or zero for never. It only ever moves forward.
func (k Keeper) lossDeadline(note *translate.DeletedClaim, policy corev1.PersistentVolumeReclaimPolicy) time.Time {
	if policy == disk.Retain || !k.IsHost { // policy.keepDeleted is for what the tenant has given up.
		return time.Time{}
	}
	if until := note.At.Add(k.KeepFor); until.After(note.Until) {
		return until
	}
	return note.Until
}

// Clock returns a note as it should be once its claim or snapshot has gone.
func (k Keeper) Clock(note *translate.DeletedClaim, policy corev1.PersistentVolumeReclaimPolicy) *translate.DeletedClaim {
	isStarting := note.Unstarted
	if isStarting {
		note = note.StartedAt(k.Now)
	}
	if note.Unasked && (k.IsHost || isStarting) {
		return note.KeptUntil(k.lossDeadline(note, policy))
	}
	return note
}

// MayGiveBack reports whether a host claim may have a kept disk. Its syncer is not trusted, so it must be where the
// disk's last claim was, and ask for as much of the quota as that did.
func MayGiveBack(d disk.Disk, claim *corev1.PersistentVolumeClaim, record *translate.Record) bool {
	note, request := d.Record.Deleted, claim.Spec.Resources.Requests.Storage()
	switch {
	case record == nil || record.Undeletes != note.UID || record.Namespace != note.Namespace:
		return false
	case claim.Namespace != d.Host.Spec.ClaimRef.Namespace || claim.DeletionTimestamp != nil:
		return false
	case claim.Spec.VolumeName != "" && claim.Spec.VolumeName != d.Host.Name:
		return false
	}
	return request.Cmp(*note.Spec.Resources.Requests.Storage()) >= 0 || request.Value() >= d.Bytes()
}

// GiveTo binds a kept disk to the host claim that asks for it. The note stays until that is Bound, and its time begins
// anew should the claim go before then: a pod may have written to the disk.
// A binder does not look at a claim again that names its volume, so the claim is written to as well.
func (k Keeper) GiveTo(d disk.Disk, claim *corev1.PersistentVolumeClaim, holder translate.Identity) plan.Plan {
	p := k.change(plan.Confirmed(), d, "give the kept disk to the PVC that undeletes it", func(host *corev1.PersistentVolume, record *translate.Record) {
		host.Spec.ClaimRef, record.LastClaim = translate.IdentityOf(claim).ClaimRef(), holder
		record.Deleted = record.Deleted.StoppedAt(k.Now, k.KeepFor)
		delete(host.Annotations, storagevolume.AnnBoundByController)
	})
	return Mark(p, claim, k.custodyOf(d))
}

// EndCustody leaves a disk as a syncer alone would have it. One that is kept stays held, since its time was promised.
func (k Keeper) EndCustody(d disk.Disk, decision disk.Decision) plan.Plan {
	k.IsHost = false
	edits := []edit{func(_ *corev1.PersistentVolume, record *translate.Record) { record.Undo, record.InCustody = nil, false }}
	if d.State != disk.Bound {
		return k.change(plan.Confirmed(), d, "leave the kept disk to its syncer, or to `volbridge prune`", edits...)
	}
	var p plan.Plan
	// A claim that is going takes the disk with it at Delete, so that keeps its hold.
	if d.Record != nil && d.Record.InCustody && d.HostClaim.DeletionTimestamp == nil && d.Host.Status.Phase == corev1.VolumeBound {
		p = k.change(p, d, "give the PV its own policy, "+string(d.OwnPolicy())+", back", append(edits, unhold)...)
	} else if d.Record != nil && d.Record.InCustody {
		// Undo stays, so that the claim can still be recovered.
		p = k.change(p, d, "leave the PV at Retain, since its PVC is being deleted", func(_ *corev1.PersistentVolume, record *translate.Record) { record.InCustody = false })
	}
	return Mark(p, d.HostClaim, nil).Permitted(decision.Permit)
}
