package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestTenantChangesTheReclaimPolicy(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		b := w.bind("data")
		for _, policy := range []corev1.PersistentVolumeReclaimPolicy{corev1.PersistentVolumeReclaimRetain, corev1.PersistentVolumeReclaimDelete} {
			w.tenant.setReclaimPolicy(b.Volume, policy)
			w.await(w.host.reclaims(b.HostVolume, policy))
			w.stays(w.tenant.reclaims(b.Volume, policy), w.host.reclaims(b.HostVolume, policy))
		}
		w.tenant.remove(b.Claim)
		w.awaitNothingLeft(b)
	})
}

func TestHostChangesTheReclaimPolicy(t *testing.T) {
	inShared(t, append(seeingVolumes(), volumeSync), func(w *world) {
		const retain = corev1.PersistentVolumeReclaimRetain
		b := w.bind("data")
		w.host.setReclaimPolicy(b.HostVolume, retain)
		w.await(w.tenant.reclaims(b.Volume, retain))
		w.holds(w.host.reclaims(b.HostVolume, retain))
	})
}

func TestWithoutVolumeSyncTheTenantCannotTurnRetainIntoDelete(t *testing.T) {
	inShared(t, seeingVolumes(), func(w *world) {
		b := w.bindWithData("data", manifest.OfClass(lab.RetainClass))
		w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimDelete)
		w.tenant.remove(b.Claim)
		w.host.awaitPhase(b.HostVolume, corev1.VolumeReleased)
		w.stays(w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain), w.hasData(b, b))
	})
}

func TestReleasedStaticVolumeIsUsedAgain(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		volume := w.staticVolume("disk", w.staticClass().Name)
		w.tenant.create(volume)
		w.releaseAndReuse(w.bind("first", manifest.Naming(volume)))
	})
}

// It is private because any claim on the class could match the volume once it is free.
func TestReleasedProvisionedVolumeIsUsedAgain(t *testing.T) {
	inPrivate(t, makingVolumes(), func(w *world) {
		first := w.bindWithData("first", manifest.OfClass(lab.RetainClass))
		second := w.releaseAndReuse(first)
		w.must(w.hasData(second, first)(w.t.Context()))
	})
}

func (w *world) releaseAndReuse(first lab.Binding) lab.Binding {
	w.t.Helper()
	volume := first.Volume
	w.tenant.remove(first.Claim)
	w.tenant.awaitPhase(volume, corev1.VolumeReleased)

	claim := w.claim("second", manifest.Naming(volume))
	w.stays(w.pending(claim))

	w.tenant.edit(volume, func() { volume.Spec.ClaimRef = nil })
	second := w.awaitBound(claim)
	w.must(same("the host volume", second.HostVolume.UID, first.HostVolume.UID))
	return second
}
