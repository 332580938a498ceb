package inspect

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Scope is what a command is about. The zero Scope is everything.
type Scope struct {
	// Named are the pairs that were asked for by name. With any, the other fields do not count.
	Named []view.Pair
	Kinds []view.Kind
	// Namespace keeps to its claims, their volumes and its snapshots.
	Namespace string
	// Selector, if set, keeps to what has some labels.
	Selector labels.Selector
	// Home is the namespace of the tenant's context.
	Home string
}

// ParseScope reads arguments as kubectl does: "KIND/NAME...", "KIND NAME..." or "KIND".
func ParseScope(table kind.Table, args []string, namespace, home string) (Scope, error) {
	scope, prefix := Scope{Namespace: namespace, Home: home}, ""
	if len(args) > 0 && !strings.Contains(args[0], "/") {
		d, err := table.KindNamed(args[0])
		if err != nil {
			return Scope{}, err
		}
		scope.Kinds, prefix, args = []view.Kind{d.Kind()}, args[0]+"/", args[1:]
	}
	for _, arg := range args {
		pair, err := table.ParsePair(prefix + arg)
		if err != nil {
			return Scope{}, err
		}
		if table.Of(pair.Kind).Namespaced {
			pair.Key.Namespace = cmp.Or(pair.Key.Namespace, namespace, home)
		}
		if !slices.Contains(scope.Named, pair) {
			scope.Named = append(scope.Named, pair)
		}
	}
	return scope, nil
}

// namespaces returns the namespaces whose objects bear on the scope. "" is all of them.
func (s Scope) namespaces() []string {
	namespaces := sets.New[string]()
	for _, pair := range s.Named {
		namespaces.Insert(pair.Key.Namespace)
	}
	if len(namespaces) == 0 {
		namespaces.Insert(s.Namespace)
	} else if namespaces.Has("") {
		return []string{""}
	}
	return sets.List(namespaces)
}

// SoleNamespace returns the one namespace that bears on the scope, or "".
func (s Scope) SoleNamespace() string {
	if namespaces := s.namespaces(); len(namespaces) == 1 {
		return cmp.Or(namespaces[0], s.Namespace)
	}
	return ""
}

// asksFor reports whether the kind, or an object of it, was named.
func (s Scope) asksFor(of view.Kind) bool {
	return slices.Contains(s.Kinds, of) || slices.ContainsFunc(s.Named, func(pair view.Pair) bool { return pair.Kind == of })
}

// isFew reports whether the scope is a few objects of the large kinds, which are cheaper to read one by one.
func (s Scope) isFew(table kind.Table) bool {
	const few = 20
	return len(s.Named) > 0 && len(s.Named) <= few && !slices.ContainsFunc(s.Named, func(pair view.Pair) bool { return !table.Of(pair.Kind).IsMany })
}

// pick returns the pairs in scope.
func (s Scope) pick(table kind.Table, v view.View, all func() []view.Pair) []view.Pair {
	if len(s.Named) > 0 {
		return s.Named
	}
	return slices.DeleteFunc(all(), func(pair view.Pair) bool {
		switch namespaceOf := table.Of(pair.Kind).NamespaceOf; {
		case len(s.Kinds) > 0 && !slices.Contains(s.Kinds, pair.Kind):
			return true
		case !table.Selects(s.Selector, v, pair):
			return true
		case s.Namespace == "":
			return false
		case namespaceOf != nil:
			if obj := v.Object(view.Tenant, pair); obj != nil {
				return namespaceOf(obj) != s.Namespace
			}
			leftover := table.Of(pair.Kind).Gather(v, pair.Key).Leftover()
			return leftover == nil || leftover.Claim.Namespace != s.Namespace
		case pair.Key.Namespace == "":
			return len(s.Kinds) == 0
		}
		return pair.Key.Namespace != s.Namespace
	})
}
