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
	// Name is what messages call the installation.
	Name   string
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
	for i := range v.origins {
		if w.CanWrite(v, i) && v.TakesKeys(i) {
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
	e := editor{documents: map[*yamltree.File][]*yamltree.Node{}, written: map[placeID]claim{}}
	for _, file := range w.Files {
		e.documents[file] = slices.Clone(file.Documents)
	}
	for _, change := range changes {
		if err := w.checkWritable(change); err != nil {
			return nil, err
		}
		if err := e.apply(change); err != nil {
			return nil, fmt.Errorf("%s: %w", change.Name, err)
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
			return fmt.Errorf("%s:%d: these values have to change, and volbridge cannot write a template, base64, a targetPath or a patch inside another file: change them by hand",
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
	// written holds what each layer became. Several installations may share one.
	written map[placeID]claim
}

type placeID struct {
	file     *yamltree.File
	document int
	path     string
}

// claim is the content that an installation needs a layer to have.
type claim struct {
	by     string
	layers []*yamltree.Node
}

// isFirstClaim records what an installation needs at a place, and refuses if another needs something else there.
func (e editor) isFirstClaim(at place, c claim) (bool, error) {
	id := placeID{at.file, at.document, at.path.String()}
	earlier, isClaimed := e.written[id]
	if !isClaimed {
		e.written[id] = c
		return true, nil
	}
	if key, differs := firstDifference(yamltree.Merge(earlier.layers...), yamltree.Merge(c.layers...)); differs {
		return false, fmt.Errorf("it and %s share the values at %s:%d, and each needs them changed in its own way, from %s on: give each its own copy of those keys",
			earlier.by, at.file.Source.Name, at.entry().Pos.Line, key)
	}
	return false, nil
}

func firstDifference(a, b *yamltree.Node) (yamltree.Path, bool) {
	for _, leaf := range slices.Concat(a.Leaves(), b.Leaves()) {
		inA, _ := a.Find(leaf.Path)
		if inB, _ := b.Find(leaf.Path); !yamltree.Equal(inA.Value, inB.Value) {
			return leaf.Path, true
		}
	}
	return nil, false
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
		at := v.origins[first]
		if _, isNamed := e.documents[at.file]; !isNamed || at.form == readOnly {
			continue
		}
		isFirst, err := e.isFirstClaim(at.place, claim{change.Name, change.Layers[first:end]})
		switch {
		case !isFirst:
		case at.form != asParameters:
			err = e.putLayers(at, v.Layers[first:end], change.Layers[first:end])
		case change.Layers[first] != v.Layers[first]:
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
	switch old := at.value(); {
	case slices.Equal(before, after):
	case at.form == asText:
		text, err := at.embedded.Text(after)
		if err != nil {
			return err
		}
		e.put(at.place, old.WithText(strings.TrimRight(text, "\n")+"\n"))
	case at.form == asNewItem:
		e.put(at.place, old.WithItems(append(slices.Clone(old.Elements()), after[0])))
	default:
		e.put(at.place, after[0])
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
