package volume

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// obstacle says what keeps the host from giving a volume that is in the tenant, or is ours, to a claim.
// A verdict that is Working will pass.
func (in volumePair) obstacle(claim *corev1.PersistentVolumeClaim) plan.Verdict {
	switch {
	case in.Hold == disk.ForUndelete:
		return in.keptVerdict()
	case in.Tenant == nil && in.Made:
		return in.missing()
	case in.Made:
		if verdict := in.refusal(); !verdict.OK() {
			return verdict.About(volumeRole, in.Name)
		}
	}
	switch {
	case in.Tenant != nil && in.moveAsked() && in.tenantRef().Key() == translate.IdentityOf(claim).Key():
		return in.claimRefVerdict()
	case in.HostClaim != nil && (in.Claim == nil || in.Claim.UID != claim.UID):
		return in.takenOnHost()
	case (in.Made && !in.paired() || in.isUnchecked()) && in.Tenant.DeletionTimestamp != nil, in.Host != nil && in.Host.DeletionTimestamp != nil && in.HostClaim == nil:
		return plan.Stuck.Because(plan.VolumeUnavailable, "PV %q is being deleted.", in.Name).Mend("Recreate the PVC, with another PV.")
	case in.Made && !in.paired(), in.isUnchecked():
		return in.notReady()
	case in.Released() && (!in.isBeingReused() || in.State == disk.Reclaiming):
		return in.releasedVerdict()
	case in.OnOffer:
		return plan.Verdict{}
	case !in.Ours:
		return plan.Stuck.Because(plan.VolumeMissing, "PV %q stands for a host PV that the virtual cluster does not have.", in.Name).
			Mend("Use another PV.")
	case in.HostClaim != nil || in.Host != nil && in.namesHostClaimOf(claim):
		return plan.Verdict{}
	case in.Reach < disk.Edits:
		return volumeSyncOff(in.Env).About(volumeRole, in.Name)
	case !in.isUnclaimed():
		return in.notReady()
	}
	return plan.Verdict{}
}

// notReady says that the volume has yet to be made ready for a claim on the host.
func (in volumePair) notReady() plan.Verdict {
	return plan.Working.Because(plan.Syncing, "PV %q is not ready on the host yet.", in.Name).Mend("See the events of the PV.")
}

// missing says that the host has a tenant-made volume that the tenant does not.
func (in volumePair) missing() plan.Verdict {
	return plan.Stuck.Because(plan.VolumeMissing, "The disk belongs to PV %q, which is on the host but missing here.", in.Name).
		Mend("Apply the PV again, or run `volbridge recover pv/%s`.", in.Name)
}

// rejoinObstacle says what keeps a claim from taking up the pairing that its orphan has with this volume.
func (in volumePair) rejoinObstacle(claim *corev1.PersistentVolumeClaim) plan.Verdict {
	switch {
	case in.Made && in.Tenant == nil:
		return in.missing()
	case in.Tenant == nil:
	case in.moveAsked():
		return in.claimRefVerdict()
	case in.isBound() && in.Claimant.UID != claim.UID:
		return plan.Stuck.Because(plan.Crossed, "On the host this PVC's data is on PV %q, but here that PV is paired with PVC %s.", in.Name, in.tenantRef().Key()).
			Mend("Delete that PVC, which touches nothing on the host, then run `volbridge recover`.")
	case in.Made && !in.paired() && in.Tenant.DeletionTimestamp != nil:
		return plan.Stuck.Because(plan.VolumeUnavailable, "PV %q, which holds the PVC's data on the host, is being deleted here.", in.Name).
			Mend("Once it has gone, run `volbridge recover`.")
	case in.Made && !in.paired() && in.Access[view.Volume].Read:
		if verdict := in.refusal(); !verdict.OK() {
			return verdict.About(volumeRole, in.Name)
		}
		return plan.Working.Because(plan.Syncing, "PV %q has not been adopted yet.", in.Name).Mend("See the events of the PV.")
	}
	return plan.Verdict{}
}

