package wrapper

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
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
const mostBases = 1000

// build adds the wrappers of a kustomization to resources, and patches them all.
func (k *kustomizer) build(kustomization place, resources []resource) []resource {
	for _, item := range slices.Concat(kustomization.all("resources[]"), kustomization.all("bases[]")) {
		resources = append(resources, k.include(besides(item), nil)...)
	}
	for _, item := range kustomization.all("components[]") {
		resources = k.include(besides(item), resources)
	}
	k.patchAll(kustomization, resources)
	if hasGenerators(kustomization) {
		for i, r := range resources {
			if refersToGenerated(r.place, kustomization) {
				resources[i].home = kustomization.file
			}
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

func (k *kustomizer) patchAll(kustomization place, resources []resource) {
	for _, item := range slices.Concat(kustomization.all("patchesStrategicMerge[]"), kustomization.all("patches[]"), kustomization.all("patchesJson6902[]")) {
		patches := k.patchesAt(item)
		if len(patches) == 0 && slices.ContainsFunc(resources, k.installsVCluster) {
			k.warn(item, "it cannot be read", "correct it, or "+widenTree)
		}
		for _, patch := range patches {
			isHit := false
			for i, r := range resources {
				if !isTarget(r.place, item.get("target"), patch.root) {
					continue
				}
				isHit = true
				resources[i].root = r.root.With(r.path, patched(r.value(), patch.root))
				resources[i].patches = append(slices.Clip(r.patches), patch)
				if movesOrCopies(patch.root) && k.installsVCluster(r) {
					k.warn(item, "volbridge does not apply the operations move and copy", renderFirst)
				}
			}
			if !isHit && isForVCluster(item.get("target"), patch.root) {
				k.warn(item, "it is for no wrapper in the directories that were given", "check its target, or "+widenTree)
			}
		}
	}
}

func (k *kustomizer) installsVCluster(r resource) bool {
	return slices.ContainsFunc(k.releases(reader{object: r.place, home: r.home}), (*releaseReader).takeChart)
}

// warn leaves the patches of other kustomizations to them.
func (k *kustomizer) warn(item place, cause, remedy string) {
	if item.file == k.top {
		k.unread = append(k.unread, finding.AsWarning(finding.New(item.entry().Pos, nil, finding.UnreadValues, "this patch is not checked: "+cause, remedy)))
	}
}

func refersToGenerated(wrapper, kustomization place) bool {
	return slices.ContainsFunc(slices.Concat(kustomization.all("configMapGenerator[].name"), kustomization.all("secretGenerator[].name")), func(generated place) bool {
		return slices.ContainsFunc(wrapper.all("spec.valuesFrom[].name"), func(name place) bool { return name.text("") == generated.text("") })
	})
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
	if path == "" {
		return resources
	}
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
