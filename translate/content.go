package translate

import (
	"cmp"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A content that the host controller holds has a record, from which its snapshot can be made again. The snapshot
// controller binds a new snapshot only to a content that names a handle, so the data then passes to a new content.

// firstUIDAnnotation holds the UID of the host snapshot that first had the data. Backups know the data by that.
const firstUIDAnnotation = markPrefix + "first-uid"

func firstUID(host metav1.Object, own types.UID) string {
	return cmp.Or(host.GetAnnotations()[firstUIDAnnotation], string(own))
}

// ForContent returns the record of a host snapshot as its content keeps it.
func (r *Record) ForContent(host *snapshotv1.VolumeSnapshot) Record {
	return Record{Identity: r.Identity, Withheld: r.recordedMetadata(host), Snapshot: r.Snapshot, Retain: r.Retain}
}

// SuccessorName is the name of the content that takes over the data of one whose snapshot has gone.
func SuccessorName(content *snapshotv1.VolumeSnapshotContent) string { return ContentName(content.UID) }

// SnapshotAgain returns the host snapshot that asks for the data of a content whose own snapshot has gone.
func (t Translator) SnapshotAgain(content *snapshotv1.VolumeSnapshotContent, record *Record) *snapshotv1.VolumeSnapshot {
	was := Referent(&content.Spec.VolumeSnapshotRef)
	host := &snapshotv1.VolumeSnapshot{
		ObjectMeta: metav1.ObjectMeta{Namespace: was.Namespace, Name: was.Name, Annotations: map[string]string{firstUIDAnnotation: firstUID(content, was.UID)}},
		Spec: snapshotv1.VolumeSnapshotSpec{
			Source:                  snapshotv1.VolumeSnapshotSource{VolumeSnapshotContentName: new(SuccessorName(content))},
			VolumeSnapshotClassName: content.Spec.VolumeSnapshotClassName,
		},
	}
	t.Store(host, Record{Identity: record.Identity, Withheld: record.Withheld, Snapshot: record.Snapshot, Retain: record.Retain})
	return host
}

// Successor returns the content for a snapshot that SnapshotAgain made. It still has to be given its record.
func Successor(content *snapshotv1.VolumeSnapshotContent, snapshot *snapshotv1.VolumeSnapshot) *snapshotv1.VolumeSnapshotContent {
	next := &snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: SuccessorName(content)}, Spec: *content.Spec.DeepCopy()}
	next.Spec.Source = snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: content.Status.SnapshotHandle}
	next.Spec.VolumeSnapshotRef = corev1.ObjectReference{
		Kind: "VolumeSnapshot", APIVersion: snapshotv1.SchemeGroupVersion.String(), Namespace: snapshot.Namespace, Name: snapshot.Name, UID: snapshot.UID,
	}
	next.Annotations = map[string]string{firstUIDAnnotation: firstUID(content, content.Spec.VolumeSnapshotRef.UID)}
	for key, value := range content.Annotations {
		// The driver needs its Secret to delete the data.
		if key == PinAnnotation || strings.HasPrefix(key, "snapshot.storage.kubernetes.io/deletion-secret-") {
			next.Annotations[key] = value
		}
	}
	return next
}

// Forget takes our record and label off a host object.
func Forget(host metav1.Object) {
	delete(host.GetLabels(), TenantLabel)
	delete(host.GetLabels(), NamespaceLabel)
	delete(host.GetAnnotations(), recordAnnotation)
	delete(host.GetAnnotations(), deletedAtAnnotation)
}
