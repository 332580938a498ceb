package world

import (
	"fmt"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kind is a kind of object that we watch.
type Kind uint8

// The kinds, in the order in which they depend on each other.
const (
	Class Kind = iota
	AttributesClass
	SnapshotClass
	Driver
	Node
	Capacity
	Volume
	Claim
	Snapshot
	Content
	Event
)

// Kinds returns every kind.
func Kinds() []Kind {
	return []Kind{Class, AttributesClass, SnapshotClass, Driver, Node, Capacity, Volume, Claim, Snapshot, Content, Event}
}

// Traits is what Kubernetes and people call a kind.
type Traits struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool
	// Word is our name for the kind, and Short kubectl's.
	Word, Short string
}

// Traits returns the kind's names.
func (k Kind) Traits() Traits {
	core, storage, snapshots := corev1.SchemeGroupVersion, storagev1.SchemeGroupVersion, snapshotv1.SchemeGroupVersion
	return [...]Traits{
		Class:           {storage.WithKind("StorageClass"), "storageclasses", false, "class", "sc"},
		AttributesClass: {storage.WithKind("VolumeAttributesClass"), "volumeattributesclasses", false, "attributesclass", "vac"},
		SnapshotClass:   {snapshots.WithKind("VolumeSnapshotClass"), "volumesnapshotclasses", false, "snapshotclass", "vsclass"},
		Driver:          {storage.WithKind("CSIDriver"), "csidrivers", false, "csidriver", "csidriver"},
		Node:            {storage.WithKind("CSINode"), "csinodes", false, "csinode", "csinode"},
		Capacity:        {storage.WithKind("CSIStorageCapacity"), "csistoragecapacities", true, "capacity", "capacity"},
		Volume:          {core.WithKind("PersistentVolume"), "persistentvolumes", false, "volume", "pv"},
		Claim:           {core.WithKind("PersistentVolumeClaim"), "persistentvolumeclaims", true, "claim", "pvc"},
		Snapshot:        {snapshots.WithKind("VolumeSnapshot"), "volumesnapshots", true, "snapshot", "vs"},
		Content:         {snapshots.WithKind("VolumeSnapshotContent"), "volumesnapshotcontents", false, "content", "vsc"},
		Event:           {core.WithKind("Event"), "events", true, "event", "ev"},
	}[k]
}

func (k Kind) String() string {
	return k.Traits().Word
}

// APIKind returns the kind's name and group version in Kubernetes.
func (k Kind) APIKind() (kind, apiVersion string) {
	traits := k.Traits()
	return traits.Kind, traits.GroupVersion().String()
}

// IsFact reports whether the kind is one that the tenant is only shown.
func (k Kind) IsFact() bool {
	return AttributesClass <= k && k <= Capacity
}

// IsOptional reports whether the kind is watched only when a setting asks for it. A cluster may not serve it.
func (k Kind) IsOptional() bool {
	return k.IsFact() || k == Snapshot || k == Content
}

// IsCustom reports whether the kind is a CRD's. Such a type has no protobuf form, though it inherits
// a Marshal method from its metadata.
func (k Kind) IsCustom() bool {
	return k == SnapshotClass || k == Snapshot || k == Content
}

// New returns an empty object of the kind, and an empty list of them.
func (k Kind) New() (client.Object, client.ObjectList) {
	switch k {
	case Class:
		return &storagev1.StorageClass{}, &storagev1.StorageClassList{}
	case AttributesClass:
		return &storagev1.VolumeAttributesClass{}, &storagev1.VolumeAttributesClassList{}
	case SnapshotClass:
		return &snapshotv1.VolumeSnapshotClass{}, &snapshotv1.VolumeSnapshotClassList{}
	case Driver:
		return &storagev1.CSIDriver{}, &storagev1.CSIDriverList{}
	case Node:
		return &storagev1.CSINode{}, &storagev1.CSINodeList{}
	case Capacity:
		return &storagev1.CSIStorageCapacity{}, &storagev1.CSIStorageCapacityList{}
	case Volume:
		return &corev1.PersistentVolume{}, &corev1.PersistentVolumeList{}
	case Claim:
		return &corev1.PersistentVolumeClaim{}, &corev1.PersistentVolumeClaimList{}
	case Snapshot:
		return &snapshotv1.VolumeSnapshot{}, &snapshotv1.VolumeSnapshotList{}
	case Content:
		return &snapshotv1.VolumeSnapshotContent{}, &snapshotv1.VolumeSnapshotContentList{}
	default:
		return &corev1.Event{}, &corev1.EventList{}
	}
}

// KindOf returns an object's kind.
func KindOf(obj client.Object) Kind {
	switch obj.(type) {
	case *storagev1.StorageClass:
		return Class
	case *storagev1.VolumeAttributesClass:
		return AttributesClass
	case *snapshotv1.VolumeSnapshotClass:
		return SnapshotClass
	case *storagev1.CSIDriver:
		return Driver
	case *storagev1.CSINode:
		return Node
	case *storagev1.CSIStorageCapacity:
		return Capacity
	case *corev1.PersistentVolume:
		return Volume
	case *corev1.PersistentVolumeClaim:
		return Claim
	case *snapshotv1.VolumeSnapshot:
		return Snapshot
	case *snapshotv1.VolumeSnapshotContent:
		return Content
	case *corev1.Event:
		return Event
	}
	panic(fmt.Sprintf("%T is not a kind that we sync", obj))
}

// kindNamed returns the kind, among those that hold data or name it, that kubectl or we call by a name.
func kindNamed(name string) (Kind, bool) {
	for _, kind := range []Kind{Class, Volume, Claim, Snapshot} {
		t := kind.Traits()
		if slices.Contains([]string{t.Short, t.Word, t.Resource, strings.ToLower(t.Kind)}, strings.TrimSuffix(strings.ToLower(name), "."+t.Group)) {
			return kind, true
		}
	}
	return 0, false
}

// KindSet is a set of kinds.
type KindSet uint16

// Has reports whether a kind is in the set.
func (s KindSet) Has(kind Kind) bool {
	return s&(1<<kind) != 0
}

// With returns the set with a kind added.
func (s KindSet) With(kind Kind) KindSet {
	return s | 1<<kind
}
