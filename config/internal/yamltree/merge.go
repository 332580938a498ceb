package yamltree

import "slices"

// Merge merges layers as Helm merges the files of -f: maps key by key, while anything else,
// null included, replaces what came before. An empty layer changes nothing.
func Merge(layers ...*Node) *Node {
	layers = slices.DeleteFunc(slices.Clone(layers), func(n *Node) bool { return n.Is(Null) })
	if len(layers) == 0 {
		return NewMap()
	}
	return merge(layers)
}

func merge(layers []*Node) *Node {
	last := len(layers) - 1
	first := last
	for first > 0 && layers[first].Is(Map) && layers[first-1].Is(Map) {
		first--
	}
	if first == last {
		return layers[last]
	}
	var entries []Entry
	values := map[string][]*Node{}
	positions := map[string]Pos{}
	for _, layer := range layers[first:] {
		for _, e := range layer.Entries {
			if values[e.Key] == nil {
				entries = append(entries, e)
			}
			values[e.Key] = append(values[e.Key], e.Value)
			positions[e.Key] = e.Pos
		}
	}
	for i, e := range entries {
		entries[i] = Entry{Key: e.Key, Pos: positions[e.Key], Value: merge(values[e.Key])}
	}
	return layers[first].WithEntries(entries)
}

// Leaves returns what Helm replaces whole: all but the maps that have keys.
func (n *Node) Leaves() []Located {
	var found []Located
	var visit func(path Path, n *Node)
	visit = func(path Path, n *Node) {
		for _, e := range n.Fields() {
			if len(e.Value.Fields()) > 0 {
				visit(path.Key(e.Key), e.Value)
			} else {
				found = append(found, Located{Path: path.Key(e.Key), Entry: e})
			}
		}
	}
	visit(nil, n)
	return found
}
