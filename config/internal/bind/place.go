package bind

import (
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

type place struct {
	path  yamltree.Path
	entry yamltree.Entry
}

// indexPlaces files every entry under the names that the validator may give it.
func indexPlaces(places map[string]place, name string, at place) {
	places[name] = at
	for _, e := range at.entry.Value.Fields() {
		child := place{at.path.Key(e.Key), e}
		places[name+"["+e.Key+"]"] = child
		indexPlaces(places, name+"."+e.Key, child)
	}
	for i, item := range at.entry.Value.Elements() {
		indexPlaces(places, name+"["+strconv.Itoa(i)+"]", place{at.path.Item(i), yamltree.Entry{Pos: item.Pos, Value: item}})
	}
}

// locate returns the place of a field, or of the nearest one above it that the file has.
func locate(places map[string]place, name string) place {
	for {
		at, ok := places[name]
		cut := strings.LastIndexAny(name, ".[")
		if ok || cut < 0 {
			return at
		}
		name = name[:cut]
	}
}

func firstRepeat(mapping place) (place, string) {
	seen := map[string]bool{}
	for _, e := range mapping.entry.Value.Fields() {
		if seen[e.Value.Text] && !e.Value.Is(yamltree.Null) {
			return place{mapping.path.Key(e.Key), e}, e.Value.Text
		}
		seen[e.Value.Text] = true
	}
	return mapping, ""
}
