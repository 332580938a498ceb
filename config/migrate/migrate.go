// Package migrate converts values from one release of vCluster to another, or to volbridge settings.
// It keeps comments, order and wrappers, and leaves what it cannot convert as a comment.
package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Options says what to convert between.
type Options struct {
	To catalog.Target
	// From is the release that read the file so far. It tells which defaults change, and
	// without it the wrapper or the keys do.
	From catalog.Target
	// Distro is k3s, k0s, k8s or eks: the chart that is used before 0.20. It may be empty.
	Distro string
}

// Validate reports options that no file could be converted with.
func (o Options) Validate() error {
	to := target.Of(o.To)
	if to.IsZero() {
		return errors.New("there is no target to convert to")
	}
	if err := to.CheckKnown(); err != nil {
		return err
	}
	if o.Distro != "" && !slices.Contains(vcluster.Distros(), vcluster.Distro(o.Distro)) {
		return fmt.Errorf("unknown distro %q: want k3s, k0s, k8s or eks", o.Distro)
	}
	return nil
}

// Result is a converted file.
type Result struct {
	// Data is the input itself if nothing had to change.
	Data []byte
	// Notes name what was left as a comment, what was added, and what the user still has to do.
	Notes []string
	// IsExtract is set when Data holds the settings without the wrapper that they came from.
	// It must not replace the file.
	IsExtract bool
}

// Convert converts the text of the named file. A Chart.yaml beside the file is read; "-" has none.
func Convert(name string, data []byte, options Options) (Result, error) {
	if err := options.Validate(); err != nil {
		return Result{}, err
	}
	workspace, err := wrapper.Open("", wrapper.Text{Name: name, Data: data})
	if err != nil {
		return Result{}, err
	}
	name, found := workspace.Files[0].Source.Name, workspace.Find(workspace.Files[0])
	m := &migration{workspace: workspace, name: name, to: target.Of(options.To), from: target.Of(options.From), distro: vcluster.Distro(options.Distro)}
	if found, err = m.pick(found); err != nil {
		return Result{}, err
	}

	var changes []wrapper.Change
	for _, values := range found {
		change := m.convert(values)
		if values.IsGuess && !m.to.IsSettings && !vcluster.HoldsWholeValues(yamltree.Merge(change.Layers...)) {
			return Result{}, fmt.Errorf("%s seems to hold a parent chart's values, but the result would not: convert it with its Chart.yaml beside it", name)
		}
		changes = append(changes, change)
	}
	result := Result{IsExtract: m.to.IsSettings && found[0].Kind != wrapper.Settings && found[0].Kind != wrapper.Bare}
	if result.IsExtract {
		result.Data, err = wrapper.Extract(changes[0])
	} else {
		var results [][]byte
		if results, err = workspace.Apply(changes...); err == nil {
			result.Data = results[0]
		}
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", name, err)
	}
	slices.SortStableFunc(m.notes, func(a, b note) int { return cmp.Compare(a.line, b.line) })
	for _, n := range slices.Compact(m.notes) {
		result.Notes = append(result.Notes, n.text)
	}
	return result, nil
}

type migration struct {
	workspace *wrapper.Workspace
	name      string
	to, from  target.Target
	distro    vcluster.Distro
	notes     []note
}

type note struct {
	line int
	text string
}

func (m *migration) note(pos yamltree.Pos, format string, args ...any) {
	n := note{line: pos.OnDisk().Line, text: m.name}
	if n.line > 0 {
		n.text += fmt.Sprintf(":%d", n.line)
	}
	n.text = finding.Printable(n.text + ": " + fmt.Sprintf(format, args...))
	m.notes = append(m.notes, n)
}

// pick returns the values to convert, and refuses those that cannot be read.
func (m *migration) pick(found []wrapper.Values) ([]wrapper.Values, error) {
	isSettings := func(v wrapper.Values) bool { return v.Kind == wrapper.Settings }
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("%s has no volbridge settings and no vCluster values", m.name)
	case len(found) > 1 && (m.to.IsSettings || slices.ContainsFunc(found, isSettings)):
		return nil, fmt.Errorf("%s holds the values of %d installations, and settings are for one: split it first", m.name, len(found))
	}
	for _, v := range found {
		for _, f := range v.Findings {
			if f.Severity == finding.Error {
				return nil, finding.AsError(f)
			}
			if f.Rule == finding.UnreadValues {
				m.note(yamltree.Pos{Line: f.Line}, "values from elsewhere are not converted: do that on their own")
			}
		}
		for _, layer := range v.Layers {
			if !layer.Is(yamltree.Map) {
				return nil, fmt.Errorf("%s:%d: values must be a map", m.name, layer.Pos.OnDisk().Line)
			}
		}
		for _, text := range v.Notes {
			m.note(yamltree.Pos{}, "%s", text)
		}
	}
	return found, nil
}

func (m *migration) convert(values wrapper.Values) wrapper.Change {
	d := &draft{migration: m, layers: slices.Clone(values.Layers)}
	change := wrapper.Change{Of: values}
	if m.to.IsSettings {
		d.toSettings(values)
	} else {
		change.Version, change.ChartName = d.toRelease(values)
	}
	change.Layers = d.finish(values.Layers)
	return change
}
