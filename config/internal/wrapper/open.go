package wrapper

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// Text is the content of a named file. The name "-" is standard input.
type Text struct {
	Name string
	Data []byte
}

// Workspace is the files that a command may change. Those that they refer to are only read.
type Workspace struct {
	*Finder
	Files []*yamltree.File
}

// Open parses files that are to be changed. References are followed within their directories, and within root
// unless it is empty.
func Open(root string, texts ...Text) (*Workspace, error) {
	if err := filetree.CheckRoot(root); err != nil {
		return nil, err
	}
	paths := []string{root}
	for _, text := range texts {
		paths = append(paths, text.Name)
	}
	tree := filetree.New(paths...)
	w := &Workspace{Finder: NewFinder(tree)}
	for _, text := range texts {
		name := text.Name
		if name == "-" {
			name = filetree.Stdin
		}
		if slices.ContainsFunc(w.Files, func(file *yamltree.File) bool { return tree.RealID(file.Source.Name) == tree.RealID(name) }) {
			return nil, fmt.Errorf("%s is named twice, perhaps through a link", name)
		}
		if filetree.IsForOtherTool(name) && len(ChartMentions(words.Decoded(text.Data))) > 0 {
			return nil, fmt.Errorf("%s installs vCluster, but is not YAML: give the values file that it reads", name)
		}
		file, err := yamltree.Parse(name, text.Data)
		if err != nil {
			return nil, finding.AsError(finding.Unreadable(err))
		}
		tree.Put(file)
		w.Files = append(w.Files, file)
	}
	return w, nil
}

// IsNamed reports whether a file is one of those that may be changed.
func (w *Workspace) IsNamed(name string) bool {
	return slices.ContainsFunc(w.Files, func(file *yamltree.File) bool { return file.Source.Name == name })
}
