package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// noteHandle keeps the books on the handle that a content of the syncer's shows, as a backup tool saves it.
func (m *model) noteHandle(content *snapshotv1.VolumeSnapshotContent) {
	host := m.snapshotAt(view.Host, m.env.Names.HostKey(translate.Referent(&content.Spec.VolumeSnapshotRef).Key()))
	if handle := handleOf(content); handle != "" && content.Spec.Source.SnapshotHandle == nil && host != nil && m.handles[handle] == "" {
		m.handles[handle] = host.UID
	}
}

func handleOf(content *snapshotv1.VolumeSnapshotContent) string {
	shown := ptr.Deref(content.Status, snapshotv1.VolumeSnapshotContentStatus{}).SnapshotHandle
	return ptr.Deref(content.Spec.Source.SnapshotHandle, ptr.Deref(shown, ""))
}

// hostSnapshotOn returns the host snapshot that a tenant's content stands for, or nil.
func (m *model) hostSnapshotOn(content *snapshotv1.VolumeSnapshotContent) *snapshotv1.VolumeSnapshot {
	for _, host := range m.snapshots(view.Host) {
		if host.UID == m.handles[handleOf(content)] {
			return host
		}
	}
	return nil
}

// userOf returns the tenant's snapshot that a content is bound to, or is to be.
func (m *model) userOf(content *snapshotv1.VolumeSnapshotContent) *snapshotv1.VolumeSnapshot {
	ref := translate.Referent(&content.Spec.VolumeSnapshotRef)
	snapshot := m.snapshotAt(view.Tenant, ref.Key())
	if snapshot != nil && (ref.UID == snapshot.UID || ref.UID == "" && ptr.Deref(snapshot.Spec.Source.VolumeSnapshotContentName, "") == content.Name) {
		return snapshot
	}
	return nil
}

// contentOnHandle returns a new content on one of the handles that have been shown, for a snapshot that may not exist.
func (m *model) contentOnHandle(x int, snapshot string, policy snapshotv1.DeletionPolicy) (*snapshotv1.VolumeSnapshotContent, bool) {
	handle, found := pick(slices.Sorted(maps.Keys(m.handles)), x)
	return &snapshotv1.VolumeSnapshotContent{
		ObjectMeta: metav1.ObjectMeta{Name: "import-" + strconv.Itoa(m.clock)},
		Spec: snapshotv1.VolumeSnapshotContentSpec{
			DeletionPolicy: policy, Source: snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: &handle},
			VolumeSnapshotRef: corev1.ObjectReference{Namespace: namespace, Name: snapshot},
		},
	}, found
}

// importSnapshot sometimes deletes the content from under its snapshot.
func importSnapshot(m *model, x, y int) {
	content, found := m.contentOnHandle(x, snapshotName(y), []snapshotv1.DeletionPolicy{retainSnapshot, deleteSnapshot}[y/2%2])
	if !found {
		return
	}
	snapshot := &snapshotv1.VolumeSnapshot{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: snapshotName(y)}}
	snapshot.Spec.Source.VolumeSnapshotContentName = &content.Name
	m.violate(m.create(view.Tenant, content))
	m.log("  snapshot %s from %s, %s: %v", snapshot.Name, content.Name, content.Spec.DeletionPolicy, m.create(view.Tenant, snapshot))
	if y >= 8 {
		m.settle(false)
		m.delete(view.Tenant, content)
	}
}

// expireBackup is Velero's two calls. Its copy of the saved content has our finalizer.
func expireBackup(m *model, x, _ int) {
	if content, found := m.contentOnHandle(x, "none", deleteSnapshot); found {
		content.Finalizers = []string{translate.Finalizer}
		m.violate(m.create(view.Tenant, content))
		m.delete(view.Tenant, content)
	}
}

// backUp takes a snapshot as far as a backup does, so that the other moves have handles to play with.
func backUp(m *model, x, y int) {
	makeSnapshot(m, x, y)
	m.settle(false)
	endBackup(m, y, 0)
}

// isExpired reports whether a content that says Delete is going, other than along with the snapshot that was taken.
func (m *model) isExpired(host *snapshotv1.VolumeSnapshot) bool {
	return slices.ContainsFunc(m.contents(view.Tenant), func(content *snapshotv1.VolumeSnapshotContent) bool {
		user := m.userOf(content)
		return m.handles[handleOf(content)] == host.UID && content.DeletionTimestamp != nil && content.Spec.DeletionPolicy == deleteSnapshot &&
			(user == nil || user.DeletionTimestamp != nil && (content.Spec.Source.SnapshotHandle != nil || m.backedUp[host.UID] != user.UID))
	})
}

// checkContentLetGo holds that the data goes with an import that says Delete, wherever the syncer can see to that.
func (m *model) checkContentLetGo(content *snapshotv1.VolumeSnapshotContent) error {
	host := m.hostSnapshotOn(content)
	if host == nil || host.Status == nil || content.Spec.Source.SnapshotHandle == nil || content.Spec.DeletionPolicy == retainSnapshot {
		return nil
	}
	onHost := m.contentNamed(view.Host, *host.Status.BoundVolumeSnapshotContentName)
	if onHost.Spec.DeletionPolicy == retainSnapshot && !m.env.Access[contentKind].Patch {
		return nil
	}
	return fmt.Errorf("content %s says Delete and has gone, and host snapshot %s was leaked", content.Name, host.Name)
}
