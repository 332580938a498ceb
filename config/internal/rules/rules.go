// Package rules holds every rule about vCluster's values beyond their keys and types: what the chart's templates,
// vCluster's start-up or the API server refuse, what has no effect, and what volbridge's sidecar needs.
//
// Each rule is a row of one table, with the releases that it holds for and the values that it is about.
package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

type rule struct {
	// since and until are inclusive. A zero since or until is open.
	since, until shape.Release
	// at says which values check is called for; see field.find. Empty is the root.
	at    string
	check func(*checker, field)
}

// table holds rules by the top-level key that they are about.
type table map[string][]rule

func newTable(rules ...[]rule) table {
	bySection := table{}
	for _, r := range slices.Concat(rules...) {
		section, _, _ := strings.Cut(r.at, ".")
		bySection[section] = append(bySection[section], r)
	}
	return bySection
}

var (
	vclusterTable = sync.OnceValue(func() table {
		return newTable(storageRules(), controlPlaneRules(), syncRules(), mappingRules(), privateNodeRules(), policyRules(), quantityRules(), schemaRules(), switchedOffRules())
	})
	obstacleTable = sync.OnceValue(func() table { return newTable(obstacleRules()) })
	sidecarTable  = sync.OnceValue(func() table { return newTable(sidecarRules(), podRules()) })
)

// Check returns what the chart would refuse or ignore in values, and what would stop its syncer.
func Check(chart vcluster.Chart, values *yamltree.Node) []vcluster.Problem {
	return append(chart.CheckKeys(values), vclusterTable().apply(chart, values)...)
}

// Obstacles returns an error for each value with which volbridge cannot serve a vCluster.
func Obstacles(chart vcluster.Chart, values *yamltree.Node) []finding.Finding {
	return Findings(obstacleTable().apply(chart, values))
}

// Sidecar returns what is wrong with volbridge's part in values, or with its absence.
func Sidecar(chart vcluster.Chart, values *yamltree.Node) []finding.Finding {
	findings := Findings(sidecarTable().apply(chart, values))
	if vcluster.FindInjected(values, chart.Release).Any() {
		return append(Obstacles(chart, values), findings...)
	}
	return findings
}

// Findings returns the finding of each problem.
func Findings(problems []vcluster.Problem) []finding.Finding {
	findings := make([]finding.Finding, len(problems))
	for i, p := range problems {
		findings[i] = p.Finding
	}
	return findings
}

// mostProblems bounds the work: placing a finding takes a search, and lint shows no more than this for a file.
const mostProblems = 1000

func (t table) apply(chart vcluster.Chart, values *yamltree.Node) []vcluster.Problem {
	m := &checker{View: chart.View(values)}
	root, sections := field{value: m.Values}, []string{""}
	for _, section := range m.Values.Fields() {
		if section.Key != "" {
			sections = append(sections, section.Key)
		}
	}
	for _, section := range sections {
		for _, r := range t[section] {
			if chart.Release < r.since || chart.Release > cmp.Or(r.until, vcluster.Newest) {
				continue
			}
			for _, f := range root.find(r.at) {
				r.check(m, f)
			}
		}
	}
	return slices.DeleteFunc(m.problems, func(p vcluster.Problem) bool { return p.Severity == finding.Warning && chart.IsAboutDefault(p) })
}
