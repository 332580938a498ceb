package migrate

import (
	"cmp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// journey is what a conversion knows about the release that the values come from.
type journey struct {
	// goesUp and goesDown are set when it crosses 0.20.
	goesUp, goesDown bool
	// isGuess is set when only the keys tell where it starts.
	isGuess bool
}

// toRelease converts to a release of vCluster, and returns what the wrapper must now name.
func (d *draft) toRelease(values wrapper.Values) (version, chartName string) {
	to := d.to.Version
	chart := values.Chart(to)
	var way journey
	if values.Kind == wrapper.Settings {
		d.fromSettings()
	} else {
		way = d.journey(values, chart)
	}
	known := d.knownDistro(chart, way)
	chart.Distro = cmp.Or(known, vcluster.K3s)

	hasControlPlane := d.merged().Get("controlPlane") != nil
	hasMoves := !slices.Equal(chart.Rewrite(d.layers).Layers, d.layers)
	if hasMoves {
		d.rewrite(chart)
	}
	// Values that say nothing in the old layout, and something in the new, were converted before.
	if way.goesUp && (hasMoves || !hasControlPlane) {
		d.writeOutOldDefaults(chart, known == "")
	}
	d.pairSnapshots(chart)
	d.removeErrors(chart)

	if way.goesUp && chart.Distro != vcluster.K3s {
		chartName = vcluster.K3s.ChartName()
	} else if way.goesDown && (hasControlPlane || !way.isGuess) {
		chartName = chart.Distro.ChartName()
	}
	return d.pin(values, to, chartName), chartName
}

// knownDistro returns the distro that the options, the wrapper or the values give, or "".
func (d *draft) knownDistro(chart vcluster.Chart, way journey) vcluster.Distro {
	values := d.merged()
	distro := cmp.Or(d.distro, chart.Distro, vcluster.DistroOfValues(values))
	// Values that did run on the new chart ran its default distro.
	if way.goesDown && (!way.isGuess || values.Get("controlPlane.backingStore.etcd.deploy.enabled").IsTrue()) {
		return cmp.Or(distro, vcluster.K8s)
	}
	return distro
}

func (d *draft) journey(values wrapper.Values, chart vcluster.Chart) journey {
	from, version := chart.Release, cmp.Or(d.from.Version, values.Version)
	if !version.IsZero() {
		from = version.Release()
	} else if closest, _ := chart.Fit(d.merged()); !closest.Has(chart.Release) {
		from = closest.Newest()
	}
	wasOld, isOld := from < vcluster.NewLayout, chart.Release < vcluster.NewLayout
	return journey{goesUp: wasOld && !isOld, goesDown: !wasOld && isOld, isGuess: version.IsZero()}
}

func (d *draft) rewrite(chart vcluster.Chart) {
	d.dropDuplicates()
	rewritten := chart.Rewrite(d.layers)
	d.layers = rewritten.Layers
	for _, left := range rewritten.Leftovers {
		d.keepAsComment(left.Located, left.Reason)
	}
	for _, moved := range rewritten.Moved {
		if moved.Caveat != "" {
			d.note(moved.From.Entry.Pos, "%s is now %s: %s", moved.From.Path, moved.To, moved.Caveat)
		}
	}
	for _, comment := range rewritten.Comments {
		d.remarks = append(d.remarks, yamltree.Remark{Text: comment})
	}
}

// removeErrors leaves the values so that lint passes them. Taking one out can uncover another.
func (d *draft) removeErrors(chart vcluster.Chart) {
	for {
		if chart.Release >= vcluster.NewLayout {
			d.fixQuotes(vcluster.Keys(), chart.Release)
		}
		var removals []removal
		for _, p := range chart.Check(d.merged()) {
			if p.Severity == finding.Error && p.NeedsAuthor {
				d.note(yamltree.Pos{Line: p.Line}, "%s: %s", p.Message, p.Remedy)
			} else if p.Severity == finding.Error {
				removals = append(removals, removal{p.At, p.Message + " (" + p.Remedy + ")"})
			}
		}
		if !d.commentOut(removals) {
			return
		}
	}
}

// pin returns the version that the wrapper must now name, or "" if its own will do. It notes what
// has to change outside the file.
func (d *draft) pin(values wrapper.Values, to vcluster.Version, chartName string) (version string) {
	was := values.Version
	if was.IsZero() || was.IsNewer() || was.IsOlder() || was.Release() != to.Release() || to.HasPatch() && was.String() != to.String() {
		version = to.Exact()
	}
	canPinVersion, canPinChart := d.workspace.CanPin(values)
	switch {
	case version == "" || canPinVersion || values.Kind == wrapper.Bare || values.Kind == wrapper.Settings:
	case values.Kind == wrapper.Subchart:
		d.note(yamltree.Pos{}, "set the dependency's version in Chart.yaml to %s", version)
	default:
		d.note(yamltree.Pos{}, "point the chart's source at version %s", version)
	}
	switch {
	case chartName == "" || canPinChart:
	case to.Release() >= vcluster.NewLayout:
		d.note(yamltree.Pos{}, "install it with the chart %s: from 0.20 that is the only one", chartName)
	default:
		d.note(yamltree.Pos{}, "install it with the chart %s: before 0.20 each distro has its own, and --distro chooses another", chartName)
	}
	return version
}
