package shape

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Unmet is a value of the right type that lacks a required key.
type Unmet struct {
	Path    yamltree.Path
	Missing string
}

// FindUnmet returns what root leaves unmet in release r. Unlike Check, it is for merged values:
// one layer may leave a required key to another.
func (k *Key) FindUnmet(root *yamltree.Node, r Release) []Unmet {
	var unmet []Unmet
	var walk func(key *Key, value *yamltree.Node, path yamltree.Path)
	walk = func(key *Key, value *yamltree.Node, path yamltree.Path) {
		form := key.In(r)
		if value.Is(yamltree.Null) || !form.Type.Accepts(value.Kind) {
			return
		}
		for _, name := range form.Required {
			if value.Is(yamltree.Map) && value.Get(name) == nil {
				unmet = append(unmet, Unmet{Path: slices.Clone(path), Missing: name})
			}
		}
		for i, item := range value.Items {
			walk(key.Child(AnyItem), item, append(path, yamltree.Step{Index: i, IsItem: true}))
		}
		for _, e := range value.Entries {
			path := append(path, yamltree.Step{Key: e.Key})
			walk(key.At(path[len(path)-1:]), e.Value, path)
		}
	}
	const usualDepth = 8
	walk(k, root, make(yamltree.Path, 0, usualDepth))
	return unmet
}
