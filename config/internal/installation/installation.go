// Package installation works out what one Helm release of vCluster is given: its layers in order, its release, and
// who else shares them. lint, migrate and inject all take that from here.
package installation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/helmvalues"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Installation is one Helm release, or one set of volbridge's settings.
type Installation struct {
	// Values has all layers, those of the bases first.
	wrapper.Values
	// Name is the file that makes it: a wrapper, an overlay or plain values.
	Name string
	// Own is what that file gives, without the bases.
	Own wrapper.Values
	// GuessedBase is the base, if only the files' names say that it is one.
	GuessedBase *wrapper.Values
	// Declared is the release that the project file gives. It may be zero.
	Declared vcluster.Version

	// patchedFile holds the wrapper or the parent chart's values that an overlay changes.
	patchedFile string
	// parts are the files that mean nothing without the rest.
	parts []string
}

// Release returns the release that the wrapper names, or else the project file. It may be zero.
func (in Installation) Release() vcluster.Version { return cmp.Or(in.Version, in.Declared) }

// Finder finds the installations in the files of one tree.
type Finder struct {
	*wrapper.Finder
	Projects *Projects
}

// NewFinder returns a Finder that takes layers from as far as values reaches.
func NewFinder(values *wrapper.Finder) *Finder {
	return &Finder{values, newProjects(values.Tree())}
}

// In returns the installations that a file makes, each on top of its bases, and warns of the patches that it could not apply.
func (f *Finder) In(file *yamltree.File) (found []Installation, unread []finding.Finding) {
	name := file.Source.Name
	for _, v := range f.Find(file) {
		found = append(found, f.onBases(f.Alone(name, v)))
	}
	overlays, unread := f.FindOverlays(file)
	for _, v := range overlays {
		in := f.Alone(name, v)
		in.patchedFile, in.Own.Files = v.Files[0], append(slices.Clip(v.Files), name)
		in.Values = in.Own
		found = append(found, f.onBases(in))
	}
	return found, unread
}

// Alone returns the installation of some values with nothing beneath them.
func (f *Finder) Alone(name string, v wrapper.Values) Installation {
	return Installation{Values: v, Name: name, Own: v, Declared: f.Projects.Of(name).Release, parts: slices.Clip(v.Files)}
}

// Merged returns the installation that is given each of parts in turn, as with Helm's -f.
func (f *Finder) Merged(parts []wrapper.Values) Installation {
	all := wrapper.Join(f.Unreferenced(parts)...)
	in := f.Alone(all.Files[0], all)
	for _, part := range parts {
		in.Declared = cmp.Or(f.Projects.Of(part.Files[0]).Release, in.Declared)
	}
	return in
}

func (f *Finder) onBases(in Installation) Installation {
	if in.Kind == wrapper.Settings {
		return in
	}
	if listed := f.Projects.Of(in.Name).merge; listed != nil {
		return f.onListedBases(in, listed)
	}
	if base, isGuess, ok := f.Base(in.Own); ok {
		in.Values = wrapper.Join(base, in.Own)
		if isGuess {
			in.GuessedBase = &base
		}
	}
	return in
}

// onListedBases puts the files that the project file lists beneath an installation. A file of the list itself gets those before it.
func (f *Finder) onListedBases(in Installation, listed []listedFile) Installation {
	var bases []wrapper.Values
	for _, base := range listed {
		if f.Tree().RealID(base.id) == f.Tree().RealID(in.Name) {
			break
		}
		file, err := f.Tree().Open(base.id)
		if err != nil {
			bases = append(bases, wrapper.Values{Findings: []finding.Finding{unreadBase(base, err)}, HasOtherValues: true})
			continue
		}
		for _, v := range f.Find(file) {
			if v.Kind != wrapper.Settings {
				bases, in.parts = append(bases, v), append(in.parts, v.Files...)
			}
		}
	}
	in.Values = wrapper.Join(append(bases, in.Own)...)
	return in
}

func unreadBase(base listedFile, err error) finding.Finding {
	fault := finding.New(base.at.Pos, nil, finding.UnreadValues, fmt.Sprintf("%s cannot be read: %v", finding.Quote(base.at.Text), err), "correct the path or the file")
	if errors.Is(err, filetree.ErrOutside) {
		fault.Severity, fault.Remedy = finding.Warning, "lint a directory that holds it too, or name one with --root"
	}
	return fault
}

// Given returns the merge of the layers that a version of Helm reads. It leaves out those that are no map.
func (in Installation) Given(helm helmvalues.Helm) *yamltree.Node {
	// Helm 4 merges a file's documents first, so a null in one of them that the next replaces hides nothing of other files.
	var files []*yamltree.Node
	for i, layer := range in.Layers {
		if !in.FollowsInFile(i) {
			files = append(files, nil)
		}
		if layer.Is(yamltree.Map) && (helm == helmvalues.Helm4 || !in.IsLaterDocument(i)) {
			files[len(files)-1] = yamltree.Merge(files[len(files)-1], layer)
		}
	}
	return yamltree.Merge(files...)
}
