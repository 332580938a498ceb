package cluster

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/world"
)

// trim drops what no decision reads. None of it is lost on a server: the host only gets patches, and an update
// without managed fields keeps those that are there.
func trim(env *world.Env, side world.Side, obj client.Object) client.Object {
	obj.SetManagedFields(nil)
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	switch obj := obj.(type) {
	case *corev1.PersistentVolume:
		if ref := obj.Spec.ClaimRef; side == world.Host && ref != nil && !env.CanHoldClaims(ref.Namespace) && env.Names.RecordOf(obj) == nil {
			return neighboursVolume(env, obj)
		}
	case *snapshotv1.VolumeSnapshotContent:
		if side == world.Host && !env.CanHoldClaims(obj.Spec.VolumeSnapshotRef.Namespace) {
			return &snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: obj.Name, ResourceVersion: obj.ResourceVersion}}
		}
	case *corev1.Event:
		return eventDigest(obj)
	}
	return obj
}

// neighboursVolume keeps enough to know that a volume is not ours, which disk it holds, and whether it would be ours
// under another host namespace.
func neighboursVolume(env *world.Env, volume *corev1.PersistentVolume) *corev1.PersistentVolume {
	ref := volume.Spec.ClaimRef
	digest := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: volume.Name, UID: volume.UID, ResourceVersion: volume.ResourceVersion},
		Spec:       corev1.PersistentVolumeSpec{ClaimRef: &corev1.ObjectReference{Namespace: ref.Namespace, Name: ref.Name, UID: ref.UID}},
		Status:     corev1.PersistentVolumeStatus{Phase: volume.Status.Phase},
	}
	if misnamed := env.Names.MisnamedIn(volume); misnamed != nil && misnamed.Names.Name == env.Names.Name {
		digest.Annotations = volume.Annotations
	}
	if env.SyncsVolumes() {
		digest.Spec.PersistentVolumeSource, digest.Spec.NodeAffinity = volume.Spec.PersistentVolumeSource, volume.Spec.NodeAffinity
	}
	return digest
}

// eventDigest also folds the two generations of event fields into the older.
func eventDigest(event *corev1.Event) *corev1.Event {
	digest := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: event.Namespace, Name: event.Name, UID: event.UID, ResourceVersion: event.ResourceVersion},
		InvolvedObject: corev1.ObjectReference{UID: event.InvolvedObject.UID},
		Type:           event.Type,
		Reason:         event.Reason,
		Message:        event.Message,
		Count:          max(event.Count, 1),
		LastTimestamp:  event.LastTimestamp,
	}
	switch {
	case event.Series != nil:
		digest.Count, digest.LastTimestamp = event.Series.Count, metav1.NewTime(event.Series.LastObservedTime.Time)
	case event.LastTimestamp.IsZero():
		digest.LastTimestamp = event.CreationTimestamp
	}
	return digest
}
