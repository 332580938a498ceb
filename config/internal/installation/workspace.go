package installation

import (
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Workspace is the files that a command may change, and the tree in which others may depend on them.
type Workspace struct {
	*wrapper.Workspace
	finder *Finder
}

// Open parses files that are to be changed. The tree is their directories, root unless it is empty, and
// the directory of a project file that holds for them.
func Open(root string, texts ...wrapper.Text) (*Workspace, error) {
	files, err := wrapper.Open(root, texts...)
	if err != nil {
		return nil, err
	}
	w := &Workspace{files, NewFinder(files.Finder)}
	added := map[*project]bool{}
	for _, file := range w.Files {
		if file.Source.Name == filetree.Stdin {
			continue
		}
		if p := w.finder.Projects.in(filepath.Dir(w.Tree().ID(file.Source.Name))); p != nil && !added[p] {
			added[p] = true
			w.Tree().Add(filepath.Dir(p.name))
		}
	}
	return w, finding.AsError(w.finder.Projects.Findings...)
}

// Merged is Finder.Merged.
func (w *Workspace) Merged(parts []wrapper.Values) Installation { return w.finder.Merged(parts) }

// Installations returns every installation in the tree that one of the Files is a part of. Those that
// the Files make come first. Patches are layers of their own, so that they can be written.
func (w *Workspace) Installations() []Installation {
	var found []Installation
	parts := NewParts(w.Tree())
	for file := range w.everyFile {
		made, _ := w.finder.In(file)
		for _, in := range made {
			parts.Add(in)
			isForOtherChart := in.Own.Kind == wrapper.Bare && !w.IsNamed(in.Name) && vcluster.IsForeign(yamltree.Merge(in.Own.Layers...))
			if isForOtherChart || !slices.ContainsFunc(in.Files, w.IsNamed) {
				continue
			}
			in.Values = in.AsLayers()
			found = append(found, in)
		}
	}
	// A wrapper that one overlay patches may be used as it is by another.
	return slices.DeleteFunc(found, func(in Installation) bool { return in.Own.Kind != wrapper.Manifest && parts.Has(in.Name, in.Own.Kind) })
}

func (w *Workspace) everyFile(yield func(*yamltree.File) bool) {
	for _, file := range w.Files {
		if !yield(file) {
			return
		}
	}
	for _, name := range w.Tree().YAMLFiles() {
		file, err := w.Tree().Open(name)
		if err == nil && !slices.Contains(w.Files, file) && filepath.Base(name) != ProjectFile && !yield(file) {
			return
		}
	}
}
