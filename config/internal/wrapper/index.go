package wrapper

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/utils/lru"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// objectIndex finds the objects that a wrapper refers to by name. The tree is searched only if it must be.
type objectIndex struct {
	tree *filetree.Tree
	// files is nil until the tree has been searched.
	files map[whereabouts][]string
	// recent holds the objects of the files that were last asked for.
	recent *lru.Cache
}

type objectRef struct{ kind, name, namespace string }

// anyNamespace lists an object for those who name no namespace.
const anyNamespace = "*"

// lookups returns the keys under which the objects that match a reference are listed. A missing namespace, on either side, matches any.
func (ref objectRef) lookups() []objectRef {
	if ref.namespace == "" {
		return []objectRef{{ref.kind, ref.name, anyNamespace}}
	}
	return []objectRef{ref, {ref.kind, ref.name, ""}}
}

// whereabouts is an object in a directory, or anywhere below it.
type whereabouts struct {
	objectRef
	dir     string
	isBelow bool
}

// object is a manifest, or the item of a kustomize generator that makes one.
type object struct {
	place
	namespace   string
	isGenerated bool
}

var referableKind = regexp.MustCompile(`ConfigMap|Secret|Generator|source\.toolkit`)

func referableObjects(file *yamltree.File) map[objectRef][]object {
	objects := map[objectRef][]object{}
	add := func(kind, name string, o object) {
		for _, ref := range []objectRef{{kind, name, o.namespace}, {kind, name, anyNamespace}} {
			objects[ref] = append(objects[ref], o)
		}
	}
	for _, document := range documentsOf(file) {
		for kind, generator := range map[string]string{"ConfigMap": "configMapGenerator[]", "Secret": "secretGenerator[]"} {
			for _, item := range document.all(generator) {
				add(kind, item.text("name"), object{item, cmp.Or(item.text("namespace"), document.text("namespace")), true})
			}
		}
		for _, o := range document.objects() {
			if o.group() == "v1" || o.group() == "source.toolkit.fluxcd.io" {
				add(o.text("kind"), o.text("metadata.name"), object{place: o, namespace: o.text("metadata.namespace")})
			}
		}
	}
	return objects
}

// in returns the matching objects of one file.
func (x *objectIndex) in(file *yamltree.File, ref objectRef) []object {
	objects, ok := x.recent.Get(file)
	if !ok {
		objects = referableObjects(file)
		x.recent.Add(file, objects)
	}
	var found []object
	for _, key := range ref.lookups() {
		found = append(found, objects.(map[objectRef][]object)[key]...)
	}
	return found
}

func (x *objectIndex) search() {
	x.files = map[whereabouts][]string{}
	add := func(at whereabouts, name string) {
		// A second file is enough to show that a name is ambiguous.
		if len(x.files[at]) < 2 {
			x.files[at] = append(x.files[at], name)
		}
	}
	for _, name := range x.tree.YAMLFiles() {
		data, err := yamltree.ReadFile(name)
		if err != nil || !referableKind.MatchString(words.Decoded(data)) {
			continue
		}
		file, parseErr := yamltree.Parse(name, data)
		if parseErr != nil {
			continue
		}
		own := filepath.Dir(x.tree.ID(name))
		for ref := range referableObjects(file) {
			for dir := range filetree.Upwards(own) {
				add(whereabouts{ref, dir, dir != own}, name)
			}
		}
	}
}

// nearest returns objects whose files share the most directories with home. A directory beats those below it.
func (x *objectIndex) nearest(home *yamltree.File, ref objectRef) []object {
	if own := x.in(home, ref); len(own) > 0 || home.Source.Name == filetree.Stdin {
		return own
	}
	if x.files == nil {
		x.search()
	}
	for dir := range filetree.Upwards(filepath.Dir(x.tree.ID(home.Source.Name))) {
		for _, isBelow := range []bool{false, true} {
			if found := x.at(whereabouts{ref, dir, isBelow}); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

func (x *objectIndex) at(where whereabouts) []object {
	var names []string
	for _, key := range where.lookups() {
		names = append(names, x.files[whereabouts{key, where.dir, where.isBelow}]...)
	}
	slices.Sort(names)
	var found []object
	for _, name := range slices.Compact(names) {
		if file, err := x.tree.Open(name); err == nil {
			found = append(found, x.in(file, where.objectRef)...)
		}
	}
	return found
}
