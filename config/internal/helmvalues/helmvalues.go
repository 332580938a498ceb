// Package helmvalues puts values on top of a chart's defaults as Helm does.
package helmvalues

import "github.com/volbridge/volbridge/config/internal/yamltree"

// Helm is a major version of Helm. They differ in what they make of nulls, and of a file's later documents.
type Helm int

// The versions. Helm4 is the zero value: it reads all that a user wrote.
const (
	Helm4 Helm = iota
	Helm3
)

func (h Helm) String() string {
	if h == Helm3 {
		return "Helm 3"
	}
	return "Helm 4"
}

// Coalesce returns what a chart's schema and templates are given. Maps merge, and anything else replaces the default.
// A null deletes the default, and stays as a null where there is none.
func (h Helm) Coalesce(defaults, values *yamltree.Node) *yamltree.Node {
	return h.coalesce(defaults, values, true)
}

func (h Helm) coalesce(defaults, values *yamltree.Node, isTop bool) *yamltree.Node {
	unused := make(map[string]*yamltree.Node, len(defaults.Fields()))
	for _, e := range defaults.Fields() {
		unused[e.Key] = e.Value
	}
	var entries []yamltree.Entry
	for _, e := range values.Fields() {
		lower, hasDefault := unused[e.Key]
		delete(unused, e.Key)
		// Below the top, Helm 4 takes a default that is null for none.
		hasDefault = hasDefault && (h == Helm3 || isTop || !lower.Is(yamltree.Null))
		if hasDefault && e.Value.Is(yamltree.Null) {
			continue
		}
		if lower.Is(yamltree.Map) && e.Value.Is(yamltree.Map) {
			e.Value = h.coalesce(lower, e.Value, false)
		}
		entries = append(entries, e)
	}
	for _, e := range defaults.Fields() {
		if _, isUnused := unused[e.Key]; !isUnused || h == Helm4 && e.Value.Is(yamltree.Null) {
			continue
		}
		if h == Helm4 && e.Value.Is(yamltree.Map) {
			e.Value = h.coalesce(e.Value, e.Value.WithEntries(nil), false)
		}
		entries = append(entries, e)
	}
	return values.WithEntries(entries)
}
