// Package filetree reads the files that other files refer to, and never one outside the directories that it was given.
package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Stdin is the name of standard input, which lies in no directory.
const Stdin = "<stdin>"

// Why a file is not read.
var (
	ErrOutside = errors.New("it lies outside the directories that were given")
	ErrMissing = errors.New("there is no such file")
)

// Tree is the directories that may be read.
type Tree struct {
	workDir string
	roots   []root
	// parsed holds, by ID, the files that have been referred to or put.
	parsed map[string]*yamltree.File
}

type root struct {
	name, id, resolved string
	// isShallow marks the directory of a named file. A path may lead below it, but it is not searched there.
	isShallow bool
}

// New returns the tree of the given paths: each directory, and the directory of each file.
// The paths "" and "-" add nothing.
func New(paths ...string) *Tree {
	// With no working directory, relative names stay as they are.
	workDir, _ := os.Getwd()
	t := &Tree{workDir: workDir, parsed: map[string]*yamltree.File{}}
	seen := map[root]bool{}
	for _, path := range paths {
		if path == "" || path == "-" {
			continue
		}
		r := root{name: filepath.Clean(path)}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			r = root{name: filepath.Dir(path), isShallow: true}
		}
		if seen[r] {
			continue
		}
		seen[r] = true
		r.id = t.ID(r.name)
		if resolved, err := filepath.EvalSymlinks(r.id); err == nil {
			r.resolved = resolved
			t.roots = append(t.roots, r)
		}
	}
	return t
}

// CheckRoot refuses a path that was given as a further directory, and is none. It accepts "".
func CheckRoot(path string) error {
	if info, err := os.Stat(path); path != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("the root %s is no directory", path)
	}
	return nil
}

// ID returns what is the same for each spelling of a path.
func (t *Tree) ID(name string) string {
	if filepath.IsAbs(name) || name == Stdin {
		return filepath.Clean(name)
	}
	return filepath.Join(t.workDir, name)
}

// Below returns path as seen from dir, if it is dir or lies below it.
func Below(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// Name returns a path as the user would spell it, if the path lies in the tree. It does not touch the disk.
func (t *Tree) Name(path string) (string, bool) {
	for _, r := range t.roots {
		if relative, ok := Below(r.id, t.ID(path)); ok {
			return filepath.Join(r.name, relative), true
		}
	}
	return "", false
}

// Stat describes a file or directory of the tree. A link must stay inside it.
func (t *Tree) Stat(path string) (fs.FileInfo, error) {
	if _, ok := t.Name(path); !ok {
		return nil, ErrOutside
	}
	resolved, err := filepath.EvalSymlinks(t.ID(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	} else if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(t.roots, func(r root) bool { _, ok := Below(r.resolved, resolved); return ok }) {
		return nil, ErrOutside
	}
	return os.Stat(resolved)
}

// Put makes Open return a file that the caller has parsed.
func (t *Tree) Put(file *yamltree.File) { t.parsed[t.ID(file.Source.Name)] = file }

// Open parses a file of the tree, once. The error for broken text is a *yamltree.Error.
func (t *Tree) Open(path string) (*yamltree.File, error) {
	if file := t.parsed[t.ID(path)]; file != nil {
		return file, nil
	}
	info, err := t.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	name, _ := t.Name(path)
	data, err := yamltree.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, parseErr := yamltree.Parse(name, data)
	if parseErr != nil {
		return nil, parseErr
	}
	t.Put(file)
	return file, nil
}
