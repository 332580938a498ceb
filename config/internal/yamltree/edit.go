package yamltree

import "slices"

// With returns n with value at path. Missing maps are made; a list index must exist.
func (n *Node) With(path Path, value *Node) *Node {
	return n.WithEntry(path, Entry{Value: value})
}

// WithEntry is With for a value that moves: the comments at entry.Pos go with it.
func (n *Node) WithEntry(path Path, entry Entry) *Node {
	if len(path) == 0 {
		return entry.Value
	}
	step := path[0]
	if step.IsItem {
		items := slices.Clone(n.Items)
		items[step.Index] = items[step.Index].WithEntry(path[1:], entry)
		return n.WithItems(items)
	}
	entries := slices.Clone(n.Fields())
	i := n.indexOf(step.Key)
	if i < 0 {
		i = len(entries)
		entries = append(entries, Entry{Key: step.Key})
	}
	entries[i].Value = entries[i].Value.WithEntry(path[1:], entry)
	if len(path) == 1 && entries[i].Pos.Source == nil {
		entries[i].Pos = entry.Pos
	}
	return n.WithEntries(entries)
}

// WithValues is With for many paths at once, all of which must exist.
func (n *Node) WithValues(values []Located) *Node {
	if len(values) == 0 {
		return n
	}
	below := map[Step][]Located{}
	for _, v := range values {
		if len(v.Path) == 0 {
			return v.Entry.Value
		}
		below[v.Path[0]] = append(below[v.Path[0]], Located{v.Path[1:], v.Entry})
	}
	if n.Is(List) {
		items := slices.Clone(n.Items)
		for i, item := range items {
			items[i] = item.WithValues(below[Step{Index: i, IsItem: true}])
		}
		return n.WithItems(items)
	}
	entries := slices.Clone(n.Entries)
	for i, e := range entries {
		entries[i].Value = e.Value.WithValues(below[Step{Key: e.Key}])
	}
	return n.WithEntries(entries)
}

// WithFirst returns the map n with a new entry that comes first, and that Arrange leaves there.
func (n *Node) WithFirst(entry Entry) *Node {
	entry.Pos = Pos{Line: -1}
	return n.WithEntries(slices.Concat([]Entry{entry}, n.Fields()))
}

// WithEntries returns a map that takes the place of n.
func (n *Node) WithEntries(entries []Entry) *Node {
	if !n.Is(Map) {
		return NewMap(entries...)
	}
	changed := *n
	changed.Entries, changed.edited = entries, true
	return &changed
}

// WithItems returns a list that takes the place of n.
func (n *Node) WithItems(items []*Node) *Node {
	if !n.Is(List) {
		return NewList(items...)
	}
	changed := *n
	changed.Items, changed.edited = items, true
	return &changed
}

// WithText returns a string that takes the place of n, in the same kind of quotes.
func (n *Node) WithText(text string) *Node {
	if n == nil {
		return NewString(text)
	}
	if n.Is(String) && n.Text == text {
		return n
	}
	return &Node{Kind: String, Text: text, Pos: n.Pos, raw: n.raw, edited: true}
}

// WithRemarks returns the map n with comments after its entries.
func (n *Node) WithRemarks(remarks ...Remark) *Node {
	if len(remarks) == 0 {
		return n
	}
	changed := n.WithEntries(n.Fields())
	changed.remarks = slices.Concat(changed.remarks, remarks)
	return changed
}

// Remarks returns the comments that WithRemarks gave n.
func (n *Node) Remarks() []Remark { return n.remarks }

// Located is an entry with its path.
type Located struct {
	Path  Path
	Entry Entry
}
