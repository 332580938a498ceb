package e2e

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const followLabel = "example.com/follow"

// followSettings is the recipe of docs/guides/admiralty.md.
func followSettings(lent client.ObjectKey) string {
	return settingsFile(fmt.Sprintf(`
naming: same
sync:
  toHost:
    persistentVolumeClaims:
      selector:
        matchLabels: {%s: target}
  fromHost:
    storageClasses:
      mappings:
        byName: {standard: at-target}
    persistentVolumeClaims:
      enabled: true
      mappings:
        byName: {%s: %[2]s}`, followLabel, lent))
}

// The source is a whole cluster, with a binder and a provisioner of its own.
func TestClaimsFollowTheirPods(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, withBinder|sameNames, theSuite.host)
	sourceDisks, err := theSuite.lab.StartProvisioner(w.syncer.Tenant)
	w.must(err)
	w.tenant.create(manifest.Class("at-source", provisioner.Name), manifest.StaticClass("at-target"))
	lent := w.bindOnHost(manifest.Claim(w.namespace, "lent"))
	w.startWith(followSettings(client.ObjectKeyFromObject(lent)))
	follows := []manifest.ClaimOption{manifest.OfClass("at-target"), manifest.Labelled(followLabel, "target")}

	w.run("a claim at the source follows", func(w *world) {
		claim := w.claim("data", follows...)
		b := w.awaitBoundAtTarget(claim)
		w.must(same("a disk at the source", sourceDisks.Exists(claim.Spec.VolumeName), false))
		w.must(same("a disk at the target", w.disks.Exists(b.Spec.VolumeName), true))
	})

	w.run("a missing namespace is reported, not made", func(w *world) {
		namespace := manifest.Namespace(w.unique("only-at-source"))
		claim := manifest.Claim(namespace.Name, "data", follows...)
		w.tenant.create(namespace, claim)
		w.awaitProblem(claim, fmt.Sprintf("namespaces %q not found", namespace.Name))
		w.must(w.host.absent(manifest.Namespace(namespace.Name))(w.t.Context()))

		w.host.create(manifest.Namespace(namespace.Name))
		w.awaitBoundAtTarget(claim)
	})

	w.run("data never follows", func(w *world) {
		claim := w.claim("local", manifest.OfClass("at-source"))
		w.tenant.awaitVolume(claim)
		w.tenant.edit(claim, func() { claim.Labels = map[string]string{followLabel: "target"} })
		w.awaitProblem(claim, "data never follows")
		w.must(errors.Join(
			w.host.absent(manifest.Claim(w.namespace, "local"))(w.t.Context()),
			same("phase", claim.Status.Phase, corev1.ClaimBound),
			same("finalizers", claim.Finalizers, []string{"kubernetes.io/pvc-protection"}),
			same("its disk at the source", sourceDisks.Exists(claim.Spec.VolumeName), true),
		))
	})

	w.run("the same name on both sides is not taken over", func(w *world) {
		theirs := w.bindOnHost(manifest.Claim(w.namespace, "both"))
		claim := w.claim("both", follows...)
		w.awaitProblem(claim, "will use that other disk")
		w.discard(claim)
		w.must(w.host.untouched(theirs)(w.t.Context()))
	})

	w.run("a claim at the target is lent", func(w *world) { w.checkLoan(lent, lent.Name) })
}

func TestLoanUnderVClusterNames(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, underRole, theSuite.host)
	key := w.syncer.HostClaimKey(client.ObjectKey{Namespace: w.namespace, Name: "lent"})
	lent := w.bindOnHost(manifest.Claim(key.Namespace, key.Name))
	w.startWith(settingsFile(fmt.Sprintf(`
sync:
  fromHost:
    persistentVolumeClaims:
      enabled: true
      mappings:
        byName: {%s: %s/lent, %s/elsewhere: %[2]s/misplaced}`, key, w.namespace, key.Namespace)))
	shown := w.checkLoan(lent, "lent")
	w.awaitProblem(w.claim("misplaced"), "would look for")

	w.stop()
	w.startWith(settingsFile(""))
	w.tenant.awaitGone(shown, volumeNamed(lent.Spec.VolumeName))
	w.must(w.host.untouched(lent)(w.t.Context()))
}

// checkLoan does to a lent claim all that a tenant can, and returns the claim that the tenant has in the end.
func (w *world) checkLoan(lent *corev1.PersistentVolumeClaim, name string) *corev1.PersistentVolumeClaim {
	w.t.Helper()
	claim := manifest.Claim(w.namespace, name)
	boundToLent := func() error {
		return errors.Join(same("phase", claim.Status.Phase, corev1.ClaimBound), same("volume", claim.Spec.VolumeName, lent.Spec.VolumeName))
	}
	w.tenant.awaitState(claim, boundToLent)

	volume := volumeNamed(lent.Spec.VolumeName)
	w.tenant.setReclaimPolicy(volume, corev1.PersistentVolumeReclaimDelete)
	w.await(w.tenant.reclaims(volume, corev1.PersistentVolumeReclaimRetain))
	w.tenant.edit(claim, func() { claim.Labels = map[string]string{"edited": "yes"} })

	deleted := claim.UID
	w.tenant.remove(claim)
	w.tenant.awaitState(claim, func() error { return errors.Join(same("lent anew", claim.UID != deleted, true), boundToLent()) })
	w.must(errors.Join(w.host.untouched(lent)(w.t.Context()), same("the disk exists", w.disks.Exists(lent.Spec.VolumeName), true)))
	return claim
}

func (w *world) awaitBoundAtTarget(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	w.t.Helper()
	b := w.awaitBound(claim)
	w.must(errors.Join(
		same("its place at the target", client.ObjectKeyFromObject(b.HostClaim), client.ObjectKeyFromObject(claim)),
		same("its class at the target", *b.HostClaim.Spec.StorageClassName, lab.DefaultClass),
	))
	claim.Spec.VolumeName = b.Claim.Spec.VolumeName
	return b.HostClaim
}
