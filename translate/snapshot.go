package translate

import (
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// HostSnapshot returns the host snapshot to create for a tenant's snapshot of one of its claims. With a nil
// class the host takes its default. policy is that of the tenant's own class, or "".
func (t Translator) HostSnapshot(snapshot *snapshotv1.VolumeSnapshot, class *string, policy snapshotv1.DeletionPolicy) *snapshotv1.VolumeSnapshot {
	key := t.HostKey(IdentityOf(snapshot).Key())
	source := t.HostKey(SnapshotSource(snapshot)).Name
	host := &snapshotv1.VolumeSnapshot{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Spec: snapshotv1.VolumeSnapshotSpec{
			Source:                  snapshotv1.VolumeSnapshotSource{PersistentVolumeClaimName: &source},
			VolumeSnapshotClassName: class,
		},
	}
	record := Record{Snapshot: &snapshot.Spec, PendingPolicy: policy}
	record.Follow(host, snapshot)
	t.Store(host, record)
	return host.DeepCopy()
}

// TenantSnapshot returns the tenant's snapshot that a host snapshot was taken for.
func (r *Record) TenantSnapshot(host *snapshotv1.VolumeSnapshot) *snapshotv1.VolumeSnapshot {
	return &snapshotv1.VolumeSnapshot{ObjectMeta: r.tenantMeta(host), Spec: *r.Snapshot.DeepCopy()}
}

// SnapshotSource returns the claim that a snapshot is of. Its name is empty if the source is a content.
func SnapshotSource(snapshot *snapshotv1.VolumeSnapshot) types.NamespacedName {
	key := types.NamespacedName{Namespace: snapshot.Namespace}
	if name := snapshot.Spec.Source.PersistentVolumeClaimName; name != nil {
		key.Name = *name
	}
	return key
}

// ContentName returns the name of the tenant's content for a snapshot. It is the one that a snapshot controller
// in the tenant would choose, so that the two of us meet in one object.
func ContentName(snapshot types.UID) string {
	return "snapcontent-" + string(snapshot)
}

// NewContent returns the tenant's content for a snapshot, with no class, policy or status yet. driver may be empty.
func NewContent(snapshot, host *snapshotv1.VolumeSnapshot, driver string) *snapshotv1.VolumeSnapshotContent {
	if driver == "" {
		driver = opaqueDriver
	}
	return &snapshotv1.VolumeSnapshotContent{
		ObjectMeta: metav1.ObjectMeta{Name: ContentName(snapshot.UID)},
		Spec: snapshotv1.VolumeSnapshotContentSpec{
			VolumeSnapshotRef: corev1.ObjectReference{
				Kind: "VolumeSnapshot", APIVersion: snapshotv1.SchemeGroupVersion.String(),
				Namespace: snapshot.Namespace, Name: snapshot.Name, UID: snapshot.UID,
			},
			Driver: driver,
			Source: snapshotv1.VolumeSnapshotContentSource{VolumeHandle: new(opaqueHandle(SnapshotSource(host).String()))},
		},
	}
}

// SnapshotHandle returns the handle that the tenant is shown for a host snapshot, in place of the driver's.
func SnapshotHandle(host *snapshotv1.VolumeSnapshot) string {
	return opaqueHandle(firstUID(host, host.UID))
}

// ImportedHandle returns the handle that a content was made on, if that has the form of a [SnapshotHandle], or else "".
func ImportedHandle(content *snapshotv1.VolumeSnapshotContent) string {
	if handle := content.Spec.Source.SnapshotHandle; handle != nil && strings.HasPrefix(*handle, opaqueHandlePrefix) {
		return *handle
	}
	return ""
}

// ContentStatus returns the status of the tenant's content, to match that of its snapshot.
func ContentStatus(host *snapshotv1.VolumeSnapshot, shown *snapshotv1.VolumeSnapshotStatus) *snapshotv1.VolumeSnapshotContentStatus {
	status := &snapshotv1.VolumeSnapshotContentStatus{ReadyToUse: shown.ReadyToUse, Error: shown.Error}
	if shown.CreationTime != nil {
		status.CreationTime, status.SnapshotHandle = new(shown.CreationTime.UnixNano()), new(SnapshotHandle(host))
	}
	if shown.RestoreSize != nil {
		status.RestoreSize = new(shown.RestoreSize.Value())
	}
	return status
}
