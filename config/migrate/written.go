package migrate

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// written is a value as its author wrote it.
type written struct {
	yamltree.Located
	layer int
}

// indexWritten finds each entry and item by its position, which it keeps wherever it moves.
func indexWritten(layers []*yamltree.Node) map[yamltree.Pos]written {
	index := map[yamltree.Pos]written{}
	for i, layer := range layers {
		walk(nil, layer, func(at yamltree.Located) {
			// An item shares its position with its first key, and a parameter with each key on its way: the innermost counts.
			first, isTaken := index[at.Entry.Pos]
			if !isTaken || first.layer == i && len(at.Path) > len(first.Path) && slices.Equal(at.Path[:len(first.Path)], first.Path) {
				index[at.Entry.Pos] = written{at, i}
			}
		})
	}
	delete(index, yamltree.Pos{})
	return index
}

// walk visits all that lies below value, the outer first.
func walk(path yamltree.Path, value *yamltree.Node, visit func(yamltree.Located)) {
	if value == nil {
		return
	}
	for _, e := range slices.Concat(value.Entries, value.Shadowed) {
		visit(yamltree.Located{Path: path.Key(e.Key), Entry: e})
		walk(path.Key(e.Key), e.Value, visit)
	}
	for i, item := range value.Items {
		visit(yamltree.Located{Path: path.Item(i), Entry: yamltree.Entry{Pos: item.Pos, Value: item}})
		walk(path.Item(i), item, visit)
	}
}

// writtenAs returns where the author wrote a value that may since have moved. It reports false for one that we added.
func (d *draft) writtenAs(at yamltree.Located) (written, bool) {
	if at.Entry.Pos.Source == nil {
		return written{}, false
	}
	if d.written == nil {
		d.written = indexWritten(d.values.Layers)
	}
	origin, ok := d.written[at.Entry.Pos]
	if !ok {
		// It was part of a text.
		return written{at, d.home}, true
	}
	if inPlace, _ := d.values.Layers[origin.layer].Find(at.Path); inPlace.Pos == at.Entry.Pos && inPlace.Value != nil {
		return written{at, origin.layer}, true
	}
	return origin, true
}
