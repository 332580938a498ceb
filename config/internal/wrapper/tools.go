package wrapper

import (
	"cmp"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func (r *reader) crossplaneValuesFrom(list place) {
	for _, item := range list.items() {
		kind, ref := "ConfigMap", item.below("configMapKeyRef")
		if ref.value() == nil {
			kind, ref = "Secret", item.below("secretKeyRef")
		}
		r.valuesOfObject(item, kind, ref, cmp.Or(ref.text("key"), defaultValuesKey))
	}
}

// setList reads items with a name and a value, as for Helm's --set.
func (r *reader) setList(list place) { r.parameters(origin{place: list, form: asParameters}) }

// kustomizeValues reads valuesFile and valuesInline, in the order that valuesMerge gives.
func (r *reader) kustomizeValues(chart place) {
	file, inline := chart.below("valuesFile"), chart.below("valuesInline")
	switch mode := chart.text("valuesMerge"); {
	case file.value().IsEmpty() || mode == "replace" && !inline.value().IsEmpty():
		r.inline(inline)
	case mode == "replace":
		r.file(file)
	case mode == "merge":
		r.inline(inline)
		r.file(file)
	default:
		r.file(file)
		r.inline(inline)
	}
}

// helmfileValues reads a list of maps and file names.
func (r *reader) helmfileValues(list place) {
	endsInMap := false
	for _, item := range list.items() {
		if endsInMap = !item.value().Is(yamltree.String); endsInMap {
			r.inline(item)
		} else {
			r.file(item)
		}
	}
	if !endsInMap && (list.value() == nil || list.value().Is(yamltree.List)) {
		r.add(nil, origin{place: list, form: asNewItem})
	} else if !endsInMap {
		r.unreadable(list)
	}
}

// helmfileReleaseName writes the name out: whether helmfile renders its file depends on its version.
func helmfileReleaseName(_, release place) string {
	if name := release.text("name"); !vcluster.IsUnfilled(name) {
		return name
	}
	return ""
}
