package vcluster

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// IsVariable recognises a value that Flux or envsubst fills in later, or a parameter that an ApplicationSet does.
func IsVariable(value *yamltree.Node) bool {
	text := value.Scalar()
	return strings.HasSuffix(text, "}") && (strings.HasPrefix(text, "${") || strings.HasPrefix(text, "{{") && !value.IsQuoted())
}

// MayBeTrue reports whether a switch is true, or a variable that may turn out so.
func MayBeTrue(value *yamltree.Node) bool { return value.IsTrue() || IsVariable(value) }

// IsUnfilled reports whether text has a variable or a template in it, so that its final form is not known.
func IsUnfilled(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "{{") || strings.Contains(text, yamltree.Blank)
}

// HoldsVariable reports whether anything in value is unfilled.
func HoldsVariable(value *yamltree.Node) bool {
	return IsUnfilled(value.Scalar()) || slices.ContainsFunc(value.Elements(), HoldsVariable) ||
		slices.ContainsFunc(value.Fields(), func(e yamltree.Entry) bool { return HoldsVariable(e.Value) })
}
