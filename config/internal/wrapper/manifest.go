package wrapper

import (
	"path"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// place is a slot in a known file.
type place struct {
	file *yamltree.File
	slot
}

func (p place) below(dotted string) place {
	p.path = slices.Concat(p.path, yamltree.ParsePath(dotted))
	return p
}

func (p place) entry() yamltree.Entry {
	entry, _ := p.file.Documents[p.document].Find(p.path)
	return entry
}

func (p place) get(dotted string) *yamltree.Node { return p.entry().Value.Get(dotted) }

func (p place) items() []place {
	items := make([]place, len(p.entry().Value.Elements()))
	for i := range items {
		items[i] = place{p.file, slot{p.document, p.path.Item(i)}}
	}
	return items
}

func (p place) is(group, kind string) bool {
	return strings.HasPrefix(p.get("apiVersion").Scalar(), group+"/") && p.get("kind").Scalar() == kind
}

// chartSources holds a file's Flux sources.
type chartSources map[sourceRef]place

type sourceRef struct{ kind, name string }

func findChartSources(file *yamltree.File) chartSources {
	sources := chartSources{}
	for i := range file.Documents {
		object := place{file, slot{document: i}}
		if kind := object.get("kind").Scalar(); object.is("source.toolkit.fluxcd.io", kind) {
			sources[sourceRef{kind, object.get("metadata.name").Scalar()}] = object
		}
	}
	return sources
}

func findInManifest(object place, sources chartSources) []Values {
	var found []Values
	switch spec := object.below("spec"); {
	case object.is("helm.toolkit.fluxcd.io", "HelmRelease"):
		return findInHelmRelease(spec, sources)
	case object.is("argoproj.io", "Application"):
		// Argo CD ignores source when sources has any.
		if len(spec.get("sources").Elements()) == 0 {
			return findInArgoSource(spec.below("source"))
		}
		for _, source := range spec.below("sources").items() {
			found = append(found, findInArgoSource(source)...)
		}
	case object.get("kind").Scalar() == "List":
		for _, item := range object.below("items").items() {
			found = append(found, findInManifest(item, sources)...)
		}
	}
	return found
}

func findInHelmRelease(spec place, sources chartSources) []Values {
	v := Values{Kind: Manifest}
	values := spec.below("values")
	switch source := spec.get("chart.spec.sourceRef.kind").Scalar(); {
	case spec.get("chartRef") != nil:
		if !v.followChartRef(spec, sources) {
			return nil
		}
	case source == "GitRepository" || source == "Bucket":
		// The chart is a directory, which may be anything, and Flux ignores the version.
		if !strings.Contains(spec.get("chart.spec.chart").Scalar(), "vcluster") || values.get("vcluster") != nil || !vcluster.Recognises(values.entry().Value) {
			return nil
		}
	case !v.takeChart(spec.below("chart.spec.chart"), spec.below("chart.spec.version")):
		return nil
	}
	v.add(values.entry().Value, values.slot)
	v.warnOfUnread(spec, "valuesFrom", "chart.spec.valuesFiles", "chart.spec.valuesFile")
	return []Values{v}
}

// followChartRef reports whether a HelmRelease's chartRef leads to vCluster's chart.
func (v *Values) followChartRef(spec place, sources chartSources) bool {
	name := spec.get("chartRef.name").Scalar()
	switch source, ok := sources[sourceRef{spec.get("chartRef.kind").Scalar(), name}]; {
	case !ok:
		_, isVCluster := vcluster.DistroOfChart(name)
		return isVCluster
	case source.get("spec.chart") != nil:
		return v.takeChart(source.below("spec.chart"), source.below("spec.version"))
	case source.get("spec.ref.semver") != nil:
		return v.takeChart(source.below("spec.url"), source.below("spec.ref.semver"))
	default:
		return v.takeChart(source.below("spec.url"), source.below("spec.ref.tag"))
	}
}

// takeChart reports whether a chart's name or address is vCluster's, and if so records it and the version.
func (v *Values) takeChart(chart, version place) bool {
	address := chart.entry().Value.Scalar()
	distro, ok := vcluster.DistroOfChart(path.Base(address))
	if !ok {
		return false
	}
	v.ChartDistro, v.versionSlot = distro, &version.slot
	if address == distro.ChartName() {
		v.chartSlot = &chart.slot
	}
	v.pin(version.entry().Value)
	return true
}

func findInArgoSource(source place) []Values {
	v := Values{Kind: Manifest}
	chart := source.below("chart")
	if source.get("chart") == nil && strings.HasPrefix(source.get("repoURL").Scalar(), "oci://") {
		chart = source.below("repoURL")
	}
	if !v.takeChart(chart, source.below("targetRevision")) {
		return nil
	}
	helm := source.below("helm")
	v.warnOfUnread(helm, "valueFiles", "parameters", "fileParameters")

	object, text := helm.below("valuesObject"), helm.below("values")
	switch holder := helm.get("values"); {
	case helm.get("valuesObject") != nil || holder.IsEmpty():
		v.add(object.entry().Value, object.slot)
		if !holder.IsEmpty() {
			v.Findings = append(v.Findings, finding.AsWarning(finding.New(text.entry().Pos, nil, finding.NoEffect,
				"helm.values has no effect: Argo CD uses valuesObject in its place", "move what it says into valuesObject")))
		}
	case !holder.Is(yamltree.String):
		v.add(holder, text.slot)
		v.Findings = append(v.Findings, finding.New(text.entry().Pos, nil, finding.WrongType,
			"helm.values must be text", `write "values: |", or call the key valuesObject`))
	default:
		v.readEmbedded(holder, text.slot)
	}
	return []Values{v}
}

func (v *Values) readEmbedded(holder *yamltree.Node, at slot) {
	file, err := yamltree.ParseEmbedded(holder)
	if err != nil {
		v.Findings = append(v.Findings, finding.Unreadable(err))
		file = &yamltree.File{}
	}
	v.embedded = file
	for _, document := range file.Documents {
		v.add(document, at)
	}
	if len(v.Layers) == 0 {
		v.add(nil, at)
	}
}

func (v *Values) warnOfUnread(section place, keys ...string) {
	for _, key := range keys {
		entry := section.below(key).entry()
		if entry.Value.IsEmpty() {
			continue
		}
		v.HasOtherValues = true
		remedy := "lint them on their own, with --for and this release"
		if key == "parameters" {
			remedy = "move them into the values, where they are checked"
		}
		v.Findings = append(v.Findings, finding.AsWarning(finding.New(entry.Pos, nil, finding.UnreadValues,
			"the values from "+key+" are not checked", remedy)))
	}
}
