package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// taken is a ready snapshot and its content, on both sides.
type taken struct {
	snapshot, hostSnapshot *snapshotv1.VolumeSnapshot
	content, hostContent   *snapshotv1.VolumeSnapshotContent
}

// snapshot creates a snapshot of a claim in the test's namespace.
func (w *world) snapshot(name, claim string) *snapshotv1.VolumeSnapshot {
	w.t.Helper()
	snapshot := manifest.Snapshot(w.namespace, name, claim)
	w.tenant.create(snapshot)
	return snapshot
}

// take creates a snapshot of the class, and waits until it is ready.
func (w *world) take(name string, source lab.Binding, class string) taken {
	w.t.Helper()
	snapshot := manifest.Snapshot(w.namespace, name, source.Claim.Name)
	snapshot.Spec.VolumeSnapshotClassName = &class
	w.tenant.create(snapshot)
	return w.awaitTaken(snapshot)
}

// awaitTaken waits until the tenant says that the snapshot is ready, and fails unless the host then says so too.
func (w *world) awaitTaken(snapshot *snapshotv1.VolumeSnapshot) taken {
	w.t.Helper()
	s := taken{snapshot: snapshot.DeepCopy(), hostSnapshot: w.hostSnapshot(snapshot)}
	w.await(func(ctx context.Context) (err error) {
		s.content, err = w.tenant.readyContent(ctx, s.snapshot)
		return err
	})
	var err error
	if s.hostContent, err = w.host.readyContent(w.t.Context(), s.hostSnapshot); err != nil {
		w.t.Fatalf("the tenant says ready too early: %v", err)
	}
	return s
}

// readyContent refreshes the snapshot, and returns its content if the two are ready and name each other.
func (s side) readyContent(ctx context.Context, snapshot *snapshotv1.VolumeSnapshot) (*snapshotv1.VolumeSnapshotContent, error) {
	if err := s.Refresh(ctx, snapshot); err != nil {
		return nil, err
	}
	status := statusOf(snapshot)
	if !ptr.Deref(status.ReadyToUse, false) || status.BoundVolumeSnapshotContentName == nil || status.Error != nil {
		events, err := s.Events(ctx, snapshot)
		var said []string
		for _, event := range events {
			said = append(said, event.Message)
		}
		return nil, errors.Join(err, fmt.Errorf("%s is not ready: error %q, events %q", s.Describe(snapshot), errorOf(snapshot), said))
	}
	content := contentNamed(*status.BoundVolumeSnapshotContentName)
	return content, s.inState(content, func() error {
		return errors.Join(
			same("the snapshot that it names", content.Spec.VolumeSnapshotRef.UID, snapshot.UID),
			same("ready", content.Status != nil && ptr.Deref(content.Status.ReadyToUse, false), true),
		)
	})(ctx)
}

// hostSnapshot returns an object with only the name of the snapshot's counterpart.
func (w *world) hostSnapshot(snapshot *snapshotv1.VolumeSnapshot) *snapshotv1.VolumeSnapshot {
	key := w.syncer.HostClaimKey(client.ObjectKeyFromObject(snapshot))
	return &snapshotv1.VolumeSnapshot{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
}

// startHeld creates a snapshot, and waits until the driver is taking it. It goes on until resumeSnapshots.
func (w *world) startHeld(name string, source lab.Binding) *snapshotv1.VolumeSnapshot {
	w.t.Helper()
	w.must(w.disks.HoldSnapshots(source.HostVolume.Name))
	snapshot := w.snapshot(name, source.Claim.Name)
	onHost := w.hostSnapshot(snapshot)
	w.host.awaitState(onHost, func() error { return same("bound", statusOf(onHost).BoundVolumeSnapshotContentName != nil, true) })
	return snapshot
}

func (w *world) resumeSnapshots(source lab.Binding) {
	w.t.Helper()
	w.must(w.disks.ResumeSnapshots(source.HostVolume.Name))
}

// overwrite changes the file that writeData wrote, so that only a snapshot has the old text.
func (w *world) overwrite(b lab.Binding) {
	w.t.Helper()
	w.must(w.disks.WriteFile(b.HostVolume.Name, dataFile, "changed since"))
}

// restores checks that a new claim gets the file that writeData wrote for origin, on a disk of its own.
func (w *world) restores(claim string, origin lab.Binding, from manifest.ClaimOption) lab.Binding {
	w.t.Helper()
	restored := w.bind(claim, from, manifest.OfSize("2Gi"))
	w.must(errors.Join(
		w.hasData(restored, origin)(w.t.Context()),
		same("on the source's disk", restored.HostVolume.Name == origin.HostVolume.Name, false),
	))
	return restored
}

// onHost checks that the host still has the snapshot, its content and its copy of the disk.
func (w *world) onHost(s taken) func(context.Context) error {
	return func(ctx context.Context) error {
		return errors.Join(w.host.kept(s.hostSnapshot, s.hostContent)(ctx), same("the copy exists", w.disks.SnapshotExists(s.hostContent.Name), true))
	}
}

func (w *world) awaitSnapshotGone(s taken) {
	w.t.Helper()
	w.tenant.awaitGone(s.snapshot, s.content)
	w.host.awaitGone(s.hostSnapshot, s.hostContent)
	w.must(same("the copy exists", w.disks.SnapshotExists(s.hostContent.Name), false))
}

// awaitWarned waits for a Warning from the syncer: a snapshot controller in the tenant has its own.
func (w *world) awaitWarned(object client.Object, phrase string) {
	w.t.Helper()
	w.await(func(ctx context.Context) error {
		events, err := w.tenant.Events(ctx, object)
		var warnings []string
		for _, event := range events {
			if event.Type == corev1.EventTypeWarning && event.Source.Component == eventSource {
				warnings = append(warnings, event.Message)
			}
		}
		if !slices.ContainsFunc(warnings, func(warning string) bool { return strings.Contains(warning, phrase) }) {
			return errors.Join(err, fmt.Errorf("%s has no warning that says %q, only %q", w.tenant.Describe(object), phrase, warnings))
		}
		return nil
	})
}

// unready checks that the tenant's snapshot is not ready to use.
func (w *world) unready(snapshot *snapshotv1.VolumeSnapshot) func(context.Context) error {
	return w.tenant.inState(snapshot, func() error { return same("ready", ptr.Deref(statusOf(snapshot).ReadyToUse, false), false) })
}

func statusOf(snapshot *snapshotv1.VolumeSnapshot) snapshotv1.VolumeSnapshotStatus {
	return ptr.Deref(snapshot.Status, snapshotv1.VolumeSnapshotStatus{})
}

func errorOf(snapshot *snapshotv1.VolumeSnapshot) string {
	return ptr.Deref(ptr.Deref(statusOf(snapshot).Error, snapshotv1.VolumeSnapshotError{}).Message, "")
}

func contentNamed(name string) *snapshotv1.VolumeSnapshotContent {
	return &snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func snapshotClassNamed(name string) *snapshotv1.VolumeSnapshotClass {
	return &snapshotv1.VolumeSnapshotClass{ObjectMeta: metav1.ObjectMeta{Name: name}}
}
