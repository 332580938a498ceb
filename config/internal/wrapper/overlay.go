package wrapper

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// FindOverlays returns the values that a file makes by changing those of other files: a kustomization that
// patches a wrapper, or an Application that installs a parent chart. To be changed, they go through AsLayers.
// The findings name the patches that could not be applied.
func (f *Finder) FindOverlays(file *yamltree.File) (found []Values, unread []finding.Finding) {
	for _, document := range documentsOf(file) {
		k := kustomizer{Finder: f, top: file, isEntered: map[string]bool{f.tree.ID(file.Source.Name): true}}
		var resources []resource
		switch {
		case isKind("Kustomization", "kustomize.toolkit.fluxcd.io")(document):
			resources = k.buildForFlux(document.below("spec"))
		case isKustomization(document) && document.text("kind") != "Component" && changesResources(document):
			resources = k.build(document, nil)
		case file.Source.Name != filetree.Stdin:
			found = append(found, f.argoParentCharts(document)...)
		}
		for _, r := range resources {
			for _, v := range f.read(reader{object: r.place, home: r.home}) {
				v.patches = r.patches
				for _, p := range r.patches {
					v.addFile(p.root.Pos.OnDisk().Source.Name)
				}
				found = append(found, v)
			}
		}
		if k.built > mostBases {
			k.warn(document, fmt.Sprintf("it builds on more than %d kustomizations", mostBases), "lint its parts on their own")
		}
		unread = append(unread, k.unread...)
	}
	return found, unread
}

func changesResources(kustomization place) bool {
	return hasGenerators(kustomization) || slices.ContainsFunc([]string{"patches", "patchesStrategicMerge", "patchesJson6902", "components"},
		func(key string) bool { return kustomization.get(key) != nil })
}

func hasGenerators(kustomization place) bool {
	return kustomization.get("configMapGenerator") != nil || kustomization.get("secretGenerator") != nil
}

// resource is a wrapper in the output of a kustomization.
type resource struct {
	place
	// home is the outermost kustomization that generates what it may refer to, or else its own file.
	home    *yamltree.File
	patches []patch
}

// kustomizer does as much of kustomize's work as bears on wrappers. It leaves out what is not in the tree.
type kustomizer struct {
	*Finder
	// top is the file that is being built. unread is about its own patches.
	top    *yamltree.File
	unread []finding.Finding
	// isEntered holds the kustomizations that are being built, to end a cycle.
	isEntered map[string]bool
	built     int
}

// mostBases bounds the work for kustomizations that include each other many times over.
const mostBases = 50_000

// build adds the wrappers of a kustomization to resources, and patches them all.
func (k *kustomizer) build(kustomization place, resources []resource) []resource {
	for _, item := range slices.Concat(kustomization.all("resources[]"), kustomization.all("bases[]")) {
		resources = append(resources, k.include(besides(item), nil)...)
	}
	for _, item := range kustomization.all("components[]") {
		resources = k.include(besides(item), resources)
	}
	k.patchAll(kustomization, resources)
	generated := map[string]bool{}
	for _, name := range slices.Concat(kustomization.all("configMapGenerator[].name"), kustomization.all("secretGenerator[].name")) {
		generated[name.text("")] = true
	}
	for i, r := range resources {
		if len(generated) > 0 && slices.ContainsFunc(r.all("spec.valuesFrom[].name"), func(name place) bool { return generated[name.text("")] }) {
			resources[i].home = kustomization.file
		}
	}
	return resources
}

// buildForFlux returns the wrappers below the path of Flux's Kustomization, if it patches anything.
func (k *kustomizer) buildForFlux(spec place) []resource {
	if !changesResources(spec) {
		return nil
	}
	var resources []resource
	if dir, ok := (&reader{Finder: k.Finder, object: spec}).fromRepositoryRoot(cmp.Or(spec.text("path"), ".")); ok {
		resources = k.includeTree(dir)
		for _, item := range spec.all("components[]") {
			resources = k.include(filepath.Join(dir, item.text("")), resources)
		}
	}
	k.patchAll(spec, resources)
	return resources
}

// includeTree takes every file of a directory that has no kustomization, as Flux does.
func (k *kustomizer) includeTree(dir string) []resource {
	entries, _ := os.ReadDir(dir) // It is in the tree, whose search reports what cannot be read.
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return isKustomizationName(entry.Name()) }) {
		return k.include(dir, nil)
	}
	var resources []resource
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() {
			resources = append(resources, k.includeTree(path)...)
		} else if filetree.IsYAML(path) {
			resources = k.include(path, resources)
		}
	}
	return resources
}

// besides returns the path that a string gives, from the directory of its file. Standard input has none, and gives "".
func besides(name place) string {
	if name.file.Source.Name == filetree.Stdin {
		return ""
	}
	return filepath.Join(filepath.Dir(name.file.Source.Name), name.text(""))
}

// include adds a file or a directory with a kustomization.
func (k *kustomizer) include(path string, resources []resource) []resource {
	if path == "" || k.hasNoWrapper[k.tree.ID(path)] {
		return resources
	}
	if file, err := k.tree.Open(path); err == nil {
		known := len(resources)
		for _, document := range documentsOf(file) {
			for _, object := range document.objects() {
				if len(k.releases(reader{object: object})) > 0 {
					resources = append(resources, resource{place: object, home: file})
				}
			}
		}
		k.hasNoWrapper[k.tree.ID(path)] = len(resources) == known
		return resources
	}
	for _, name := range kustomizationNames() {
		id := k.tree.ID(filepath.Join(path, name))
		if file, err := k.tree.Open(id); err == nil && len(file.Documents) > 0 && !k.isEntered[id] {
			if k.built++; k.built > mostBases {
				break
			}
			k.isEntered[id] = true
			defer delete(k.isEntered, id)
			return k.build(documentsOf(file)[0], resources)
		}
	}
	return resources
}
