package view

import (
	"reflect"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kind is Kubernetes' name for a kind of object, which is also that of its Go type.
type Kind string

// The kinds that the decisions of other kinds read. Any other is declared in its own package.
const (
	Claim  Kind = "PersistentVolumeClaim"
	Volume Kind = "PersistentVolume"
	Class  Kind = "StorageClass"

	AttributesClass Kind = "VolumeAttributesClass"
	SnapshotClass   Kind = "VolumeSnapshotClass"
)

// KindOf returns an object's kind.
func KindOf(obj client.Object) Kind {
	return Kind(reflect.TypeOf(obj).Elem().Name())
}

// HasProtobuf reports whether an object is of a built-in kind. A CRD's type has no protobuf form, though it inherits
// a Marshal method from its metadata.
func HasProtobuf(obj client.Object) bool {
	return strings.HasPrefix(reflect.TypeOf(obj).Elem().PkgPath(), "k8s.io/api/")
}

// Access is what the settings, the clusters' APIs and our rights allow for one kind.
type Access struct {
	// Wanted says that the settings ask for the kind, outright or where it can be had.
	Wanted bool
	// Lingers says that they no longer do, but once did, so that objects in the tenant may still wait for us.
	Lingers bool
	// Version is the API version in which each side serves the kind, or "".
	Version [2]string
	// Read, Patch and Make are our rights on the host. Make is to create and delete. Each includes those before it.
	Read, Patch, Make bool
	// Watched says on which sides we read the kind at all. Where we do not, it looks empty.
	Watched [2]bool
}
