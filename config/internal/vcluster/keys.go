// Package vcluster knows the values of vCluster's Helm charts: which release reads which key,
// where each key moved, and which combinations stop the syncer.
//
// README.md describes the tables and credits their source.
package vcluster

import (
	_ "embed"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/shape"
)

// The releases that the tables cover, and the one that rearranged nearly every key.
const (
	Oldest    shape.Release = 15
	Newest    shape.Release = 37
	NewLayout shape.Release = 20
)

//go:embed keys.tsv
var keysTable string

var parsedKeys = sync.OnceValue(parseKeys)

// Keys returns the root of the values. The table is parsed on first use.
func Keys() *shape.Key { return parsedKeys() }

// Known returns the releases that the tables cover.
func Known() shape.Releases { return shape.Span(Oldest, Newest) }

func parseKeys() *shape.Key {
	types := map[string]shape.Type{
		"bool": shape.Bool, "int": shape.Int, "number": shape.Number, "string": shape.String,
		"list": shape.List, "object": shape.Object, "map": shape.Map, "any": shape.Any,
	}
	root := &shape.Key{Forms: []shape.Form{{Releases: Known(), Type: shape.Object}}}
	byPath := make(map[string]*shape.Key, strings.Count(keysTable, "\n"))
	byPath[""] = root
	for row := range rows(keysTable) {
		path, typeNames, since, until, allowed := row[0], row[1], row[2], row[3], row[4]
		last := Newest
		if until != "" {
			last = parseRelease(until)
		}
		form := shape.Form{Releases: shape.Span(parseRelease(since), last)}
		for name := range strings.SplitSeq(typeNames, "|") {
			form.Type |= types[name]
		}
		if allowed != "" {
			form.Allowed = strings.Split(allowed, "|")
		}
		if required := row[5]; required != "" {
			form.Required = strings.Split(required, "|")
		}
		key := byPath[path]
		if key == nil {
			parent, name := splitLast(path)
			key = &shape.Key{Name: name}
			byPath[path] = key
			byPath[parent].Children = append(byPath[parent].Children, key)
		}
		key.Forms = append(key.Forms, form)
	}
	return root
}

func splitLast(path string) (parent, name string) {
	if parent, ok := strings.CutSuffix(path, shape.AnyItem); ok {
		return parent, shape.AnyItem
	}
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

// rows yields the cells of each line after the header.
func rows(table string) iter.Seq[[6]string] {
	return func(yield func([6]string) bool) {
		_, body, _ := strings.Cut(table, "\n")
		for line := range strings.Lines(body) {
			var row [6]string
			line = strings.TrimRight(line, "\r\n")
			for i := range row {
				row[i], line, _ = strings.Cut(line, "\t")
			}
			if !yield(row) {
				return
			}
		}
	}
}

func parseRelease(cell string) shape.Release {
	minor, err := strconv.Atoi(strings.TrimPrefix(cell, "0."))
	if err != nil {
		panic(fmt.Sprintf("bad release %q in an embedded table", cell))
	}
	return shape.Release(minor)
}
