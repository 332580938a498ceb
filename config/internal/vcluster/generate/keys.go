package main

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// addKeys adds what lies below a key of a chart's schema. A release stands for all of its patches together, so what
// one of them takes stays allowed, and only what all of them require is required.
func addKeys(keys *table, release shape.Release, path string, key *shape.Key, defaults *yamltree.Node) {
	for _, child := range key.Children {
		at := strings.TrimPrefix(path+"."+child.Name, ".")
		if child.Name == shape.AnyItem {
			at = path + shape.AnyItem
		}
		form := child.Forms[0]
		entry, _ := defaults.Find(yamltree.Path{{Key: child.Name}})
		types, allowed := vcluster.TypeNames(form.Type), form.Allowed
		required := slices.DeleteFunc(slices.Sorted(slices.Values(form.Required)), func(name string) bool { return entry.Value.Get(name) != nil })
		if known := keys.cells[at][release]; known != nil {
			types, allowed = union(choices(known[0]), types), union(choices(known[1]), allowed)
			required = slices.DeleteFunc(required, func(name string) bool { return !slices.Contains(choices(known[2]), name) })
		}
		keys.set(at, release, []string{strings.Join(types, "|"), strings.Join(allowed, "|"), strings.Join(required, "|")})
		addKeys(keys, release, at, child, entry.Value)
	}
}

func choices(cell string) []string {
	return strings.FieldsFunc(cell, func(r rune) bool { return r == '|' })
}

func union(a, b []string) []string {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(word string) bool { return slices.Contains(a, word) }))
}
