package migrate

import (
	"cmp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// draft is the values of one installation while they are converted.
type draft struct {
	*migration
	layers  []*yamltree.Node
	remarks []yamltree.Remark
}

func (d *draft) merged() *yamltree.Node { return yamltree.Merge(d.layers...) }

// keepAsComment records a value that is no longer in the layers.
func (d *draft) keepAsComment(at yamltree.Located, reason string) {
	d.note(at.Entry.Pos, "%s is left as a comment: %s", at.Path, reason)
	at.Entry.Key = at.Path.String()
	d.remarks = append(d.remarks, yamltree.Remark{Text: "Not carried to " + d.to.String() + ": " + reason, Entry: at.Entry})
}

type removal struct {
	path   yamltree.Path
	reason string
}

// commentOut takes values out of every layer, and reports whether it found any.
func (d *draft) commentOut(removals []removal) bool {
	if len(removals) == 0 {
		return false
	}
	d.dropDuplicates()
	paths := make([]yamltree.Path, len(removals))
	for i, r := range removals {
		paths[i] = r.path
	}
	set, before := yamltree.NewPathSet(paths), len(d.remarks)
	for i, layer := range d.layers {
		d.layers[i] = set.Cut(layer, func(index int, entry yamltree.Entry) {
			d.keepAsComment(yamltree.Located{Path: paths[index], Entry: entry}, removals[index].reason)
		})
	}
	return len(d.remarks) > before
}

// dropDuplicates comes before any key moves or goes, which would take its earlier twin along unseen.
func (d *draft) dropDuplicates() {
	for i, layer := range d.layers {
		var lost []yamltree.Located
		d.layers[i], lost = layer.WithoutDuplicates()
		for _, at := range lost {
			d.keepAsComment(at, "the key is given twice, and only the later one counted")
		}
	}
}

func (d *draft) finish(originals []*yamltree.Node) []*yamltree.Node {
	slices.SortStableFunc(d.remarks, func(a, b yamltree.Remark) int { return cmp.Compare(a.Entry.Pos.Line, b.Entry.Pos.Line) })
	// A remark goes to the last layer that starts above it, where its comments are.
	remarks := make([][]yamltree.Remark, len(d.layers))
	for _, remark := range d.remarks {
		after, _ := slices.BinarySearchFunc(originals, remark.Entry.Pos.Line+1, func(layer *yamltree.Node, line int) int {
			return cmp.Compare(layer.Pos.Line, line)
		})
		i := max(after-1, 0)
		remarks[i] = append(remarks[i], remark)
	}
	for i, layer := range d.layers {
		if layer != originals[i] {
			layer = yamltree.Arrange(originals[i], layer)
		}
		d.layers[i] = layer.WithRemarks(remarks[i]...)
	}
	return d.layers
}

// fixQuotes mends the values that only quotes keep from their type: old charts took both forms.
func (d *draft) fixQuotes(keys *shape.Key, r shape.Release) {
	for i, layer := range d.layers {
		var fixed []yamltree.Located
		for _, m := range keys.Check(layer, r) {
			if value, ok := vcluster.Coerce(m.Entry.Value, m.Key.In(r).Type); ok && m.Rule == finding.WrongType {
				d.note(m.Entry.Pos, "%s is now written as %s", m.Path, m.Key.In(r).Describe())
				fixed = append(fixed, yamltree.Located{Path: m.Path, Entry: yamltree.Entry{Value: value}})
			}
		}
		d.layers[i] = layer.WithValues(fixed)
	}
}
