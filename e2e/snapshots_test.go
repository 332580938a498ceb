package e2e

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// snapshotCases hold whether or not the tenant runs a snapshot controller.
func snapshotCases() map[string]func(*world) {
	tests := map[string]func(*world){
		"restore":                     snapshotRestoresTheOldFile,
		"driver's error":              driversErrorComesBack,
		"error cleared":               errorGoesWhenTheHostClearsIt,
		"restore waits":               restoreWaitsForItsSnapshot,
		"claim deleted mid-snapshot":  claimWaitsForItsSnapshotAndIsOutlived,
		"retain by class":             retainedSnapshotComesBackThroughRecover,
		"policy set by the tenant":    tenantsDeletionPolicyWins,
		"end of a backup":             func(w *world) { w.keptAfterABackup(func() {}, func() {}) },
		"host snapshot gone":          lostSnapshotIsNotTakenAgain,
		"tenant-made content":         tenantMadeContentIsRefused,
		"foreign claim and snapshot":  foreignClaimAndSnapshotAreOutOfReach,
		"foreign handles":             foreignHandlesAreRefused,
		"namespace deleted":           backupOutlivesItsNamespace,
		"second content":              dataGoesWithAnyContentThatSaysDelete,
		"import under the old name":   importTakesTheNameOfARetainedSnapshot,
		"first content set to Delete": retainedContentExpiresItsSnapshot,
		"retained":                    retainedSnapshotIsNoOrphan,
		"mode change":                 modeChangeReachesTheHost,
		"copied class":                copiedClassHasItsOwnPolicy,
		"stuck snapshot":              stuckSnapshotLetsItsClaimGo,
	}
	for name, story := range veleroStories() {
		tests["Velero: "+name] = func(w *world) { play(story.stages(w.beginBackup())...) }
	}
	return tests
}

func snapshotRestoresTheOldFile(w *world) {
	source := w.bindWithData("data", manifest.OfSize("1500Mi"))
	s := w.awaitTaken(w.snapshot("nightly", "data"))
	w.overwrite(source)
	status := statusOf(s.snapshot)
	w.must(errors.Join(
		same("the content's name", s.content.Name, "snapcontent-"+string(s.snapshot.UID)),
		same("restore size", status.RestoreSize.String(), "2Gi"),
		same("creation time", status.CreationTime, s.hostSnapshot.Status.CreationTime),
		same("the content's restore size", s.content.Status.RestoreSize, s.hostContent.Status.RestoreSize),
		same("the content has a handle", s.content.Status.SnapshotHandle != nil, true),
		same("deletion policy", s.content.Spec.DeletionPolicy, snapshotv1.VolumeSnapshotContentDelete),
		same("owners on the host", s.hostSnapshot.OwnerReferences, nil),
		hides(s.content, w.disks.Dir),
	))
	bySource := w.restores("by-source", source, manifest.RestoredFrom("nightly"))
	w.restores("by-ref", source, manifest.RestoredByRefFrom("nightly"))
	small := w.claim("small", manifest.RestoredFrom("nightly"))
	w.await(w.hasProblem(small, "SourceTooLarge", "asks for 1Gi", "at least 2Gi"))
	w.discard(small)

	w.tenant.remove(s.snapshot)
	w.awaitSnapshotGone(s)
	w.must(errors.Join(w.stillBound(bySource)(w.t.Context()), w.stillBound(source)(w.t.Context())))
}

func driversErrorComesBack(w *world) {
	const words = "the array has no room for another snapshot"
	source := w.bindWithData("data")
	w.must(w.disks.FailSnapshots(source.HostVolume.Name, words))
	snapshot := w.snapshot("nightly", "data")
	w.tenant.awaitState(snapshot, func() error {
		return same("the driver's words are in "+errorOf(snapshot), strings.Contains(errorOf(snapshot), words), true)
	})
	w.awaitWarned(snapshot, words)
	w.must(w.unready(snapshot)(w.t.Context()))

	w.resumeSnapshots(source)
	w.awaitTaken(snapshot)
}

func restoreWaitsForItsSnapshot(w *world) {
	early := w.claim("early", manifest.RestoredFrom("nightly"))
	w.awaitProblem(early, "nightly")
	source := w.bindWithData("data")
	snapshot := w.startHeld("nightly", source)
	w.stays(w.pending(early), w.unready(snapshot), w.host.absent(w.syncer.HostClaim(early)))
	w.awaitProblem(early, "nightly")

	w.resumeSnapshots(source)
	w.must(w.hasData(w.awaitBound(early), source)(w.t.Context()))
}

