package linter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// merge joins all settings into one subject, and all of vCluster's values into another.
func (l *linter) merge(subjects []subject) ([]subject, error) {
	hasSettings := slices.ContainsFunc(subjects, func(s subject) bool { return s.Kind == wrapper.Settings })
	hasRelease := slices.ContainsFunc(subjects, func(s subject) bool { return !s.Version.IsZero() })
	var settings, values []wrapper.Values
	var version vcluster.Version
	for _, s := range subjects {
		if s.Kind == wrapper.Settings || hasSettings && s.Kind == wrapper.Bare && vcluster.IsOverlay(yamltree.Merge(s.Layers...), settingsv1.Keys()) {
			s.Kind = wrapper.Settings
			settings = append(settings, s.Values)
			continue
		}
		if !hasRelease {
			s.Version = l.projects.of(s.name).release
		}
		if !s.Version.IsZero() {
			if hasRelease && !version.IsZero() && version.Release() != s.Version.Release() && l.For.IsZero() && l.copy == nil {
				return nil, fmt.Errorf("cannot merge values for vcluster %s and %s: choose one with --for", version, s.Version)
			}
			version = s.Version
		}
		values = append(values, s.Values)
	}
	var merged []subject
	for _, parts := range [][]wrapper.Values{settings, l.finder.Unreferenced(values)} {
		if len(parts) > 0 {
			all := wrapper.Join(parts...)
			merged = append(merged, subject{strings.Join(all.Files, " + "), all})
		}
	}
	return merged, nil
}
