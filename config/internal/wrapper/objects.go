package wrapper

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func (r *reader) findObject(kind, namespace, name string) (object, error) {
	ref := objectRef{kind, name, cmp.Or(namespace, r.object.text("metadata.namespace"))}
	found := r.objects.in(r.object.file, ref)
	if len(found) == 0 {
		found = r.objects.nearest(r.home, ref)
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
