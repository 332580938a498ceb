package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Each case calls next twice: for the backup, and for the restore, which happens under the running syncer.
func TestDatastoreRestoredFromAnOlderCopy(t *testing.T) {
	inPrivate(t, makingVolumes(), func(w *world) {
		var backup lab.Backup
		w.together(cases{
			"unchanged":         unchangedClaimStaysBound,
			"made since":        claimMadeSinceIsAnOrphan,
			"deleted since":     claimDeletedSinceIsLost,
			"made again since":  lostClaimHoldsAnOrphansName,
			"grown since":       staleRequestDoesNotShrink,
			"retained since":    staleDeleteDoesNotBeatRetain,
			"volume made since": volumeMadeSinceIsAnOrphan,
			"moved since":       staleClaimRefDoesNotMoveTheVolumeBack,
		},
			func() {
				var err error
				backup, err = w.tenant.BackUp(w.t.Context())
				w.must(err)
			},
			func() {
				w.must(w.tenant.Restore(w.t.Context(), backup))
				w.catchUp()
			},
		)
	})
}

func unchangedClaimStaysBound(w *world, next func()) {
	b := w.bindWithData("data")
	next()
	next()
	w.awaitBack(b)
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)
}

func claimMadeSinceIsAnOrphan(w *world, next func()) {
	next()
	b := w.bindWithData("data")
	next()
	w.stays(w.intact(b), w.tenant.absent(b.Claim))
	w.volbridge("recover", "-n", w.namespace, "--yes")
	w.awaitBack(b)
}

func claimDeletedSinceIsLost(w *world, next func()) {
	b := w.bind("data")
	next()
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)
	next()
	isLost := w.tenant.inPhase(b.Claim, corev1.ClaimLost)
	w.await(isLost)
	w.awaitProblem(b.Claim, "gone")
	w.stays(isLost, w.host.absent(b.HostClaim))
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)
}

func lostClaimHoldsAnOrphansName(w *world, next func()) {
	first := w.bind("data")
	next()
	w.tenant.remove(first.Claim)
	w.awaitNothingLeft(first)
	second := w.bindWithData("data")
	next()
	w.await(w.tenant.inPhase(first.Claim, corev1.ClaimLost))
	for _, phrase := range []string{"pods mount", "safe to delete", "recover"} {
		w.awaitProblem(first.Claim, phrase)
	}
	w.discard(first.Claim)
	w.volbridge("recover", "-n", w.namespace, "--yes")
	w.awaitBack(second)
}

func staleRequestDoesNotShrink(w *world, next func()) {
	b := w.bindWithData("data")
	next()
	w.request(b.Claim, "3Gi")
	w.awaitCapacity(b, "3Gi")
	next()
	w.awaitCapacity(b, "3Gi")
	w.stays(w.intact(b), w.host.inState(b.HostClaim, func() error {
		return same("request", b.HostClaim.Spec.Resources.Requests, manifest.Storage("3Gi"))
	}))
}

func staleDeleteDoesNotBeatRetain(w *world, next func()) {
	const retain = corev1.PersistentVolumeReclaimRetain
	b := w.bindWithData("data")
	next()
	w.tenant.setReclaimPolicy(b.Volume, retain)
	w.await(w.host.reclaims(b.HostVolume, retain))
	next()
	w.await(w.tenant.reclaims(b.Volume, retain))
	w.discard(b.Claim)
	w.host.awaitPhase(b.HostVolume, corev1.VolumeReleased)
	w.must(errors.Join(w.host.reclaims(b.HostVolume, retain)(w.t.Context()), w.hasData(b, b)(w.t.Context())))
}

func volumeMadeSinceIsAnOrphan(w *world, next func()) {
	next()
	b := w.bindStatic("disk", w.staticClass().Name)
	next()
	w.stays(w.intact(b), w.tenant.absent(b.Claim, b.Volume))
	w.volbridge("recover", "-n", w.namespace, "--yes")
	w.awaitBack(b)
}

func staleClaimRefDoesNotMoveTheVolumeBack(w *world, next func()) {
	first := w.bindWithData("first")
	next()
	second := w.move(first, "second")
	w.writeData(second)
	next()
	w.await(w.tenant.inPhase(first.Claim, corev1.ClaimLost))
	w.discard(first.Claim)
	w.stays(w.intact(second))
	w.volbridge("recover", "-n", w.namespace, "--yes")
	w.awaitBack(second)
}
