package wrapper

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// place is a path in one document of a file.
type place struct {
	file     *yamltree.File
	document int
	// root is the document, or what kustomize's patches make of it.
	root *yamltree.Node
	path yamltree.Path
}

func documentsOf(file *yamltree.File) []place {
	documents := make([]place, len(file.Documents))
	for i, root := range file.Documents {
		documents[i] = place{file: file, document: i, root: root}
	}
	return documents
}

func (p place) below(dotted string) place {
	p.path = slices.Concat(p.path, yamltree.ParsePath(dotted))
	return p
}

func (p place) key(name string) place {
	p.path = p.path.Key(name)
	return p
}

func (p place) entry() yamltree.Entry {
	entry, _ := p.root.Find(p.path)
	return entry
}

func (p place) value() *yamltree.Node { return p.get("") }

func (p place) get(dotted string) *yamltree.Node { return p.entry().Value.Get(dotted) }

func (p place) text(dotted string) string { return p.get(dotted).Scalar() }

func (p place) items() []place {
	items := make([]place, len(p.value().Elements()))
	for i := range items {
		items[i] = p
		items[i].path = p.path.Item(i)
	}
	return items
}

// all returns the places that exist at a dotted path, in which [] is each item of a list.
func (p place) all(pattern string) []place {
	list, rest, isList := strings.Cut(pattern, "[]")
	if !isList {
		if p.get(pattern) == nil {
			return nil
		}
		return []place{p.below(pattern)}
	}
	var places []place
	for _, item := range p.below(list).items() {
		places = append(places, item.all(strings.TrimPrefix(rest, "."))...)
	}
	return places
}

// objects returns the items of a List, and else the object itself.
func (p place) objects() []place {
	if p.text("kind") != "List" {
		return []place{p}
	}
	var objects []place
	for _, item := range p.below("items").items() {
		objects = append(objects, item.objects()...)
	}
	return objects
}

func (p place) group() string {
	group, _, _ := strings.Cut(p.text("apiVersion"), "/")
	return group
}
