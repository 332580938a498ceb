package yamltree

// Index finds many paths in one tree, at a cost that does not grow with the width of its maps.
type Index struct {
	root  *Node
	byKey map[*Node]map[string]Entry
}

// NewIndex returns an index of root.
func NewIndex(root *Node) Index { return Index{root, map[*Node]map[string]Entry{}} }

// Find returns the entry at path.
func (x Index) Find(path Path) (Entry, bool) {
	entry, ok := Entry{Value: x.root}, true
	for _, step := range path {
		n := entry.Value
		if step.IsItem {
			entry, ok = n.child(step)
		} else {
			if x.byKey[n] == nil {
				x.byKey[n] = entriesByKey(n)
			}
			entry, ok = x.byKey[n][step.Key]
		}
		if !ok {
			break
		}
	}
	return entry, ok
}
