package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// isAskedBackBy reports whether a claim is the undelete of the claim whose disk is kept. Only one in its namespace can be.
func (in volumePair) isAskedBackBy(claim *corev1.PersistentVolumeClaim) bool {
	return in.IsUndeletable() && translate.Undeletes(claim) == in.Record.Deleted.UID && claim.Namespace == in.Record.Deleted.Namespace &&
		claim.Spec.VolumeName == in.Name && claim.DeletionTimestamp == nil && (!translate.HasBoundMark(claim) || claim.UID == in.Record.Deleted.UID)
}

// isUndeleting reports whether a claim has asked for a kept disk, and has yet to be shown Bound to it.
func isUndeleting(claim *corev1.PersistentVolumeClaim) bool { return translate.Undeletes(claim) != "" }

// isReservedForUndelete reports whether we have pointed a kept volume at a host claim that is yet to be made.
func (in volumePair) isReservedForUndelete() bool {
	return in.IsUndeletable() && !in.Released() && in.Record.LastClaim.UID != in.Record.Deleted.UID
}

// isReservedBy reports whether that reservation is for a claim.
func (in volumePair) isReservedBy(claim *corev1.PersistentVolumeClaim) bool {
	return in.Record.LastClaim.Key() == translate.IdentityOf(claim).Key() && cmp.Or(in.Record.LastClaim.UID, in.Record.Deleted.UID) == claim.UID
}

// awaitsUndelete reports whether the tenant has yet to be shown a kept volume as that of the claim which undeletes it.
func (in volumePair) awaitsUndelete(claim *corev1.PersistentVolumeClaim) bool {
	return in.Record != nil && in.Record.Deleted != nil && (in.Tenant == nil || in.tenantRef().UID == in.Record.Deleted.UID || isUndeleting(claim))
}

// undelete returns the writes that point a kept volume at the host claim of a claim that asks for it, which is made next.
// The note of the deleted claim stays until that is Bound, so an undelete that is given up loses nothing.
func (in volumePair) undelete(claim *corev1.PersistentVolumeClaim) plan.Plan {
	switch misfit := misfitOf(in.Host, claim, "", true); {
	case misfit != "":
		return plan.Say(plan.Stuck.Because(plan.NoVolumeFits, "PV %q does not fit the PVC: %s.", in.Name, misfit).Mend("Delete the PVC, and run `volbridge undelete` again."))
	case in.isReservedForUndelete() && !in.isReservedBy(claim):
		return plan.Say(plan.Stuck.Because(plan.VolumeUnavailable, "PVC %s is undeleting the same disk.", in.Record.LastClaim.Key()).Mend("Delete one of the two PVCs."))
	case in.Reach < disk.Holds && !in.InCustody():
		return plan.Say(plan.Stuck.Because(plan.RightMissing, "The disk is kept, but the host does not let the syncer patch persistentvolumes to give it back.").
			Mend("Have the host's administrator install the host controller, or set policy.keepDeleted.for again, which grants that permission."))
	}
	p := plan.Confirmed()
	if !in.InCustody() { // Otherwise the host claim asks the host controller.
		host, record := in.Edit()
		in.reserve(host, record, claim)
		delete(host.Annotations, storagevolume.AnnBoundByController)
		p = p.Change(view.Host, in.Host, host, "reserve the kept disk for the PVC that undeletes it")
	}
	if in.Made && in.Tenant == nil {
		p = p.Create(view.Tenant, in.madeAgain(translate.Identity{Namespace: claim.Namespace, Name: claim.Name}.ClaimRef()), "bring back the PVC's PV")
	}
	return p
}

// takeBack returns the write that ends the reservation for an undelete that no claim asks for any more.
// A new claim of that name would otherwise get the old data.
func (in volumePair) takeBack() plan.Plan {
	if !in.isReservedForUndelete() || in.Reach < disk.Holds || !in.SyncsClaims() || in.Aliased || in.Undeleting {
		return plan.Plan{}
	}
	host, record := in.Edit()
	keeper.ReturnToDeletedClaim(host, &record)
	in.Names.Store(host, record)
	return plan.Confirmed().Change(view.Host, in.Host, host, "the undelete was given up, so the disk is kept as before")
}

// keptVerdict is for a claim that names a kept disk, and is not its undelete.
func (in volumePair) keptVerdict() plan.Verdict {
	return plan.Stuck.Because(plan.VolumeUnavailable, "PV %q holds the data of a deleted PVC, and is kept only so that it can be undeleted.", in.Name).
		Mend("Use another PV; or delete this PVC, and run `volbridge undelete` in the deleted PVC's namespace.")
}
