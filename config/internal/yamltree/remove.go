package yamltree

import "slices"

// Without returns n without the values at paths, and without the maps and lists that this empties.
func (n *Node) Without(paths ...Path) *Node {
	return NewPathSet(paths).Cut(n, func(int, Entry) {})
}

// PathSet holds paths so that cutting them from a tree costs no more than walking the tree.
type PathSet struct {
	below map[Step]*PathSet
	// number counts from 1 the path that ends here, and is 0 if none does.
	number int
}

// NewPathSet returns the set of paths. The empty path is ignored.
func NewPathSet(paths []Path) *PathSet {
	root := &PathSet{}
	for i, path := range paths {
		set := root
		for _, step := range path {
			if set.below == nil {
				set.below = map[Step]*PathSet{}
			}
			if set.below[step] == nil {
				set.below[step] = &PathSet{}
			}
			set = set.below[step]
		}
		if set.number == 0 {
			set.number = i + 1
		}
	}
	return root
}

// Cut is Without. It passes each entry that it takes, and the index of its path, to taken.
func (s *PathSet) Cut(n *Node, taken func(index int, entry Entry)) *Node {
	if s.below == nil || n == nil {
		return n
	}
	changed := false
	cut := func(step Step, e Entry) (value *Node, keep bool) {
		switch below := s.below[step]; {
		case below == nil:
			return e.Value, true
		case below.number != 0:
			taken(below.number-1, e)
		default:
			value = below.Cut(e.Value, taken)
		}
		changed = changed || value != e.Value
		return value, value == e.Value || !value.IsEmpty()
	}
	var items []*Node
	for i, item := range n.Items {
		if value, keep := cut(Step{Index: i, IsItem: true}, Entry{Pos: item.Pos, Value: item}); keep {
			items = append(items, value)
		}
	}
	var entries []Entry
	for _, e := range n.Entries {
		if value, keep := cut(Step{Key: e.Key}, e); keep {
			entries = append(entries, Entry{Key: e.Key, Pos: e.Pos, Value: value})
		}
	}
	switch {
	case !changed:
		return n
	case n.Kind == List:
		return n.WithItems(items)
	default:
		return n.WithEntries(entries)
	}
}

// WithoutDuplicates returns n with each key once, and the entries that had no effect.
func (n *Node) WithoutDuplicates() (*Node, []Located) {
	var lost []Located
	var clean func(n *Node, path Path) *Node
	clean = func(n *Node, path Path) *Node {
		before := len(lost)
		for _, e := range n.Shadowed {
			lost = append(lost, Located{path.Key(e.Key), e})
		}
		changed := *n
		changed.Entries, changed.Items, changed.Shadowed, changed.edited = slices.Clone(n.Entries), slices.Clone(n.Items), nil, true
		for i, e := range n.Entries {
			changed.Entries[i].Value = clean(e.Value, path.Key(e.Key))
		}
		for i, item := range n.Items {
			changed.Items[i] = clean(item, path.Item(i))
		}
		if len(lost) == before {
			return n
		}
		return &changed
	}
	return clean(n, nil), lost
}
