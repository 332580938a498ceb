package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/volbridge/volbridge/syncer/internal/world"
)

// kinds are those that can be asked for by name, in the order in which people look for them.
func kinds() []world.Kind {
	return []world.Kind{world.Claim, world.Snapshot, world.Volume, world.Class}
}

// rank puts the kinds that cannot be named last.
func rank(kind world.Kind) int {
	if i := slices.Index(kinds(), kind); i >= 0 {
		return i
	}
	return len(kinds())
}

func kindNamed(name string) (world.Kind, error) {
	pair, err := world.ParsePair(name + "/name")
	if err != nil {
		return 0, fmt.Errorf("%q names no kind: write pvc/NAME, pv/NAME, sc/NAME or vs/NAME", name)
	}
	return pair.Kind, nil
}

// shortName names a pair as kubectl would, without its namespace.
func shortName(pair world.Pair) string {
	return pair.Kind.Traits().Short + "/" + pair.Key.Name
}

// title names a pair as the arguments of a command.
func title(pair world.Pair) string {
	if pair.Key.Namespace == "" {
		return shortName(pair)
	}
	return shortName(pair) + " -n " + pair.Key.Namespace
}

// Scope is what a command is about. The zero Scope is everything.
type Scope struct {
	// Named are the pairs that were asked for by name. With any, the other fields do not count.
	Named []world.Pair
	Kinds []world.Kind
	// Namespace keeps to its claims, their volumes and its snapshots.
	Namespace string
	// Home is the namespace of the tenant's context.
	Home string
}

// ParseScope reads arguments as kubectl does: "KIND/NAME...", "KIND NAME..." or "KIND".
func ParseScope(args []string, namespace, home string) (Scope, error) {
	scope, prefix := Scope{Namespace: namespace, Home: home}, ""
	if len(args) > 0 && !strings.Contains(args[0], "/") {
		k, err := kindNamed(args[0])
		if err != nil {
			return Scope{}, err
		}
		scope.Kinds, prefix, args = []world.Kind{k}, args[0]+"/", args[1:]
	}
	for _, arg := range args {
		pair, err := world.ParsePair(prefix + arg)
		if err != nil {
			return Scope{}, err
		}
		if pair.Kind.Traits().Namespaced {
			pair.Key.Namespace = cmp.Or(pair.Key.Namespace, namespace, home)
		}
		if !slices.Contains(scope.Named, pair) {
			scope.Named = append(scope.Named, pair)
		}
	}
	return scope, nil
}

// claimNamespaces returns the namespaces whose claims bear on the scope. "" is all of them.
func (s Scope) claimNamespaces() []string {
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

// asksFor reports whether the kind, or an object of it, was named.
func (s Scope) asksFor(kind world.Kind) bool {
	return slices.Contains(s.Kinds, kind) || slices.ContainsFunc(s.Named, func(pair world.Pair) bool { return pair.Kind == kind })
}

// pick returns the pairs in scope. heldIn gives the namespace of a volume's claim.
func (s Scope) pick(all func() []world.Pair, heldIn func(volume string) string) []world.Pair {
	if len(s.Named) > 0 {
		return s.Named
	}
	return slices.DeleteFunc(all(), func(pair world.Pair) bool {
		switch {
		case len(s.Kinds) > 0 && !slices.Contains(s.Kinds, pair.Kind):
			return true
		case s.Namespace == "":
			return false
		case pair.Kind == world.Volume:
			return heldIn(pair.Key.Name) != s.Namespace
		case pair.Key.Namespace == "":
			return len(s.Kinds) == 0
		}
		return pair.Key.Namespace != s.Namespace
	})
}
