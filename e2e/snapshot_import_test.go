package e2e

import (
	"errors"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const allowModeChange = "snapshot.storage.kubernetes.io/allow-volume-mode-change"

// importByHand makes a content and a snapshot as Kubernetes' docs do, with nothing copied from the first.
func (w *world) importByHand(name, driver string, handle *string, policy snapshotv1.DeletionPolicy) (*snapshotv1.VolumeSnapshot, *snapshotv1.VolumeSnapshotContent) {
	w.t.Helper()
	content := contentNamed(w.unique(name))
	content.Spec = snapshotv1.VolumeSnapshotContentSpec{
		Driver: driver, DeletionPolicy: policy,
		Source:            snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: handle},
		VolumeSnapshotRef: corev1.ObjectReference{Namespace: w.namespace, Name: name},
	}
	snapshot := manifest.Snapshot(w.namespace, name, "")
	snapshot.Spec.Source = snapshotv1.VolumeSnapshotSource{VolumeSnapshotContentName: &content.Name}
	w.tenant.create(content, snapshot)
	return snapshot, content
}

func (b backup) imported(name string, policy snapshotv1.DeletionPolicy) (*snapshotv1.VolumeSnapshot, *snapshotv1.VolumeSnapshotContent) {
	b.t.Helper()
	snapshot, content := b.importByHand(name, b.saved.content.Spec.Driver, b.saved.content.Status.SnapshotHandle, policy)
	b.tenant.awaitState(snapshot, func() error {
		return errors.Join(same("ready", statusOf(snapshot).ReadyToUse, new(true)), same("held", slices.Contains(snapshot.Finalizers, syncFinalizer), true))
	})
	b.must(errors.Join(
		b.tenant.Refresh(b.t.Context(), content),
		same("the snapshot that it names", content.Spec.VolumeSnapshotRef.UID, snapshot.UID),
		same("the content's status", content.Status, b.saved.content.Status),
		same("creation time", snapshot.Status.CreationTime, b.saved.snapshot.Status.CreationTime),
		same("restore size", snapshot.Status.RestoreSize, b.saved.snapshot.Status.RestoreSize),
	))
	return snapshot, content
}

func dataGoesWithAnyContentThatSaysDelete(w *world) {
	b := w.beginBackup()
	b.world = w.inNewNamespace()
	harmless, itsContent := b.imported("harmless", snapshotv1.VolumeSnapshotContentRetain)
	last, lastContent := b.imported("last", snapshotv1.VolumeSnapshotContentDelete)
	b.restores("copy", b.source, manifest.RestoredFrom("harmless"))

	b.discard(harmless, itsContent)
	b.tenant.remove(lastContent)
	b.stays(b.onHost(b.saved), b.tenant.kept(b.saved.snapshot, b.saved.content, last))

	b.discard(last)
	b.host.awaitGone(b.saved.hostSnapshot, b.saved.hostContent)
	b.must(same("the copy exists", b.disks.SnapshotExists(b.saved.hostContent.Name), false))
	b.tenant.awaitGone(lastContent)
	b.awaitWarning(b.saved.snapshot, "Lost")
}

func importTakesTheNameOfARetainedSnapshot(w *world) {
	b := w.beginBackup()
	play(b.end())
	b.imported(b.saved.snapshot.Name, snapshotv1.VolumeSnapshotContentRetain)
	w.restores("restored", b.source, manifest.RestoredFrom(b.saved.snapshot.Name))
}

func retainedContentExpiresItsSnapshot(w *world) {
	b := w.beginBackup()
	b.settingPolicy(b.saved.content, snapshotv1.VolumeSnapshotContentRetain)()
	w.discard(b.saved.snapshot)
	b.settingPolicy(b.saved.content, snapshotv1.VolumeSnapshotContentDelete)()
	w.tenant.remove(b.saved.content)
	w.awaitSnapshotGone(b.saved)
}

func retainedSnapshotIsNoOrphan(w *world) {
	b := w.beginBackup()
	play(b.end())
	w.tenant.awaitEvent(b.saved.snapshot, corev1.EventTypeNormal, "Retain")
	var status struct {
		Orphans, Retained []struct{ Name string }
	}
	settings := w.settingsFlags(allKindsSettings)
	w.must(w.inspect("status -o json -n "+w.namespace, settings...).decode(&status))
	w.must(errors.Join(same("orphans", len(status.Orphans), 0), same("retained", status.Retained, []struct{ Name string }{{b.saved.snapshot.Name}})))

	w.mentions(w.volbridge("prune", "--all", "-n", w.namespace, "--yes"), "no orphans", "--retained")
	w.must(w.onHost(b.saved)(w.t.Context()))
	w.mentions(w.volbridge("prune", "--all", "--retained", "-n", w.namespace, "--yes"), "DESTROYS")
	w.awaitSnapshotGone(b.saved)
}

func modeChangeReachesTheHost(w *world) {
	b := w.beginBackup()
	_, second := b.imported("second", snapshotv1.VolumeSnapshotContentRetain)
	for _, content := range []*snapshotv1.VolumeSnapshotContent{b.saved.content, second} {
		w.tenant.edit(content, func() { metav1.SetMetaDataAnnotation(&content.ObjectMeta, allowModeChange, "true") })
		w.host.awaitState(b.saved.hostContent, func() error { return same("allowed", b.saved.hostContent.Annotations[allowModeChange], "true") })
		w.tenant.edit(content, func() { delete(content.Annotations, allowModeChange) })
		w.host.awaitState(b.saved.hostContent, func() error { return same("allowed", b.saved.hostContent.Annotations[allowModeChange], "") })
	}
}

// refusesHandle checks that a handle gives no data, and that deleting its content with policy Delete deletes none.
func (w *world) refusesHandle(name string, handle *string, of taken) {
	w.t.Helper()
	snapshot, content := w.importByHand(name, of.hostContent.Spec.Driver, handle, snapshotv1.VolumeSnapshotContentDelete)
	claim := w.claim(name, manifest.RestoredFrom(name))
	w.awaitWarning(content, "PolicyRefused")
	w.awaitWarning(snapshot, "PolicyRefused")
	w.tenant.edit(content, func() { content.Finalizers = append(content.Finalizers, syncFinalizer) })
	w.stays(w.pending(claim), w.unready(snapshot), w.host.absent(w.syncer.HostClaim(claim)))
	w.discard(claim, content, snapshot)
	w.must(w.onHost(of)(w.t.Context()))
}

// It leaves the syncer stopped, and nothing that other names would find.
func sameNamesRestoreOnlyInPlace(w *world) {
	w.setup |= sameNames
	w.startWith(settingsFile("\nnaming: same\nsync: {toHost: {volumeSnapshots: {enabled: true}}}"))
	defer w.stop()
	b := w.inNewNamespace().beginBackup(manifest.OfClass(lab.DefaultClass))
	play(b.end(), b.restore("restored"))

	elsewhere := b
	elsewhere.world = w.inNewNamespace()
	snapshot, content := elsewhere.imported("elsewhere", snapshotv1.VolumeSnapshotContentRetain)
	claim := elsewhere.claim("elsewhere", manifest.RestoredFrom(snapshot.Name))
	w.await(w.hasProblem(claim, "NotSupported", b.namespace))

	play(b.expire())
	w.discard(claim, snapshot, content, manifest.Namespace(b.namespace), contentNamed(b.unique("restore-restored")))
}
