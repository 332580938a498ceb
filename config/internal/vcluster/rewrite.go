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
	carrier := c.carrier(yamltree.Merge(layers...))
	var result Rewritten
	defaults := make([][]placement, len(layers))
	for i, layer := range layers {
		var outcomes []outcome
		var vacated []yamltree.Path
		for _, m := range c.misfits(layer) {
			if m.Rule == finding.WrongRelease || m.changedForm() {
				outcomes, vacated = append(outcomes, carrier.carry(m.Misfit)...), append(vacated, m.Path)
			}
		}
		base := layer.Without(vacated...)
		w := writer{result: &result, base: base, contenders: map[string][]contender{}}
		for _, o := range outcomes {
			defaults[i] = append(defaults[i], w.collect(o)...)
		}
		result.Layers = append(result.Layers, w.write())
	}
	tried := map[string]bool{}
	// What a later layer implies beats what an earlier one does.
	for i, implied := range slices.Backward(defaults) {
		for _, p := range implied {
			if path := p.Path.String(); !tried[path] {
				tried[path] = true
				result.Layers, _ = SetDefault(result.Layers, i, p.Located)
			}
		}
	}
	return result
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
