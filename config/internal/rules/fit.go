package rules

import (
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Fit returns the releases that accept the most of values, and whether they accept all of it.
func Fit(chart vcluster.Chart, values *yamltree.Node) (closest shape.Releases, fits bool) {
	releases, fits := chart.Fit(values)
	errorsIn := func(r shape.Release) int {
		chart.Release = r
		errs, _ := finding.Count(Findings(vclusterTable().apply(chart, values)))
		return errs
	}
	// The rules are slower than the keys, so the older releases are tried only if the newest refuses anything.
	least := errorsIn(releases.Newest())
	if least == 0 || least > mostProblems {
		return releases, fits && least == 0
	}
	for r := range releases.All() {
		if count := errorsIn(r); count < least {
			closest, least = shape.Only(r), count
		} else if count == least {
			closest |= shape.Only(r)
		}
	}
	return closest, fits && least == 0
}