// misfitOf returns the first field in which a volume does not satisfy a claim, or "".
// As in Kubernetes, a volume that is reserved for the claim need not be of its class.
func misfitOf(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim, class string, reserved bool) string {
	size, request := volume.Spec.Capacity.Storage(), claim.Spec.Resources.Requests.Storage()
	switch has := storagevolume.GetPersistentVolumeClass(volume); {
	case volume.DeletionTimestamp != nil:
		return "it is being deleted"
	case storagevolume.CheckVolumeModeMismatches(&claim.Spec, &volume.Spec):
		return "its volumeMode differs"
	case size.Cmp(*request) < 0:
		return fmt.Sprintf("its capacity %s is less than %s", size, request)
	case !storagevolume.CheckAccessModes(claim, volume):
		return fmt.Sprintf("its accessModes are %v", volume.Spec.AccessModes)
	case reserved:
		return ""
	case has != class:
		return "its storageClassName differs"
	}
	return attributesMisfit(volume, attributesOf(claim))
}

// attributesMisfit is misfitOf for the attributes class, which must be the same unless volume and claim name each other.
func attributesMisfit(volume *corev1.PersistentVolume, wanted string) string {
	if has := ptr.Deref(volume.Spec.VolumeAttributesClassName, ""); has != wanted {
		return fmt.Sprintf("its volumeAttributesClassName is %q, not %q", has, wanted)
	}
	return ""
}

// giveTo returns the write that pairs the tenant's volume with a claim. Its precondition settles a race between claims.
func (in volumePair) giveTo(claim *corev1.PersistentVolumeClaim) plan.Plan {
	volume := in.Tenant.DeepCopy()
	if volume.Spec.ClaimRef == nil {
		metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagevolume.AnnBoundByController, "yes")
	}
	volume.Spec.ClaimRef = translate.IdentityOf(claim).ClaimRef()
	return plan.Plan{}.Change(view.Tenant, in.Tenant, volume, "pair the PV with its PVC")
}

// reserveFor returns the write that points a host volume of ours at a claim's host claim, which is made next.
func (in volumePair) reserveFor(claim *corev1.PersistentVolumeClaim) plan.Plan {
	if !in.isUnclaimed() {
		return plan.Plan{}
	}
	host, record := in.Edit()
	in.reserve(host, record, claim)
	return plan.Plan{}.Change(view.Host, in.Host, host, "reserve the PV for its PVC")
}

func (in volumePair) reserve(host *corev1.PersistentVolume, record translate.Record, claim *corev1.PersistentVolumeClaim) {
	record.LastClaim = translate.IdentityOf(claim)
	if record.Deleted != nil && record.Deleted.UID == claim.UID {
		record.LastClaim.UID = "" // Otherwise nothing would tell our reservation from an administrator's.
	}
	key := in.Names.HostKey(record.LastClaim.Key())
	host.Spec.ClaimRef = translate.Identity{Namespace: key.Namespace, Name: key.Name}.ClaimRef()
	in.Names.Store(host, record)
}

// placement sends a host claim to this very volume.
func (in volumePair) placement() translate.Placement {
	return translate.Placement{Class: new(storagevolume.GetPersistentVolumeClass(in.Host)), Volume: in.HostName}
}

// takeFrom returns the write that makes a binder in the tenant agree that a claim is Lost.
func (in volumePair) takeFrom(claim *corev1.PersistentVolumeClaim) plan.Plan {
	if in.Tenant == nil || in.Tenant.Spec.ClaimRef != nil && !in.isBoundTo(claim) {
		return plan.Plan{}
	}
	volume := in.Tenant.DeepCopy()
	volume.Spec.ClaimRef = translate.Reservation(in.Names.HostNamespace)
	return plan.Plan{}.Change(view.Tenant, in.Tenant, volume, "the PV's PVC is Lost")
}

// isFree reports whether the host volume has no claimRef, so that any claim of its class may have it.
func (in volumePair) isFree() bool {
	return in.Host != nil && in.Host.Spec.ClaimRef == nil
}

// isReservedForTenant reports whether the host volume is set aside for the tenant, and for no claim yet.
func (in volumePair) isReservedForTenant() bool {
	return in.Host != nil && translate.IsReservation(in.Host.Spec.ClaimRef)
}

// isUnclaimed reports whether the host volume is the tenant's to give to any of its claims.
func (in volumePair) isUnclaimed() bool {
	return in.Made && in.isFree() || in.isReservedForTenant()
}

// isReservedFor reports whether the host volume's claimRef names a claim's host claim.
func (in volumePair) isReservedFor(claim *corev1.PersistentVolumeClaim) bool {
	return in.Host != nil && in.namesHostClaimOf(claim)
}
