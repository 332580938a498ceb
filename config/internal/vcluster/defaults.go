package vcluster

import (
	_ "embed"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

//go:embed defaults.tsv
var defaultsTable string

// Omitted stands in defaults.tsv for a list with items, or a long text.
const Omitted = "..."

// EscapePath returns a path as defaults.tsv spells it, where a dot in a key is \..
func EscapePath(path yamltree.Path) string {
	keys := make([]string, len(path))
	for i, step := range path {
		keys[i] = strings.ReplaceAll(step.Key, ".", `\.`)
	}
	return strings.Join(keys, ".")
}
