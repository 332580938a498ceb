// Package wrapper finds the values in a file: bare, under a parent chart's key, or inside a Flux
// HelmRelease or an Argo CD Application. It also puts changed values back.
package wrapper

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/shape"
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

// Values is what one installation is given by one file.
type Values struct {
	Kind Kind
	// Layers has a tree for each document that holds the values; Helm merges them. It is never empty.
	Layers []*yamltree.Node
	// Findings are about the wrapper.
	Findings []finding.Finding
	// Notes say what had to be assumed.
	Notes []string
	// IsGuess is set when only their keys show the values to be a parent chart's.
	IsGuess bool

	// Version is the release that the wrapper names. It may be zero.
	Version vcluster.Version
	// ChartDistro is the distro that the chart's name stands for before 0.20. It may be empty.
	ChartDistro    vcluster.Distro
	HasOtherValues bool
	ParentKeys     []string

	// slots says where each layer is, or where the text is that embedded was read from.
	slots                  []slot
	embedded               *yamltree.File
	versionSlot, chartSlot *slot
}

// slot is a place in a file.
type slot struct {
	document int
	path     yamltree.Path
}

// Chart returns the chart of the given version, with what the wrapper knows about it.
func (v Values) Chart(version vcluster.Version) vcluster.Chart {
	var chart vcluster.Chart
	if !version.IsZero() {
		chart = version.Chart()
	}
	chart.HasOtherValues, chart.ParentKeys = v.HasOtherValues, v.ParentKeys
	// From 0.20 there is one chart, and its name says nothing.
	if v.ChartDistro != vcluster.K3s || !v.Version.IsZero() && v.Version.Release() < vcluster.NewLayout {
		chart.Distro = v.ChartDistro
	}
	return chart
}

// Find returns the values in a file. Documents that are neither values nor a wrapper of vCluster's
// chart are left out. The parent may be nil.
func Find(file *yamltree.File, parent *ParentChart) []Values {
	var found []Values
	settings, bare := Values{Kind: Settings}, Values{Kind: Bare}
	hasSettings, sources := slices.ContainsFunc(file.Documents, isSettings), findChartSources(file)
	for i, document := range file.Documents {
		switch {
		case isSettings(document):
			settings.add(document, slot{document: i})
		case document.Get("apiVersion") != nil || document.Get("kind") != nil:
			found = append(found, findInManifest(place{file, slot{document: i}}, sources)...)
		case hasSettings && vcluster.IsOverlay(document, settingsv1.Keys()):
			settings.add(document, slot{document: i})
		default:
			bare.add(document, slot{document: i})
		}
	}
	if len(file.Documents) == 0 {
		bare.add(nil, slot{})
	}
	if len(settings.Layers) > 0 {
		found = append(found, settings)
	}
	if len(bare.Layers) > 0 {
		found = append(found, findInBare(bare, parent)...)
	}
	return found
}

func (v *Values) add(layer *yamltree.Node, at slot) {
	if layer.Is(yamltree.Null) {
		layer = yamltree.NewMap()
	}
	v.Layers, v.slots = append(v.Layers, layer), append(v.slots, at)
}

// isSettings also takes a file whose apiVersion is misspelt, so that the slip is reported.
func isSettings(document *yamltree.Node) bool {
	version := document.Get("apiVersion")
	if version == nil || document.Get("kind") != nil {
		return false
	}
	_, isNear := shape.Nearest(version.Text, []string{config.APIVersion})
	return isNear || strings.HasPrefix(version.Text, "volbridge") || document.Get("sync.toHost") != nil || document.Get("sync.fromHost") != nil
}

// pin records the version that a wrapper asks for.
func (v *Values) pin(version *yamltree.Node) {
	resolved, ok := vcluster.ResolveVersion(version.Scalar())
	if ok {
		v.Version = resolved
	} else {
		v.Notes = append(v.Notes, fmt.Sprintf("the chart version %s names no release", finding.Quote(version.Scalar())))
	}
}
