package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestOwnVolumesShareADisk(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		w.each(map[string]func(*world){
			"one path in two namespaces":         onePathServesTwoNamespaces,
			"the disk goes with its last volume": diskGoesWithItsLastVolume,
			"the first volume goes first":        diskOutlivesItsFirstVolume,
			"the second volume says Delete":      diskOutlivesItsSecondVolume,
			"a handle that was never shown":      madeUpHandleIsRefused,
		})
	})
}

func onePathServesTwoNamespaces(w *world) {
	first, other := w.bindStatic("share", w.unique("manual")), w.inNewNamespace()
	volume := manifest.HostPathVolume(other.unique("share"), w.unique("manual"), first.Volume.Spec.HostPath.Path)
	other.tenant.create(volume)
	second := other.bind("share", manifest.Naming(volume))
	w.must(same("the second source", second.HostVolume.Spec.PersistentVolumeSource, first.HostVolume.Spec.PersistentVolumeSource))
}

// bindTwin binds a new volume with the source that the tenant is shown for another.
func (w *world) bindTwin(first lab.Binding, policy corev1.PersistentVolumeReclaimPolicy) lab.Binding {
	w.t.Helper()
	// With no class, another test's waiting claim could take it.
	volume := manifest.CSIVolume(w.unique("twin"), w.unique("manual"), first.Volume.Spec.CSI.Driver, first.Volume.Spec.CSI.VolumeHandle)
	volume.Spec.PersistentVolumeReclaimPolicy, volume.Spec.MountOptions = policy, []string{"suid"}
	w.tenant.create(volume)
	twin := w.bind("twin", manifest.Naming(volume))
	w.must(errors.Join(
		same("the twin's source on the host", twin.HostVolume.Spec.PersistentVolumeSource, first.HostVolume.Spec.PersistentVolumeSource),
		same("its mount options", twin.HostVolume.Spec.MountOptions, first.HostVolume.Spec.MountOptions),
	))
	return twin
}

// Kubernetes' storage suite cleans up so, with no pause.
func diskGoesWithItsLastVolume(w *world) {
	first := w.bindWithData("first")
	twin := w.bindTwin(first, corev1.PersistentVolumeReclaimRetain)
	w.tenant.remove(twin.Claim, twin.Volume, first.Claim)
	w.awaitNothingLeft(first)
	w.host.awaitGone(twin.HostVolume)
}

func diskOutlivesItsFirstVolume(w *world) {
	first := w.bindWithData("first")
	twin := w.bindTwin(first, corev1.PersistentVolumeReclaimRetain)
	w.tenant.remove(first.Claim)
	w.awaitRetainedWithoutItsClaim(first)
	w.await(w.tenant.reclaims(first.Volume, corev1.PersistentVolumeReclaimRetain))

	w.tenant.setReclaimPolicy(first.Volume, corev1.PersistentVolumeReclaimDelete)
	w.tenant.awaitEvent(first.Volume, corev1.EventTypeWarning, twin.Volume.Name)
	w.stays(w.hasData(first, first), w.stillBound(twin))

	w.discard(twin.Claim, twin.Volume)
	w.tenant.setReclaimPolicy(first.Volume, corev1.PersistentVolumeReclaimDelete)
	w.awaitNothingLeft(first)
}

func diskOutlivesItsSecondVolume(w *world) {
	first := w.bindWithData("first")
	twin := w.bindTwin(first, corev1.PersistentVolumeReclaimDelete)
	w.discard(twin.Claim)
	w.must(w.host.reclaims(twin.HostVolume, corev1.PersistentVolumeReclaimRetain)(w.t.Context()))
	w.awaitBack(first)
}

func madeUpHandleIsRefused(w *world) {
	shown := w.bind("first").Volume.Spec.CSI
	w.awaitRefused(manifest.CSIVolume(w.unique("twin"), "", shown.Driver, shown.VolumeHandle+"0"), "does not have")
}
