package e2e

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestDeletionWaitsForTheTenantsPods(t *testing.T) {
	inShared(t, core(), func(w *world) {
		b := w.bind("data")
		w.writeData(b)
		pod := w.pod(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: b.Claim.Name}})

		w.tenant.remove(b.Claim)
		w.stays(w.stillBound(b), w.hasData(b, b))

		w.tenant.remove(pod)
		w.awaitNothingLeft(b)
	})
}

func TestEphemeralClaimLivesAsLongAsItsPod(t *testing.T) {
	inShared(t, core(), func(w *world) {
		claim := manifest.Claim(w.namespace, "app-data")
		template := &corev1.PersistentVolumeClaimTemplate{Spec: claim.Spec}
		pod := w.pod(corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: template}})

		b := w.awaitBound(claim)
		// The host's garbage collector would find no such pod, and delete the claim.
		w.must(same("the host claim's owners", b.HostClaim.OwnerReferences, nil))

		w.tenant.remove(pod)
		w.awaitNothingLeft(b)
	})
}

func (w *world) pod(source corev1.VolumeSource) *corev1.Pod {
	w.t.Helper()
	pod := manifest.Pod(w.namespace, "app", source)
	// A pod is refused until its namespace has the default service account.
	w.await(func(ctx context.Context) error { return w.tenant.Create(ctx, pod) })
	return pod
}
