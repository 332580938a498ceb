package main

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
)

// table is a file whose rows each hold for a run of releases.
type table struct {
	file   string
	header []string
	// The first idColumns say what a row is about, and since is the index of that column.
	idColumns, since int
	// cells holds, by ID and release, the other cells, without since and until.
	cells map[string]map[shape.Release][]string
}

// readRows returns the header and the rows, each filled up to the header's length.
func readRows(file string) (header []string, rows [][]string, err error) {
	data, err := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if header == nil {
			header = row
		} else {
			rows = append(rows, append(row, make([]string, len(header)-len(row))...))
		}
	}
	return header, rows, err
}

func writeRows(file string, rows [][]string) error {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(strings.TrimRight(strings.Join(row, "\t"), "\t") + "\n")
	}
	return os.WriteFile(file, []byte(text.String()), 0o644)
}

func readTable(file string, idColumns int, newest shape.Release) (*table, error) {
	header, rows, err := readRows(file)
	t := &table{file, header, idColumns, slices.Index(header, "since"), map[string]map[shape.Release][]string{}}
	for _, row := range rows {
		first, last := vcluster.ParseRelease(row[t.since]), vcluster.ParseRelease(cmp.Or(row[t.since+1], newest.String()))
		for release := range shape.Span(first, last).All() {
			t.set(strings.Join(row[:idColumns], "\t"), release, slices.Concat(row[idColumns:t.since], row[t.since+2:]))
		}
	}
	return t, err
}

func (t *table) set(id string, release shape.Release, cells []string) {
	if t.cells[id] == nil {
		t.cells[id] = map[shape.Release][]string{}
	}
	t.cells[id][release] = cells
}

// write joins the releases that follow each other with the same cells.
func (t *table) write(newest shape.Release) error {
	rows, split := [][]string{t.header}, t.since-t.idColumns
	for _, id := range slices.Sorted(maps.Keys(t.cells)) {
		byRelease := t.cells[id]
		for _, first := range slices.Sorted(maps.Keys(byRelease)) {
			cells, last := byRelease[first], first
			if slices.Equal(byRelease[first-1], cells) {
				continue
			}
			for slices.Equal(byRelease[last+1], cells) {
				last++
			}
			until := last.String()
			if last == newest {
				until = ""
			}
			rows = append(rows, slices.Concat([]string{id}, cells[:split], []string{first.String(), until}, cells[split:]))
		}
	}
	return writeRows(t.file, rows)
}
