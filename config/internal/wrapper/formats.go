package wrapper

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// format describes one kind of object that installs a chart.
type format struct {
	matches func(object place) bool
	// releases are the paths, from the object, of what installs one chart each. [] is each item of a list.
	releases []string
	// chart and version are paths from a release, as are those of the sources.
	chart, version string
	// findChart, if set, takes the place of the two. It reports whether the chart is vCluster's.
	findChart func(r *reader, release place) bool
	// isAlwaysOurs marks an object that installs nothing but vCluster, and whose controller has its own default version.
	isAlwaysOurs bool
	// isTemplate marks an object whose controller fills in {{ }}.
	isTemplate bool
	// releaseName, which a template needs, returns how its values can name the Helm release, or "" if there is no sure way.
	releaseName func(object, release place) string
	// nameKey is the path, from a release, of the key that names it. defaultName returns its name without that key.
	nameKey     string
	defaultName func(object place) string
	// sources are in the order in which they are merged.
	sources []source
}

// source is a key of a release that gives values.
type source struct {
	path string
	read func(r *reader, at place)
}

// formats is the table of wrappers.
var formats = sync.OnceValue(func() []format {
	argo := []source{
		{"helm.valueFiles", (*reader).argoFiles},
		{"helm", (*reader).argoInline},
		{"helm.parameters", (*reader).argoParameters},
		{"helm.fileParameters", (*reader).unreadable},
	}
	text := []source{{"values", (*reader).inlineText}}
	platform := []string{"management.loft.sh", "storage.loft.sh"}
	return []format{
		{
			matches: isKind("HelmRelease", "helm.toolkit.fluxcd.io"), releases: []string{"spec"},
			chart: "chart.spec.chart", version: "chart.spec.version", findChart: (*reader).fluxChart,
			nameKey: "releaseName", defaultName: fluxReleaseName,
			sources: []source{
				{"chart.spec.valuesFile", (*reader).unreadable},
				{"chart.spec.valuesFiles", (*reader).unreadable},
				{"valuesFrom", (*reader).fluxValuesFrom},
				{"values", (*reader).inline},
				{"valuesFrom", (*reader).fluxTargetPaths},
			},
		},
		{
			matches: isKind("Application", "argoproj.io"), releases: []string{"spec.sources[]", "spec.source"},
			chart: "chart", version: "targetRevision", findChart: (*reader).argoChart, sources: argo,
			nameKey: "helm.releaseName", defaultName: objectName,
		},
		{
			matches: isKind("ApplicationSet", "argoproj.io"), releases: []string{"spec.template.spec.sources[]", "spec.template.spec.source"},
			chart: "chart", version: "targetRevision", findChart: (*reader).argoChart, isTemplate: true, releaseName: applicationSetReleaseName,
			nameKey: "helm.releaseName",
			sources: append(slices.Clip(argo), source{"", (*reader).argoTemplatePatch}),
		},
		{
			matches: isKind("VirtualClusterInstance", platform...), releases: []string{"spec.template.helmRelease"},
			chart: "chart.name", version: "chart.version", isAlwaysOurs: true, sources: text,
		},
		{
			matches: isKind("VirtualClusterTemplate", platform...), releases: []string{"spec.template.helmRelease", "spec.versions[].template.helmRelease"},
			chart: "chart.name", version: "chart.version", isAlwaysOurs: true, isTemplate: true, sources: text,
		},
		{
			matches: isKind("VCluster", "infrastructure.cluster.x-k8s.io"), releases: []string{"spec.helmRelease"},
			chart: "chart.name", version: "chart.version", isAlwaysOurs: true, defaultName: objectName, sources: text,
		},
		{
			matches: isKind("Release", "helm.crossplane.io", "helm.m.crossplane.io"), releases: []string{"spec.forProvider"},
			chart: "chart.name", version: "chart.version", defaultName: crossplaneReleaseName,
			sources: []source{{"valuesFrom", (*reader).crossplaneValuesFrom}, {"values", (*reader).inline}, {"set", (*reader).setList}},
		},
		{
			matches: isKustomization, releases: []string{"helmCharts[]"}, chart: "name", version: "version", nameKey: "releaseName",
			findChart: (*reader).kustomizeChart,
			sources:   []source{{"", (*reader).kustomizeValues}, {"additionalValuesFiles", (*reader).files}},
		},
		{
			matches: isHelmfile, releases: []string{"releases[]"}, chart: "chart", version: "version", isTemplate: true, releaseName: helmfileReleaseName,
			sources: []source{
				{"valuesTemplate", (*reader).unreadable},
				{"inherit", (*reader).unreadable},
				{"values", (*reader).helmfileValues},
				{"secrets", (*reader).unreadable},
				{"set", (*reader).setList},
				{"setString", (*reader).unreadable},
				{"setTemplate", (*reader).unreadable},
			},
		},
	}
})

func isKind(kind string, groups ...string) func(place) bool {
	return func(object place) bool { return object.text("kind") == kind && slices.Contains(groups, object.group()) }
}

func isKustomization(object place) bool {
	return object.group() == "kustomize.config.k8s.io" || object.get("kind") == nil && (isKustomizationName(object.file.Source.Name) || object.get("helmCharts") != nil)
}

func kustomizationNames() []string { return []string{"kustomization.yaml", "kustomization.yml"} }

func isKustomizationName(name string) bool {
	return slices.Contains(kustomizationNames(), filepath.Base(name))
}

func isHelmfile(object place) bool {
	return object.get("kind") == nil && (strings.HasPrefix(filepath.Base(object.file.Source.Name), "helmfile.") ||
		slices.ContainsFunc(object.get("releases").Elements(), func(release *yamltree.Node) bool { return release.Get("chart") != nil }))
}

// isToolFile recognises the wrappers that need no apiVersion. None of their documents is plain values.
func isToolFile(file *yamltree.File) bool {
	return slices.ContainsFunc(documentsOf(file), func(document place) bool { return isKustomization(document) || isHelmfile(document) })
}
