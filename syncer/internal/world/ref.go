package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	var pair Pair
	if named, known := kindNamed(kind); known {
		pair = Pair{named, types.NamespacedName{Name: name}}
		if namespace, name, found := strings.Cut(name, "/"); found && named.Traits().Namespaced {
			pair.Key = types.NamespacedName{Namespace: namespace, Name: name}
		}
	}
	if pair.Key.Name == "" || strings.Contains(pair.Key.Name, "/") {
		return Pair{}, fmt.Errorf("%q names no object: write pvc/NAME, pv/NAME, sc/NAME or vs/NAME", text)
	}
	return pair, nil
}
