// Package inject adds volbridge to a vCluster's values. It keeps comments, order and wrappers.
package inject

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/rules"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
)

// Options says what to inject.
type Options struct {
	// For is the release that will read the values. It may be zero if their wrapper names one.
	For catalog.Target
	// Image may be empty, which keeps that of a sidecar that is there already.
	Image string
	// SettingsFiles, merged in order, replace the settings that the values give.
	SettingsFiles []string
	// Chart leaves the syncer to our chart, as a release that takes no sidecars does.
	Chart bool
	// Metrics has the sidecar serve Prometheus metrics, or the chart make a ServiceMonitor.
	Metrics bool
	// Root is one more directory in which references are followed, besides that of the file. It may be empty.
	Root string
}

// Validate reports options that no file could be changed with.
func (o Options) Validate() error {
	if target.Of(o.For).IsSettings {
		return fmt.Errorf("%s is no release of vCluster: want one such as vcluster@0.36", o.For)
	}
	if o.Image != "" && !imageReference.MatchString(o.Image) {
		return fmt.Errorf("%q is no image name: want one such as registry.example.com/volbridge:v1", o.Image)
	}
	return nil
}

// Result is a changed file.
type Result struct {
	// Data is the input itself if nothing had to change.
	Data []byte
	// Notes say what was assumed or dropped, and what the user still has to do.
	Notes []string
	// ChartCommand installs our chart. It is empty if the values have the sidecar.
	ChartCommand string
}

// Inject changes the text of the named file. The layers beneath and above it are read, as lint reads them.
// An error lists every obstacle, one a line, with its position.
func Inject(name string, data []byte, options Options) (Result, error) {
	if err := options.Validate(); err != nil {
		return Result{}, err
	}
	workspace, err := installation.Open(options.Root, wrapper.Text{Name: name, Data: data})
	if err != nil {
		return Result{}, err
	}
	users := usersOf(workspace)
	d, err := newDraft(workspace, users, options)
	if err != nil {
		return Result{}, err
	}
	if err := d.inject(); err != nil {
		return Result{}, err
	}
	if err := d.checkDocuments(); err != nil {
		return Result{}, err
	}
	results, err := workspace.Apply(wrapper.Change{Name: d.name, Of: d.values.Values, Layers: d.layers})
	if other := (*wrapper.OtherFileError)(nil); errors.As(err, &other) {
		return Result{}, fmt.Errorf("%s: %w: inject into that file", d.name, err)
	} else if err != nil {
		return Result{}, err
	}
	d.result.Data = results[0]
	if workspace, err = installation.Open(options.Root, wrapper.Text{Name: name, Data: d.result.Data}); err != nil {
		return Result{}, err
	}
	if err := d.checkUsers(users, usersOf(workspace)); err != nil {
		return Result{}, err
	}
	return d.result, nil
}

func newDraft(workspace *installation.Workspace, users []installation.Installation, options Options) (*draft, error) {
	name := workspace.Files[0].Source.Name
	in, err := pick(name, users)
	if err != nil {
		return nil, err
	}
	chart, err := chartFor(in, options.For)
	if err != nil {
		return nil, err
	}
	d := &draft{Options: options, name: name, values: in, chart: chart, layers: slices.Clone(in.Layers), releaseName: releaseNameIn(in.Values)}
	d.homes = slices.DeleteFunc(workspace.Homes(in.Values), in.IsLaterDocument)
	switch {
	case in.IsUnrendered:
	case len(d.homes) > 0:
		for _, text := range in.Notes {
			d.note("%s", text)
		}
		if in.GuessedBase != nil && in.Name == name {
			d.note("is taken to lie on top of %s, by its name; %s can give another merge order", filepath.Base(in.GuessedBase.Files[0]), installation.ProjectFile)
		}
		return d, nil
	case len(workspace.Homes(in.Values)) > 0:
		return nil, laterDocumentError(name)
	case in.TakesKeys(0):
		return nil, fmt.Errorf("%s has no place for the sidecar: inject into %s, whose values it builds on", name, in.FileOf(0))
	}
	return nil, fmt.Errorf("the values in %s are not YAML until they are rendered: inject into plain values, and copy what it adds", name)
}

// releaseNameIn returns how values can name their Helm release, or "" if they cannot.
func releaseNameIn(values wrapper.Values) string {
	switch {
	case values.KnownName != "":
		return values.KnownName
	case values.IsInOuterChart && values.IsTemplate:
		return ""
	case values.IsInOuterChart:
		return wrapper.EscapedReleaseName
	case values.IsTemplate:
		return values.ReleaseName
	}
	return wrapper.HelmReleaseName
}

func chartFor(in installation.Installation, release catalog.Target) (vcluster.Chart, error) {
	version := cmp.Or(target.Of(release).Version, in.Release())
	switch {
	case version.IsZero():
		return vcluster.Chart{}, fmt.Errorf("%s names no release of vCluster: give one with --for, such as vcluster@%s", in.Name, vcluster.Newest)
	case in.Version.IsZero() || in.VersionVariable != "":
	case in.Version.IsOlder():
		return vcluster.Chart{}, fmt.Errorf("%s installs vcluster %s, which is older than the known releases, %s", in.Name, in.Version, vcluster.Known())
	case version.Release() != in.Version.Release():
		return vcluster.Chart{}, fmt.Errorf("%s installs vcluster %s, not %s: leave out --for, or convert it first with volbridge migrate", in.Name, in.Version, version)
	}
	return in.Chart(version), nil
}

func (d *draft) inject() error {
	before := d.merged()
	if err := finding.AsError(rules.Obstacles(d.chart, before)...); err != nil {
		return err
	}
	// Values of the wrong type must be refused before they are written over.
	misshapen := slices.DeleteFunc(d.chartFindings(), func(f finding.Finding) bool { return f.Rule == finding.ClassesBothWays })
	if err := finding.AsError(misshapen...); err != nil {
		return fmt.Errorf("these values do not pass lint for %s; volbridge migrate converts those of another release\n%w", d.chart.Label, err)
	}
	present := vcluster.FindInjected(before, d.chart.Release)
	text, settings, err := d.settings(present)
	if err != nil {
		return err
	}
	if err := d.turnOffRivals(present); err != nil {
		return err
	}
	switch {
	case d.Chart || d.chart.Release < sidecar.FirstRelease:
		if err := d.leaveToChart(present, text); err != nil {
			return err
		}
	case d.releaseName == "" && present.Container == nil:
		return fmt.Errorf("%s is a template, which would fill in the %s that the sidecar leaves to Helm: use --chart, or inject into plain values and copy what it adds",
			d.name, wrapper.HelmReleaseName)
	default:
		d.addSidecar(present, text)
		// If the rights cannot be had, Check says so at the key that forbids them.
		if rights, err := sidecar.RightsFor(settings, sidecar.ClusterRoleMode(before)); err == nil {
			d.grant(present, rights)
		}
	}
	if d.chart.HasOtherValues {
		d.note("values from elsewhere were not read: storage settings in them are not carried over, and a list in one place replaces that in the other")
	}
	if !present.Any() {
		d.note("if this vCluster already has volumes, run volbridge adopt --yes before you apply the result")
	}

	findings := append(d.chartFindings(), rules.Sidecar(d.chart, d.merged())...)
	for _, f := range findings {
		if f.Severity == finding.Warning {
			d.note("%s: %s", f.Message, f.Remedy)
		}
	}
	return finding.AsError(findings...)
}

func (d *draft) chartFindings() []finding.Finding {
	return rules.Findings(rules.Check(d.chart, d.merged()))
}
