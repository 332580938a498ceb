package wrapper

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// FindOverlays returns the values that a file makes by changing those of other files: a kustomization that
// patches a wrapper, or an Application that installs a parent chart. To be changed, they go through AsLayers.
func (f *Finder) FindOverlays(file *yamltree.File) []Values {
	if file.Source.Name == filetree.Stdin {
		return nil
	}
	var found []Values
	for _, document := range documentsOf(file) {
		found = append(found, f.argoParentCharts(document)...)
		if !isKustomization(document) || document.text("kind") == "Component" || !changesResources(document) {
			continue
		}
		k := kustomizer{Finder: f, isEntered: map[string]bool{f.tree.ID(file.Source.Name): true}}
		for _, r := range k.build(document, nil) {
			for _, v := range f.read(reader{object: r.place, home: r.home}) {
				v.patches = r.patches
				for _, p := range r.patches {
					v.addFile(p.root.Pos.OnDisk().Source.Name)
				}
				found = append(found, v)
			}
		}
	}
	return found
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
	// isEntered holds the kustomizations that are being built, to end a cycle.
	isEntered map[string]bool
	built     int
}

// mostBases bounds the work for kustomizations that include each other many times over.
const mostBases = 1000

// build adds the wrappers of a kustomization to resources, and patches them all.
func (k *kustomizer) build(kustomization place, resources []resource) []resource {
	for _, item := range slices.Concat(kustomization.all("resources[]"), kustomization.all("bases[]")) {
		resources = append(resources, k.include(besides(item), nil)...)
	}
	for _, item := range kustomization.all("components[]") {
		resources = k.include(besides(item), resources)
	}
	if len(resources) == 0 {
		return nil
	}
	for _, item := range slices.Concat(kustomization.all("patchesStrategicMerge[]"), kustomization.all("patches[]"), kustomization.all("patchesJson6902[]")) {
		for _, patch := range k.patchesAt(item) {
			for i, r := range resources {
				if isTarget(r.place, item.get("target"), patch.root) {
					resources[i].root = r.root.With(r.path, patched(r.value(), patch.root))
					resources[i].patches = append(slices.Clip(r.patches), patch)
				}
			}
		}
	}
	if hasGenerators(kustomization) {
		for i, r := range resources {
			if refersToGenerated(r.place, kustomization) {
				resources[i].home = kustomization.file
			}
		}
	}
	return resources
}

func refersToGenerated(wrapper, kustomization place) bool {
	return slices.ContainsFunc(slices.Concat(kustomization.all("configMapGenerator[].name"), kustomization.all("secretGenerator[].name")), func(generated place) bool {
		return slices.ContainsFunc(wrapper.all("spec.valuesFrom[].name"), func(name place) bool { return name.text("") == generated.text("") })
	})
}

// besides returns the path that a string gives, from the directory of its file.
func besides(name place) string {
	return filepath.Join(filepath.Dir(name.file.Source.Name), name.text(""))
}

// include adds a file or a directory with a kustomization.
func (k *kustomizer) include(path string, resources []resource) []resource {
	if file, err := k.tree.Open(path); err == nil {
		for _, document := range documentsOf(file) {
			for _, object := range document.objects() {
				if len(k.releases(reader{object: object})) > 0 {
					resources = append(resources, resource{place: object, home: file})
				}
			}
		}
		return resources
	}
	for _, name := range kustomizationNames() {
		id := k.tree.ID(filepath.Join(path, name))
		if file, err := k.tree.Open(id); err == nil && len(file.Documents) > 0 && !k.isEntered[id] && k.built < mostBases {
			k.built++
			k.isEntered[id] = true
			defer delete(k.isEntered, id)
			return k.build(documentsOf(file)[0], resources)
		}
	}
	return resources
}

// patchesAt returns the documents of a patch, which is either text or a file.
func (k *kustomizer) patchesAt(item place) []patch {
	text, name := item.below("patch"), item.below("path")
	if item.value().Is(yamltree.String) {
		text, name = item, item
	}
	if name.value() != nil {
		if file, err := k.tree.Open(besides(name)); err == nil {
			return patchesIn(file, true, item)
		}
	}
	if text.value().Is(yamltree.String) {
		if file, err := yamltree.ParseEmbedded(text.value()); err == nil {
			return patchesIn(file, false, item)
		}
	}
	return nil
}

// isTarget reports whether a patch is for an object. With no target, the patch names the object itself.
func isTarget(object place, target, patch *yamltree.Node) bool {
	namespace := object.text("metadata.namespace")
	if target == nil {
		wanted := patch.Get("metadata.namespace").Scalar()
		return patch.Get("kind").Scalar() == object.text("kind") && patch.Get("metadata.name").Scalar() == object.text("metadata.name") &&
			(wanted == namespace || wanted == "" || namespace == "")
	}
	for key, actual := range map[string]string{"kind": object.text("kind"), "group": object.group(), "name": object.text("metadata.name"), "namespace": namespace} {
		if wanted := target.Get(key).Scalar(); wanted != "" && actual != "" {
			if matches, _ := regexp.MatchString("^(?:"+wanted+")$", actual); !matches {
				return false
			}
		}
	}
	return selects(target.Get("labelSelector"), object.get("metadata.labels")) && selects(target.Get("annotationSelector"), object.get("metadata.annotations"))
}
