package vcluster

import (
	"cmp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

type contender struct {
	placement
	origin yamltree.Located
}

// writer puts the moved values of one layer in place, key by key.
type writer struct {
	result     *Rewritten
	base       *yamltree.Node
	order      []string
	contenders map[string][]contender
}

// collect returns the derived placements, which wait until all stated values are in place.
func (w *writer) collect(o outcome) (defaults []placement) {
	if len(o.placements) == 0 {
		w.result.Leftovers = append(w.result.Leftovers, Leftover{o.Located, o.reason()})
		return nil
	}
	for _, left := range o.leftovers {
		// A part that a conversion made has no place of its own in the file.
		left.Entry.Pos = cmp.Or(left.Entry.Pos, o.Entry.Pos)
		w.result.Leftovers = append(w.result.Leftovers, left)
	}
	for _, p := range o.placements {
		w.result.Comments = append(w.result.Comments, p.comments...)
		if p.rank == derived {
			defaults = append(defaults, p)
			if !o.hasOwnPlacement() {
				w.result.Moved = append(w.result.Moved, Moved{From: o.Located, To: p.Path})
			}
			continue
		}
		path := p.Path.String()
		if w.contenders[path] == nil {
			w.order = append(w.order, path)
		}
		w.contenders[path] = append(w.contenders[path], contender{p, o.Located})
	}
	return defaults
}

func (w *writer) write() *yamltree.Node {
	root := w.base
	for _, path := range w.order {
		contenders := w.contenders[path]
		at := contenders[0].Path
		if IsBlocked(root, at) {
			for _, c := range contenders {
				w.overrule(c, "a value of the wrong type stands in the way of "+path)
			}
			continue
		}
		// What the file already says in the chart's own words comes first.
		if held, _ := root.Find(at); !held.Value.Is(yamltree.Null) {
			contenders = slices.Insert(contenders, 0, contender{placement: placement{Located: yamltree.Located{Entry: held}, rank: inPlace}})
		}
		root = root.WithEntry(at, w.settle(contenders, path))
	}
	return root
}

// settle makes one value of the contenders for a key, and overrules those that disagree with the strongest.
func (w *writer) settle(contenders []contender, path string) yamltree.Entry {
	u := newUnion(strongest(contenders))
	for _, c := range contenders {
		if !u.add(c) {
			w.overrule(c, path+" already has another value")
		} else if c.origin.Path != nil {
			w.result.Moved = append(w.result.Moved, Moved{From: c.origin, To: c.Path, Caveat: c.caveat})
		}
	}
	return u.entry()
}

// strongest returns the first of the highest rank, but the last of several that override, as with flags.
func strongest(contenders []contender) contender {
	best := contenders[0]
	for _, c := range contenders[1:] {
		if c.rank > best.rank || c.rank == overriding && best.rank == overriding {
			best = c
		}
	}
	return best
}

func (w *writer) overrule(c contender, reason string) {
	w.result.Moved = append(w.result.Moved, Moved{From: c.origin, To: c.Path, isOverruled: true})
	w.result.Leftovers = append(w.result.Leftovers, Leftover{c.origin, reason})
}

// union joins the values that agree with a winner: lists and fragments are appended, and maps merged.
type union struct {
	winner contender
	items  []*yamltree.Node
	text   string
	// added holds the entries that the winner lacks, and byKey the values of both.
	added []yamltree.Entry
	byKey map[string]*yamltree.Node
}

func newUnion(winner contender) *union {
	u := &union{winner: winner, byKey: map[string]*yamltree.Node{}}
	for _, e := range winner.Entry.Value.Fields() {
		u.byKey[e.Key] = e.Value
	}
	return u
}

// add reports whether c agrees. The winner is added too, so that items keep their order.
func (u *union) add(c contender) bool {
	value, won := c.Entry.Value, u.winner.Entry.Value
	switch {
	case value.Is(yamltree.List) && won.Is(yamltree.List):
		u.items = append(u.items, value.Items...)
	case c.isFragment && u.winner.isFragment:
		u.text += value.Text
	case value.Is(yamltree.Map) && won.Is(yamltree.Map) && !slices.ContainsFunc(value.Entries, u.contradicts):
		for _, e := range value.Entries {
			if u.byKey[e.Key] == nil {
				u.added, u.byKey[e.Key] = append(u.added, e), e.Value
			}
		}
	case value.Is(yamltree.Map) || value.Is(yamltree.List) || value.Text != won.Text:
		return false
	}
	return true
}

func (u *union) contradicts(e yamltree.Entry) bool {
	return u.byKey[e.Key] != nil && !yamltree.Equal(u.byKey[e.Key], e.Value)
}

func (u *union) entry() yamltree.Entry {
	entry := u.winner.Entry
	switch won := entry.Value; {
	case len(u.items) > len(won.Items):
		entry.Value = won.WithItems(u.items)
	case len(u.added) > 0:
		entry.Value = won.WithEntries(slices.Concat(won.Entries, u.added))
	case u.text != "":
		entry.Value = yamltree.NewString(u.text)
	}
	return entry
}
