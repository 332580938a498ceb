package wrapper

import (
	"cmp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// patch is one document of a kustomize patch.
type patch struct {
	place
	// isFile is set for a file of its own, as opposed to text inside a kustomization.
	isFile bool
	// item is where the kustomization lists it.
	item place
}

func patchesIn(file *yamltree.File, isFile bool, item place) []patch {
	var patches []patch
	for _, document := range documentsOf(file) {
		patches = append(patches, patch{document, isFile, item})
	}
	return patches
}

// AsLayers takes patched values apart, so that each part can be written to its own file: the wrapper's, that of
// each merge patch with a file, and last, read-only, whatever the other patches change.
func (v Values) AsLayers() Values {
	if len(v.patches) == 0 {
		return v
	}
	apart := v
	apart.Layers, apart.origins, apart.versions, apart.chartNames, apart.patches = nil, nil, nil, nil, nil
	for i, at := range v.origins {
		sources := v.sourcesOf(at.place)
		last := sources[len(sources)-1]
		switch {
		case at.form == asTree && at.isPatched():
			apart.addSources(sources, v.Layers[i], v.lastOtherPatch())
			continue
		case last.value() == at.value():
			at.place = last
		default:
			at.form = readOnly
		}
		apart.add(v.Layers[i], at)
	}
	for _, at := range v.versions {
		apart.versions = append(apart.versions, v.sourcesOf(at)...)
	}
	for _, at := range v.chartNames {
		apart.chartNames = append(apart.chartNames, v.sourcesOf(at)...)
	}
	return apart
}

func (p place) isPatched() bool {
	return p.document < len(p.file.Documents) && p.root != p.file.Documents[p.document]
}

// sourcesOf returns a place as its file has it, and then the same place in each patch file that sets it.
func (v Values) sourcesOf(at place) []place {
	if !at.isPatched() {
		return []place{at}
	}
	at.root = at.file.Documents[at.document]
	sources := []place{at}
	for _, p := range v.patches {
		if p.path = at.path; p.isFile && p.value() != nil {
			sources = append(sources, p.place)
		}
	}
	return sources
}

// lastOtherPatch returns where the last patch is listed that cannot be a layer.
func (v Values) lastOtherPatch() place {
	last := v.patches[0].item
	for _, p := range v.patches {
		if !p.isFile || !p.root.Is(yamltree.Map) {
			last = p.item
		}
	}
	return last
}

// addSources adds layers that merge to whole. What the sources do not give is put down to restAt.
func (v *Values) addSources(sources []place, whole *yamltree.Node, restAt place) {
	first := len(v.Layers)
	for _, source := range sources {
		v.add(source.value(), origin{place: source})
	}
	merged, rest := yamltree.Merge(v.Layers[first:]...), yamltree.NewMap()
	for _, leaf := range slices.Concat(merged.Leaves(), whole.Leaves()) {
		have, _ := merged.Find(leaf.Path)
		if want, _ := whole.Find(leaf.Path); !yamltree.Equal(have.Value, want.Value) {
			want.Value = cmp.Or(want.Value, &yamltree.Node{})
			rest = rest.WithEntry(leaf.Path, want)
		}
	}
	if !rest.IsEmpty() {
		v.add(rest, origin{place: restAt, form: readOnly})
	}
}
