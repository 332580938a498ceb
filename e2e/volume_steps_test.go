package e2e

import (
	"context"
	"path"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// staticManifests returns a class, a volume and a claim that names it, none of them created.
func (w *world) staticManifests() (*storagev1.StorageClass, *corev1.PersistentVolume, *corev1.PersistentVolumeClaim) {
	class := manifest.StaticClass(w.unique("msr-sc"))
	volume := w.staticVolume("msr-volume", class.Name)
	return class, volume, manifest.Claim(w.namespace, "msr-claim", manifest.Naming(volume))
}

// staticClass creates a class for hand-made volumes in the tenant.
func (w *world) staticClass() *storagev1.StorageClass {
	w.t.Helper()
	class := manifest.StaticClass(w.unique("manual"))
	w.tenant.create(class)
	return class
}

// staticVolume returns a volume with an allowed path of its own, and does not create it.
func (w *world) staticVolume(name, class string) *corev1.PersistentVolume {
	return manifest.HostPathVolume(w.unique(name), class, path.Join(manifest.AllowedPath, w.unique(name)))
}

// awaitExported waits until a volume that the tenant made is on offer, and returns the host's.
func (w *world) awaitExported(volume *corev1.PersistentVolume) *corev1.PersistentVolume {
	w.t.Helper()
	onHost := volumeNamed(w.syncer.PrivateName(volume.Name))
	w.host.awaitExists(onHost)
	w.tenant.awaitPhase(volume, corev1.VolumeAvailable)
	return onHost
}

// bindStatic creates a volume of the class, and a claim that names it.
func (w *world) bindStatic(name, class string) lab.Binding {
	w.t.Helper()
	volume := w.staticVolume(name, class)
	w.tenant.create(volume)
	return w.bind(name, manifest.Naming(volume))
}

// awaitRefused creates a volume and a claim for it. Both must be told the phrase, and neither may reach the host.
func (w *world) awaitRefused(volume *corev1.PersistentVolume, phrase string) {
	w.t.Helper()
	w.tenant.create(volume)
	w.tenant.awaitEvent(volume, corev1.EventTypeWarning, phrase)
	claim := w.claim(volume.Name, manifest.Naming(volume))
	w.awaitProblem(claim, phrase)
	w.holds(w.host.absent(volumeNamed(w.syncer.PrivateName(volume.Name)), w.syncer.HostClaim(claim)))
	// A binder would run a recycler pod for a Released volume, so the volume's deletion comes first.
	w.discard(volume, claim)
}

// reserve points a tenant's volume at a claim by name.
func (w *world) reserve(volume *corev1.PersistentVolume, claim string) {
	w.t.Helper()
	w.tenant.edit(volume, func() { volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: w.namespace, Name: claim} })
}

// move hands a volume on to a new claim, with no pause between the steps.
func (w *world) move(from lab.Binding, name string) lab.Binding {
	w.t.Helper()
	w.reserve(from.Volume, name)
	claim := w.claim(name, manifest.Naming(from.Volume))
	w.discard(from.Claim)
	to := w.awaitBound(claim)
	w.must(same("the host volume", to.HostVolume.UID, from.HostVolume.UID))
	w.await(w.host.reclaims(to.HostVolume, from.HostVolume.Spec.PersistentVolumeReclaimPolicy))
	return to
}

func (s side) setReclaimPolicy(volume *corev1.PersistentVolume, policy corev1.PersistentVolumeReclaimPolicy) {
	s.t.Helper()
	s.edit(volume, func() { volume.Spec.PersistentVolumeReclaimPolicy = policy })
}

func (s side) reclaims(volume *corev1.PersistentVolume, policy corev1.PersistentVolumeReclaimPolicy) func(context.Context) error {
	return s.inState(volume, func() error { return same("reclaim policy", volume.Spec.PersistentVolumeReclaimPolicy, policy) })
}
