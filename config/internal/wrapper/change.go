package wrapper

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Change is new content for values that Find returned.
type Change struct {
	Of     Values
	Layers []*yamltree.Node
	// Version and ChartName replace the wrapper's own, unless they are empty.
	Version, ChartName string
}

// CanPin reports whether the version and the chart's name are in the same file as the values.
func (v Values) CanPin() (version, chartName bool) { return v.versionSlot != nil, v.chartSlot != nil }

// Apply returns the file's bytes with the changes made.
func Apply(file *yamltree.File, changes ...Change) ([]byte, error) {
	documents := slices.Clone(file.Documents)
	put := func(at slot, value func(old *yamltree.Node) *yamltree.Node) {
		if at.document == len(documents) {
			documents = append(documents, nil)
		}
		old, _ := documents[at.document].Find(at.path)
		if changed := value(old.Value); changed != old.Value {
			documents[at.document] = documents[at.document].With(at.path, changed)
		}
	}
	putText := func(at *slot, text string) {
		if at != nil && text != "" {
			put(*at, func(old *yamltree.Node) *yamltree.Node { return old.WithText(text) })
		}
	}
	for _, change := range changes {
		v := change.Of
		putText(v.versionSlot, change.Version)
		putText(v.chartSlot, change.ChartName)
		switch {
		case slices.Equal(change.Layers, v.Layers):
		case v.embedded != nil:
			text, err := v.embedded.Text(change.Layers)
			if err != nil {
				return nil, err
			}
			putText(&v.slots[0], strings.TrimRight(text, "\n")+"\n")
		default:
			for i, layer := range change.Layers {
				if layer != v.Layers[i] {
					put(v.slots[i], func(*yamltree.Node) *yamltree.Node { return layer })
				}
			}
		}
	}
	if slices.Equal(documents, file.Documents) {
		return file.Data, nil
	}
	return file.Print(documents)
}

// Extract returns the changed values without their wrapper.
func Extract(file *yamltree.File, change Change) ([]byte, error) {
	v := change.Of
	if v.embedded != nil {
		text, err := v.embedded.Text(change.Layers)
		return []byte(text), err
	}
	var documents []string
	for i, layer := range change.Layers {
		holder, _ := file.Documents[v.slots[i].document].Find(v.slots[i].path)
		if holder.Value == nil {
			holder.Pos = yamltree.Pos{}
		}
		text, err := file.Extract(holder.Pos, layer)
		if err != nil {
			return nil, err
		}
		documents = append(documents, text)
	}
	return []byte(strings.Join(documents, "---\n")), nil
}
