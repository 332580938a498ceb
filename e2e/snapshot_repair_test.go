package e2e

import (
	"errors"
	"slices"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The syncer runs throughout, and has to install the CRDs again.
func snapshotsOutliveTheDatastore(w *world) {
	w.together(cases{
		"recover":   snapshotComesBackWithoutItsClaim,
		"backup":    backupOutlivesTheDatastore,
		"reinstall": orphanIsAdoptedOnlyForItsOwnDisk,
		"prune":     pruneDeletesOnlyTheNamedSnapshot,
	}, func() {
		w.loseDatastore()
		w.awaitOffered(lab.DefaultClass)
		w.tenant.awaitExists(snapshotClassNamed(lab.DefaultSnapshotClass))
	})
}

func snapshotComesBackWithoutItsClaim(w *world, next func()) {
	source := w.bindWithData("data")
	snapshot := manifest.Snapshot(w.namespace, "nightly", "data")
	installed(snapshot)
	w.tenant.create(snapshot)
	before := w.awaitTaken(snapshot)
	w.tenant.remove(source.Claim)
	w.awaitNothingLeft(source)
	next()

	w.mentions(w.volbridge("status", "-n", w.namespace), "Orphans", "vs/nightly", before.hostSnapshot.Name)
	w.volbridge("recover", "-n", w.namespace, "--yes")
	now := w.awaitTaken(snapshot)
	w.must(errors.Join(
		isInstalled(now.snapshot), w.onHost(before)(w.t.Context()),
		same("the source", now.snapshot.Spec.Source, before.snapshot.Spec.Source),
		same("creation time", now.snapshot.Status.CreationTime, before.snapshot.Status.CreationTime),
	))
	w.restores("restored", source, manifest.RestoredFrom("nightly"))

	w.tenant.remove(now.snapshot)
	w.awaitSnapshotGone(now)
}

func pruneDeletesOnlyTheNamedSnapshot(w *world, next func()) {
	source := w.bindWithData("data")
	named, other := w.take("named", source, lab.DefaultSnapshotClass), w.take("other", source, lab.DefaultSnapshotClass)
	next()

	listing := w.volbridge("prune", "-n", w.namespace)
	w.mentions(lineAbout(listing, named.hostSnapshot.Name), "DESTROYS")
	w.must(w.onHost(named)(w.t.Context()))
	w.volbridge("prune", "vs/named", "-n", w.namespace, "--yes")
	w.awaitSnapshotGone(named)
	w.tenant.create(manifest.Namespace(w.namespace))
	w.stays(w.onHost(other), w.intact(source))
}

// It leaves the syncer running again.
func stoppedSyncerHoldsSnapshotsUntilRelease(w *world) {
	source := w.bindWithData("kept")
	live, doomed := w.take("live", source, lab.DefaultSnapshotClass), w.take("doomed", source, lab.DefaultSnapshotClass)
	w.awaitSettled("-n", w.namespace)
	w.stop()
	defer w.startWithAllKinds()
	w.tenant.remove(doomed.snapshot)
	w.snapshot("new", "kept")

	w.mentions(w.dryRun("plan", "vs", "-n", w.namespace),
		"vs/new", "persistentVolumeClaimName: "+source.HostClaim.Name,
		"DELETIONS", doomed.hostSnapshot.Name, "When the snapshot goes, the host deletes its data")

	operator := w.asOperator()
	operator.volbridge("release", "--yes")
	w.tenant.awaitGone(doomed.snapshot)
	ctx := w.t.Context()
	w.must(errors.Join(
		w.tenant.Refresh(ctx, live.snapshot), w.tenant.Refresh(ctx, live.content),
		same("held", slices.Contains(slices.Concat(live.snapshot.Finalizers, live.content.Finalizers), syncFinalizer), false),
		same("writes to the host", operator.writes().host, nil),
		w.onHost(live)(ctx), w.onHost(doomed)(ctx),
	))
}
