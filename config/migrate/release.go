package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/rules"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// journey is the two ends of a conversion.
type journey struct {
	// from and to have their Distro set, which counts only before 0.20.
	from, to    vcluster.Chart
	fromVersion string
	// before is what from made of the values.
	before vcluster.ControlPlane
	// goesUp and goesDown are set when it crosses 0.20.
	goesUp, goesDown bool
	// isGuess is set when only the keys tell where it starts.
	isGuess bool
}

// toRelease converts to a release of vCluster, and returns what the wrapper must now name.
func (d *draft) toRelease() (version, chartName string) {
	if d.values.Kind == wrapper.Settings {
		d.fromSettings()
	}
	way := d.journey()
	chart := way.to
	hasControlPlane := d.merged().Get("controlPlane") != nil

	settings := d.takeOutSettings(way)
	d.nameExternalDatabase(way)
	d.tellK3sOfDatabase(way)
	d.giveClaimToEtcd(way)
	d.followDistroContainer(way)
	if hasMoves(chart, d.layers) {
		d.rewrite(chart)
	}
	if way.goesUp {
		d.writeDefaults(func(s stage) []chartDefault { return d.oldDefaults(s, chart) })
	}
	if settings != nil {
		d.layers, _ = vcluster.SetDefault(d.layers, d.home, yamltree.Located{Path: vcluster.ChartMark(chart.Release), Entry: yamltree.Entry{Value: settings}})
	}
	d.fitDistroMounts(way)
	d.noteUnconditionalStandard()
	d.writeDefaults(func(s stage) []chartDefault { return pairedSnapshots(s.after, chart) })
	d.removeErrors(chart)
	d.writeDefaults(func(s stage) []chartDefault { return datastoreDefaults(s, way) })
	d.reportUnresolved(chart)
	if d.values.Kind != wrapper.Settings {
		d.compare(way)
	}

	if way.goesUp && chart.Distro != vcluster.K3s {
		chartName = vcluster.K3s.ChartName()
	} else if way.goesDown && (hasControlPlane || !way.isGuess) {
		chartName = chart.Distro.ChartName()
	}
	return d.pin(d.values.Values, d.to.Version, chartName), chartName
}

func hasMoves(chart vcluster.Chart, layers []*yamltree.Node) bool {
	return !slices.Equal(chart.Rewrite(layers).Layers, layers)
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

func (d *draft) journey() journey {
	values, version := d.merged(), cmp.Or(d.from.Version, d.values.Release())
	way := journey{to: d.values.Chart(d.to.Version).With(d.copy), isGuess: version.IsZero() || d.values.Kind == wrapper.Settings}
	if !way.isGuess {
		way.from, way.fromVersion = version.Chart(), version.String()
	} else if closest, _ := rules.Fit(d.values.Chart(version), values); closest.Has(way.to.Release) && !way.to.IsNewer || d.values.Kind == wrapper.Settings {
		way.from, way.fromVersion = way.to, d.to.Version.String()
	} else {
		way.from, way.fromVersion = vcluster.Chart{Release: closest.Newest()}, closest.Newest().String()
	}
	wasOld, isOld := way.from.Release < vcluster.NewLayout, way.to.Release < vcluster.NewLayout
	way.goesUp, way.goesDown = wasOld && !isOld, !wasOld && isOld

	way.to.Distro = cmp.Or(d.knownDistro(way.to, way), vcluster.K3s)
	way.from.Distro = way.to.Distro
	way.before = way.from.Describe(values)
	if way.goesDown && way.isGuess && vcluster.DistroOfValues(values) == "" {
		// Such values were most likely written for the old chart, in the wrong layout, and never ran on another.
		way.before.Distro = way.to.Distro
		way.before.Kubernetes = way.to.Describe(values).Kubernetes
	}
	return way
}

func (d *draft) rewrite(chart vcluster.Chart) {
	d.dropDuplicates()
	before := d.merged()
	rewritten := chart.Rewrite(d.layers)
	d.layers = rewritten.Layers
	for _, left := range rewritten.Leftovers {
		d.keepAsComment(left.Located, left.Reason)
		if origin, ok := d.writtenAs(left.Located); ok && left.LosesVariable() {
			d.hazard(left.Entry.Pos, "the result would lose %s, which depends on a variable: fill that in, or convert the key by hand", origin.Path)
		}
	}
	if len(d.layers) > 1 {
		d.agreeWith(chart.Rewrite([]*yamltree.Node{before}).Layers[0], chart)
	}
	for _, moved := range rewritten.Moved {
		if moved.Caveat != "" {
			d.note(moved.From.Entry.Pos, "%s is now %s: %s", moved.From.Path, moved.To, moved.Caveat)
		}
	}
	for _, comment := range rewritten.Comments {
		d.remarks = append(d.remarks, remark{yamltree.Remark{Text: comment}, d.home})
	}
}

// removeErrors takes out the keys that the chart does not take. Taking one out can uncover another.
func (d *draft) removeErrors(chart vcluster.Chart) {
	for {
		if chart.Release >= vcluster.NewLayout {
			d.fixQuotes(chart.Keys(), chart.Release)
		}
		var removals []removal
		for _, p := range rules.Check(chart, d.merged()) {
			if p.Severity == finding.Error && !p.NeedsAuthor {
				removals = append(removals, removal{p.At, p.Message + " (" + p.Remedy + ")"})
			}
		}
		if !d.commentOut(removals) {
			return
		}
	}
}

// reportUnresolved names what stays although the chart refuses it. Another layer may mend it, and dropping it would be a guess.
func (d *draft) reportUnresolved(chart vcluster.Chart) {
	values := d.merged()
	for _, p := range rules.Check(chart, values) {
		entry, _ := values.Find(p.At)
		if file, line, isOwn := d.placeOf(entry.Pos); isOwn && p.Severity == finding.Error {
			remedy := p.Remedy
			if p.Rule != finding.WrongValue && p.Rule != finding.Conflict {
				remedy += "; if another file does that, name both, with --merge"
			}
			d.noteAt(file, line, "%s is kept, but %s: %s", p.At, p.Message, remedy)
			d.report.Unresolved = append(d.report.Unresolved, Key{File: file, Line: line, Path: p.Path, Reason: p.Message})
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
	canPinVersion, canPinChart := d.CanPin(values)
	if version != "" && version != to.String() && strings.Contains(version, "-") && values.Kind > wrapper.Bare {
		d.note(yamltree.Pos{}, "the newest known version of %s is the pre-release %s: name another in full with --to", to, version)
	}
	switch {
	case values.Kind == wrapper.Manifest && !d.IsNamed(d.values.Own.Files[0]) && !canPinVersion && !was.IsZero() && !was.IsSameMinor(to):
		d.leaveBehind(d.values.Own.Files[0])
	case values.VersionVariable != "":
		d.note(yamltree.Pos{}, "the chart version stays %s: make that %s wherever it is filled in", values.VersionVariable, version)
		version = ""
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
