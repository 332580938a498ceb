package e2e

import (
	"context"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// A binder follows claims and volumes apart, and calls a bound claim Lost if it has yet to hear of its volume.
func TestSlowBinderDoesNotCallANewClaimLost(t *testing.T) {
	w := idleOnSharedHost(t, withBinder)
	w.start()
	w.bind("first")
	w.stop()
	claim := w.claim("data")
	w.tenant.awaitState(claim, func() error {
		return same("the binder has called on a provisioner", claim.Annotations[storagevolume.AnnStorageProvisioner] != "", true)
	})
	resume := w.stallBinderVolumes()
	w.start()

	volume := volumeNamed(w.host.awaitVolume(w.awaitHostClaim(claim)).Name)
	w.tenant.awaitPhase(volume, corev1.VolumeBound)
	w.holds(w.tenant.inPhase(claim, corev1.ClaimPending))
	resume()

	w.awaitBound(claim)
	w.must(w.tenant.noEvent(claim, "lost")(t.Context()))
}

// stallBinderVolumes keeps the binder's one worker for volumes in a write, until resume is called.
func (w *world) stallBinderVolumes() (resume func()) {
	w.t.Helper()
	// The binder takes this annotation off a volume whose plugin has not migrated.
	bait := manifest.HostPathVolume(w.unique("bait"), "other", "/bait")
	bait.Annotations = map[string]string{provisionedBy: "example.com/disk", storagevolume.AnnMigratedTo: "example.com/csi"}
	stalled, resumed := make(chan struct{}), make(chan struct{})
	name, stall := bait.Name, sync.OnceFunc(func() { close(stalled) })
	w.mutateWritesBy(w.tenant.Admin.User, w.tenant, func(object *unstructured.Unstructured) error {
		if object.GetName() == name && object.GetAnnotations()[storagevolume.AnnMigratedTo] == "" {
			stall()
			<-resumed
		}
		return nil
	})
	resume = sync.OnceFunc(func() { close(resumed) })
	w.t.Cleanup(resume) // Before the webhook stops, which waits for the stalled call.
	w.tenant.create(bait)
	w.await(func(ctx context.Context) error {
		select {
		case <-stalled:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return resume
}

func TestClaimExportedFromAClusterWithABinderBindsWithoutOne(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		b := w.bind("data", manifest.Annotated(storagevolume.AnnStorageProvisioner, provisioner.Name))
		w.tenant.remove(b.Claim)
		w.awaitNothingLeft(b)
	})
}

// These claims have no sign of the binder, as none has when it is behind on claims too.
func TestSlowBinderDoesNotCallAClaimLostThatItHasNotAnnotated(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, withBinder)
	staysPendingThenBinds := func(w *world, claim *corev1.PersistentVolumeClaim, resume func()) {
		w.tenant.awaitExists(volumeNamed(w.host.awaitVolume(w.awaitHostClaim(claim)).Name))
		w.holds(w.pending(claim))
		resume()
		w.awaitBound(claim)
		w.must(w.tenant.noEvent(claim, "lost")(w.t.Context()))
	}
	// The binder is sure to annotate a claim before a syncer that starts later sees it.
	w.stop()
	first := w.claim("recovered", manifest.OfClass(lab.DefaultClass))
	w.tenant.awaitState(first, func() error {
		return same("the binder has called on a provisioner", first.Annotations[storagevolume.AnnStorageProvisioner] != "", true)
	})
	w.start()
	old := w.awaitBound(first)

	w.inNewNamespace().run("another claim has told of the binder", func(w *world) {
		resume := w.stallBinderVolumes()
		// The binder calls on no provisioner for a claim that waits for a pod.
		claim := w.claim("new", manifest.OfClass(lab.LocalClass))
		w.host.schedule(w.awaitHostClaim(claim), "node-a")
		staysPendingThenBinds(w, claim, resume)
	})

	w.run("its account tells a syncer that has seen no claim", func(w *world) {
		w.stop()
		w.forget(old.Claim, old.Volume)
		w.tenant.create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "persistent-volume-binder"}})
		w.start()
		resume := w.stallBinderVolumes()
		staysPendingThenBinds(w, w.claim("recovered", manifest.Naming(old.Volume)), resume)
	})
}
