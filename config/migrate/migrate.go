// Package migrate converts values from one release of vCluster to another, or to volbridge settings.
// It keeps comments, order and wrappers, leaves what it cannot convert as a comment, and reports what
// the upgrade does to the control plane.
package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/helmchart"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// Options says what to convert between.
type Options struct {
	// Merge says that the files are one installation, merged as Helm merges -f. Each key stays in its file.
	Merge bool
	To    catalog.Target
	// From is the release that read the file so far. It tells which defaults change, and
	// without it the wrapper or the keys do.
	From catalog.Target
	// Distro is k3s, k0s, k8s or eks: the chart that is used before 0.20. It may be empty.
	Distro string
	// Root is one more directory in which references are followed, besides those of the files. It may be empty.
	Root string
	// Chart is a directory or an archive with the chart of To, which may then be newer than the known releases. It may be empty.
	Chart string
}

// Validate reports options that no file could be converted with.
func (o Options) Validate() error {
	to := target.Of(o.To)
	switch {
	case to.IsZero():
		return errors.New("there is no target to convert to")
	case o.Distro != "" && !slices.Contains(vcluster.Distros(), vcluster.Distro(o.Distro)):
		return fmt.Errorf("unknown distro %q: want k3s, k0s, k8s or eks", o.Distro)
	case o.Chart == "":
		return to.CheckKnown()
	case to.IsSettings:
		return fmt.Errorf("a chart is for a release of vCluster, not for %s", to)
	}
	return nil
}

// File is the text of a named file. The name "-" is standard input.
type File struct {
	Name string
	Data []byte
}

// Result is the converted files.
type Result struct {
	// Files are in the order given. One in which nothing had to change is the input itself.
	Files []File
	// Notes name what was left as a comment, what was added, and what the user still has to do.
	Notes []string
	// IsExtract is set when the only file holds the settings without the wrapper that they came from. It must not replace that.
	IsExtract bool
	Report    Report
}

// ErrUnrelated says that nothing tells how several files go together.
var ErrUnrelated = errors.New("convert one at a time, add --merge if Helm is given them together, or give their merge order in " + installation.ProjectFile)

type migration struct {
	*installation.Workspace
	to, from target.Target
	distro   vcluster.Distro
	// copy is the target's chart, or nil.
	copy   *vcluster.Copy
	notes  []note
	report Report
}

// Convert converts files that share layers, and with them every installation that they are a part of.
// The files beside them that they build on are read, but not changed.
func Convert(files []File, options Options) (Result, error) {
	m, err := newMigration(files, options)
	if err != nil {
		return Result{}, err
	}
	drafts, err := m.pick(options.Merge)
	if err != nil {
		return Result{}, err
	}
	var changes []wrapper.Change
	for _, d := range drafts {
		change := d.convert()
		if d.values.IsGuess && !m.to.IsSettings && !vcluster.HoldsWholeValues(yamltree.Merge(change.Layers...)) {
			return Result{}, fmt.Errorf("%s seems to hold a parent chart's values, but the result would not: convert it with its Chart.yaml beside it", d.name)
		}
		changes = append(changes, change)
	}
	result := Result{IsExtract: m.to.IsSettings && drafts[0].values.Kind > wrapper.Bare, Notes: m.sortedNotes(), Report: m.report.withoutRepeats()}
	if result.IsExtract {
		data, err := wrapper.Extract(changes[0])
		result.Files = []File{{files[0].Name, data}}
		return result, err
	}
	texts, err := m.Apply(changes...)
	if other := (*wrapper.OtherFileError)(nil); errors.As(err, &other) {
		return Result{}, fmt.Errorf("%s: %w: name both files, with --merge", drafts[0].name, err)
	} else if err != nil {
		return Result{}, err
	}
	for i, text := range texts {
		result.Files = append(result.Files, File{files[i].Name, text})
	}
	return result, nil
}

func newMigration(files []File, options Options) (*migration, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("there is no file to convert")
	}
	m := &migration{to: target.Of(options.To), from: target.Of(options.From), distro: vcluster.Distro(options.Distro)}
	texts := make([]wrapper.Text, len(files))
	for i, file := range files {
		texts[i] = wrapper.Text(file)
	}
	var err error
	if m.Workspace, err = installation.Open(options.Root, texts...); err != nil {
		return nil, err
	}
	for _, file := range m.Files {
		if title := file.Source.HelmTitle; title != "" {
			m.noteAt(file.Source.Name, 1, "the title %s is removed: Helm would read it as a key", finding.Quote(title))
		}
	}
	if m.copy, err = helmchart.Load(options.Chart, m.to.Version); m.copy != nil && !m.to.Version.HasPatch() {
		m.to.Version = m.copy.Version
	}
	return m, err
}

type note struct {
	file string
	line int
	text string
}

func (m *migration) noteAt(file string, line int, format string, args ...any) {
	place := file
	if line > 0 {
		place += fmt.Sprintf(":%d", line)
	}
	m.notes = append(m.notes, note{file, line, words.Printable(place + ": " + fmt.Sprintf(format, args...))})
}

func (m *migration) sortedNotes() []string {
	slices.SortStableFunc(m.notes, func(a, b note) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) })
	var texts []string
	for _, n := range slices.Compact(m.notes) {
		texts = append(texts, n.text)
	}
	return texts
}
