package volume

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// paired reports whether a tenant-made volume is the very one in the host's record.
func (in volumePair) paired() bool {
	return in.Made && in.Tenant != nil && in.Record != nil && in.Record.UID == in.Tenant.UID
}

// orphaned reports whether the host keeps a volume of ours that has no pair in the tenant.
// A copy that an orphaned claim holds is not counted: it goes with that claim.
func (in volumePair) orphaned() bool {
	if in.Record == nil || !in.Ours || in.Host.DeletionTimestamp != nil || in.State == disk.Reclaiming || in.IsDoomed() {
		return false
	}
	if in.Made {
		return !in.paired()
	}
	return in.Tenant == nil && !in.Aliased && in.HostClaim == nil
}

// boundOnHost reports whether the host has bound the volume to a claim that the tenant still has.
func (in volumePair) boundOnHost() bool {
	return in.Claim != nil && in.HostClaim.Status.Phase == corev1.ClaimBound && in.HostClaim.Spec.VolumeName == in.HostName &&
		(in.Host == nil || in.Host.Spec.ClaimRef.UID != "")
}

// servesClaim reports whether the tenant's volume is, or may yet become, Claim's. It is not if a binder crossed them.
func (in volumePair) servesClaim() bool {
	return in.Claim != nil && (in.Claim.Spec.VolumeName == "" || in.Claim.Spec.VolumeName == in.Name)
}

// isUnpopulated reports whether the host provisioned the volume for a claim that was to wait for a populator's.
// A volume that a populator handed over has our record.
func (in volumePair) isUnpopulated() bool {
	return in.HostClaim != nil && translate.IsForPopulator(in.HostClaim) && in.Host != nil && in.Record == nil &&
		metav1.HasAnnotation(in.Host.ObjectMeta, storagevolume.AnnDynamicallyProvisioned)
}

// isAsAgreed reports whether the host volume is the very one that the tenant's volume last agreed with.
func (in volumePair) isAsAgreed() bool {
	return in.Host != nil && in.Agreed != nil && in.Agreed.Host != "" && in.Agreed.Host == in.Host.UID
}

// boundOutside reports whether that volume's claimRef points into a namespace whose claims we do not read.
func (in volumePair) boundOutside() bool {
	return in.isAsAgreed() && in.Host.Spec.ClaimRef != nil && !in.IsClaimNamespace(in.Host.Spec.ClaimRef.Namespace)
}

// tenantRef is the identity that the tenant's claimRef names.
func (in volumePair) tenantRef() translate.Identity {
	return translate.Referent(in.Tenant.Spec.ClaimRef)
}

// isBound reports whether the tenant's volume is bound, by UID, to a claim that exists and is not bound elsewhere.
func (in volumePair) isBound() bool {
	return in.Claimant != nil && in.tenantRef().UID != "" && (in.Claimant.Spec.VolumeName == "" || in.Claimant.Spec.VolumeName == in.Name)
}

// isBoundTo reports whether the tenant's volume is bound to a claim by UID.
func (in volumePair) isBoundTo(claim *corev1.PersistentVolumeClaim) bool {
	return in.Tenant != nil && in.tenantRef() == translate.IdentityOf(claim)
}

// volumeSyncOff says why the tenant's volumes, and its edits of them, do not reach the host.
func volumeSyncOff(env *view.Env) plan.Verdict {
	return plan.Off(env.Settings.Sync.ToHost.PersistentVolumes.Enabled, "sync.toHost.persistentVolumes", "persistentvolumes")
}
