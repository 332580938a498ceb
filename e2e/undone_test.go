package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	writeUndone       = "WriteUndone"
	reclaimPolicyPath = "spec.persistentVolumeReclaimPolicy"
)

func TestHostThatForcesDeleteCostsNoData(t *testing.T) {
	inPrivate(t, []setup{volumeSync}, func(w *world) {
		b := w.bindWithData("data")
		w.mutateWrites(w.host, forceDelete)
		givesUp := w.countTries(w.host, "persistentvolumes", b.HostVolume)

		w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
		w.awaitWarning(b.Volume, writeUndone, reclaimPolicyPath, "Retain", "Delete")
		w.await(w.prints("status pv/"+b.Volume.Name, nil, writeUndone))
		w.stays(givesUp)

		// The host claim is all that keeps the disk.
		w.discard(b.Claim)
		w.stays(w.intact(b))
		w.mentions(w.dryRun("prune"), b.HostClaim.Name)
	})
}

func TestOwnWriteDoesNotLetAWebhookEraseAReleasedDisk(t *testing.T) {
	inPrivate(t, []setup{volumeSync}, func(w *world) {
		b := w.bindWithData("data", manifest.OfClass(lab.RetainClass))
		w.deleteKept(b)
		hook := w.mutateWrites(w.host, forceDelete)
		w.tenant.awaitPhase(b.Volume, corev1.VolumeReleased)
		w.tenant.edit(b.Volume, func() { b.Volume.Spec.ClaimRef = nil })
		w.await(func(context.Context) error { return same("the webhook was called", hook.Calls() > 0, true) })
		w.stays(w.hasData(b, b), w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain))
		w.awaitWarning(b.Volume, writeUndone, "admission would change the policy")
	})
}

func TestHostThatOverridesALabelIsNotFought(t *testing.T) {
	inPrivate(t, []setup{plain}, func(w *world) {
		b := w.bind("data")
		w.mutateWrites(w.host, lab.OverrideLabel("team", "platform"))
		givesUp := w.countTries(w.host, "persistentvolumeclaims", b.HostClaim)

		w.tenant.edit(b.Claim, func() { manifest.Labelled("team", "checkout")(b.Claim) })
		told := []string{"metadata.labels[team]", "checkout", "platform"}
		w.awaitWarning(b.Claim, writeUndone, told...)
		w.await(w.hasProblem(b.Claim, writeUndone, told...))
		w.await(w.prints("status pvc/data -n "+w.namespace, nil, writeUndone))
		w.stays(givesUp, w.stillBound(b))

		// A change is a cause to try again.
		w.tenant.edit(b.Claim, func() { manifest.Labelled("team", "platform")(b.Claim) })
		w.awaitBound(b.Claim)
	})
}

func TestTenantThatForcesDeleteIsNotFought(t *testing.T) {
	inPrivate(t, []setup{volumeSync}, func(w *world) {
		b := w.bindWithData("data")
		w.mutateWrites(w.tenant, forceDelete)
		givesUp := w.countTries(w.tenant, "persistentvolumes", b.Volume)

		w.host.setReclaimPolicy(b.HostVolume, corev1.PersistentVolumeReclaimRetain)
		w.awaitWarning(b.Volume, writeUndone, reclaimPolicyPath, "Retain", "Delete")
		// What the webhook wrote is not the tenant's wish.
		w.stays(givesUp, w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain))
	})
}

func forceDelete(object *unstructured.Unstructured) error {
	if object.GetKind() != "PersistentVolume" {
		return nil
	}
	return unstructured.SetNestedField(object.Object, string(corev1.PersistentVolumeReclaimDelete), "spec", "persistentVolumeReclaimPolicy")
}

// countTries returns a check that the syncer has given up writing to the object, counting from now.
func (w *world) countTries(s side, resource string, object client.Object) func(context.Context) error {
	w.t.Helper()
	// Three tries in a row, and one for each change that the syncer's own reports make to the pair.
	const mostTries = 3 + 2
	count := func() (int, error) {
		writes, err := s.Writes(w.userOn(s))
		return len(slices.DeleteFunc(writes, func(r lab.Request) bool { return r.Resource != resource || r.Name != object.GetName() })), err
	}
	before, err := count()
	w.must(err)
	return func(context.Context) error {
		now, err := count()
		if tries := now - before; tries > mostTries {
			return fmt.Errorf("the syncer has written to %s %d times", s.Describe(object), tries)
		}
		return err
	}
}
