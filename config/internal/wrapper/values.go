package wrapper

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Kind says what holds some values.
type Kind int

// The kinds. Settings are volbridge's own; all others are vCluster's values.
const (
	Settings Kind = iota
	Bare
	Subchart
	Manifest
)

// HelmReleaseName is what Helm fills in with the name of the release, where a chart runs its values through tpl.
const HelmReleaseName = "{{ .Release.Name }}"

// EscapedReleaseName becomes HelmReleaseName in a Go template.
const EscapedReleaseName = "{{`" + HelmReleaseName + "`}}"

// Values is what one installation is given.
type Values struct {
	Kind Kind
	// Layers has a tree for each source of the values, in the order in which Helm merges them. It is never empty.
	Layers []*yamltree.Node
	// Files names the file of the wrapper, and then each that it refers to.
	Files []string
	// Findings are about the wrapper.
	Findings []finding.Finding
	// Notes say what had to be assumed.
	Notes []string
	// IsGuess is set when only their keys show the values to be a parent chart's.
	IsGuess bool

	// Version is the release that the wrapper names. It may be zero.
	Version vcluster.Version
	// VersionVariable is the wrapper's version, if that is yet to be filled in. Version is then its default, if it has one.
	VersionVariable string
	// ChartDistro is the distro that the chart's name stands for before 0.20. It may be empty.
	ChartDistro    vcluster.Distro
	HasOtherValues bool
	ParentKeys     []string
	// IsTemplate is set when a controller renders the values, and IsUnrendered when they are not YAML until then.
	IsTemplate, IsUnrendered bool

	// ReleaseName is what to write in the values for the name of the Helm release, if they are a template. It may be empty.
	ReleaseName string
	// KnownName is the name of the Helm release, if the wrapper tells it. IsInOuterChart says that the wrapper is a
	// template of another chart, which fills in every {{ }} first.
	KnownName      string
	IsInOuterChart bool

	// origins says where each layer is.
	origins []origin
	// versions and chartNames are where the wrapper names them.
	versions, chartNames []place
	// patches are what kustomize applied to the wrapper.
	patches []patch
}

// origin is where a layer is, and in which form.
type origin struct {
	place
	form form
	// embedded is the text that a layer of the form asText is a document of.
	embedded *yamltree.File
	// isLaterDocument is set for a document after the first of a file or text.
	isLaterDocument bool
	// hasForceString is set for parameters that can keep a value from being read as a number or a boolean.
	hasForceString bool
}

type form int

const (
	asTree form = iota
	asText
	asParameters
	// asNewItem is an empty layer that is appended to the list at its place once it holds anything.
	asNewItem
	// readOnly layers cannot be put back.
	readOnly
)

func (v *Values) add(layer *yamltree.Node, at origin) {
	if layer.Is(yamltree.Null) {
		layer = yamltree.NewMap()
	}
	v.Layers, v.origins = append(v.Layers, layer), append(v.origins, at)
	v.addFile(at.file.Source.Name)
}

func (v *Values) addFile(name string) {
	if !slices.Contains(v.Files, name) {
		v.Files = append(v.Files, name)
	}
}

// addDocument adds a document of a file of plain values.
func (v *Values) addDocument(document place) {
	v.add(document.root, origin{place: document, isLaterDocument: document.document > 0 || document.file.StartsEmpty})
}

// IsLaterDocument reports whether a layer is a document after the first, which Helm 4 reads and Helm 3 does not.
func (v Values) IsLaterDocument(layer int) bool { return v.origins[layer].isLaterDocument }

// FollowsInFile reports whether a layer is the next document after that of the layer before it.
func (v Values) FollowsInFile(layer int) bool {
	return layer > 0 && v.IsLaterDocument(layer) && v.origins[layer].file == v.origins[layer-1].file && v.origins[layer].embedded == v.origins[layer-1].embedded
}

// TakesKeys reports whether a layer has a form in which any key can be written.
func (v Values) TakesKeys(layer int) bool {
	return v.origins[layer].form != readOnly && v.origins[layer].form != asParameters
}

