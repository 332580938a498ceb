package volume

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// moveAsked reports whether the tenant has pointed a bound volume away from its claim. That waits for the claim to go.
// A claimRef that was only cleared is put back while the claim lives, as a binder would.
func (in volumePair) moveAsked() bool {
	ref := in.Tenant.Spec.ClaimRef
	if in.Lent || !in.boundOnHost() || !in.servesClaim() || in.isBoundTo(in.Claim) || translate.IsReservation(ref) {
		return false
	}
	named, claim := in.Claim.Spec.VolumeName == in.Name, translate.IdentityOf(in.Claim)
	switch {
	case named && in.Claim.DeletionTimestamp != nil:
		return true
	case ref == nil:
		return false
	case in.Agreed != nil && in.Agreed.Claim == claim:
		return true
	}
	// With no agreement to go by, a claimRef to another claim is taken for a move: to undo one could cost the disk.
	return named && in.tenantRef().Key() != claim.Key() && (in.Agreed == nil || in.Agreed.Claim != in.tenantRef())
}

// reuseAsked reports whether the tenant has cleared or changed the claimRef of a volume that the host has Released.
func (in volumePair) reuseAsked() bool {
	switch {
	case in.Tenant == nil || !in.Released() || translate.IsReservation(in.Tenant.Spec.ClaimRef):
		return false
	case in.tenantRef().UID != "" && (in.Claimant == nil || translate.WasBound(in.Claimant, in.Tenant)):
		return false // It is Released here too, or its claim is Lost.
	case in.Claimant != nil && in.isAskedBackBy(in.Claimant):
		return false // An undelete has made the volume again.
	}
	return in.Agreed == nil || in.Agreed.Claim != in.tenantRef()
}

// isBeingReused reports whether that request can be served.
func (in volumePair) isBeingReused() bool { return in.reuseAsked() && in.Reach == disk.Edits }

// forwardClaimRef makes the host volume free for the tenant, and for no one else, where the tenant has it free.
func (in volumePair) forwardClaimRef() plan.Plan {
	if in.Reach < disk.Edits || in.State == disk.Bound || in.State == disk.Reclaiming {
		return plan.Plan{}
	}
	host, record := in.Edit()
	switch ref := host.Spec.ClaimRef; {
	case in.isOpenWanted():
		host.Spec.ClaimRef = nil
		return plan.Plan{}.Change(view.Host, in.Host, host, "let the host's scheduler choose the PV")
	case translate.IsReservation(ref), in.Released() && !in.reuseAsked():
		return plan.Plan{}
	case !in.Released() && ref != nil && (in.awaitsHostClaim() || in.IsUndeletable()):
		return plan.Plan{}
	}
	host.Spec.ClaimRef, record.Deleted, record.Undo, record.Discarded = translate.Reservation(in.Names.HostNamespace), nil, nil, time.Time{}
	delete(host.Annotations, storagevolume.AnnBoundByController)
	in.Names.Store(host, record)
	return plan.Confirmed().Change(view.Host, in.Host, host, "reserve the PV for the virtual cluster")
}

// awaitsHostClaim reports whether the host volume is reserved for the host claim that is about to be made for it.
func (in volumePair) awaitsHostClaim() bool {
	if in.Tenant == nil {
		return !in.Made // A claim may name a volume of ours whose copy is not there.
	}
	return in.isBound() && in.Claimant.DeletionTimestamp == nil && in.namesHostClaimOf(in.Claimant)
}

func (in volumePair) namesHostClaimOf(claim *corev1.PersistentVolumeClaim) bool {
	ref := translate.Referent(in.Host.Spec.ClaimRef)
	return ref.UID == "" && ref.Key() == in.Names.HostKey(translate.IdentityOf(claim).Key())
}

