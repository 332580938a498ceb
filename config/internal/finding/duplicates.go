package finding

import (
	"fmt"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Duplicates reports, as errors, every key that a map in root has twice.
func Duplicates(root *yamltree.Node) []Finding {
	var findings []Finding
	var walk func(n *yamltree.Node, path yamltree.Path)
	walk = func(n *yamltree.Node, path yamltree.Path) {
		if n == nil {
			return
		}
		lostLine := make(map[string]int, len(n.Shadowed))
		for _, lost := range n.Shadowed {
			lostLine[lost.Key] = lost.Pos.OnDisk().Line
		}
		for _, e := range n.Entries {
			path := append(path, yamltree.Step{Key: e.Key})
			if line, ok := lostLine[e.Key]; ok {
				findings = append(findings, New(e.Pos, path, DuplicateKey,
					fmt.Sprintf("%s is given again, and this replaces all of the one on line %d", path, line),
					"join the two, or remove one"))
			}
			walk(e.Value, path)
		}
		for i, item := range n.Items {
			walk(item, append(path, yamltree.Step{Index: i, IsItem: true}))
		}
	}
	walk(root, make(yamltree.Path, 0, yamltree.MaxDepth))
	return findings
}
