package inject

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// draft is one vCluster's values while they are changed.
type draft struct {
	Options
	name   string
	values installation.Installation
	chart  vcluster.Chart
	layers []*yamltree.Node
	// homes are the layers that are in the file, that can take any key, and that every Helm reads.
	homes []int
	// releaseName is how the values can name the Helm release. It is empty if they cannot.
	releaseName string
	result      Result
}

func (d *draft) merged() *yamltree.Node { return yamltree.Merge(d.layers...) }

func (d *draft) at(path yamltree.Path) *yamltree.Node {
	entry, _ := d.merged().Find(path)
	return entry.Value
}

func (d *draft) note(format string, args ...any) {
	d.result.Notes = append(d.result.Notes, words.Printable(d.name+": "+fmt.Sprintf(format, args...)))
}

// set changes the layer that has the last word on path, and leaves a value that is right as it was written.
// A layer in another file is overruled from this one, if Helm's order allows it.
func (d *draft) set(path yamltree.Path, value *yamltree.Node) {
	if yamltree.Equal(d.at(path), value) {
		return
	}
	lastHome := d.homes[len(d.homes)-1]
	for i, layer := range slices.Backward(d.layers) {
		if _, found := layer.Find(path); found && (i > lastHome || slices.Contains(d.homes, i)) {
			d.layers[i] = layer.With(path, value)
			break
		} else if found {
			value = value.Detached()
			break
		}
	}
	if !yamltree.Equal(d.at(path), value) {
		d.layers[lastHome] = d.layers[lastHome].With(path, value)
	}
}

func (d *draft) remove(path yamltree.Path) {
	for i, layer := range d.layers {
		d.layers[i] = layer.Without(path)
	}
}

// editList replaces the items of the list at path with what edit makes of a copy of them.
func (d *draft) editList(path yamltree.Path, edit func([]*yamltree.Node) []*yamltree.Node) {
	list := d.at(path)
	switch items := edit(slices.Clone(list.Elements())); {
	case len(items) > 0:
		d.set(path, list.WithItems(items))
	case !list.IsEmpty():
		d.remove(path)
	}
}