// wantedClaimRef returns the claimRef that the tenant's volume should have. The host's pairing beats the tenant's.
func (in volumePair) wantedClaimRef() *corev1.ObjectReference {
	ref := in.Tenant.Spec.ClaimRef
	unusable := translate.Reservation(in.Names.HostNamespace)
	takenOut := ref != nil && (ref.UID != "" || translate.IsReservation(ref))
	switch {
	case in.boundOnHost():
		if !in.servesClaim() || in.isBoundTo(in.Claim) || in.moveAsked() || in.crossed() {
			return ref
		}
		return translate.IdentityOf(in.Claim).ClaimRef()
	case in.Claim != nil, in.isBound() && in.HostClaim != nil:
		return ref // The host has yet to bind, or the claim's own verdict tells of the difference.
	case in.HostClaim != nil && in.Made && in.ClaimRecord != nil:
		return translate.Identity{Namespace: in.ClaimRecord.Namespace, Name: in.ClaimRecord.Name}.ClaimRef()
	case in.isBeingReused():
		return ref
	case in.Released() && in.reuseAsked() && in.Agreed != nil && in.Agreed.Claim.UID != "":
		return in.Agreed.Claim.ClaimRef()
	case in.HostClaim != nil, in.Released():
		if takenOut {
			return ref
		}
		return unusable
	case in.Claimant != nil && in.tenantRef().UID != "" && !in.isBound():
		// The claim was bound elsewhere. As a binder does, keep a reservation that the user made.
		if metav1.HasAnnotation(in.Tenant.ObjectMeta, storagevolume.AnnBoundByController) {
			return nil
		}
		return translate.Identity{Namespace: ref.Namespace, Name: ref.Name}.ClaimRef()
	}
	return ref
}

// crossed reports whether a binder in the tenant gave the volume to another claim than the host did.
func (in volumePair) crossed() bool {
	return in.HostClaim != nil && in.isBound() && in.Claimant.Spec.VolumeName == in.Name &&
		(in.ClaimRecord == nil || in.ClaimRecord.Key() != in.tenantRef().Key())
}

// claimRefVerdict says why the tenant's claimRef and the host's differ.
func (in volumePair) claimRefVerdict() plan.Verdict {
	switch {
	case in.moveAsked():
		return plan.Working.Because(plan.MovePending, "The claimRef of PV %q was changed, but the host still has it bound to PVC %s.", in.Name, in.ClaimRecord.Key()).
			Mend("Delete that PVC, and the PV passes on with its data; or put the claimRef back.")
	case in.crossed():
		return in.takenOnHost()
	case in.leak() != "":
	case in.reuseAsked() && in.State == disk.Reclaiming, in.Released() && translate.IsReservation(in.Tenant.Spec.ClaimRef):
		return in.releasedVerdict()
	}
	return plan.Verdict{}
}

func (in volumePair) takenOnHost() plan.Verdict {
	if in.ClaimRecord == nil {
		return plan.Stuck.Because(plan.VolumeUnavailable, "The host cluster has given PV %q to a PVC that is not the virtual cluster's.", in.Name).
			Mend("Ask the host's administrator, or use another PV.")
	}
	if off := volumeSyncOff(in.Env); in.Claim == nil && in.ClaimRecord.Outlived && !in.EditsVolumes() {
		return plan.Stuck.Because(off.Reason, "PV %q cannot pass from PVC %s to another, as it must in a restore by Velero's data mover. %s", in.Name, in.ClaimRecord.Key(), off.Message).
			Mend("%s Then start again from a new PVC. The data is kept, and `volbridge recover` brings the first PVC back.", off.Remedy)
	}
	verdict := plan.Stuck.Because(plan.Crossed, "On the host, PV %q holds the data of PVC %s.", in.Name, in.ClaimRecord.Key())
	if in.Claim != nil {
		return verdict.Mend("Use another PV.")
	}
	return verdict.Mend("Delete the PVC that is paired with it here, which touches nothing on the host, then run `volbridge recover`.")
}

func (in volumePair) releasedVerdict() plan.Verdict {
	verdict := plan.Stuck.Because(plan.VolumeUnavailable, "PV %q is Released on the host: it holds the data of an earlier PVC.", in.Name)
	switch {
	case in.State == disk.Reclaiming:
		return verdict.Mend("The host cluster is deleting it, as its reclaim policy is not Retain. Use another PV.")
	case in.Tenant == nil:
		return verdict.Mend("Bring the PV back with `volbridge recover pv/%s`, then clear its claimRef.", in.Name)
	case in.Reach < disk.Edits:
		return verdict.Mend("To use it again, the host's administrator must reserve it for the PVC; with sync.toHost.persistentVolumes on, the virtual cluster can do so for PVs released since.")
	}
	return verdict.Mend("To use it again, clear its claimRef.")
}
