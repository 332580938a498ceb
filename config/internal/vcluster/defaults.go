package vcluster

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

//go:embed defaults.tsv
var defaultsTable string

// Omitted stands in defaults.tsv for a list with items, or a long text.
const Omitted = "..."

// What a null does to the templates, in defaults.tsv.
const (
	Fails     = "fails"
	FailsIfOn = "fails if on"
)

// EscapePath returns a path as defaults.tsv spells it, where a dot in a key is \..
func EscapePath(path yamltree.Path) string {
	keys := make([]string, len(path))
	for i, step := range path {
		keys[i] = strings.ReplaceAll(step.Key, ".", `\.`)
	}
	return strings.Join(keys, ".")
}

// chartDefaults is what the table says of one chart.
type chartDefaults struct {
	values *yamltree.Node
	ifNull map[string]string
}

type chartID struct {
	release shape.Release
	// distro is empty from 0.20.
	distro Distro
}

// parsedDefaults parses each chart's rows on first use.
var parsedDefaults = sync.OnceValue(func() map[chartID]func() chartDefaults {
	charts := map[chartID]func() chartDefaults{}
	for release := range Known().All() {
		for _, distro := range append(Distros(), "") {
			id := chartID{release, distro}
			charts[id] = sync.OnceValue(func() chartDefaults { return parseDefaults(id) })
		}
	}
	return charts
})

func parseDefaults(id chartID) chartDefaults {
	defaults := chartDefaults{yamltree.NewMap(), map[string]string{}}
	byPath := map[string]*yamltree.Node{"": defaults.values}
	for row := range rows(defaultsTable) {
		if Distro(row[0]) != id.distro || !parseSpan(row[3], row[4]).Has(id.release) {
			continue
		}
		const escapedDot = "\x00"
		path, value := strings.ReplaceAll(row[1], `\.`, escapedDot), parseDefault(row[2])
		parent, name := splitLast(path)
		byPath[path] = value
		byPath[parent].Entries = append(byPath[parent].Entries, yamltree.Entry{Key: strings.ReplaceAll(name, escapedDot, "."), Value: value})
		defaults.ifNull[row[1]] = row[5]
	}
	return defaults
}

func parseDefault(cell string) *yamltree.Node {
	switch text, err := strconv.Unquote(cell); {
	case err == nil:
		return yamltree.NewString(text)
	case cell == "{}":
		return yamltree.NewMap()
	case cell == "[]":
		return yamltree.NewList()
	}
	return yamltree.ParseScalar(cell)
}

// tabled returns the table's defaults. Before 0.20 the values may have to tell whose chart it is.
func (c Chart) tabled(values *yamltree.Node) chartDefaults {
	id := chartID{release: c.Release}
	if !c.hasSchema() {
		id.distro = cmp.Or(c.Distro, DistroOfValues(values), K3s)
	}
	return parsedDefaults()[id]()
}

// Defaults returns the defaults of the chart that is given values. Without a copy of it, some are Omitted.
func (c Chart) Defaults(values *yamltree.Node) *yamltree.Node {
	if c.Copy != nil {
		return c.Copy.Defaults
	}
	return c.tabled(values).values
}

// Effective returns what the chart's templates see when it is given values.
func (c Chart) Effective(values *yamltree.Node) *yamltree.Node {
	return c.Helm.Coalesce(c.Defaults(values), values)
}

// FailsWithout reports whether the templates fail once a default is deleted.
// If nothing tells which of the old charts it is, they all must.
func (v View) FailsWithout(path yamltree.Path) bool {
	if !v.hasSchema() && cmp.Or(v.Distro, DistroOfValues(v.Given)) == "" {
		return !slices.ContainsFunc(Distros(), func(distro Distro) bool {
			v.Distro = distro
			return !v.FailsWithout(path)
		})
	}
	verdict := v.tabled(v.Given).ifNull[EscapePath(path)]
	if verdict != FailsIfOn {
		return verdict == Fails
	}
	effective := v.Effective(v.Given)
	for i := range path {
		if enabled, ok := effective.Find(path[:i].Key("enabled")); ok && !enabled.Value.IsTrue() {
			return false
		}
	}
	return true
}
