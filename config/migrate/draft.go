package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// draft is the values of one installation while they are converted.
type draft struct {
	*migration
	name   string
	values installation.Installation
	layers []*yamltree.Node
	// home is the first layer that takes the keys that belong to none.
	home    int
	remarks []remark
	// written is nil until it is needed.
	written map[yamltree.Pos]written
}

type remark struct {
	yamltree.Remark
	layer int
}

func (d *draft) convert() wrapper.Change {
	change := wrapper.Change{Name: d.name, Of: d.values.Values}
	if d.to.IsSettings {
		d.toSettings(d.values.Values)
	} else {
		change.Version, change.ChartName = d.toRelease()
	}
	change.Layers = d.finish()
	return change
}

func (d *draft) merged() *yamltree.Node { return yamltree.Merge(d.layers...) }

// placeOf returns the file and line of a position, which may be zero. It reports false for a layer that is only read.
func (d *draft) placeOf(pos yamltree.Pos) (file string, line int, isOwn bool) {
	if pos = pos.OnDisk(); pos.Source == nil {
		return d.name, pos.Line, true
	}
	return pos.Source.Name, pos.Line, d.isOwn(pos.Source.Name)
}

// isOwn reports whether a file is named, or is one that a named wrapper refers to. The others are converted only to be read.
func (d *draft) isOwn(file string) bool {
	return d.IsNamed(file) || d.IsNamed(d.name) && slices.Contains(d.values.Own.Files, file)
}

// leaveBehind records that a file which shares a layer with the named ones will not fit them.
func (d *draft) leaveBehind(file string) {
	d.report.Hazards = append(d.report.Hazards, words.Printable(file+" is a layer of the same vCluster, and has to change too: name all the files that share a layer in one run"))
}

func (d *draft) note(pos yamltree.Pos, format string, args ...any) {
	if file, line, isOwn := d.placeOf(pos); isOwn {
		d.noteAt(file, line, format, args...)
	}
}

func (d *draft) hazard(pos yamltree.Pos, format string, args ...any) {
	if file, _, isOwn := d.placeOf(pos); isOwn {
		d.report.Hazards = append(d.report.Hazards, words.Printable(file+": "+fmt.Sprintf(format, args...)))
	}
}

// keepAsComment records a value that is no longer in the layers, under the key that its author gave it.
func (d *draft) keepAsComment(at yamltree.Located, reason string) {
	origin, ok := d.writtenAs(at)
	if !ok {
		// We made this section, but perhaps not all that is in it.
		for _, e := range at.Entry.Value.Fields() {
			d.keepAsComment(yamltree.Located{Path: at.Path.Key(e.Key), Entry: e}, reason)
		}
		for i, item := range at.Entry.Value.Elements() {
			d.keepAsComment(yamltree.Located{Path: at.Path.Item(i), Entry: yamltree.Entry{Pos: item.Pos, Value: item}}, reason)
		}
		return
	}
	file, line, isOwn := d.placeOf(at.Entry.Pos)
	if !isOwn {
		return
	}
	if yamltree.Equal(origin.Entry.Value, at.Entry.Value) {
		at.Path = origin.Path
	} else if !slices.Equal(at.Path, origin.Path) {
		reason += " (this is about what it gave to " + at.Path.String() + ")"
	}
	d.noteAt(file, line, "%s is left as a comment: %s", origin.Path, reason)
	d.report.Dropped = append(d.report.Dropped, Key{File: file, Line: line, Path: origin.Path.String(), Reason: reason})
	if d.values.IsTemplate {
		// A template is rendered comments and all.
		reason = strings.ReplaceAll(reason, "{{", "{ {")
	}
	at.Entry.Key = at.Path.String()
	d.remarks = append(d.remarks, remark{yamltree.Remark{Text: "Not carried to " + d.to.String() + ": " + reason, Entry: at.Entry}, origin.layer})
}

// remove takes values out of every layer.
func (d *draft) remove(paths ...yamltree.Path) {
	for i, layer := range d.layers {
		d.layers[i] = layer.Without(paths...)
	}
}

// replace changes a value in the layer that has the last word on it.
func (d *draft) replace(path yamltree.Path, value *yamltree.Node) {
	for i, layer := range slices.Backward(d.layers) {
		if _, ok := layer.Find(path); ok {
			d.layers[i] = layer.With(path, value)
			return
		}
	}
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
	set, found := yamltree.NewPathSet(paths), false
	for i, layer := range d.layers {
		d.layers[i] = set.Cut(layer, func(index int, entry yamltree.Entry) {
			d.keepAsComment(yamltree.Located{Path: paths[index], Entry: entry}, removals[index].reason)
			found = true
		})
	}
	return found
}

// dropDuplicates comes before any key moves or goes, which would take its earlier twin along unseen.
func (d *draft) dropDuplicates() {
	for i, layer := range d.layers {
		// In a file that stays as it is, a duplicate does no harm unless another key has to change too.
		if !d.to.IsSettings && !d.CanWrite(d.values.Values, i) {
			continue
		}
		var lost []yamltree.Located
		d.layers[i], lost = layer.WithoutDuplicates()
		for _, at := range lost {
			d.keepAsComment(at, "the key is given twice, and only the later one counted")
		}
	}
}

func (d *draft) finish() []*yamltree.Node {
	slices.SortStableFunc(d.remarks, func(a, b remark) int { return cmp.Compare(a.Entry.Pos.Line, b.Entry.Pos.Line) })
	remarks := make([][]yamltree.Remark, len(d.layers))
	for _, r := range d.remarks {
		remarks[r.layer] = append(remarks[r.layer], r.Remark)
	}
	for i, original := range d.values.Layers {
		if file := d.values.FileOf(i); !d.isOwn(file) {
			if !yamltree.Equal(d.layers[i], original) {
				d.leaveBehind(file)
			}
			d.layers[i] = original
			continue
		}
		if d.layers[i] != original {
			d.layers[i] = yamltree.Arrange(original, d.layers[i])
		}
		d.layers[i] = d.layers[i].WithRemarks(remarks[i]...)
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
