package vcluster

import (
	"fmt"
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
	w.result.Leftovers = append(w.result.Leftovers, o.leftovers...)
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
		if isBlocked(root, at) {
			for _, c := range contenders {
				w.overrule(c, "a value of the wrong type stands in the way of "+path)
			}
			continue
		}
		// What the file already says in the chart's own words comes first.
		if held, _ := root.Find(at); !held.Value.Is(yamltree.Null) {
			contenders = slices.Insert(contenders, 0, contender{placement: placement{Located: yamltree.Located{Entry: held}, rank: overriding + 1}})
		}
		root = root.WithEntry(at, w.settle(contenders, path))
	}
	return root
}

// settle joins the values for one key: lists are appended, maps merged, and of others one wins.
func (w *writer) settle(contenders []contender, path string) yamltree.Entry {
	best := 0
	for i, c := range contenders {
		if c.rank > contenders[best].rank || c.rank == overriding && contenders[best].rank == overriding {
			best = i
		}
	}
	winner := contenders[best].Entry
	var items []*yamltree.Node
	var entries []yamltree.Entry
	var text string
	held := map[string]*yamltree.Node{}
	for _, e := range winner.Value.Fields() {
		held[e.Key] = e.Value
	}
	agrees := func(e yamltree.Entry) bool { return held[e.Key] == nil || yamltree.Equal(held[e.Key], e.Value) }
	for i, c := range contenders {
		value := c.Entry.Value
		switch {
		case value.Is(yamltree.List) && winner.Value.Is(yamltree.List):
			items = append(items, value.Items...)
		case c.isFragment && contenders[best].isFragment:
			text += value.Text
		case value.Is(yamltree.Map) && winner.Value.Is(yamltree.Map) && !slices.ContainsFunc(value.Entries, func(e yamltree.Entry) bool { return !agrees(e) }):
			for _, e := range value.Entries {
				if held[e.Key] == nil {
					entries, held[e.Key] = append(entries, e), e.Value
				}
			}
		case i != best && (value.Is(yamltree.Map) || value.Is(yamltree.List) || value.Text != winner.Value.Text):
			w.overrule(c, fmt.Sprintf("%s already has another value", path))
			continue
		}
		if c.origin.Path != nil {
			w.result.Moved = append(w.result.Moved, Moved{From: c.origin, To: c.Path, Caveat: c.caveat})
		}
	}
	switch {
	case len(items) > len(winner.Value.Items):
		winner.Value = winner.Value.WithItems(items)
	case len(entries) > 0:
		winner.Value = winner.Value.WithEntries(slices.Concat(winner.Value.Entries, entries))
	case text != "":
		winner.Value = yamltree.NewString(text)
	}
	return winner
}

func (w *writer) overrule(c contender, reason string) {
	w.result.Moved = append(w.result.Moved, Moved{From: c.origin, To: c.Path, IsOverruled: true})
	w.result.Leftovers = append(w.result.Leftovers, Leftover{c.origin, reason})
}