// First returns the values of the first n layers.
func (v Values) First(n int) Values {
	v.Layers, v.origins = v.Layers[:n:n], v.origins[:n:n]
	return v
}

// FileOf returns the name of the file that a layer is in.
func (v Values) FileOf(layer int) string { return v.origins[layer].file.Source.Name }

// Chart returns the chart of the given version, with what the wrapper knows about it.
func (v Values) Chart(version vcluster.Version) vcluster.Chart {
	var chart vcluster.Chart
	if !version.IsZero() {
		chart = version.Chart()
	}
	chart.HasOtherValues, chart.ParentKeys, chart.IsTemplate = v.HasOtherValues, v.ParentKeys, v.IsTemplate
	chart.ReleaseName, chart.IsInOuterChart = v.KnownName, v.IsInOuterChart
	// From 0.20 there is one chart, and its name says nothing.
	if v.ChartDistro != vcluster.K3s || !v.Version.IsZero() && v.Version.Release() < vcluster.NewLayout {
		chart.Distro = v.ChartDistro
	}
	return chart
}

// Join returns the values of one installation that is given each of parts in turn. The last version counts.
func Join(parts ...Values) Values {
	var all Values
	for _, v := range parts {
		all.Kind = max(all.Kind, v.Kind)
		if !v.Version.IsZero() || v.VersionVariable != "" {
			all.Version, all.VersionVariable = v.Version, v.VersionVariable
		}
		all.ChartDistro, all.ReleaseName = cmp.Or(v.ChartDistro, all.ChartDistro), cmp.Or(v.ReleaseName, all.ReleaseName)
		all.KnownName, all.IsInOuterChart = cmp.Or(v.KnownName, all.KnownName), all.IsInOuterChart || v.IsInOuterChart
		all.Layers, all.origins = append(all.Layers, v.Layers...), append(all.origins, v.origins...)
		all.Findings, all.Notes = append(all.Findings, v.Findings...), append(all.Notes, v.Notes...)
		all.versions, all.chartNames = append(all.versions, v.versions...), append(all.chartNames, v.chartNames...)
		all.patches = append(all.patches, v.patches...)
		all.ParentKeys = append(all.ParentKeys, v.ParentKeys...)
		all.IsGuess, all.HasOtherValues = all.IsGuess || v.IsGuess, all.HasOtherValues || v.HasOtherValues
		all.IsTemplate, all.IsUnrendered = all.IsTemplate || v.IsTemplate, all.IsUnrendered || v.IsUnrendered
		for _, name := range v.Files {
			all.addFile(name)
		}
	}
	return all
}

// Unreferenced returns found without the files of plain values that a wrapper among them reads already.
func (f *Finder) Unreferenced(found []Values) []Values {
	referenced := map[string]bool{}
	for _, v := range found {
		for _, name := range v.Files {
			referenced[f.tree.ID(name)] = referenced[f.tree.ID(name)] || v.Kind == Manifest
		}
	}
	return slices.DeleteFunc(slices.Clone(found), func(v Values) bool { return v.Kind == Bare && referenced[f.tree.ID(v.Files[0])] })
}

// variableWithDefault is ${NAME:-TEXT} or ${NAME:=TEXT}, as Flux and envsubst fill them in.
var variableWithDefault = regexp.MustCompile(`^\$\{\w+:?[-=]([^${}]+)\}$`)

// pin records the version that a wrapper asks for.
func (v *Values) pin(version *yamltree.Node) {
	text := version.Scalar()
	if vcluster.IsUnfilled(text) {
		v.VersionVariable = text
	}
	resolved, ok := vcluster.ResolveVersion(variableWithDefault.ReplaceAllString(text, "$1"))
	switch {
	case !ok:
		v.Notes = append(v.Notes, fmt.Sprintf("the chart version %s names no release", finding.Quote(text)))
	case v.VersionVariable != "":
		v.Notes = append(v.Notes, fmt.Sprintf("the chart version %s is taken at its default", finding.Quote(text)))
		fallthrough
	default:
		v.Version = resolved
	}
}
