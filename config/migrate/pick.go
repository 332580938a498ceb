package migrate

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// pick returns a draft for each installation, and refuses values that cannot be converted.
func (m *migration) pick(isMerged bool) ([]*draft, error) {
	found, err := m.find(isMerged)
	if err != nil {
		return nil, err
	}
	if isMerged {
		if found, err = m.join(found); err != nil {
			return nil, err
		}
	}
	if len(found) > 1 && (m.to.IsSettings || slices.ContainsFunc(found, isSettings)) {
		return nil, fmt.Errorf("%s holds the values of %d installations, and settings are for one: split it first", found[0].Files[0], len(found))
	}
	var drafts []*draft
	for _, v := range found {
		name, baseLayers := v.Files[0], 0
		if base, _, ok := m.Base(v); ok && !isMerged && !m.to.IsSettings {
			v, baseLayers = wrapper.Join(base, v), len(base.Layers)
			m.noteAt(name, 0, "is taken to lie on top of %s, which is read but not converted: name both, with --merge, to convert them together", filepath.Base(base.Files[0]))
		}
		d, err := m.newDraft(name, v, baseLayers)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	return drafts, nil
}

func isSettings(v wrapper.Values) bool { return v.Kind == wrapper.Settings }

// find returns the values in the files. Each file must have some, or be referred to by another.
func (m *migration) find(isMerged bool) ([]wrapper.Values, error) {
	var found []wrapper.Values
	for _, file := range m.Files {
		own := m.Find(file)
		if len(own) == 0 && isMerged {
			own = m.FindPatches(file)
		}
		if len(own) > 1 && isMerged {
			return nil, fmt.Errorf("%s holds the values of %d installations, and --merge is for one: split it first", file.Source.Name, len(own))
		}
		found = append(found, own...)
	}
	for _, file := range m.Files {
		if !slices.ContainsFunc(found, func(v wrapper.Values) bool { return slices.Contains(v.Files, file.Source.Name) }) {
			return nil, fmt.Errorf("%s has no volbridge settings and no vCluster values", file.Source.Name)
		}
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

func (m *migration) join(found []wrapper.Values) ([]wrapper.Values, error) {
	var version vcluster.Version
	for _, v := range found {
		switch {
		case isSettings(v) != isSettings(found[0]):
			return nil, fmt.Errorf("only one of %s and %s holds volbridge settings: convert them one at a time", found[0].Files[0], v.Files[0])
		case v.Version.IsZero():
		case !version.IsZero() && version.Release() != v.Version.Release() && m.from.IsZero():
			return nil, fmt.Errorf("cannot merge values for vcluster %s and %s: say which read them with --from", version, v.Version)
		default:
			version = v.Version
		}
	}
	return []wrapper.Values{wrapper.Join(found...)}, nil
}

func (m *migration) newDraft(name string, v wrapper.Values, baseLayers int) (*draft, error) {
	for _, f := range v.Findings {
		if f.Severity == finding.Error {
			return nil, finding.AsError(f)
		}
		if f.Rule == finding.UnreadValues {
			m.noteAt(f.File, f.Line, "%s; convert them on their own", f.Message)
		}
	}
	for i, layer := range v.Layers {
		if !layer.Is(yamltree.Map) {
			return nil, fmt.Errorf("%s:%d: values must be a map", v.FileOf(i), layer.Pos.OnDisk().Line)
		}
	}
	homes := m.Homes(v)
	if v.IsUnrendered || len(homes) == 0 {
		return nil, fmt.Errorf("the values in %s are not YAML until they are rendered: convert them by hand, and check them with lint", name)
	}
	for _, text := range v.Notes {
		m.noteAt(name, 0, "%s", text)
	}
	return &draft{migration: m, name: name, values: v, layers: slices.Clone(v.Layers), baseLayers: baseLayers, home: homes[0]}, nil
}