func claimWaitsForItsSnapshotAndIsOutlived(w *world) {
	source := w.bindWithData("data")
	snapshot := w.startHeld("nightly", source)
	w.tenant.remove(source.Claim)
	w.awaitProblem(source.Claim, "nightly")
	w.stays(w.intact(source), func(ctx context.Context) error { return w.tenant.Refresh(ctx, source.Claim) })

	w.resumeSnapshots(source)
	w.awaitNothingLeft(source)
	w.awaitTaken(snapshot)
	w.restores("restored", source, manifest.RestoredFrom("nightly"))
}

func retainedSnapshotComesBackThroughRecover(w *world) {
	source := w.bindWithData("data")
	s := w.take("nightly", source, lab.RetainSnapshotClass)
	w.must(same("deletion policy", s.content.Spec.DeletionPolicy, snapshotv1.VolumeSnapshotContentRetain))
	w.overwrite(source)
	w.discard(s.snapshot)

	// A snapshot of the same name asks for today's data, so it must not be handed the old one.
	namesake := w.snapshot("nightly", "data")
	w.awaitWarned(namesake, "recover")
	w.stays(w.onHost(s), w.tenant.kept(s.content), w.unready(namesake))
	w.discard(namesake)

	w.volbridge("recover", "vs/nightly", "-n", w.namespace, "--yes")
	w.must(same("the host snapshot", w.awaitTaken(s.snapshot).hostSnapshot.UID, s.hostSnapshot.UID))
	w.tenant.awaitGone(s.content)
	w.restores("restored", source, manifest.RestoredFrom("nightly"))
}

// Each deletion follows the edit at once, so the edit must not be overtaken.
func tenantsDeletionPolicyWins(w *world) {
	source := w.bindWithData("data")
	kept, dropped := w.take("kept", source, lab.DefaultSnapshotClass), w.take("dropped", source, lab.RetainSnapshotClass)
	w.tenant.edit(kept.content, func() { kept.content.Spec.DeletionPolicy = snapshotv1.VolumeSnapshotContentRetain })
	w.discard(kept.snapshot)
	w.tenant.edit(dropped.content, func() { dropped.content.Spec.DeletionPolicy = snapshotv1.VolumeSnapshotContentDelete })
	w.tenant.remove(dropped.snapshot)
	w.awaitSnapshotGone(dropped)
	w.stays(w.onHost(kept), w.tenant.kept(kept.content))
}

