package migrate

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// agreeWith makes the layers merge to whole, which is the conversion of their merge. They differ where keys
// that did not meet in the old layout do in the new, or the other way round.
func (d *draft) agreeWith(whole *yamltree.Node, chart vcluster.Chart) {
	var overridden []removal
	for _, leaf := range d.merged().Leaves() {
		if want, _ := whole.Find(leaf.Path); want.Value.Is(yamltree.Null) && !leaf.Entry.Value.IsEmpty() && !d.undoAbove(leaf, chart.Defaults(whole)) {
			overridden = append(overridden, removal{leaf.Path, "a later layer replaced it"})
		}
	}
	d.commentOut(overridden)

	merged := d.merged()
	for _, leaf := range whole.Leaves() {
		if got, _ := merged.Find(leaf.Path); leaf.Entry.Value.IsEmpty() || yamltree.Equal(got.Value, leaf.Entry.Value) {
			continue
		}
		for i, layer := range slices.Backward(d.layers) {
			if old, ok := layer.Find(leaf.Path); ok {
				d.layers[i] = layer.With(leaf.Path, leaf.Entry.Value.Detached())
				d.note(old.Pos, "%s now has the value that all layers gave it together, since several old keys became this one", leaf.Path)
				break
			}
		}
	}
}

// undoAbove sets a value back to the chart's default in the last layer, and reports whether it could. The layer that
// has the value then stays right for whoever else is given it.
func (d *draft) undoAbove(leaf yamltree.Located, defaults *yamltree.Node) bool {
	usual, _ := defaults.Find(leaf.Path)
	// The table leaves out some texts and all items, and an empty map undoes nothing.
	if usual.Value == nil || usual.Value.Is(yamltree.Map) || !usual.Value.IsEmpty() && !usual.Value.Is(yamltree.Bool) {
		return false
	}
	for i, layer := range slices.Backward(d.layers) {
		if _, isHere := layer.Find(leaf.Path); isHere {
			break
		}
		if d.values.TakesKeys(i) {
			if !yamltree.Equal(usual.Value, leaf.Entry.Value) {
				d.addDefault(i, leaf.Path, usual.Value.Detached(), "this layer used to replace what an earlier one now says there")
			}
			return true
		}
	}
	return false
}

// isFree reports whether a layer can take a new value at path.
func isFree(layer *yamltree.Node, path yamltree.Path) bool {
	entry, _ := layer.Find(path)
	return entry.Value.Is(yamltree.Null) && !vcluster.IsBlocked(layer, path)
}

// move gives a value another key in each layer that has it, and reports whether any did.
func (d *draft) move(from, to yamltree.Path) (hasMoved bool) {
	for i := range d.layers {
		if entry, _ := d.layers[i].Find(from); !entry.Value.Is(yamltree.Null) && isFree(d.layers[i], to) {
			d.dropDuplicates()
			entry, _ = d.layers[i].Find(from)
			d.layers[i], hasMoved = d.layers[i].Without(from).WithEntry(to, entry), true
		}
	}
	return hasMoved
}

// removeItems takes list items out of a layer. A list that this empties stays if it hides that of an earlier layer.
func (d *draft) removeItems(layer int, items []yamltree.Path) {
	d.layers[layer] = d.layers[layer].Without(items...)
	for _, item := range items {
		list := item.Parent()
		if hidden, _ := yamltree.Merge(d.layers[:layer]...).Find(list); !hidden.Value.IsEmpty() && isFree(d.layers[layer], list) {
			d.layers[layer] = d.layers[layer].With(list, yamltree.NewList())
		}
	}
}
