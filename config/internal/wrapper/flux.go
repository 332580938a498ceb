package wrapper

import (
	"cmp"
	"strings"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func (r *reader) fluxChart(spec place) bool {
	switch source := spec.text("chart.spec.sourceRef.kind"); {
	case spec.get("chartRef") != nil:
		return r.fluxChartRef(spec.below("chartRef"))
	case source == "GitRepository" || source == "Bucket":
		// The chart is a directory, which may be anything, and Flux ignores the version.
		return strings.Contains(spec.text(r.format.chart), "vcluster") && spec.get("values.vcluster") == nil && vcluster.Recognises(spec.get("values"))
	}
	return r.takeNameAndVersion(spec.below(r.format.chart), spec.below(r.format.version))
}

// fluxChartRef reports whether a HelmRelease's chartRef leads to vCluster's chart.
func (r *reader) fluxChartRef(ref place) bool {
	source, err := r.findObject(ref.text("kind"), ref.text("namespace"), ref.text("name"))
	if err != nil {
		_, isVCluster := vcluster.DistroOfChart(ref.text("name"))
		r.Notes = append(r.Notes, "its chartRef gives no release: "+err.Error())
		return isVCluster
	}
	r.addFile(source.file.Source.Name)
	switch {
	case source.get("spec.chart") != nil:
		return r.takeNameAndVersion(source.below("spec.chart"), source.below("spec.version"))
	case source.get("spec.ref.semver") != nil:
		return r.takeNameAndVersion(source.below("spec.url"), source.below("spec.ref.semver"))
	default:
		return r.takeNameAndVersion(source.below("spec.url"), source.below("spec.ref.tag"))
	}
}

const defaultValuesKey = "values.yaml"

func (r *reader) fluxValuesFrom(list place) {
	for _, ref := range list.items() {
		if ref.get("targetPath") == nil {
			r.valuesOfObject(ref, ref.text("kind"), ref, cmp.Or(ref.text("valuesKey"), defaultValuesKey))
		}
	}
}

// fluxTargetPaths reads the references that set one key, which beat the inline values.
func (r *reader) fluxTargetPaths(list place) {
	for _, ref := range list.items() {
		if ref.get("targetPath") == nil {
			continue
		}
		data, err := r.findData(ref.text("kind"), ref, cmp.Or(ref.text("valuesKey"), defaultValuesKey))
		if err != nil || data.text == nil {
			r.unread(ref, "the value for "+ref.text("targetPath")+" is not written out in the directories that were given", widenTree)
			continue
		}
		text := strings.Trim(data.text.Text, `'"`)
		set := parameter{name: ref.get("targetPath"), value: text, isString: text != data.text.Text}
		if layer, ok := set.applyTo(yamltree.NewMap(), yamltree.Merge(r.Layers...)); ok {
			r.add(layer, origin{place: ref, form: readOnly})
		} else {
			r.unread(ref, "its targetPath cannot be read", onTheirOwn)
		}
	}
}
