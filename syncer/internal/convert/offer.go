package convert

import (
	"encoding/json"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

const defaultSnapshotClassAnnotation = "snapshot.storage.kubernetes.io/is-default-class"

// Object is a Kubernetes object of any kind.
type Object interface {
	metav1.Object
	runtime.Object
}

// offerMark is the annotation on what we show the tenant of the host's classes and drivers.
type offerMark struct {
	Version int `json:"v"`
	// Name keeps a user's renamed copy of the manifest from passing for ours.
	Name   string `json:"name"`
	Copied Keys   `json:"copied,omitzero"`
	// Digest covers what was last offered or, for a fact, the part of that which is frozen.
	Digest string `json:"digest"`
}

func offerMarkOn(obj metav1.Object) (offerMark, bool) {
	var mark offerMark
	err := json.Unmarshal([]byte(obj.GetAnnotations()[offerAnnotation]), &mark)
	return mark, err == nil && mark.Version == recordVersion && mark.Name == obj.GetName()
}

// markOffer puts metadata on an object in place of what was offered before, and marks the object as ours.
func markOffer(obj metav1.Object, metadata Metadata, of string) {
	earlier, _ := offerMarkOn(obj)
	mark := offerMark{Version: recordVersion, Name: obj.GetName(), Digest: digest(of)[:16], Copied: metadata.overlay(obj, earlier.Copied)}
	obj.SetAnnotations(with(obj.GetAnnotations(), offerAnnotation, encode(mark)))
}

// IsOffer reports whether we made an object in the tenant, to show one of the host's.
func IsOffer(obj metav1.Object) bool {
	_, marked := offerMarkOn(obj)
	return marked
}

// CapacityKey returns where the tenant is shown a host's CSIStorageCapacity, whose namespace it may not have.
func CapacityKey(host metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: metav1.NamespaceSystem, Name: "host-" + digest(host.GetNamespace() + "/" + host.GetName())[:20]}
}

// ShowFact returns the tenant's copy of a host object that it can only read: an attributes class, a snapshot class,
// a CSI driver, a CSI node or a capacity. class is the tenant's name for a capacity's class.
//
// present is the copy that the tenant has, or nil. If a frozen field has changed, anew says that it has to be made
// again. That goes by our mark and not by the fields, some of which a tenant of another version drops or fills in.
func ShowFact(host Object, key types.NamespacedName, class string, present Object) (shownAs Object, anew bool) {
	metadata := shown(host)
	switch host := host.(type) {
	case *storagev1.VolumeAttributesClass:
		shownAs = &storagev1.VolumeAttributesClass{DriverName: host.DriverName, Parameters: withoutCredentials(host.Parameters)}
	case *storagev1.CSIDriver:
		shownAs = &storagev1.CSIDriver{Spec: *host.Spec.DeepCopy()}
	case *storagev1.CSINode:
		shownAs = &storagev1.CSINode{Spec: *host.Spec.DeepCopy()}
	case *storagev1.CSIStorageCapacity:
		shownAs = &storagev1.CSIStorageCapacity{NodeTopology: host.NodeTopology, StorageClassName: class}
	case *snapshotv1.VolumeSnapshotClass:
		shownAs = &snapshotv1.VolumeSnapshotClass{}
	default:
		return nil, false
	}
	frozen := encode(shownAs)
	if present != nil {
		if mark, _ := offerMarkOn(present); mark.Digest != digest(frozen)[:16] {
			return nil, true
		}
		shownAs = present.DeepCopyObject().(Object)
	}
	shownAs.SetNamespace(key.Namespace)
	shownAs.SetName(key.Name)

	switch to := shownAs.(type) {
	case *storagev1.CSIStorageCapacity:
		from := host.(*storagev1.CSIStorageCapacity)
		to.Capacity, to.MaximumVolumeSize = from.Capacity, from.MaximumVolumeSize
		metadata = Metadata{} // A provisioner finds its own capacities by their labels, and one in the tenant would delete ours.
	case *snapshotv1.VolumeSnapshotClass:
		from := host.(*snapshotv1.VolumeSnapshotClass)
		to.Driver, to.DeletionPolicy, to.Parameters = from.Driver, from.DeletionPolicy, withoutCredentials(from.Parameters)
		if from.Annotations[defaultSnapshotClassAnnotation] == "true" {
			metadata.Annotations = with(metadata.Annotations, defaultSnapshotClassAnnotation, "true")
		}
	}
	markOffer(shownAs, metadata, frozen)
	return shownAs, false
}
