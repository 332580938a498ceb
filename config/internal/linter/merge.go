package linter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// merge joins all settings into one installation, and all of vCluster's values into another.
func (l *linter) merge(found []wrapper.Values) ([]installation.Installation, error) {
	hasSettings := slices.ContainsFunc(found, func(v wrapper.Values) bool { return v.Kind == wrapper.Settings })
	var settings, values []wrapper.Values
	var version vcluster.Version
	for _, v := range found {
		if v.Kind == wrapper.Settings || hasSettings && v.Kind == wrapper.Bare && vcluster.IsOverlay(yamltree.Merge(v.Layers...), settingsv1.Keys()) {
			v.Kind = wrapper.Settings
			settings = append(settings, v)
			continue
		}
		if !v.Version.IsZero() {
			if !version.IsZero() && version.Release() != v.Version.Release() && l.For.IsZero() && l.copy == nil {
				return nil, fmt.Errorf("cannot merge values for vcluster %s and %s: choose one with --for", version, v.Version)
			}
			version = v.Version
		}
		values = append(values, v)
	}
	var merged []installation.Installation
	for _, parts := range [][]wrapper.Values{settings, values} {
		if len(parts) > 0 {
			in := l.finder.Merged(parts)
			in.Name = strings.Join(in.Files, " + ")
			merged = append(merged, in)
		}
	}
	return merged, nil
}
