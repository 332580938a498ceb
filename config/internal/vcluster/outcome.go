package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Reasons why a value stays behind.
const (
	noEquivalent   = "this release has no equivalent"
	asksForNothing = "it asks for nothing"
	cannotConvert  = "its value cannot be converted"
	losesVariable  = "its variable cannot be converted until it is filled in"
)

// rank decides between two values for one key.
type rank int

const (
	// derived values spell out what a key implied, and yield to any other.
	derived rank = iota - 1
	stated
	// overriding values beat others in the release that they come from.
	overriding
	// inPlace values are already where the target release reads them.
	inPlace
)

// placement is a value on its way to the key that the target release reads.
type placement struct {
	yamltree.Located
	rank       rank
	flag       string
	isInverted bool
	// isFragment marks text that is appended to what the key holds.
	isFragment bool
	caveat     string
	comments   []string
}

func (p placement) at(path string, value *yamltree.Node) placement {
	p.Path, p.Entry.Value = yamltree.ParsePath(path), value
	return p
}

func (p placement) child(e yamltree.Entry) placement {
	p.Located, p.comments = yamltree.Located{Path: p.Path.Key(e.Key), Entry: e}, nil
	return p
}

func implied(path string, value *yamltree.Node) placement {
	return placement{rank: derived}.at(path, value)
}

// Leftover is a value that the target release has no place for.
type Leftover struct {
	yamltree.Located
	Reason string
}

// LosesVariable reports whether the value stays behind only because a variable decides what it would become.
func (l Leftover) LosesVariable() bool { return l.Reason == losesVariable }

// outcome is what becomes of one value of the file.
type outcome struct {
	yamltree.Located
	placements []placement
	leftovers  []Leftover
}

func (o outcome) hasOwnPlacement() bool {
	return slices.ContainsFunc(o.placements, func(p placement) bool { return p.rank != derived })
}

func (o outcome) reason() string {
	switch {
	case o.Entry.Value != nil && o.Entry.Value.IsEmpty():
		return asksForNothing
	case len(o.leftovers) == 0:
		return noEquivalent
	}
	return o.leftovers[0].Reason
}

func (o *outcome) leave(p placement, reason string) {
	if reason == cannotConvert && HoldsVariable(p.Entry.Value) {
		reason = losesVariable
	}
	if p.rank != derived {
		o.leftovers = append(o.leftovers, Leftover{p.Located, reason})
	}
}
