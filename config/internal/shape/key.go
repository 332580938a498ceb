// Package shape describes the keys of a values format, release by release, and checks trees against them.
package shape

import (
	"regexp"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Type is a set of the types that a value may have.
type Type uint8

// The types. An Object allows only its listed keys, and a Map any key.
const (
	Bool Type = 1 << iota
	Int
	Number
	String
	List
	Object
	Map
	// Any is not inspected.
	Any
)

// The names of the keys that stand for every list item and every map key.
const (
	AnyItem = "[]"
	AnyKey  = "*"
)

// Key is one place in a format.
type Key struct {
	Name     string
	Forms    []Form
	Children []*Key
	Doc      string
	// Default is the value when unset, as encoding/json would write it, where that is known.
	Default any
}

// Form is what a key takes in some releases.
type Form struct {
	Releases Releases
	Type     Type
	// Allowed limits strings that are not empty.
	Allowed []string
	// Pattern, if there is one, limits all strings.
	Pattern *regexp.Regexp
	// Required names the keys that a map must have.
	Required []string
}

// Releases returns the releases that have k. A nil Key is in none.
func (k *Key) Releases() Releases {
	var all Releases
	if k != nil {
		for _, form := range k.Forms {
			all |= form.Releases
		}
	}
	return all
}

// In returns what k takes in r. The Type is zero if r has no such key.
func (k *Key) In(r Release) Form {
	if k != nil {
		for _, form := range k.Forms {
			if form.Releases.Has(r) {
				return form
			}
		}
	}
	return Form{}
}

// Child returns the child with exactly this name, in whichever release.
func (k *Key) Child(name string) *Key {
	if k != nil {
		for _, child := range k.Children {
			if child.Name == name {
				return child
			}
		}
	}
	return nil
}

// At returns the key at path, in whichever release. A named child wins over AnyKey.
func (k *Key) At(path yamltree.Path) *Key {
	for _, step := range path {
		switch named := k.Child(step.Key); {
		case step.IsItem:
			k = k.Child(AnyItem)
		case named != nil:
			k = named
		default:
			k = k.Child(AnyKey)
		}
	}
	return k
}

// Named returns the children that r knows by name.
func (k *Key) Named(r Release) []*Key {
	var named []*Key
	for _, child := range k.Children {
		if child.Name != AnyItem && child.Name != AnyKey && child.Releases().Has(r) {
			named = append(named, child)
		}
	}
	return named
}

// Accepts reports whether a value of the given kind is of type t. Null means unset, and always is.
func (t Type) Accepts(kind yamltree.Kind) bool {
	wanted := [...]Type{
		yamltree.Bool: Bool, yamltree.Int: Int | Number, yamltree.Float: Number,
		yamltree.String: String, yamltree.List: List, yamltree.Map: Object | Map,
	}
	return kind == yamltree.Null || t&(wanted[kind]|Any) != 0
}
