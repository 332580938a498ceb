package e2e

import (
	"context"
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const retainFinalizer = "volbridge.io/retain"

// The tenant's own class has the name of one of the host's, and classes are not synced to the host.
func TestOwnClassIsNotReplacedInSilence(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	retaining, different := manifest.Class(lab.DefaultClass, provisioner.Name), manifest.Class(lab.RetainClass, provisioner.Name)
	retaining.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain)
	different.Parameters = map[string]string{"encrypted": "true"}
	w.tenant.create(retaining, different)
	w.start()

	b := w.bindWithData("data", manifest.OfClass(lab.DefaultClass))
	w.must(w.tenant.reclaims(b.Volume, corev1.PersistentVolumeReclaimRetain)(t.Context()))
	w.discard(b.Claim)
	w.awaitRetainedWithoutItsClaim(b)

	secret := w.claim("secret", manifest.OfClass(lab.RetainClass))
	w.awaitWarning(secret, "ClassDiffers", "other parameters")
	w.awaitWarning(different, "ClassDiffers")
	w.holds(w.pending(secret))
	w.tenant.remove(different) // The host's is then offered under its name.
	w.awaitBound(secret)
}

// The syncer has a Role alone, so the Retain can go no further than the host claim.
func TestRetainThatCannotBeSetStillKeepsTheDisk(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, underRole, theSuite.host)
	w.syncer.Role = append(lab.ClaimsRole(), lab.LeaseRule())
	w = w.asOperator()
	w.stopAtEnd(w.syncer)
	w.start()
	retained := func(name string) lab.Binding {
		b := w.bindWithData(name, manifest.OfClass(lab.DefaultClass))
		w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
		w.awaitWarning(b.Volume, "RetainNotApplied")
		return b
	}
	asAdministrator := func(line string) answer {
		return w.fromHost(line, "--host-namespace", w.syncer.HostNamespace, "--virtual-kubeconfig", w.syncer.TenantIdentity.Kubeconfig)
	}

	w.run("prune", func(w *world) {
		b := retained("pruned")
		w.discard(b.Claim)
		w.mentions(w.refuses(1, "prune", "pvc/pruned", "-n", w.namespace, "--yes"), "set Retain on host PV "+b.HostVolume.Name)
		w.must(asAdministrator("prune --all --yes").says(0, "keeps the data"))
		w.awaitRetainedWithoutItsClaim(b)
	})
	w.run("the host claim is deleted, as with its namespace", func(w *world) {
		b := retained("evicted")
		w.host.remove(b.HostClaim)
		w.await(w.hasProblem(b.Claim, "HostTerminating", "sets Retain on PV"))
		w.holds(w.hasData(b, b))
		w.must(w.fromHost("tenants -o wide --host-namespace "+w.syncer.HostNamespace).says(0, b.HostVolume.Name, "held by a finalizer", "A finalizer holds 1 PVC"))
		w.stop()
		w.forget(b.Claim)
		w.must(asAdministrator("prune --all --yes").says(0, "keeps the data"))
		w.awaitRetainedWithoutItsClaim(b)
		w.start()
	})
	w.run("Delete is set again", func(w *world) {
		b := retained("changed")
		w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimDelete)
		w.tenant.remove(b.Claim)
		w.awaitNothingLeft(b)
	})
	w.run("release to vCluster", func(w *world) {
		noted, unseen := retained("noted"), w.bindWithData("unseen", manifest.OfClass(lab.DefaultClass))
		w.stop()
		w.tenant.setReclaimPolicy(unseen.Volume, corev1.PersistentVolumeReclaimRetain)
		w.must(asAdministrator("release --to vcluster --yes").says(0))
		for _, b := range []lab.Binding{noted, unseen} {
			w.host.remove(b.HostClaim) // As vCluster does when the PVC is deleted.
			w.awaitRetainedWithoutItsClaim(b)
		}
	})
}

func TestRetainReachesTheHostWithoutVolumeSync(t *testing.T) {
	inShared(t, seeingVolumes(), func(w *world) {
		b := w.bindWithData("data")
		w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
		w.await(w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain))
		w.await(func(ctx context.Context) error {
			return errors.Join(w.host.Refresh(ctx, b.HostClaim), same("the host claim is held", slices.Contains(b.HostClaim.Finalizers, retainFinalizer), false))
		})
		w.host.remove(b.HostClaim)
		w.awaitRetainedWithoutItsClaim(b)
	})
}
