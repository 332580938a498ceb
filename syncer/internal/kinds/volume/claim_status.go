package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// firstMinorWithAllocation is the first Kubernetes release that keeps a claim's allocated resources by default.
// To send them to an older one would be a write at every start.
const firstMinorWithAllocation = 32

// status returns the status of a Bound claim.
func (in claimPair) status() corev1.PersistentVolumeClaimStatus {
	host, status := &in.Host.Status, *in.Claim.Status.DeepCopy()
	status.Phase = corev1.ClaimBound
	status.Capacity = host.Capacity
	status.AccessModes = in.Volume.Tenant.Spec.AccessModes // As a binder in the tenant sets them.
	if in.TenantMinor >= firstMinorWithAllocation {
		status.AllocatedResources, status.AllocatedResourceStatuses = host.AllocatedResources, host.AllocatedResourceStatuses
	}
	if in.Serves(view.Tenant, readonly.AttributesClass) {
		in.showAttributes(&status)
	}
	status.Conditions = nil
	for _, condition := range host.Conditions {
		if isDisksCondition(condition) {
			condition.Message = in.InTenantNames(condition.Message)
			status.Conditions = append(status.Conditions, condition)
		}
	}
	status.Conditions = append(status.Conditions, ownConditions(in.Claim)...)
	if sameConditions(status.Conditions, in.Claim.Status.Conditions) {
		status.Conditions = in.Claim.Status.Conditions
	}
	return status
}

func asLost(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	lost := claim.DeepCopy()
	lost.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimLost, Conditions: ownConditions(claim)}
	return lost
}

// isDisksCondition reports whether a condition tells of work on the disk, which the host does. Any other is for
// each cluster's own controllers to set.
func isDisksCondition(condition corev1.PersistentVolumeClaimCondition) bool {
	switch condition.Type {
	case corev1.PersistentVolumeClaimResizing, corev1.PersistentVolumeClaimFileSystemResizePending,
		corev1.PersistentVolumeClaimControllerResizeError, corev1.PersistentVolumeClaimNodeResizeError,
		corev1.PersistentVolumeClaimVolumeModifyingVolume, corev1.PersistentVolumeClaimVolumeModifyVolumeError:
		return true
	}
	return false
}

// ownConditions returns the conditions that do not come from the host.
func ownConditions(claim *corev1.PersistentVolumeClaim) []corev1.PersistentVolumeClaimCondition {
	return slices.DeleteFunc(slices.Clone(claim.Status.Conditions), isDisksCondition)
}

// isNewWarning reports whether a verdict would at once give the claim a Warning that it does not show yet. That cannot be taken back.
func isNewWarning(claim *corev1.PersistentVolumeClaim, verdict plan.Verdict) bool {
	return verdict.State == plan.Stuck && !slices.ContainsFunc(claim.Status.Conditions, func(condition corev1.PersistentVolumeClaimCondition) bool {
		return translate.IsOurCondition(condition) && condition.Reason == string(verdict.Reason)
	})
}

// sameConditions ignores order, which other writers of the list do not keep.
func sameConditions(a, b []corev1.PersistentVolumeClaimCondition) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(x corev1.PersistentVolumeClaimCondition) bool {
		return !slices.ContainsFunc(b, func(y corev1.PersistentVolumeClaimCondition) bool {
			return x.Type == y.Type && x.Status == y.Status && x.Reason == y.Reason && x.Message == y.Message
		})
	})
}
