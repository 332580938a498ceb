// Package yamltree reads YAML as Helm does, keeps every position, and writes
// changed trees back with the comments and layout of their source.
//
// Trees are immutable: an edit returns a new tree that shares what it left alone.
package yamltree

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Kind is the JSON type of a value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

// Node is a value, with aliases and merge keys resolved. A nil Node reads as null.
type Node struct {
	Kind Kind
	// Text is a scalar's value in canonical form: "true" for yes, "16" for 0x10.
	Text    string
	Items   []*Node
	Entries []Entry
	// Shadowed holds the entries that a later one with the same key replaced.
	Shadowed []Entry
	// remarks are printed as comments after a map's entries.
	remarks []Remark
	Pos     Pos

	// raw is what was parsed at Pos. Once edited, it gives only the style.
	raw    *yaml.Node
	edited bool
}

// Entry is one key of a map. Pos is the key's, and ties the entry to its comments.
type Entry struct {
	Key   string
	Pos   Pos
	Value *Node
}

// Remark is a comment, optionally followed by an entry that is commented out.
type Remark struct {
	Text  string
	Entry Entry
}

// NewString returns a string.
func NewString(text string) *Node { return &Node{Kind: String, Text: text} }

// NewBool returns a boolean.
func NewBool(value bool) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(value)} }

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// NewMap returns a map.
func NewMap(entries ...Entry) *Node { return &Node{Kind: Map, Entries: entries} }

// Is reports whether n is of the given kind.
func (n *Node) Is(kind Kind) bool {
	if n == nil {
		return kind == Null
	}
	return n.Kind == kind
}

// Scalar returns a scalar's text, and "" for anything else.
func (n *Node) Scalar() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Elements returns a list's items, and nothing for anything else.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Fields returns a map's entries, and nothing for anything else.
func (n *Node) Fields() []Entry {
	if n == nil {
		return nil
	}
	return n.Entries
}

// IsTrue reports whether n is true, or the string "true".
func (n *Node) IsTrue() bool { return n.Scalar() == "true" }

// IsEmpty reports whether n is null, "", [] or {}.
func (n *Node) IsEmpty() bool {
	return n == nil || n.Text == "" && len(n.Items) == 0 && len(n.Entries) == 0
}

// IsAnchored reports whether the source gives n a name for aliases to use.
func (n *Node) IsAnchored() bool { return n != nil && !n.edited && n.raw != nil && n.raw.Anchor != "" }

// IsQuoted reports whether the source has n in quotes.
func (n *Node) IsQuoted() bool { return n != nil && n.raw != nil && isQuoted(n.raw) }

// Get returns the value at a dotted path of plain keys, or nil if it is absent or null.
func (n *Node) Get(dotted string) *Node {
	for key, more := "", dotted != ""; more && n != nil; {
		key, dotted, more = strings.Cut(dotted, ".")
		entry, _ := n.child(Step{Key: key})
		n = entry.Value
	}
	if n.Is(Null) {
		return nil
	}
	return n
}

// Find returns the entry at path. A list item is an entry with no key.
// Where the path ends early it returns the last entry on the way, with no value.
func (n *Node) Find(path Path) (Entry, bool) {
	entry := Entry{Value: n}
	if n != nil {
		entry.Pos = n.Pos
	}
	for _, step := range path {
		next, ok := entry.Value.child(step)
		if !ok {
			entry.Value = nil
			return entry, false
		}
		entry = next
	}
	return entry, true
}

func (n *Node) child(step Step) (Entry, bool) {
	if step.IsItem {
		if step.Index >= len(n.Elements()) {
			return Entry{}, false
		}
		return Entry{Pos: n.Items[step.Index].Pos, Value: n.Items[step.Index]}, true
	}
	if i := n.indexOf(step.Key); i >= 0 {
		return n.Entries[i], true
	}
	return Entry{}, false
}

func (n *Node) indexOf(key string) int {
	return slices.IndexFunc(n.Fields(), func(e Entry) bool { return e.Key == key })
}

// Equal reports whether a and b hold the same values in the same order.
func Equal(a, b *Node) bool {
	if a == b {
		return true
	}
	if a.Is(Null) || b.Is(Null) {
		return a.Is(Null) && b.Is(Null)
	}
	return a.Kind == b.Kind && a.Text == b.Text &&
		slices.EqualFunc(a.Items, b.Items, Equal) &&
		slices.EqualFunc(a.Entries, b.Entries, func(x, y Entry) bool { return x.Key == y.Key && Equal(x.Value, y.Value) })
}
