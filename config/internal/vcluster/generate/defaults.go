package main

import (
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// setDefaults replaces a release's defaults with those of a chart.
func setDefaults(defaults *table, release shape.Release, chart *vcluster.Copy, render renderer) error {
	distro := ""
	if release < vcluster.NewLayout {
		distro = string(chart.Distro)
	}
	all := everyKey(nil, chart.Defaults)
	ifNull, err := probeNulls(all, render)
	if err != nil {
		return err
	}
	for id, byRelease := range defaults.cells {
		if strings.HasPrefix(id, distro+"\t") {
			delete(byRelease, release)
		}
	}
	for _, key := range all {
		path := vcluster.EscapePath(key.Path)
		defaults.set(distro+"\t"+path, release, []string{summary(key.Entry.Value), ifNull[path]})
	}
	return nil
}

// everyKey lists the keys that have a default, the outer first.
func everyKey(path yamltree.Path, value *yamltree.Node) []yamltree.Located {
	var keys []yamltree.Located
	for _, e := range value.Fields() {
		if !e.Value.Is(yamltree.Null) {
			keys = append(keys, yamltree.Located{Path: path.Key(e.Key), Entry: e})
			keys = append(keys, everyKey(path.Key(e.Key), e.Value)...)
		}
	}
	return keys
}

// summary keeps what a rule can ask about. It leaves out the items of a list, and long texts.
func summary(value *yamltree.Node) string {
	const longest = 40
	switch {
	case value.Is(yamltree.Map):
		return "{}"
	case value.Is(yamltree.List) && value.IsEmpty():
		return "[]"
	case value.Is(yamltree.List) || len(value.Text) > longest:
		return vcluster.Omitted
	case value.Is(yamltree.String):
		return strconv.Quote(value.Text)
	}
	return value.Text
}
