package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// In a real cluster, a volume whose claimRef names another claim outlives its first claim, whatever its policy.
func TestVolumeMovesToAnotherClaimWithItsData(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		first := w.bindWithData("first")
		second := w.move(first, "second")
		w.must(w.hasData(second, first)(w.t.Context()))

		// The policy is still Delete.
		w.tenant.remove(second.Claim)
		w.awaitNothingLeft(second)
	})
}

func TestStaticVolumeMovesToAnotherClaim(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		w.move(w.bindStatic("first", w.staticClass().Name), "second")
	})
}

func TestMoveWaitsForTheFirstClaimToGo(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		first := w.bindWithData("first")
		volume, original := first.Volume, first.Volume.Spec.ClaimRef.DeepCopy()
		w.reserve(volume, "second")
		w.tenant.awaitEvent(volume, corev1.EventTypeWarning, "claimRef", first.Claim.Name)
		w.stays(w.intact(first), w.tenant.inPhase(first.Claim, corev1.ClaimLost))

		w.tenant.edit(volume, func() { volume.Spec.ClaimRef = original })
		w.awaitBack(first)
	})
}

func TestMoveThatCannotReachTheHostCostsNoData(t *testing.T) {
	inShared(t, core(), func(w *world) {
		first := w.bindWithData("first")
		w.reserve(first.Volume, "second")
		w.discard(first.Claim)
		w.stays(w.host.kept(first.HostVolume), w.hasData(first, first))
	})
}

// Once the claimRef names the next claim, the volume is no longer Released, and Delete is for when that claim goes.
func TestDeleteSetWithANewClaimRefWaitsForThatClaim(t *testing.T) {
	inShared(t, []setup{volumeSync}, func(w *world) {
		first := w.bindWithData("first", manifest.OfClass(lab.RetainClass))
		volume := first.Volume
		w.discard(first.Claim)
		w.tenant.awaitPhase(volume, corev1.VolumeReleased)

		// One edit stands for two that the syncer sees together.
		w.tenant.edit(volume, func() {
			volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: w.namespace, Name: "second"}
			volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
		})
		second := w.bind("second", manifest.Naming(volume))
		w.must(w.hasData(second, first)(w.t.Context()))
		w.tenant.remove(second.Claim)
		w.awaitNothingLeft(second)
	})
}

// A populator fills a helper claim. In one write it points the volume at the real claim and empties its annotations.
func TestMoveThatWipesOurMarksKeepsTheData(t *testing.T) {
	inShared(t, append(makingVolumes(), plain), func(w *world) {
		helper := w.bindWithData("helper")
		target := w.claim("data", fromImage)
		volume := helper.Volume
		w.tenant.edit(volume, func() {
			volume.Annotations, volume.Spec.ClaimRef = nil, &corev1.ObjectReference{Namespace: w.namespace, Name: target.Name, UID: target.UID}
		})
		w.tenant.awaitEvent(volume, corev1.EventTypeWarning, "claimRef", helper.Claim.Name)
		w.discard(helper.Claim)

		w.stays(w.host.kept(helper.HostVolume), w.hasData(helper, helper))
		if w.setup.has(volumeSync) {
			w.must(w.hasData(w.awaitBound(target), helper)(t.Context()))
		}
	})
}
