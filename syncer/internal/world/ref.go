package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Side is one of the two clusters.
type Side uint8

// The sides.
const (
	Tenant Side = iota
	Host
)

func (s Side) String() string {
	if s == Host {
		return "host"
	}
	return "tenant"
}

// Kind is a kind of object that we watch.
type Kind uint8

// The kinds, in the order in which they depend on each other.
const (
	Class Kind = iota
	Volume
	Claim
	Event
)

func (k Kind) String() string {
	return [...]string{"class", "volume", "claim", "event"}[k]
}

// APIKind returns the kind's name and group version in Kubernetes.
func (k Kind) APIKind() (kind, apiVersion string) {
	if k == Class {
		return "StorageClass", storagev1.SchemeGroupVersion.String()
	}
	return [...]string{Volume: "PersistentVolume", Claim: "PersistentVolumeClaim", Event: "Event"}[k], "v1"
}

// New returns an empty object of the kind, and an empty list of them.
func (k Kind) New() (client.Object, client.ObjectList) {
	switch k {
	case Class:
		return &storagev1.StorageClass{}, &storagev1.StorageClassList{}
	case Volume:
		return &corev1.PersistentVolume{}, &corev1.PersistentVolumeList{}
	case Claim:
		return &corev1.PersistentVolumeClaim{}, &corev1.PersistentVolumeClaimList{}
	default:
		return &corev1.Event{}, &corev1.EventList{}
	}
}

// KindOf returns an object's kind.
func KindOf(obj client.Object) Kind {
	switch obj.(type) {
	case *storagev1.StorageClass:
		return Class
	case *corev1.PersistentVolume:
		return Volume
	case *corev1.PersistentVolumeClaim:
		return Claim
	case *corev1.Event:
		return Event
	}
	panic(fmt.Sprintf("%T is not a kind that we sync", obj))
}

// Collection is all objects of one kind in one cluster.
type Collection struct {
	Side Side
	Kind Kind
}

// Ref names one object.
type Ref struct {
	Collection
	Key types.NamespacedName
}

// RefTo returns the Ref of an object on one side.
func RefTo(side Side, obj client.Object) Ref {
	return Ref{Collection{side, KindOf(obj)}, client.ObjectKeyFromObject(obj)}
}

func (r Ref) String() string {
	return r.Side.String() + " " + Pair{r.Kind, r.Key}.String()
}

// Pair names a tenant object and its host object, by the tenant's name. Either may be absent.
type Pair struct {
	Kind Kind
	Key  types.NamespacedName
}

// Name returns "namespace/name", or the name alone for a kind with no namespace.
func (p Pair) Name() string {
	if p.Key.Namespace == "" {
		return p.Key.Name
	}
	return p.Key.String()
}

func (p Pair) String() string {
	return p.Kind.String() + " " + p.Name()
}

// SortedPairs sorts pairs by kind, then by name.
func SortedPairs(pairs []Pair) []Pair {
	slices.SortFunc(pairs, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key.Namespace, b.Key.Namespace), cmp.Compare(a.Key.Name, b.Key.Name))
	})
	return pairs
}

// ParsePair reads KIND/NAME as kubectl does. A claim's namespace may stand before its name.
func ParsePair(text string) (Pair, error) {
	kind, name, _ := strings.Cut(text, "/")
	pair := Pair{Key: types.NamespacedName{Name: name}}
	switch strings.TrimSuffix(strings.ToLower(kind), ".storage.k8s.io") {
	case "pvc", "claim", "persistentvolumeclaim", "persistentvolumeclaims":
		pair.Kind = Claim
		if namespace, name, found := strings.Cut(name, "/"); found {
			pair.Key = types.NamespacedName{Namespace: namespace, Name: name}
		}
	case "pv", "volume", "persistentvolume", "persistentvolumes":
		pair.Kind = Volume
	case "sc", "class", "storageclass", "storageclasses":
		pair.Kind = Class
	default:
		pair.Key.Name = ""
	}
	if pair.Key.Name == "" || strings.Contains(pair.Key.Name, "/") {
		return Pair{}, fmt.Errorf("%q names no object: write pvc/NAME, pv/NAME or sc/NAME", text)
	}
	return pair, nil
}
