package view

import (
	"cmp"
	"fmt"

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

// Noun is the side in a sentence. String is its name in JSON, logs and metrics.
func (s Side) Noun() string {
	if s == Host {
		return "host"
	}
	return "virtual cluster"
}

// Noun returns what a sentence calls a kind that JSON, logs and metrics call word.
func Noun(word string) string {
	return cmp.Or(map[string]string{"claim": "PVC", "volume": "PV", "class": "StorageClass"}[word], word)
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
	return fmt.Sprint(r.Side, " ", r.Kind, " ", Pair{Key: r.Key}.Name())
}

// Query asks for the objects of a collection that are indexed under one term.
type Query struct {
	Collection
	Term string
	// OwnSuffice says that the answer may leave out host objects that we do not follow. Any other query has a syncer
	// that follows only its own objects read the whole collection.
	OwnSuffice bool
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

// Named returns the pair of a kind that has no namespace.
func Named(kind Kind, name string) Pair {
	return Pair{kind, types.NamespacedName{Name: name}}
}
