package wrapper

import (
	"cmp"
	"path/filepath"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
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

// kustomizeChart takes the version of a chart that lies in chartHome, where kustomize looks before it pulls one.
func (r *reader) kustomizeChart(chart place) bool {
	if chart.get("version") != nil && chart.get("repo") != nil {
		return r.takeNameAndVersion(chart.below("name"), chart.below("version"))
	}
	if !r.takeName(chart.below("name")) {
		return false
	}
	home := cmp.Or(r.object.text("helmGlobals.chartHome"), "charts")
	local := r.parentIn(filepath.Join(filepath.Dir(chart.file.Source.Name), home, chart.text("name")))
	switch {
	case local.root != nil && chart.file.Source.Name != filetree.Stdin:
		r.pin(local.root.Get("version"))
	case chart.get("version") != nil || chart.get("repo") != nil:
		r.versions = append(r.versions, chart.below("version"))
		r.pin(chart.get("version"))
	default:
		r.Notes = append(r.Notes, "its chart names no release: "+finding.Quote(home)+" is not in the directories that were given")
	}
	return true
}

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
