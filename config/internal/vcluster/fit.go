package vcluster

import (
	"cmp"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Fit returns the releases that take the most of the keys and types in values, and whether they take all.
func (c Chart) Fit(values *yamltree.Node) (closest shape.Releases, fits bool) {
	var least cost
	for release := range Known().All() {
		c.Release = release
		switch cost := c.costOf(values); {
		case closest == 0 || cost.compare(least) < 0:
			closest, least = shape.Only(release), cost
		case cost == least:
			closest |= shape.Only(release)
		}
	}
	return closest, least.misplaced == 0 && least.refused == 0
}

// cost says how badly values fit a release. Each count outweighs those after it.
type cost struct {
	// misplaced counts the values in another release's keys, and refused all other errors.
	misplaced, refused, ignored int
}

func (c cost) compare(other cost) int {
	return cmp.Or(cmp.Compare(c.misplaced, other.misplaced), cmp.Compare(c.refused, other.refused), cmp.Compare(c.ignored, other.ignored))
}

func (c Chart) costOf(values *yamltree.Node) cost {
	var total cost
	for _, m := range c.misfits(values) {
		switch {
		case m.severity == unset:
		case m.Rule == finding.WrongRelease && m.severity == finding.Error:
			total.misplaced += max(countLeaves(m.Entry.Value), 1)
		case m.severity == finding.Error:
			total.refused++
		case m.Rule == finding.WrongRelease:
			total.ignored++
		}
	}
	return total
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
