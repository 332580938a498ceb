package disk

import (
	"reflect"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/translate"
)

// Permit lets the writes through that could cost the data of some host objects. Only Decide makes one.
type Permit struct {
	objects  []types.UID
	destroys bool
}

// Allows reports whether a host object may go from before to after. after is nil for a deletion.
// A write that puts no data at risk needs no permit, so the zero one allows it.
func (p Permit) Allows(before, after metav1.Object) bool {
	switch riskOf(before, after) {
	case harmless:
		return true
	case unprotects:
		return slices.Contains(p.objects, before.GetUID())
	}
	return slices.Contains(p.objects, before.GetUID()) && p.destroys
}

type risk uint8

const (
	harmless risk = iota
	// unprotects takes away something that keeps the data. Whether that then goes depends on other objects.
	unprotects
	// erases has the host delete the data.
	erases
)

func riskOf(before, after metav1.Object) risk {
	if after == nil {
		return riskOfDeleting(before)
	}
	if order := translate.OrderOn(after); order != nil && !reflect.DeepEqual(order, translate.OrderOn(before)) {
		return riskOfOrder(order)
	}
	switch before := before.(type) {
	case *corev1.PersistentVolumeClaim:
		if before.DeletionTimestamp != nil && len(after.GetFinalizers()) < len(before.Finalizers) {
			return unprotects
		}
	case *corev1.PersistentVolume:
		return riskOfChanging(before, after.(*corev1.PersistentVolume))
	case *snapshotv1.VolumeSnapshotContent:
		if retains(before) && !retains(after) {
			return unprotects
		}
	}
	return harmless
}

// riskOfOrder counts an order as the deletion that it asks for.
func riskOfOrder(order *translate.Order) risk {
	if order.Data == translate.DeleteData && order.KeepFor.Duration == 0 {
		return erases
	}
	return unprotects
}

// riskOfDeleting takes a kind that it does not know to hold data.
func riskOfDeleting(obj metav1.Object) risk {
	switch obj := obj.(type) {
	case *storagev1.StorageClass:
		return harmless
	case *corev1.PersistentVolumeClaim:
		if slices.Contains(obj.Finalizers, translate.Finalizer) {
			return harmless
		}
	case *corev1.PersistentVolume:
		if !retains(obj) {
			return erases
		}
	}
	return unprotects
}

// riskOfChanging goes by the phase, as a provisioner does: it deletes whatever says Released and Delete, whoever the claimRef names.
func riskOfChanging(before, after *corev1.PersistentVolume) risk {
	claim := translate.Referent(after.Spec.ClaimRef).UID
	switch {
	case retains(after):
		return harmless
	case claim != "" && claim != translate.Referent(before.Spec.ClaimRef).UID:
		return erases
	case before.Spec.PersistentVolumeReclaimPolicy == after.Spec.PersistentVolumeReclaimPolicy:
		return harmless
	case before.Status.Phase == corev1.VolumeBound, before.Status.Phase == corev1.VolumeAvailable && claim == "":
		return unprotects
	}
	return erases
}

// RestsOnRetain reports whether nothing but its policy keeps a host object's data, or may at any moment.
// Admission that forces Delete would then make any write to it a destroying one.
func RestsOnRetain(obj metav1.Object) bool {
	if volume, isVolume := obj.(*corev1.PersistentVolume); isVolume {
		phase := volume.Status.Phase
		return retains(volume) && (phase == corev1.VolumeReleased || phase == corev1.VolumeFailed || translate.Referent(volume.Spec.ClaimRef).UID != "")
	}
	return retains(obj)
}

func retains(obj metav1.Object) bool {
	switch obj := obj.(type) {
	case *corev1.PersistentVolume:
		return obj.Spec.PersistentVolumeReclaimPolicy == Retain
	case *snapshotv1.VolumeSnapshotContent:
		return obj.Spec.DeletionPolicy == snapshotv1.VolumeSnapshotContentRetain
	}
	return false
}
