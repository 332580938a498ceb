package installation

import (
	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/wrapper"
)

// Parts knows the files that are a part of another's installation, and so are not judged on their own.
type Parts struct {
	tree *filetree.Tree
	// upTo holds, by ID, the greatest kind of a file's values that counts as a part.
	upTo map[string]wrapper.Kind
}

// NewParts returns a Parts that knows of none.
func NewParts(tree *filetree.Tree) Parts { return Parts{tree, map[string]wrapper.Kind{}} }

// Add records the parts of an installation.
func (p Parts) Add(in Installation) {
	mark := func(name string, upTo wrapper.Kind) {
		if id := p.tree.ID(name); id != p.tree.ID(in.Name) {
			p.upTo[id] = max(p.upTo[id], upTo)
		}
	}
	for _, name := range in.parts {
		mark(name, wrapper.Subchart)
	}
	if in.patchedFile != "" {
		mark(in.patchedFile, wrapper.Manifest)
	}
}

// Has reports whether a file's values of some kind are a part.
func (p Parts) Has(name string, kind wrapper.Kind) bool {
	return kind != wrapper.Settings && kind <= p.upTo[p.tree.ID(name)]
}
