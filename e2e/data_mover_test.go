package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestDataMoverRebindsAVolume(t *testing.T) {
	inShared(t, core(makingVolumes()...), func(w *world) {
		restore := func(class string) func(*world) {
			return func(w *world) {
				claim, filled := w.rebindAsDataMover(class)
				if !w.setup.has(volumeSync) {
					w.awaitProblem(claim, "sync.toHost.persistentVolumes")
					w.must(w.hasData(filled, filled)(w.t.Context()))
					return
				}
				policy := filled.HostVolume.Spec.PersistentVolumeReclaimPolicy
				w.tenant.awaitState(filled.Volume, func() error {
					return errors.Join(same("phase", filled.Volume.Status.Phase, corev1.VolumeBound), same("claim", filled.Volume.Spec.ClaimRef.Name, claim.Name))
				})
				w.tenant.setReclaimPolicy(filled.Volume, policy)

				b := w.awaitBound(claim)
				w.await(w.host.reclaims(b.HostVolume, policy))
				w.must(errors.Join(same("the host volume", b.HostVolume.UID, filled.HostVolume.UID), w.hasData(b, filled)(w.t.Context())))
				if policy == corev1.PersistentVolumeReclaimDelete {
					w.tenant.remove(claim)
					w.awaitNothingLeft(b)
				}
			}
		}
		w.each(map[string]func(*world){"Delete": restore(lab.DefaultClass), "Retain": restore(lab.RetainClass)})
	})
}

// rebindAsDataMover makes the calls of a restore by Velero 1.18's data mover, until that waits for the volume to be Bound.
// It returns the restored claim, and the binding of the helper claim that was filled.
func (w *world) rebindAsDataMover(class string) (*corev1.PersistentVolumeClaim, lab.Binding) {
	w.t.Helper()
	parked := map[string]string{"velero.io/dynamic-pv-restore": w.namespace + ".data"}
	claim := w.claim("data", manifest.OfClass(class), func(claim *corev1.PersistentVolumeClaim) {
		claim.Spec.Selector = &metav1.LabelSelector{MatchLabels: parked}
	})
	filled := w.inNewNamespace().bindWithData("helper", manifest.OfClass(class))
	volume := filled.Volume

	w.tenant.setReclaimPolicy(volume, corev1.PersistentVolumeReclaimRetain)
	w.discard(filled.Claim)
	w.tenant.edit(claim, func() { claim.Spec.VolumeName = volume.Name })
	w.tenant.edit(volume, func() {
		volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name}
		delete(volume.Annotations, boundByController)
		for key, value := range parked {
			metav1.SetMetaDataLabel(&volume.ObjectMeta, key, value)
		}
	})
	return claim, filled
}
