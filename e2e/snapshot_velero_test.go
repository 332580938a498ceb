package e2e

import (
	"fmt"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// This file replays Velero's calls on snapshots, with no pause between them.

// backup is a snapshot as Velero saved it, finalizers and annotations included, and the claim that it is of.
type backup struct {
	*world
	saved  taken
	source lab.Binding
}

func (w *world) beginBackup(options ...manifest.ClaimOption) backup {
	w.t.Helper()
	source := w.bindWithData("data", options...)
	b := backup{w, w.take("velero-data", source, lab.DefaultSnapshotClass), source}
	w.overwrite(source)
	return b
}

// stage is calls that follow each other at once, and then what Velero waits for.
type stage struct {
	calls []func()
	wait  func()
}

func play(stages ...stage) {
	for _, s := range stages {
		for _, call := range s.calls {
			call()
		}
		s.wait()
	}
}

func (w *world) settingPolicy(content *snapshotv1.VolumeSnapshotContent, policy snapshotv1.DeletionPolicy) func() {
	return func() {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"deletionPolicy":%q}}`, policy))
		w.must(w.tenant.Client.Patch(w.t.Context(), content.DeepCopy(), patch))
	}
}

func (w *world) creating(object client.Object) func() { return func() { w.tenant.create(object) } }
func (w *world) removing(object client.Object) func() { return func() { w.tenant.remove(object) } }

// onHandle returns the saved content as a new one, on its handle and for a snapshot of its own name.
func (b backup) onHandle(name string, policy snapshotv1.DeletionPolicy) *snapshotv1.VolumeSnapshotContent {
	content := asNew(b.saved.content)
	content.Name, content.Spec.DeletionPolicy, content.Spec.VolumeSnapshotClassName = name, policy, nil
	content.Spec.Source = snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: b.saved.content.Status.SnapshotHandle}
	content.Spec.VolumeSnapshotRef = corev1.ObjectReference{Namespace: b.namespace, Name: name}
	return content
}

// fromContent returns the saved snapshot as a new one, of the content that has its name.
func (b backup) fromContent(name string) *snapshotv1.VolumeSnapshot {
	snapshot := asNew(b.saved.snapshot)
	snapshot.Namespace, snapshot.Name = b.namespace, name
	snapshot.Spec = snapshotv1.VolumeSnapshotSpec{Source: snapshotv1.VolumeSnapshotSource{VolumeSnapshotContentName: &name}}
	return snapshot
}

func (b backup) awaitOldFile(claim *corev1.PersistentVolumeClaim) {
	b.t.Helper()
	b.must(b.hasData(b.awaitBound(claim), b.source)(b.t.Context()))
}

func (b backup) end() stage {
	return stage{
		[]func(){b.settingPolicy(b.saved.content, snapshotv1.VolumeSnapshotContentRetain), b.removing(b.saved.content), b.removing(b.saved.snapshot)},
		func() { b.tenant.awaitGone(b.saved.content, b.saved.snapshot) },
	}
}

func (b backup) restore(claimName string) stage {
	name := b.unique("restore-" + claimName)
	claim := manifest.Claim(b.namespace, claimName, manifest.RestoredFrom(name))
	return stage{
		[]func(){b.creating(b.onHandle(name, snapshotv1.VolumeSnapshotContentRetain)), b.creating(b.fromContent(name)), b.creating(claim)},
		func() { b.awaitOldFile(claim) },
	}
}

func (b backup) expire() stage {
	content := b.onHandle(b.unique("expiry"), snapshotv1.VolumeSnapshotContentDelete)
	content.Spec.VolumeSnapshotRef.Namespace = "ns-" + string(b.saved.content.UID)
	return stage{
		[]func(){b.creating(content), b.removing(content)},
		func() { b.tenant.awaitGone(content); b.awaitSnapshotGone(b.saved) },
	}
}

func backUpRestoreAndExpire(b backup) []stage {
	return []stage{b.end(), b.restore("restored"), b.expire()}
}

// Up to 1.15, Velero keeps a content for each backup, under the name of the first.
func backUpAndExpireAsEarlier(b backup) []stage {
	kept := b.onHandle(b.saved.content.Name, snapshotv1.VolumeSnapshotContentRetain)
	kept.Spec.VolumeSnapshotRef.Namespace = "ns-" + string(b.saved.content.UID)
	return []stage{
		{
			[]func(){b.settingPolicy(b.saved.content, snapshotv1.VolumeSnapshotContentRetain), b.removing(b.saved.snapshot), b.removing(b.saved.content)},
			func() { b.tenant.awaitGone(b.saved.content); b.must(b.onHost(b.saved)(b.t.Context())) },
		},
		{
			[]func(){b.creating(kept), b.settingPolicy(kept, snapshotv1.VolumeSnapshotContentDelete), b.removing(kept)},
			func() { b.awaitSnapshotGone(b.saved) },
		},
	}
}

// The data mover copies annotations, and no finalizers.
func moveData(b backup) []stage {
	b.world = b.inNewNamespace()
	name := b.unique("upload")
	snapshot, content := b.fromContent(name), b.onHandle(name, snapshotv1.VolumeSnapshotContentDelete)
	snapshot.Finalizers, content.Finalizers, content.Labels = nil, nil, nil
	claim := manifest.Claim(b.namespace, name, manifest.RestoredFrom(name))
	makeContent := func() {
		content.Spec.VolumeSnapshotRef.UID = snapshot.UID
		b.tenant.create(content)
	}
	return []stage{
		{
			[]func(){b.creating(snapshot), makeContent, b.settingPolicy(b.saved.content, snapshotv1.VolumeSnapshotContentRetain), b.removing(b.saved.snapshot)},
			func() { b.tenant.awaitGone(b.saved.snapshot) },
		},
		{[]func(){b.removing(b.saved.content)}, func() { b.tenant.awaitGone(b.saved.content) }},
		{[]func(){b.creating(claim)}, func() { b.awaitOldFile(claim) }},
		{
			[]func(){b.removing(claim), b.removing(snapshot)},
			func() { b.tenant.awaitGone(claim, snapshot, content); b.awaitSnapshotGone(b.saved) },
		},
	}
}

type story struct {
	calls  int
	stages func(backup) []stage
}

func veleroStories() map[string]story {
	return map[string]story{"restore": {8, backUpRestoreAndExpire}, "earlier": {6, backUpAndExpireAsEarlier}, "data mover": {8, moveData}}
}

// veleroKilledBeforeEachCall lets one kill serve every case: each has come to another of its story's calls by then.
// The syncer is back once Velero has to wait for it.
func veleroKilledBeforeEachCall() cases {
	all := cases{}
	for name, story := range veleroStories() {
		for killAt := range story.calls {
			all[fmt.Sprint(name, " ", killAt)] = func(w *world, next func()) {
				stages, made := story.stages(w.beginBackup()), 0
				for i, s := range stages {
					if at := killAt - made; at >= 0 && at < len(s.calls) {
						stages[i].calls = append(slices.Insert(s.calls, at, next), next)
					}
					made += len(s.calls)
				}
				w.must(same("the story's calls", made, story.calls))
				play(stages...)
			}
		}
	}
	return all
}

func backupOutlivesItsNamespace(w *world) {
	b := w.beginBackup()
	play(b.end())
	w.discard(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}})
	w.awaitNothingLeft(b.source)

	w.tenant.create(manifest.Namespace(w.namespace))
	play(b.restore("data"))
	restored := b.fromContent(w.unique("restore-data"))
	w.tenant.awaitExists(restored)
	w.await(w.prints("explain vs/"+restored.Name+" -n "+w.namespace, w.settingsFlags(allKindsSettings), "Settled", "Retain", b.saved.hostSnapshot.Name))

	play(b.expire())
	w.awaitWarning(restored, "Lost")
	w.await(w.unready(restored))
	w.discard(restored, contentNamed(restored.Name))
}

// The disk of the lost claim is an orphan under the name that the restore asks for, and may hold newer data.
func backupOutlivesTheDatastore(w *world, next func()) {
	b := w.beginBackup()
	play(b.end())
	next()

	w.tenant.create(manifest.Namespace(w.namespace))
	play(b.restore("copy"))
	inPlace := b.restore("data")
	play(stage{inPlace.calls, func() { w.awaitProblem(manifest.Claim(w.namespace, "data"), "volbridge prune") }})
	w.volbridge("prune", "--all", "-n", w.namespace, "--yes")
	inPlace.wait()
	play(b.expire())
}
