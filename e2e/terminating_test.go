package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

// deleteUnderPod deletes a claim that a pod uses, and waits until the host's scheduler would refuse the next pod.
func (w *world) deleteUnderPod() (lab.Binding, *corev1.Pod) {
	w.t.Helper()
	b := w.bindWithData("data")
	pod := w.pod("node-a", using(b.Claim))
	w.tenant.remove(b.Claim)
	w.host.awaitState(b.HostClaim, func() error { return same("it is Terminating", b.HostClaim.DeletionTimestamp != nil, true) })
	return b, pod
}

func TestTerminatingClaimTakesNoNewPodOnTheHost(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		w.each(map[string]func(*world){
			"the disk goes with the last pod": func(w *world) {
				b, pod := w.deleteUnderPod()
				w.stays(w.hasData(b, b), w.host.inPhase(b.HostClaim, corev1.ClaimBound))
				w.tenant.remove(pod)
				w.awaitNothingLeft(b)
			},
			"a late Retain holds": func(w *world) {
				b, pod := w.deleteUnderPod()
				w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
				w.tenant.remove(pod)
				w.awaitRetainedWithoutItsClaim(b)
			},
		})
	})
}

func TestUnfinishedDeletionKeepsTheDisk(t *testing.T) {
	inPrivate(t, []setup{volumeSync}, func(w *world) {
		released := w.inNewNamespace()
		b, _ := released.deleteUnderPod()
		w.stop()
		w.volbridge("release", "--yes")
		w.awaitRetainedWithoutItsClaim(b)

		w.start()
		b, _ = w.deleteUnderPod()
		w.loseDatastore()
		w.awaitRetainedWithoutItsClaim(b)
	})
}

func (w *world) awaitRetainedWithoutItsClaim(b lab.Binding) {
	w.t.Helper()
	w.host.awaitGone(b.HostClaim)
	w.host.awaitPhase(b.HostVolume, corev1.VolumeReleased)
	w.must(w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain)(w.t.Context()))
	w.holds(w.hasData(b, b))
}
