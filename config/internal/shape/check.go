package shape

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Misfit is an entry that a release does not accept.
type Misfit struct {
	// Rule is UnknownKey, WrongRelease, WrongType or WrongValue.
	Rule    finding.Rule
	Path    yamltree.Path
	Entry   yamltree.Entry
	Release Release
	// Key is nil for an unknown key.
	Key *Key
	// IsOneOfMany is set past the first misfits of a tree, where a suggestion is not worth its search.
	IsOneOfMany bool
}

// Check returns the outermost entries of root that release r does not accept.
func (k *Key) Check(root *yamltree.Node, r Release) []Misfit {
	return k.CheckAt(nil, root, r)
}

// CheckAt is Check for the value of k, which lies at path.
func (k *Key) CheckAt(path yamltree.Path, value *yamltree.Node, r Release) []Misfit {
	if value == nil {
		return nil
	}
	c := checker{release: r, path: slices.Clone(path)}
	c.value(k, yamltree.Entry{Pos: value.Pos, Value: value})
	return c.misfits
}

// Paths returns the path of each misfit.
func Paths(misfits []Misfit) []yamltree.Path {
	paths := make([]yamltree.Path, len(misfits))
	for i, m := range misfits {
		paths[i] = m.Path
	}
	return paths
}

type checker struct {
	release Release
	path    yamltree.Path
	misfits []Misfit
}

func (c *checker) report(rule finding.Rule, key *Key, entry yamltree.Entry) {
	const many = 1000
	c.misfits = append(c.misfits, Misfit{
		Rule: rule, Path: slices.Clone(c.path), Entry: entry, Release: c.release, Key: key, IsOneOfMany: len(c.misfits) >= many,
	})
}

func (c *checker) value(key *Key, entry yamltree.Entry) {
	form, value := key.In(c.release), entry.Value
	switch {
	case form.Type == 0 || form.Type&Any != 0:
	case !form.Type.Accepts(value.Kind):
		c.report(finding.WrongType, key, entry)
	case value.Is(yamltree.String):
		if value.Text != "" && len(form.Allowed) > 0 && !slices.Contains(form.Allowed, value.Text) {
			c.report(finding.WrongValue, key, entry)
		}
	case value.Is(yamltree.List):
		for i, item := range value.Items {
			c.path = append(c.path, yamltree.Step{Index: i, IsItem: true})
			c.value(key.Child(AnyItem), yamltree.Entry{Pos: item.Pos, Value: item})
			c.path = c.path.Parent()
		}
	default:
		for _, e := range value.Entries {
			c.path = append(c.path, yamltree.Step{Key: e.Key})
			c.entry(key, form, e)
			c.path = c.path.Parent()
		}
	}
}

func (c *checker) entry(parent *Key, form Form, entry yamltree.Entry) {
	named := parent.Child(entry.Key)
	if entry.Key == AnyItem || entry.Key == AnyKey {
		named = nil
	}
	switch {
	case named.Releases().Has(c.release):
		c.value(named, entry)
	case form.Type&Map != 0:
		c.value(parent.Child(AnyKey), entry)
	case named != nil:
		c.report(finding.WrongRelease, named, entry)
	default:
		c.report(finding.UnknownKey, nil, entry)
	}
}
