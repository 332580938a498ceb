package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestNameOfARetainedClaimGetsANewDisk(t *testing.T) {
	inShared(t, seeingVolumes(), func(w *world) { w.awaitNewDiskBeside(w.deleteRetained(), w.claim("data")) })
}

// With a Role alone, the host claim is all that keeps the disk. That ends when someone can set Retain on its volume.
func TestRetainedOrphanMakesRoomOnceItsVolumeCanBeMarked(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, underRole)
	w.start()
	w.awaitOffered(lab.DefaultClass)
	blocked := func(w *world, next func()) {
		old := w.deleteRetained()
		claim := w.claim("data")
		w.await(w.hasProblem(claim, "KeptOnHost"))
		next()
		w.awaitNewDiskBeside(old, claim)
	}
	w.together(cases{"the host controller starts": blocked}, func() { w.must(controller.Start(t.Context())) })
	w.must(controller.Stop(t.Context()))
	w.together(cases{"the syncer may patch": blocked}, func() {
		w.stop()
		w.syncer.Role = nil
		admin := w.asOperator()
		w.stopAtEnd(admin.syncer)
		admin.start()
	})
}

func (w *world) deleteRetained() lab.Binding {
	w.t.Helper()
	b := w.bindWithData("data", manifest.OfClass(lab.DefaultClass))
	w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
	w.discard(b.Claim)
	return b
}

func (w *world) awaitNewDiskBeside(old lab.Binding, claim *corev1.PersistentVolumeClaim) {
	w.t.Helper()
	fresh := w.awaitBound(claim)
	w.host.awaitPhase(old.HostVolume, corev1.VolumeReleased)
	if !w.setup.has(underRole) { // A stand-in goes with its claim.
		w.tenant.awaitPhase(old.Volume, corev1.VolumeReleased)
	}
	w.must(errors.Join(
		same("on the old disk", fresh.HostVolume.Name == old.HostVolume.Name, false),
		w.host.reclaims(old.HostVolume, corev1.PersistentVolumeReclaimRetain)(w.t.Context()),
	))
	w.holds(w.hasData(old, old))
}
