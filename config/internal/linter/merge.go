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
	settings, values := subject{}, subject{Values: wrapper.Values{Kind: wrapper.Bare}}
	for _, s := range subjects {
		into := &values
		if s.Kind == wrapper.Settings || hasSettings && s.Kind == wrapper.Bare && vcluster.IsOverlay(yamltree.Merge(s.Layers...), settingsv1.Keys()) {
			into = &settings
		}
		if !s.Version.IsZero() {
			if !into.Version.IsZero() && into.Version.Release() != s.Version.Release() && l.For.IsZero() {
				return nil, fmt.Errorf("cannot merge values for vcluster %s and %s: choose one with --for", into.Version, s.Version)
			}
			into.Version, into.ChartDistro = s.Version, s.ChartDistro
		}
		if into.name == "" {
			into.name = s.name
		} else if into.name != s.name && !strings.HasSuffix(into.name, " + "+s.name) {
			into.name += " + " + s.name
		}
		into.Layers, into.Findings = append(into.Layers, s.Layers...), append(into.Findings, s.Findings...)
		into.Notes, into.ParentKeys = append(into.Notes, s.Notes...), append(into.ParentKeys, s.ParentKeys...)
		into.HasOtherValues = into.HasOtherValues || s.HasOtherValues
	}
	return slices.DeleteFunc([]subject{settings, values}, func(s subject) bool { return len(s.Layers) == 0 }), nil
}
