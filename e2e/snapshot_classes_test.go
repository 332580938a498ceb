package e2e

import (
	"errors"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func (w *world) snapshotOfClass(name, claim, class string) *snapshotv1.VolumeSnapshot {
	w.t.Helper()
	snapshot := manifest.Snapshot(w.namespace, name, claim)
	snapshot.Spec.VolumeSnapshotClassName = &class
	w.tenant.create(snapshot)
	return snapshot
}

// Each host class has parameters of its own, so the copy can be served only by the one with the other policy.
func copiedClassHasItsOwnPolicy(w *world) {
	source := w.bindWithData("data")
	take := func(name string, onHost, inTenant snapshotv1.DeletionPolicy) taken {
		offered := manifest.SnapshotClass(w.unique(name), provisioner.Name, onHost)
		offered.Parameters = map[string]string{"pool": offered.Name}
		w.host.create(offered)
		own := snapshotClassNamed(offered.Name)
		w.tenant.awaitExists(own)
		own = asNew(own)
		own.Name, own.DeletionPolicy = "copy-of-"+offered.Name, inTenant
		w.tenant.create(own)

		s := w.take(name, source, own.Name)
		w.must(errors.Join(
			same("the class on the host", s.hostSnapshot.Spec.VolumeSnapshotClassName, &offered.Name),
			same("the content's class", s.content.Spec.VolumeSnapshotClassName, &own.Name),
			same("the content's policy", s.content.Spec.DeletionPolicy, inTenant),
			same("the policy on the host", s.hostContent.Spec.DeletionPolicy, inTenant),
		))
		w.discard(s.snapshot)
		return s
	}
	kept := take("kept", snapshotv1.VolumeSnapshotContentDelete, snapshotv1.VolumeSnapshotContentRetain)
	w.awaitSnapshotGone(take("dropped", snapshotv1.VolumeSnapshotContentRetain, snapshotv1.VolumeSnapshotContentDelete))
	w.must(errors.Join(w.onHost(kept)(w.t.Context()), w.tenant.kept(kept.content)(w.t.Context())))

	unlike := manifest.SnapshotClass(w.unique("unlike"), provisioner.Name, snapshotv1.VolumeSnapshotContentDelete)
	unlike.Parameters = map[string]string{"pool": "another virtual cluster's"}
	w.tenant.create(unlike)
	w.awaitWarning(w.snapshotOfClass("unlike", "data", unlike.Name), "ClassNotFound", "parameters")
}

func stuckSnapshotLetsItsClaimGo(w *world) {
	source := w.bind("data")
	w.awaitWarning(w.snapshotOfClass("stuck", "data", "no-such-class"), "ClassNotFound")
	w.tenant.remove(source.Claim)
	w.awaitNothingLeft(source)
}

// It leaves the syncer stopped.
func onlyOfferedClassesTakeSnapshots(w *world) {
	w.startWith(settingsFile("\nsync: {toHost: {volumeSnapshots: {enabled: true}}, fromHost: {volumeSnapshotClasses: {mappings: {byName: {" + lab.RetainSnapshotClass + ": archive}}}}}"))
	defer w.stop()
	w.awaitOffered(lab.DefaultClass)
	w.tenant.awaitExists(snapshotClassNamed("archive"))
	w.tenant.awaitGone(snapshotClassNamed(lab.DefaultSnapshotClass))

	s := w.take("mapped", w.bind("data"), "archive")
	w.must(errors.Join(
		same("the class on the host", *s.hostSnapshot.Spec.VolumeSnapshotClassName, lab.RetainSnapshotClass),
		same("the content's class", *s.content.Spec.VolumeSnapshotClassName, "archive"),
	))
	named, unnamed := w.snapshotOfClass("named", "data", lab.DefaultSnapshotClass), w.snapshot("unnamed", "data")
	w.awaitWarning(named, "ClassNotFound")
	w.awaitWarning(unnamed, "NoDefaultClass")
	w.must(w.host.absent(w.hostSnapshot(named), w.hostSnapshot(unnamed))(w.t.Context()))
	w.discard(named, unnamed)
}
