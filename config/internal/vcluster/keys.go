// Package vcluster knows the values of vCluster's Helm charts: which release reads which key,
// where each key moved, and which combinations stop the syncer.
//
// README.md describes the tables and credits their source.
package vcluster

import (
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/shape"
)

// The first release that the tables cover, and the one that rearranged nearly every key.
const (
	Oldest    shape.Release = 15
	NewLayout shape.Release = 20
)

//go:embed keys.tsv
var keysTable string

var parsedKeys = sync.OnceValue(parseKeys)

// Keys returns the root of the values. The table is parsed on first use.
func Keys() *shape.Key { return parsedKeys() }

// Known returns the releases that the tables cover.
func Known() shape.Releases { return shape.Span(Oldest, Newest) }

// typeNames are in the order of shape.Type's bits.
func typeNames() []string {
	return []string{"bool", "int", "number", "string", "list", "object", "map", "any"}
}

// TypeNames returns a type as keys.tsv spells it.
func TypeNames(t shape.Type) []string {
	var names []string
	for bit, name := range typeNames() {
		if t&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func parseKeys() *shape.Key {
	types := typeNames()
	root := &shape.Key{Forms: []shape.Form{{Releases: Known(), Type: shape.Object}}}
	byPath := make(map[string]*shape.Key, strings.Count(keysTable, "\n"))
	byPath[""] = root
	for row := range rows(keysTable) {
		path, typeCell, since, until, allowed := row[0], row[1], row[2], row[3], row[4]
		form := shape.Form{Releases: parseSpan(since, until)}
		for name := range strings.SplitSeq(typeCell, "|") {
			form.Type |= 1 << slices.Index(types, name)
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

func parseSpan(since, until string) shape.Releases {
	if until == "" {
		return shape.Span(ParseRelease(since), Newest)
	}
	return shape.Span(ParseRelease(since), ParseRelease(until))
}

// ParseRelease reads a cell of a table, such as 0.30.
func ParseRelease(cell string) shape.Release {
	minor, err := strconv.Atoi(strings.TrimPrefix(cell, "0."))
	if err != nil {
		panic(fmt.Sprintf("bad release %q in an embedded table", cell))
	}
	return shape.Release(minor)
}
