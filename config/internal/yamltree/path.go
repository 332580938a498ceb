package yamltree

import (
	"slices"
	"strconv"
	"strings"
)

// Path leads from the root of a tree to one value.
type Path []Step

// Step is a map key or a list index.
type Step struct {
	Key    string
	Index  int
	IsItem bool
}

// ParsePath splits a dotted path of plain keys. Use Path.Key for a key that may hold a dot.
func ParsePath(dotted string) Path {
	if dotted == "" {
		return nil
	}
	path := make(Path, 0, strings.Count(dotted, ".")+1)
	for key := range strings.SplitSeq(dotted, ".") {
		path = append(path, Step{Key: key})
	}
	return path
}

// Key returns p extended by a map key.
func (p Path) Key(key string) Path { return append(slices.Clip(p), Step{Key: key}) }

// Item returns p extended by a list index.
func (p Path) Item(index int) Path { return append(slices.Clip(p), Step{Index: index, IsItem: true}) }

// Parent returns p without its last step.
func (p Path) Parent() Path { return p[:max(len(p)-1, 0)] }

// String returns the path dotted, with [0] for list items.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step.IsItem:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}
