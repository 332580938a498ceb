package e2e

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestNamespaceDeletionFinishes(t *testing.T) {
	inShared(t, core(), func(w *world) { w.deleteNamespaceWithClaims() })
}

func TestBoundVolumeIsDeletedAndThenItsNamespace(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		volume := w.staticVolume("disk", w.staticClass().Name)
		w.tenant.create(volume)
		static := w.bind("static", manifest.Naming(volume))

		w.tenant.remove(volume)
		w.stays(w.stillBound(static))

		w.deleteNamespaceWithClaims()
		w.awaitNothingLeft(static)
	})
}

// deleteNamespaceWithClaims checks that the namespace goes by itself, and takes with it only the Delete class's disk.
func (w *world) deleteNamespaceWithClaims() {
	w.t.Helper()
	scratch := w.bind("scratch", manifest.OfClass(lab.DefaultClass))
	precious := w.bindWithData("precious", manifest.OfClass(lab.RetainClass))
	waiting := w.awaitHostClaim(w.claim("waiting", manifest.OfClass(lab.LocalClass)))

	namespace := manifest.Namespace(w.namespace)
	w.discard(namespace)

	w.awaitNothingLeft(scratch)
	w.host.awaitGone(precious.HostClaim, waiting)
	w.host.awaitPhase(precious.HostVolume, corev1.VolumeReleased)
	w.holds(w.hasData(precious, precious))
}

func TestRetainSetWhileTheSyncerIsDownKeepsTheDisk(t *testing.T) {
	inPrivate(t, core(makingVolumes()...), func(w *world) {
		b := w.bindWithData("data")

		w.stop()
		w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
		w.tenant.remove(b.Claim)
		w.start()

		w.tenant.awaitGone(b.Claim)
		hostRetains := w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain)
		if w.setup.has(volumeSync) {
			w.host.awaitGone(b.HostClaim)
			w.must(hostRetains(w.t.Context()))
		}
		// Where the policy cannot be changed on the host, the host claim is what keeps the disk.
		isProtected := func(ctx context.Context) error {
			if hostRetains(ctx) == nil {
				return nil
			}
			return w.host.kept(b.HostClaim)(ctx)
		}
		w.stays(isProtected, w.hasData(b, b))
	})
}

func TestClaimMadeAgainGetsANewDisk(t *testing.T) {
	inShared(t, core(), func(w *world) {
		history := w.tenant.recordClaims(w.namespace)
		volumeOf := map[types.UID]string{}
		var b lab.Binding
		for round := range 5 {
			if round > 0 {
				w.tenant.remove(b.Claim)
			}
			claim := manifest.Claim(w.namespace, "data")
			// The name is free the moment the last finalizer goes.
			w.await(func(ctx context.Context) error { return w.tenant.Create(ctx, claim) })

			b = w.awaitBound(claim)
			_, err := w.disks.ReadFile(b.HostVolume.Name, dataFile)
			w.must(errors.Join(same("the disk has an earlier claim's file", err == nil, false), w.host.kept(b.HostClaim)(w.t.Context())))
			w.writeData(b)
			volumeOf[claim.UID] = b.Volume.Name
		}

		for _, version := range history.through(b.Claim) {
			if version.Status.Phase == corev1.ClaimBound {
				w.must(same("the volume of a claim that said Bound", version.Spec.VolumeName, volumeOf[version.UID]))
			}
		}
	})
}
