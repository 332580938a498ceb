package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// route is a direction, and the releases whose moves are still to come.
type route struct {
	isUp  bool
	ahead shape.Releases
}

func (r route) index() moveIndex {
	if r.isUp {
		return parsedMoves().up
	}
	return parsedMoves().down
}

func (r route) past(since shape.Release) route {
	if r.isUp {
		r.ahead &^= shape.Span(0, since)
	} else {
		r.ahead &= shape.Span(0, since-1)
	}
	return r
}

// next returns the moves of a key in the first release ahead that has any.
func (r route) next(path string) []move {
	var releases shape.Releases
	for _, m := range r.index().at[path] {
		releases |= shape.Only(m.since) & r.ahead
	}
	first := releases.Newest()
	if r.isUp {
		first = releases.Oldest()
	}
	return slices.DeleteFunc(slices.Clone(r.index().at[path]), func(m move) bool { return m.since != first })
}

// opens reports whether a map goes key by key, and not as a whole.
func (r route) opens(at yamltree.Located) bool {
	path := at.Path.String()
	movesWhole := slices.ContainsFunc(r.next(path), func(m move) bool { return m.to != "" && m.to != genericSync })
	return len(at.Entry.Value.Fields()) > 0 && r.index().below[path]&r.ahead != 0 && !movesWhole
}
