package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestDeletionWaitsForTheTenantsPods(t *testing.T) {
	inShared(t, core(), func(w *world) {
		b := w.bindWithData("data")
		pod := w.pod("node-a", using(b.Claim))

		w.tenant.remove(b.Claim)
		w.stays(w.stillBound(b), w.hasData(b, b))

		w.tenant.remove(pod)
		w.awaitNothingLeft(b)
	})
}

func TestEphemeralClaimLivesAsLongAsItsPod(t *testing.T) {
	inShared(t, []setup{plain, withBinder}, func(w *world) {
		claim := manifest.Claim(w.namespace, "app-data")
		template := &corev1.PersistentVolumeClaimTemplate{Spec: claim.Spec}
		pod := w.pod("node-a", corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: template}})

		b := w.awaitBound(claim)
		// The host's garbage collector would find no such pod, and delete the claim.
		w.must(same("the host claim's owners", b.HostClaim.OwnerReferences, nil))

		w.tenant.remove(pod)
		w.awaitNothingLeft(b)
	})
}
