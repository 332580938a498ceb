package migrate

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// pick returns a draft for each installation that the files are a part of, and refuses values that cannot be converted.
func (m *migration) pick(isMerged bool) ([]*draft, error) {
	found, err := m.installations(isMerged)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 && (m.to.IsSettings || slices.ContainsFunc(found, func(in installation.Installation) bool { return isSettings(in.Values) })) {
		return nil, fmt.Errorf("%s holds the values of %d installations, and settings are for one: split it first", found[0].Name, len(found))
	}
	var drafts []*draft
	for _, in := range found {
		d, err := m.newDraft(in)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	return drafts, nil
}

func (m *migration) installations(isMerged bool) ([]installation.Installation, error) {
	own, err := m.find(isMerged)
	if err != nil {
		return nil, err
	}
	var found []installation.Installation
	switch {
	case isMerged:
		if err := m.checkMergeable(own); err != nil {
			return nil, err
		}
		found = append(found, m.Merged(own))
		if !m.to.IsSettings {
			found = append(found, slices.DeleteFunc(m.Installations(), func(in installation.Installation) bool { return isWithin(in, found[0].Files) })...)
		}
	case m.to.IsSettings:
		// Settings are layered as their values were, so each file converts on its own.
		for _, v := range own {
			found = append(found, m.Merged([]wrapper.Values{v}))
		}
	default:
		found = m.Installations()
	}
	for _, file := range m.Files {
		if !slices.ContainsFunc(found, func(in installation.Installation) bool { return slices.Contains(in.Files, file.Source.Name) }) {
			return nil, fmt.Errorf("%s has no volbridge settings and no vCluster values", file.Source.Name)
		}
	}
	return found, m.checkRelated(found)
}

// isWithin reports whether an installation has no layer but those of files.
func isWithin(in installation.Installation, files []string) bool {
	for i := range in.Layers {
		if !slices.Contains(files, in.FileOf(i)) {
			return false
		}
	}
	return true
}

// checkRelated refuses files that no installation ties to the first. They may be layers that we would take for whole values.
func (m *migration) checkRelated(found []installation.Installation) error {
	first := m.Files[0].Source.Name
	related := map[string]bool{first: true}
	for known := 0; known < len(related); {
		known = len(related)
		for _, in := range found {
			if slices.ContainsFunc(in.Files, func(name string) bool { return related[name] }) {
				for _, name := range in.Files {
					related[name] = true
				}
			}
		}
	}
	for _, file := range m.Files {
		if !related[file.Source.Name] {
			return fmt.Errorf("%s and %s share no layer: %w", first, file.Source.Name, ErrUnrelated)
		}
	}
	return nil
}

func isSettings(v wrapper.Values) bool { return v.Kind == wrapper.Settings }

// find returns the values that the files themselves hold.
func (m *migration) find(isMerged bool) ([]wrapper.Values, error) {
	var found []wrapper.Values
	for _, file := range m.Files {
		own := m.Find(file)
		if isMerged {
			own = m.FindToMerge(file)
		}
		if len(own) > 1 && isMerged {
			return nil, fmt.Errorf("%s holds the values of %d installations, and --merge is for one: split it first", file.Source.Name, len(own))
		}
		found = append(found, own...)
	}
	found = m.Unreferenced(found)
	for _, v := range found {
		values := yamltree.Merge(v.Layers...)
		if v.Kind == wrapper.Bare && values.Is(yamltree.Map) && vcluster.IsForeign(values) && !vcluster.IsOverlay(values, settingsv1.Keys()) {
			return nil, fmt.Errorf("%s is not converted: none of its keys is vCluster's, so it seems to be for another chart", v.Files[0])
		}
	}
	return found, nil
}

func (m *migration) checkMergeable(found []wrapper.Values) error {
	if len(found) == 0 {
		return fmt.Errorf("%s has no volbridge settings and no vCluster values", m.Files[0].Source.Name)
	}
	var version vcluster.Version
	for _, v := range found {
		switch {
		case isSettings(v) != isSettings(found[0]):
			return fmt.Errorf("only one of %s and %s holds volbridge settings: convert them one at a time", found[0].Files[0], v.Files[0])
		case v.Version.IsZero():
		case !version.IsZero() && version.Release() != v.Version.Release() && m.from.IsZero():
			return fmt.Errorf("cannot merge values for vcluster %s and %s: say which read them with --from", version, v.Version)
		default:
			version = v.Version
		}
	}
	return nil
}

func (m *migration) newDraft(in installation.Installation) (*draft, error) {
	if err := finding.AsError(slices.Clone(in.Findings)...); err != nil {
		return nil, err
	}
	home := -1
	for i, layer := range in.Layers {
		if !layer.Is(yamltree.Map) {
			return nil, fmt.Errorf("%s:%d: values must be a map", in.FileOf(i), layer.Pos.OnDisk().Line)
		}
		if home < 0 && in.TakesKeys(i) {
			home = i
		}
	}
	if homes := m.Homes(in.Values); len(homes) > 0 {
		home = homes[0]
	}
	if in.IsUnrendered || home < 0 {
		return nil, fmt.Errorf("the values in %s are not YAML until they are rendered: convert them by hand, and check them with lint", in.Name)
	}
	m.reportUnread(in)
	for _, text := range in.Notes {
		m.noteAt(in.Name, 0, "%s", text)
	}
	if in.GuessedBase != nil {
		m.noteAt(in.Name, 0, "is taken to lie on top of %s, by its name; %s can give another merge order", filepath.Base(in.GuessedBase.Files[0]), installation.ProjectFile)
	}
	if in.Version.IsZero() && !in.Declared.IsZero() && !m.to.IsSettings && !in.Declared.IsSameMinor(m.to.Version) {
		m.noteAt(in.Name, 0, "set its release in %s to %s", installation.ProjectFile, m.to)
	}
	return &draft{migration: m, name: in.Name, values: in, layers: slices.Clone(in.Layers), home: home}, nil
}

func (m *migration) reportUnread(in installation.Installation) {
	known := len(m.report.Unread)
	for _, f := range in.Findings {
		if f.Rule == finding.UnreadValues {
			m.noteAt(f.File, f.Line, "%s; convert them on their own", f.Message)
			m.report.Unread = append(m.report.Unread, Key{File: f.File, Line: f.Line, Reason: f.Message})
		}
	}
	if in.HasOtherValues && len(m.report.Unread) == known {
		m.report.Unread = append(m.report.Unread, Key{File: in.Name, Reason: "a file that it refers to was not found"})
	}
}
