package wrapper

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// objectIndex finds the objects that a wrapper refers to by name. The tree is searched only if it must be.
type objectIndex struct {
	tree *filetree.Tree
	// filesByRef is nil until the tree has been searched.
	filesByRef map[objectRef][]string
	byFile     map[*yamltree.File]map[objectRef][]object
}

type objectRef struct{ kind, name string }

// object is a manifest, or the item of a kustomize generator that makes one.
type object struct {
	place
	namespace   string
	isGenerated bool
}

var referableKind = regexp.MustCompile(`ConfigMap|Secret|Generator|source\.toolkit`)

func referableObjects(file *yamltree.File) map[objectRef][]object {
	objects := map[objectRef][]object{}
	for _, document := range documentsOf(file) {
		for kind, generator := range map[string]string{"ConfigMap": "configMapGenerator[]", "Secret": "secretGenerator[]"} {
			for _, item := range document.all(generator) {
				ref := objectRef{kind, item.text("name")}
				objects[ref] = append(objects[ref], object{item, cmp.Or(item.text("namespace"), document.text("namespace")), true})
			}
		}
		for _, o := range document.objects() {
			if ref := (objectRef{o.text("kind"), o.text("metadata.name")}); o.group() == "v1" || o.group() == "source.toolkit.fluxcd.io" {
				objects[ref] = append(objects[ref], object{place: o, namespace: o.text("metadata.namespace")})
			}
		}
	}
	return objects
}

// in returns the objects of one file. A missing namespace, on either side, matches any.
func (x *objectIndex) in(file *yamltree.File, ref objectRef, namespace string) []object {
	if x.byFile == nil {
		x.byFile = map[*yamltree.File]map[objectRef][]object{}
	}
	if x.byFile[file] == nil {
		x.byFile[file] = referableObjects(file)
	}
	return slices.DeleteFunc(slices.Clone(x.byFile[file][ref]), func(o object) bool { return o.namespace != namespace && o.namespace != "" && namespace != "" })
}

func (x *objectIndex) filesWith(ref objectRef) []string {
	if x.filesByRef != nil {
		return x.filesByRef[ref]
	}
	x.filesByRef = map[objectRef][]string{}
	for _, name := range x.tree.YAMLFiles() {
		data, err := yamltree.ReadFile(name)
		if err != nil || !referableKind.MatchString(words.Decoded(data)) {
			continue
		}
		if file, err := yamltree.Parse(name, data); err == nil {
			for found := range referableObjects(file) {
				x.filesByRef[found] = append(x.filesByRef[found], name)
			}
		}
	}
	return x.filesByRef[ref]
}

// nearest returns the objects whose files share the most directories with home.
func (x *objectIndex) nearest(home *yamltree.File, ref objectRef, namespace string) []object {
	if own := x.in(home, ref, namespace); len(own) > 0 || home.Source.Name == filetree.Stdin {
		return own
	}
	var nearest []object
	best := -1
	for _, name := range x.filesWith(ref) {
		closeness := closeness(filepath.Dir(x.tree.ID(home.Source.Name)), filepath.Dir(x.tree.ID(name)))
		if closeness < best {
			continue
		}
		file, err := x.tree.Open(name)
		if err != nil {
			continue
		}
		if objects := x.in(file, ref, namespace); len(objects) > 0 && closeness > best {
			nearest, best = objects, closeness
		} else {
			nearest = append(nearest, objects...)
		}
	}
	return nearest
}

// closeness grows with the directories that a and b share. A directory beats those below it.
func closeness(a, b string) int {
	x, y := strings.Split(a, string(filepath.Separator)), strings.Split(b, string(filepath.Separator))
	shared := 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	if shared == len(y) {
		return 2*shared + 1
	}
	return 2 * shared
}

func (r *reader) findObject(kind, namespace, name string) (object, error) {
	ref, namespace := objectRef{kind, name}, cmp.Or(namespace, r.object.text("metadata.namespace"))
	found := r.objects.in(r.object.file, ref, namespace)
	if len(found) == 0 {
		found = r.objects.nearest(r.home, ref, namespace)
	}
	switch len(found) {
	case 0:
		return object{}, fmt.Errorf("no %s %s is in the directories that were given", cmp.Or(kind, "object"), finding.Quote(name))
	case 1:
		return found[0], nil
	}
	return object{}, fmt.Errorf("%s %s is defined in both %s and %s", kind, finding.Quote(name), found[0].file.Source.Name, found[1].file.Source.Name)
}

// datum is the value of one key of a ConfigMap or Secret: either text, or a file that a generator names.
type datum struct {
	origin
	text     *yamltree.Node
	fileName string
	// isCertain is set if more than its name ties the object to the wrapper.
	isCertain bool
}

// findData looks up the object with the name and namespace that are given at ref.
func (r *reader) findData(kind string, ref place, key string) (datum, error) {
	o, err := r.findObject(kind, ref.text("namespace"), ref.text("name"))
	if err != nil {
		return datum{}, err
	}
	dir := filepath.Dir(o.file.Source.Name)
	d := datum{isCertain: dir == filepath.Dir(r.home.Source.Name) || dir == filepath.Dir(r.object.file.Source.Name) ||
		o.namespace != "" && o.namespace == cmp.Or(ref.text("namespace"), r.object.text("metadata.namespace"))}
	plain, encoded := o.below("data").key(key), place{}
	if kind == "Secret" {
		plain, encoded = o.below("stringData").key(key), plain
	}
	switch {
	case o.isGenerated:
		for _, item := range o.below("files").items() {
			if given, name, hasKey := strings.Cut(item.text(""), "="); hasKey && given == key || !hasKey && path.Base(given) == key {
				d.place, d.fileName = item, cmp.Or(name, given)
				return d, nil
			}
		}
	case o.get("sops") != nil:
		return d, fmt.Errorf("%s %s is encrypted", kind, finding.Quote(ref.text("name")))
	case plain.value().Is(yamltree.String):
		d.origin, d.text = origin{place: plain, form: asText}, plain.value()
		return d, nil
	case encoded.value().Is(yamltree.String):
		if text, err := base64.StdEncoding.DecodeString(encoded.text("")); err == nil {
			d.origin, d.text = origin{place: encoded, form: readOnly}, &yamltree.Node{Kind: yamltree.String, Text: string(text), Pos: encoded.entry().Pos}
			return d, nil
		}
	}
	return d, fmt.Errorf("%s %s in %s has no key %s that can be read", kind, finding.Quote(ref.text("name")), o.file.Source.Name, finding.Quote(key))
}

// valuesOfObject reads the values in a ConfigMap or Secret, which item refers to.
func (r *reader) valuesOfObject(item place, kind string, ref place, key string) {
	data, err := r.findData(kind, ref, key)
	if err != nil {
		r.unread(item, err.Error(), widenTree)
		return
	}
	found := reader{Finder: r.Finder, Values: Values{Kind: Manifest}}
	if data.text != nil {
		found.addText(data.text, data.origin)
	} else {
		found.fileAt(data.place, data.file, data.fileName)
	}
	if !data.isCertain && !vcluster.Recognises(yamltree.Merge(found.Layers...)) {
		r.unread(item, fmt.Sprintf("the %s of that name in %s may be for another chart", kind, data.file.Source.Name), "give both objects their namespace")
		return
	}
	r.Values = Join(r.Values, found.Values)
}
