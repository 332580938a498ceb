package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// WaitsForItsPhase reports whether a volume of ours is being deleted, and says Bound though its claim has gone or
// goes with our finalizer. Kubernetes protects it for as long as it says so, and the tenant may have no binder to tell.
func WaitsForItsPhase(v world.View, tenant *corev1.PersistentVolume) bool {
	if tenant.DeletionTimestamp == nil || tenant.Status.Phase != corev1.VolumeBound || convert.AgreedOn(tenant) == nil {
		return false
	}
	holder := Gather(v, tenant.Name).Holder
	return holder == nil || holder.DeletionTimestamp != nil && slices.Equal(holder.Finalizers, []string{translate.Finalizer})
}

// MarkReleased returns the write that lets Kubernetes delete a volume that WaitsForItsPhase.
func MarkReleased(tenant *corev1.PersistentVolume) plan.Plan {
	released := tenant.DeepCopy()
	released.Status.Phase = corev1.VolumeReleased
	return plan.Plan{}.ChangeStatus(tenant, released, "mark it Released")
}
