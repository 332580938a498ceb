package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/helmvalues"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Chart is the release of vCluster's chart that some values are for.
type Chart struct {
	Release shape.Release
	// Label is what messages call it, such as "vcluster 0.19.5".
	Label string
	// Distro may be empty.
	Distro Distro
	// Helm is the one that installs it.
	Helm helmvalues.Helm
	// Copy is nil unless the chart is on disk.
	Copy *Copy
	// IsNewer is set when Release stands in for one that the tables do not cover.
	IsNewer bool
	// IsGuess is set when Release was chosen by Fit.
	IsGuess bool
	// HasOtherValues is set when it is also given values that we cannot read.
	HasOtherValues bool
	// IsTemplate is set when a controller renders the values before Helm reads them.
	IsTemplate bool
	// ReleaseName is empty unless a wrapper tells it. IsInOuterChart says that the wrapper is a template of another chart.
	ReleaseName    string
	IsInOuterChart bool
	// ParentKeys are top-level keys that are there for a parent chart. Only a schema refuses them.
	ParentKeys []string
}

// Reads reports whether the release has a key at a dotted path.
func (c Chart) Reads(path string) bool {
	return c.Keys().At(yamltree.ParsePath(path)).Releases().Has(c.Release)
}

// ReadsPath is Reads for a path that may lead into a list or a free-form map.
func (c Chart) ReadsPath(path yamltree.Path) bool { return isRead(c.Keys(), c.Release, path) }

// RunsDistroApart reports whether k3s or k0s has a container of its own. Later, the syncer's runs it.
func (c Chart) RunsDistroApart() bool {
	return c.Release <= 16 && (c.Distro == K3s || c.Distro == "") || c.Release <= 17 && c.Distro == K0s
}

func (c Chart) hasSchema() bool { return c.Release >= NewLayout }

// misfit is an entry that the release does not read as its author meant.
type misfit struct {
	shape.Misfit
	severity finding.Severity
}

// telemetrySwitch is accepted and ignored before 0.20, where telemetry is free-form.
const telemetrySwitch = "telemetry.enabled"

// unset is the severity of a null under another release's key, where no schema refuses it: it is moved, but not reported.
const unset finding.Severity = "unset"

func (c Chart) misfits(values *yamltree.Node) []misfit {
	var misfits []misfit
	for _, m := range c.Keys().Check(values, c.Release) {
		if c.HasOwnKeys() {
			m = c.withHistory(m)
		}
		if severity, ok := c.judge(m); ok {
			misfits = append(misfits, misfit{m, severity})
		}
	}
	if !c.hasSchema() && values.Get(telemetrySwitch) != nil {
		path := yamltree.ParsePath(telemetrySwitch)
		entry, _ := values.Find(path)
		m := shape.Misfit{Rule: finding.WrongRelease, Path: path, Entry: entry, Release: c.Release, Key: Keys().At(path)}
		misfits = append(misfits, misfit{m, finding.Warning})
	}
	return misfits
}

// judge spares what Helm and the chart are known to put up with: a false alarm costs more than a miss.
func (c Chart) judge(m shape.Misfit) (severity finding.Severity, isFault bool) {
	value := m.Entry.Value
	isBadKey := m.Rule == finding.UnknownKey || m.Rule == finding.WrongRelease
	switch {
	case c.IsTemplate && isLeftToTemplate(m):
		return "", false
	case isBadKey && !c.hasSchema() && len(m.Path) == 1 && slices.Contains(c.ParentKeys, m.Entry.Key):
		return "", false
	case m.Rule == finding.UnknownKey && !c.hasSchema() && len(m.Path) == 1 && holdsOnlyAnchors(value):
		return "", false
	case m.Rule == finding.WrongRelease && countLeaves(value) == 0 && !c.hasSchema():
		return unset, true
	case m.Rule == finding.UnknownKey && value.Is(yamltree.Null) && !c.hasSchema(),
		c.IsNewer && (m.Rule == finding.UnknownKey && !c.HasOwnKeys() || m.Rule == finding.WrongValue),
		!isBadKey && IsVariable(value),
		m.Rule == finding.WrongType && !c.hasSchema() && rendersTheSame(value, m.Key.In(c.Release).Type):
		return finding.Warning, true
	}
	return finding.Error, true
}

// isLeftToTemplate reports whether rendering may mend a misfit. It cannot change the type of what is in quotes.
func isLeftToTemplate(m shape.Misfit) bool {
	switch m.Rule {
	case finding.WrongType:
		return IsUnfilled(m.Entry.Value.Text) && !m.Entry.Value.IsQuoted()
	case finding.WrongValue:
		return IsUnfilled(m.Entry.Value.Text)
	}
	return IsUnfilled(m.Entry.Key)
}

func (c Chart) refusesEvenUnset(path yamltree.Path) bool {
	return slices.ContainsFunc(parsedMoves().up.at[path.Key("enabled").String()], func(m move) bool {
		return m.since <= c.Release && m.says("chart refuses")
	})
}

func holdsOnlyAnchors(value *yamltree.Node) bool {
	return value.IsAnchored() || len(value.Fields()) > 0 &&
		!slices.ContainsFunc(value.Entries, func(e yamltree.Entry) bool { return !e.Value.IsAnchored() })
}

// rendersTheSame reports whether a template treats value as it would one of the wanted type.
// The string "false" does not: a template takes it for true.
func rendersTheSame(value *yamltree.Node, want shape.Type) bool {
	converted, ok := Coerce(value, want)
	return ok && (!converted.Is(yamltree.Bool) || converted.IsTrue())
}

// Coerce returns a scalar as the wanted type, if only quotes stand between the two.
func Coerce(value *yamltree.Node, want shape.Type) (*yamltree.Node, bool) {
	switch {
	case value.Text == "":
		return nil, false
	case value.Is(yamltree.String):
		plain := yamltree.ParseScalar(value.Text)
		return plain, !plain.Is(yamltree.Null) && want.Accepts(plain.Kind)
	default:
		return value.WithText(value.Text), want&shape.String != 0
	}
}
