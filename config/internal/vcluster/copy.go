package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Copy is a chart that the user has on disk. Its schema and defaults take the place of the tables, which
// then only advise on moved keys.
type Copy struct {
	Path string
	// Version is zero if the chart does not say.
	Version Version
	Distro  Distro
	// Keys and Validate are nil if the chart has no schema. Validate says whether it takes some effective values,
	// and Keys serves to explain why not.
	Keys     *shape.Key
	Validate func(*yamltree.Node) []Violation
	Defaults *yamltree.Node
	Notes    []string

	release shape.Release
}

// Completed returns the copy with its release settled, and with the limits that no schema of vCluster's states.
func (c Copy) Completed() *Copy {
	if c.Version.IsZero() {
		closest, _ := Chart{}.Fit(c.Defaults)
		c.release = closest.Newest()
	} else {
		c.release = c.Version.Release()
	}
	if c.Keys != nil {
		c.addLimits(c.Keys, Keys(), nil)
	}
	return &c
}

func (c Copy) addLimits(own, known *shape.Key, path yamltree.Path) {
	if form := &own.Forms[0]; len(form.Allowed) == 0 {
		form.Allowed = known.In(c.release).Allowed
	}
	// The schema keeps some keys that the templates refuse.
	own.Children = slices.DeleteFunc(own.Children, func(child *shape.Key) bool {
		at := path.Key(child.Name)
		_, hasDefault := c.Defaults.Find(at)
		return !hasDefault && Chart{Release: c.release}.refusesEvenUnset(at)
	})
	for _, child := range own.Children {
		if twin := known.Child(child.Name); twin != nil {
			c.addLimits(child, twin, path.Key(child.Name))
		}
	}
}

// With returns c, judged by a copy of the chart. The copy may be nil.
func (c Chart) With(chart *Copy) Chart {
	if chart == nil {
		return c
	}
	c.Copy, c.Release, c.Label, c.IsNewer = chart, chart.release, "the chart "+chart.Path, false
	if !chart.Version.IsZero() {
		c.Label, c.IsNewer = "vcluster "+chart.Version.String(), chart.Version.IsNewer()
	}
	if !c.hasSchema() {
		c.Distro = chart.Distro
	}
	return c
}

// HasOwnKeys reports whether a copy of the chart has a schema.
func (c Chart) HasOwnKeys() bool { return c.Copy != nil && c.Copy.Keys != nil }

// Keys returns the root of the values that the chart reads.
func (c Chart) Keys() *shape.Key {
	if c.HasOwnKeys() {
		return c.Copy.Keys
	}
	return Keys()
}

// IsAboutDefault reports whether a problem lies in the chart's own values.yaml.
func (c Chart) IsAboutDefault(p Problem) bool {
	return c.Copy != nil && c.Copy.Defaults.Pos.Source != nil && p.File == c.Copy.Defaults.Pos.Source.Name
}

// withHistory adds what the tables know to a misfit that a copy's schema gave.
func (c Chart) withHistory(m shape.Misfit) shape.Misfit {
	switch known := Keys().At(m.Path); {
	case known == nil:
	case m.Rule == finding.UnknownKey && !known.Releases().Has(c.Release):
		m.Rule, m.Key = finding.WrongRelease, known
	case m.Rule == finding.WrongType && known.In(c.Release).Type == m.Key.In(c.Release).Type:
		m.Key = known
	}
	return m
}
