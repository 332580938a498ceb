package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Fit returns the releases that accept the most of values, and whether they accept all of it.
func (c Chart) Fit(values *yamltree.Node) (closest shape.Releases, fits bool) {
	// Costs in order of weight: values in another release's keys, other errors, ignored keys.
	var least [3]int
	for c.Release = range Known().All() {
		var cost [3]int
		for _, m := range c.misfits(values) {
			switch {
			case m.severity == unset:
			case m.Rule == finding.WrongRelease && m.severity == finding.Error:
				cost[0] += max(countLeaves(m.Entry.Value), 1)
			case m.severity == finding.Error:
				cost[1]++
			case m.Rule == finding.WrongRelease:
				cost[2]++
			}
		}
		if cost[0] == 0 {
			for _, p := range c.checkMeaning(values) {
				if p.Severity == finding.Error {
					cost[1]++
				}
			}
		}
		switch order := slices.Compare(cost[:], least[:]); {
		case closest == 0 || order < 0:
			closest, least = shape.Only(c.Release), cost
		case order == 0:
			closest |= shape.Only(c.Release)
		}
	}
	return closest, least[0]+least[1] == 0
}

// countLeaves counts the values in n that are not null.
func countLeaves(n *yamltree.Node) int {
	if !n.Is(yamltree.Null) && len(n.Entries) == 0 {
		return 1
	}
	count := 0
	for _, e := range n.Fields() {
		count += countLeaves(e.Value)
	}
	return count
}