// keptAfterABackup replays the calls with which Velero ends a backup, with no pause between them.
func (w *world) keptAfterABackup(before, after func()) {
	source := w.bindWithData("data")
	var all []taken
	for i := range 5 {
		all = append(all, w.take("backup-"+strconv.Itoa(i), source, lab.DefaultSnapshotClass))
	}
	before()
	for _, s := range all {
		retain := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"deletionPolicy":"Retain"}}`))
		w.must(w.tenant.Client.Patch(w.t.Context(), s.content, retain))
		w.tenant.remove(s.content, s.snapshot)
	}
	after()
	var kept []func(context.Context) error
	for _, s := range all {
		w.tenant.awaitGone(s.content, s.snapshot)
		kept = append(kept, w.onHost(s))
	}
	w.stays(kept...)
}

// Each case calls next twice: for the syncer's death, and for its start.
func snapshotsWhileTheSyncerIsDown(w *world) {
	// A snapshot controller that misses a class leaves its error on the snapshot for good.
	w.tenant.awaitExists(snapshotClassNamed(lab.DefaultSnapshotClass))
	all := cases{
		"taken by vCluster":              vclustersSnapshotsAreTakenOver,
		"end of a backup under vCluster": vclustersDeletedContentStillSaysRetain,
		"end of a backup":                func(w *world, next func()) { w.keptAfterABackup(next, next) },
		"content removed by force": func(w *world, next func()) {
			s := w.take("nightly", w.bindWithData("data"), lab.DefaultSnapshotClass)
			next()
			w.forget(s.content)
			w.tenant.remove(s.snapshot)
			next()
			w.tenant.awaitGone(s.snapshot)
			w.stays(w.onHost(s))
		},
		// A snapshot controller in the tenant does this by itself, if it is quicker than the snapshot's deletion.
		"content removed by force and made anew": func(w *world, next func()) {
			s := w.take("nightly", w.bindWithData("data"), lab.DefaultSnapshotClass)
			next()
			anew := &snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: s.content.Name}, Spec: s.content.Spec}
			w.forget(s.content)
			w.must(client.IgnoreAlreadyExists(w.tenant.Client.Create(w.t.Context(), anew)))
			w.tenant.remove(s.snapshot)
			next()
			w.tenant.awaitGone(s.snapshot)
			w.stays(w.onHost(s))
		},
		"host snapshot made again": func(w *world, next func()) {
			s := w.take("nightly", w.bindWithData("data"), lab.DefaultSnapshotClass)
			next()
			w.host.remove(s.hostSnapshot)
			w.host.awaitGone(s.hostSnapshot)
			// A snapshot's time has whole seconds.
			time.Sleep(time.Until(s.hostSnapshot.Status.CreationTime.Add(time.Second)))
			w.host.create(asNew(s.hostSnapshot))
			next()
			w.awaitWarned(s.snapshot, "another time")
			w.stays(w.unready(s.snapshot))
		},
	}
	maps.Copy(all, veleroKilledBeforeEachCall())
	w.together(all, func() { w.must(w.syncer.Kill()) }, w.startWithAllKinds)
}

func lostSnapshotIsNotTakenAgain(w *world) {
	s := w.take("nightly", w.bindWithData("data"), lab.DefaultSnapshotClass)
	w.host.remove(s.hostSnapshot)
	w.host.awaitGone(s.hostSnapshot)
	isLost := w.tenant.inState(s.snapshot, func() error {
		return errors.Join(same("ready", statusOf(s.snapshot).ReadyToUse, new(false)), same("has an error", errorOf(s.snapshot) != "", true))
	})
	w.await(isLost)
	w.tenant.awaitState(s.content, func() error { return same("ready", s.content.Status.ReadyToUse, new(false)) })
	w.awaitWarned(s.snapshot, "host")
	late := w.claim("late", manifest.RestoredFrom("nightly"))
	w.awaitProblem(late, "nightly")
	w.stays(isLost, w.pending(late), w.host.absent(s.hostSnapshot, w.syncer.HostClaim(late)))

	w.discard(late)
	w.tenant.remove(s.snapshot)
	w.awaitSnapshotGone(s)
}

// This syncer can read neither contents nor classes on the host.
func snapshotsNeedOnlyARole(w *world) {
	options := w.syncer.SyncerOptions
	options.Role = append(lab.ClaimsRole(), rbacv1.PolicyRule{
		APIGroups: []string{snapshotv1.GroupName}, Resources: []string{"volumesnapshots"},
		Verbs: []string{"get", "list", "watch", "create", "patch", "delete"},
	})
	syncer, err := theSuite.lab.NewSyncer(w.t.Context(), options)
	w.must(err)
	w = newWorld(w.t, w.setup|underRole, syncer)
	w.stopAtEnd(syncer)
	w.startWith(settingsFile("\nsync: {toHost: {volumeSnapshots: {enabled: true}}, fromHost: {storageClasses: {mappings: {byName: {standard: standard}}}}}"))
	w.awaitOffered(lab.DefaultClass)

	source := w.bindWithData("data", manifest.OfClass(lab.DefaultClass))
	kept, dropped := w.take("kept", source, lab.DefaultSnapshotClass), w.take("dropped", source, lab.DefaultSnapshotClass)
	w.overwrite(source)
	w.restores("restored", source, manifest.RestoredFrom("dropped"))
	w.tenant.edit(kept.content, func() { kept.content.Spec.DeletionPolicy = snapshotv1.VolumeSnapshotContentRetain })
	w.discard(kept.snapshot, dropped.snapshot)
	w.awaitSnapshotGone(dropped)
	w.must(w.onHost(kept)(w.t.Context()))

	w = w.inNewNamespace()
	b := w.beginBackup(manifest.OfClass(lab.DefaultClass))
	w.tenant.edit(b.saved.content, func() { metav1.SetMetaDataAnnotation(&b.saved.content.ObjectMeta, allowModeChange, "true") })
	w.awaitWarning(b.saved.content, "RightMissing", allowModeChange)
	play(backUpRestoreAndExpire(b)...)
}

func snapshotClassesAreOfferedWithoutSecrets(w *world) {
	const secret = "array-password"
	class := manifest.SnapshotClass(w.unique("guarded"), provisioner.Name, snapshotv1.VolumeSnapshotContentRetain)
	class.Parameters = map[string]string{
		"csi.storage.k8s.io/snapshotter-secret-name":      secret,
		"csi.storage.k8s.io/snapshotter-secret-namespace": "storage-system",
	}
	w.host.create(class)
	offer, standard := snapshotClassNamed(class.Name), snapshotClassNamed(lab.DefaultSnapshotClass)
	w.tenant.awaitExists(offer)
	w.tenant.awaitExists(standard)
	w.must(errors.Join(
		hides(offer, secret, "storage-system"),
		same("driver", offer.Driver, provisioner.Name),
		same("deletion policy", offer.DeletionPolicy, class.DeletionPolicy),
		same("the default", standard.Annotations[manifest.DefaultSnapshotClassAnnotation], "true"),
	))
	w.host.remove(class)
	w.tenant.awaitGone(offer)
}
