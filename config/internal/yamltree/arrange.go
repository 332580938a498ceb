package yamltree

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Arrange tidies a tree in which values of original have moved. A new section takes over the
// comments of the one that its first value left, and new keys stand where their values stood.
func Arrange(original, changed *Node) *Node {
	a := arranger{parents: map[Pos]Entry{}, inUse: map[Pos]bool{}}
	visit(original, Entry{}, func(pos Pos, parent Entry) {
		if _, known := a.parents[pos]; !known {
			a.parents[pos] = parent
		}
	})
	changed = restore(original, changed)
	visit(changed, Entry{}, func(pos Pos, _ Entry) { a.inUse[pos] = true })
	arranged, _ := a.arrange("", original, changed)
	return arranged
}

func visit(n *Node, parent Entry, each func(pos Pos, parent Entry)) {
	for _, e := range n.Fields() {
		each(e.Pos, parent)
		visit(e.Value, e, each)
	}
	for _, item := range n.Elements() {
		if !item.Is(Map) {
			each(item.Pos, parent)
		}
		visit(item, parent, each)
	}
}

// restore gives a section that was emptied and made again its old position.
func restore(original, changed *Node) *Node {
	if changed == original || !changed.Is(Map) || !original.Is(Map) {
		return changed
	}
	was := entriesByKey(original)
	entries := slices.Clone(changed.Entries)
	for i, e := range entries {
		if old, ok := was[e.Key]; ok {
			entries[i].Value = restore(old.Value, e.Value)
			entries[i].Pos = cmp.Or(e.Pos, old.Pos)
		}
	}
	restored := changed.WithEntries(entries)
	restored.raw = original.raw
	return restored
}

func entriesByKey(n *Node) map[string]Entry {
	byKey := make(map[string]Entry, len(n.Fields()))
	for _, e := range n.Fields() {
		byKey[e.Key] = e
	}
	return byKey
}

type arranger struct {
	parents map[Pos]Entry
	inUse   map[Pos]bool
}

// lead describes the first thing in a map or list that comes from the source.
type lead struct {
	// order is where it stood, and heir is the position whose parent's comments are still free.
	order, heir Pos
}

func (a arranger) arrange(key string, original, changed *Node) (*Node, lead) {
	if items := changed.Elements(); len(items) > 0 {
		return changed, lead{items[0].Pos.OnDisk(), items[0].Pos}
	}
	if changed.IsEmpty() || !changed.Is(Map) || changed.raw != nil && !changed.edited {
		return changed, lead{}
	}
	was := entriesByKey(original)
	entries := slices.Clone(changed.Entries)
	leads := make(map[string]lead, len(entries))
	for i, e := range entries {
		var first lead
		entries[i].Value, first = a.arrange(e.Key, was[e.Key].Value, e.Value)
		switch vacated := a.parents[first.heir]; {
		case e.Pos != Pos{}:
			first = lead{e.Pos.OnDisk(), e.Pos}
		// A section of the old name, one level up, has the better claim.
		case vacated.Pos.Source != nil && !a.inUse[vacated.Pos] && !strings.EqualFold(key, vacated.Key):
			entries[i].Pos, first.heir, a.inUse[vacated.Pos] = vacated.Pos, vacated.Pos, true
		}
		leads[e.Key] = first
	}
	slices.SortStableFunc(entries, func(x, y Entry) int {
		p, q := leads[x.Key].order, leads[y.Key].order
		return cmp.Or(cmp.Compare(cmp.Or(p.Line, math.MaxInt), cmp.Or(q.Line, math.MaxInt)), cmp.Compare(p.Column, q.Column))
	})
	return changed.WithEntries(entries), leads[entries[0].Key]
}
