package e2e

import (
	"context"
	"errors"

	groupv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func errorGoesWhenTheHostClearsIt(w *world) {
	s := w.take("nightly", w.bind("data"), lab.DefaultSnapshotClass)
	const words = "the array is busy"
	w.host.editStatus(s.hostSnapshot, func() { s.hostSnapshot.Status.Error = &snapshotv1.VolumeSnapshotError{Message: new(words)} })
	w.tenant.awaitState(s.snapshot, func() error { return same("the error", errorOf(s.snapshot), words) })

	w.host.editStatus(s.hostSnapshot, func() { s.hostSnapshot.Status.Error = nil })
	now := w.awaitTaken(manifest.Snapshot(w.namespace, "nightly", "data"))
	w.must(same("the content's error", now.content.Status.Error, nil))
}

func orphanIsAdoptedOnlyForItsOwnDisk(w *world, next func()) {
	kept, replaced := w.bindWithData("kept"), w.bindWithData("replaced")
	ofKept, ofReplaced := w.take("kept", kept, lab.DefaultSnapshotClass), w.take("replaced", replaced, lab.DefaultSnapshotClass)
	w.tenant.remove(replaced.Claim)
	w.awaitNothingLeft(replaced)
	next()

	w.tenant.create(manifest.Namespace(w.namespace))
	w.bind("kept")
	w.must(same("the host snapshot", w.awaitTaken(w.snapshot("kept", "kept")).hostSnapshot.UID, ofKept.hostSnapshot.UID))

	w.bind("replaced")
	snapshot := w.snapshot("replaced", "replaced")
	w.awaitWarning(snapshot, "OrphanDiffers", "another disk")
	w.must(errors.Join(w.unready(snapshot)(w.t.Context()), w.onHost(ofReplaced)(w.t.Context())))

	w.volbridge("prune", "vs/replaced", "-n", w.namespace, "--yes")
	w.must(same("the old data", w.awaitTaken(snapshot).hostSnapshot.UID == ofReplaced.hostSnapshot.UID, false))
}

// It leaves the syncer running again.
func deletionWaitsAloudWhileSnapshotsAreOff(w *world) {
	w = w.inNewNamespace()
	s := w.take("nightly", w.bind("data"), lab.DefaultSnapshotClass)
	w.stop()
	w.startWith(settingsFile(""))
	w.tenant.remove(s.snapshot)

	w.awaitWarning(s.snapshot, "SyncOff", "sync.toHost.volumeSnapshots")
	w.must(errors.Join(w.inspect("status --wait --timeout 1s -n "+w.namespace).says(1, "vs/nightly", "SyncOff"), w.onHost(s)(w.t.Context())))

	w.stop()
	w.startWithAllKinds()
	w.awaitSnapshotGone(s)
}

// It restarts the syncer, which would otherwise take half a minute to notice the CRD.
func groupSnapshotIsToldThatNothingTakesIt(w *world) {
	w = w.inNewNamespace()
	w.stop()
	w.must(w.tenant.InstallGroupSnapshotCRD(w.t.Context()))
	group := &groupv1.VolumeGroupSnapshot{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: "nightly"}}
	group.Spec.Source.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "shop"}}
	w.await(func(ctx context.Context) error { return w.tenant.Create(ctx, group) })
	w.startWithAllKinds()

	w.awaitWarning(group, "NotSupported", "VolumeSnapshot of each PVC")
	w.must(w.inspect("status --wait --timeout 1s -n "+w.namespace, w.settingsFlags(allKindsSettings)...).says(1, "nightly", "NotSupported"))
	w.discard(group)
}
