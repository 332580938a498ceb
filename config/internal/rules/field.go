package rules

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// field is a value with its path. The value is nil where the path is unset.
type field struct {
	path  yamltree.Path
	value *yamltree.Node
}

func (f field) get(dotted string) field {
	return field{slices.Concat(f.path, yamltree.ParsePath(dotted)), f.value.Get(dotted)}
}

func (f field) text() string { return f.value.Scalar() }

func (f field) key() string { return f.path[len(f.path)-1].Key }

func (f field) has(dotted string) bool { return !f.value.Get(dotted).IsEmpty() }

func (f field) isOn(dotted string) bool { return f.value.Get(dotted).IsTrue() }

// count returns how many of the keys are set.
func (f field) count(keys ...string) int {
	return len(slices.DeleteFunc(keys, func(key string) bool { return !f.has(key) }))
}

// children returns a list's items or a map's entries, without those that are null.
func (f field) children() []field {
	var children []field
	for i, item := range f.value.Elements() {
		children = append(children, field{f.path.Item(i), item})
	}
	for _, e := range f.value.Fields() {
		children = append(children, field{f.path.Key(e.Key), e.Value})
	}
	return slices.DeleteFunc(children, func(child field) bool { return child.value.Is(yamltree.Null) })
}

// find returns the values at a dotted path in which "*" is any key or item.
func (f field) find(pattern string) []field {
	fixed, rest, hasWildcard := strings.Cut(pattern, shape.AnyKey)
	fixed = strings.Trim(fixed, ".")
	if f.value.Get(fixed) == nil {
		return nil
	}
	if !hasWildcard {
		return []field{f.get(fixed)}
	}
	if rest == "" {
		return f.get(fixed).children()
	}
	var found []field
	for _, child := range f.get(fixed).children() {
		found = append(found, child.find(rest)...)
	}
	return found
}

// Paths that several files of rules are about.
const (
	persistence     = vcluster.Persistence
	backingStore    = vcluster.BackingStore
	etcdPersistence = vcluster.EtcdPersistence
	autoNodes       = "privateNodes.autoNodes"
	genericSync     = "experimental.genericSync"
	extraArgs       = "syncer.extraArgs"
)
