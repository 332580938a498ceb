package wrapper

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Change is new content for values that Find returned.
type Change struct {
	Of     Values
	Layers []*yamltree.Node
	// Version and ChartName replace the wrapper's own, unless they are empty.
	Version, ChartName string
}

// CanWrite reports whether a layer can be put back.
func (w *Workspace) CanWrite(v Values, layer int) bool {
	return v.origins[layer].form != readOnly && slices.Contains(w.Files, v.origins[layer].file)
}

// Homes returns the layers that can take a new key of any form, in order.
func (w *Workspace) Homes(v Values) []int {
	var homes []int
	for i, at := range v.origins {
		if w.CanWrite(v, i) && at.form != asParameters {
			homes = append(homes, i)
		}
	}
	return homes
}

// CanPin reports whether the version and the chart's name are in the files that are being changed.
func (w *Workspace) CanPin(v Values) (version, chartName bool) {
	holdsLast := func(places []place) bool {
		return len(places) > 0 && slices.Contains(w.Files, places[len(places)-1].file)
	}
	return holdsLast(v.versions), holdsLast(v.chartNames)
}

// Apply returns the bytes of each of the Files with the changes made.
func (w *Workspace) Apply(changes ...Change) ([][]byte, error) {
	e := editor{documents: map[*yamltree.File][]*yamltree.Node{}, written: map[*yamltree.Node]*yamltree.Node{}}
	for _, file := range w.Files {
		e.documents[file] = slices.Clone(file.Documents)
	}
	for _, change := range changes {
		if err := w.checkWritable(change); err != nil {
			return nil, err
		}
		if err := e.apply(change); err != nil {
			return nil, fmt.Errorf("%s: %w", change.Of.Files[0], err)
		}
	}
	results := make([][]byte, len(w.Files))
	for i, file := range w.Files {
		var err error
		if documents := e.documents[file]; slices.Equal(documents, file.Documents) && file.Source.HelmTitle == "" {
			results[i] = file.Data
		} else if results[i], err = file.Print(documents); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Source.Name, err)
		}
	}
	return results, nil
}

func (w *Workspace) checkWritable(change Change) error {
	v := change.Of
	for i, layer := range change.Layers {
		switch at := v.origins[i]; {
		case layer == v.Layers[i] || w.CanWrite(v, i):
		case at.form == readOnly:
			return fmt.Errorf("%s:%d: these values have to change, and volbridge cannot write a template, base64 or a targetPath: change them by hand",
				v.FileOf(i), at.entry().Pos.OnDisk().Line)
		default:
			return &OtherFileError{Name: v.FileOf(i)}
		}
	}
	return nil
}

// OtherFileError says that values have to change in a file that was referred to, but not named.
type OtherFileError struct{ Name string }

func (e *OtherFileError) Error() string { return "the values in " + e.Name + " have to change too" }

type editor struct {
	documents map[*yamltree.File][]*yamltree.Node
	// written maps each value that was replaced to its replacement. Two releases may share one ConfigMap or source.
	written map[*yamltree.Node]*yamltree.Node
}

// put leaves alone a file that is not being changed.
func (e editor) put(at place, value *yamltree.Node) {
	documents, isNamed := e.documents[at.file]
	if !isNamed {
		return
	}
	if at.document == len(documents) {
		documents = append(documents, nil)
	}
	if old, _ := documents[at.document].Find(at.path); old.Value != value {
		documents[at.document] = documents[at.document].With(at.path, value)
	}
	e.documents[at.file] = documents
}

func (e editor) apply(change Change) error {
	v := change.Of
	for _, at := range v.versions {
		if change.Version != "" && !vcluster.IsUnfilled(at.text("")) {
			e.put(at, at.value().WithText(change.Version))
		}
	}
	for _, at := range v.chartNames {
		if repository, _ := path.Split(at.text("")); change.ChartName != "" {
			e.put(at, at.value().WithText(repository+change.ChartName))
		}
	}
	for first, end := range v.runs() {
		var err error
		if at := v.origins[first]; at.form != asParameters {
			err = e.putLayers(at, v.Layers[first:end], change.Layers[first:end])
		} else if change.Layers[first] != v.Layers[first] {
			err = e.putParameters(at, change.Layers[first], yamltree.Merge(change.Layers[:first]...))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runs yields the bounds of each group of layers that is written as one: the documents of a text, or else one layer.
func (v Values) runs() iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for first, end := 0, 0; first < len(v.origins); first = end {
			end = first + 1
			for end < len(v.origins) && v.origins[end].embedded != nil && v.origins[end].embedded == v.origins[first].embedded {
				end++
			}
			if !yield(first, end) {
				return
			}
		}
	}
}

func (e editor) putLayers(at origin, before, after []*yamltree.Node) error {
	old, isSame := at.value(), slices.Equal(before, after)
	value := old
	switch {
	case isSame:
	case at.form == asText:
		text, err := at.embedded.Text(after)
		if err != nil {
			return err
		}
		value = old.WithText(strings.TrimRight(text, "\n") + "\n")
	case at.form == asNewItem:
		value = old.WithItems(append(slices.Clone(old.Elements()), after[0]))
	default:
		value = after[0]
	}
	if earlier := e.written[old]; earlier != nil && at.form == asText && !yamltree.Equal(earlier, value) {
		return fmt.Errorf("two releases share the values at line %d, and each needs them changed in its own way: give each its own", at.entry().Pos.Line)
	} else if old != nil && at.form == asText && !old.IsAnchored() {
		e.written[old] = value
	}
	if !isSame {
		e.put(at.place, value)
	}
	return nil
}

// putParameters leaves the layer's remarks after the list, which has no room for them.
func (e editor) putParameters(list origin, layer, beneath *yamltree.Node) error {
	items, err := rewriteParameters(list, layer, beneath)
	if err != nil {
		return err
	}
	e.put(list.place, items)
	parent := list.place
	parent.root, parent.path = e.documents[list.file][list.document], list.path.Parent()
	remarks := slices.Clone(layer.Remarks())
	for i, remark := range remarks {
		remarks[i].Entry = yamltree.Entry{Key: remark.Entry.Key, Value: remark.Entry.Value.Detached()}
	}
	e.put(parent, parent.value().WithRemarks(remarks...))
	return nil
}

// Extract returns the changed values without their wrapper.
func Extract(change Change) ([]byte, error) {
	v := change.Of
	var documents []string
	for first, end := range v.runs() {
		at, layer := v.origins[first], change.Layers[first]
		var text string
		var err error
		switch {
		case v.Layers[first].IsEmpty() && end-first == 1 && (len(documents) > 0 || end < len(v.Layers)):
			continue
		case at.form == asText:
			text, err = at.embedded.Text(change.Layers[first:end])
		case at.form == asTree:
			holder := at.entry()
			if holder.Value == nil {
				holder.Pos = yamltree.Pos{}
			}
			text, err = at.file.Extract(holder.Pos, layer)
		default:
			text = yamltree.Format(yamltree.Merge(change.Layers[first:end]...))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.FileOf(first), err)
		}
		documents = append(documents, text)
	}
	return []byte(strings.Join(documents, "---\n")), nil
}
