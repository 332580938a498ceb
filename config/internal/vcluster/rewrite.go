package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Rewritten is values with the keys of other releases moved to where the chart reads them.
type Rewritten struct {
	// Layers has one tree for each that was given.
	Layers    []*yamltree.Node
	Moved     []Moved
	Leftovers []Leftover
	// Comments were inside text that became part of the tree.
	Comments []string
}

// Moved records that a value changed its key.
type Moved struct {
	From yamltree.Located
	To   yamltree.Path
	// Caveat is what the user still has to do, if anything.
	Caveat string
	// isOverruled marks a value that lost to another for the same key, and is a Leftover.
	isOverruled bool
}

// Rewrite moves the keys of other releases. The layers are values that Helm merges.
// Keys that no release has, and values of the wrong type, stay as they are.
func (c Chart) Rewrite(layers []*yamltree.Node) Rewritten {
	var result Rewritten
	whole := c.carrier(yamltree.Merge(layers...))
	implied := make([][]placement, len(layers))
	for i, layer := range layers {
		var moved *yamltree.Node
		moved, implied[i] = c.move(layer, whole, &result)
		result.Layers = append(result.Layers, moved)
	}
	// A layer gets what it implies with those beneath it, whatever the later ones say: they differ from one installation to the next.
	stated := slices.Clone(result.Layers)
	for i := range len(layers) - 1 {
		_, own := c.move(layers[i], c.carrier(yamltree.Merge(layers[:i+1]...)), &Rewritten{})
		result.imply(stated[:i], i, own)
	}
	for i, placements := range slices.Backward(implied) {
		if i == len(layers)-1 {
			result.imply(stated[:i], i, placements)
		} else {
			result.imply(result.Layers, i, placements)
		}
	}
	return result
}

// move returns a layer with its keys moved, and what those imply besides.
func (c Chart) move(layer *yamltree.Node, carrier carrier, result *Rewritten) (moved *yamltree.Node, implied []placement) {
	var outcomes []outcome
	var vacated []yamltree.Path
	for _, m := range c.misfits(layer) {
		if m.Rule == finding.WrongRelease || m.changedForm() {
			outcomes, vacated = append(outcomes, carrier.carry(m.Misfit)...), append(vacated, m.Path)
		}
	}
	w := writer{result: result, base: layer.Without(vacated...), contenders: map[string][]contender{}}
	for _, o := range outcomes {
		implied = append(implied, w.collect(o)...)
	}
	return w.write(), implied
}

// imply puts values into a layer, unless it or one of the stronger trees sets them.
func (r *Rewritten) imply(stronger []*yamltree.Node, layer int, implied []placement) {
	for _, p := range implied {
		layers, _ := SetDefault(append(slices.Clip(stronger), r.Layers[layer]), len(stronger), p.Located)
		r.Layers[layer] = layers[len(stronger)]
	}
}

// SetDefault puts a value into the layer at home, unless a layer sets its path or stands in the way.
func SetDefault(layers []*yamltree.Node, home int, value yamltree.Located) ([]*yamltree.Node, bool) {
	path := value.Path
	for _, layer := range layers {
		if entry, _ := layer.Find(path); !entry.Value.Is(yamltree.Null) || IsBlocked(layer, path) {
			return layers, false
		}
	}
	layers = slices.Clone(layers)
	layers[home] = layers[home].WithEntry(path, value.Entry)
	return layers, true
}

// IsBlocked reports whether something other than a map lies on the way to path.
func IsBlocked(root *yamltree.Node, path yamltree.Path) bool {
	for i := range path {
		if entry, _ := root.Find(path[:i]); !entry.Value.Is(yamltree.Null) && !entry.Value.Is(yamltree.Map) {
			return true
		}
	}
	return false
}
