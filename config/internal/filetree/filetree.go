// Package filetree reads the files that other files refer to, and never one outside the directories that it was given.
package filetree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"k8s.io/utils/lru"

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
	// names holds the name of each root by its ID, and resolved where each really is.
	names    map[string]string
	resolved map[string]bool
	// given holds the files that were put, by where they really are.
	given map[string]*yamltree.File
	// recent holds the files that were last opened, by ID.
	recent *lru.Cache
}

type root struct {
	name string
	// isShallow marks the directory of a named file. A path may lead below it, but it is not searched there.
	isShallow bool
}

// RecentFiles is how many parsed files are worth their memory, which is some fifty times their size.
const RecentFiles = 64

// New returns the tree of the given paths: each directory, and the directory of each file.
// The paths "" and "-" add nothing.
func New(paths ...string) *Tree {
	// With no working directory, relative names stay as they are.
	workDir, _ := os.Getwd()
	t := &Tree{workDir: workDir, names: map[string]string{}, resolved: map[string]bool{}, given: map[string]*yamltree.File{}, recent: lru.New(RecentFiles)}
	seen := map[root]bool{}
	for _, path := range paths {
		if path == "" || path == "-" {
			continue
		}
		r := root{name: filepath.Clean(path)}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			r = root{name: filepath.Dir(path), isShallow: true}
		}
		if !seen[r] {
			seen[r] = true
			t.add(r)
		}
	}
	return t
}

// Add makes a directory part of the tree.
func (t *Tree) Add(dir string) { t.add(root{name: filepath.Clean(dir)}) }

func (t *Tree) add(r root) {
	id := t.ID(r.name)
	if resolved, err := filepath.EvalSymlinks(id); err == nil {
		t.roots, t.resolved[resolved] = append(t.roots, r), true
		t.names[id] = cmp.Or(t.names[id], r.name)
	}
}

// Upwards yields a path and then each directory above it.
func Upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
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
	id := t.ID(path)
	for dir := range Upwards(id) {
		if name, ok := t.names[dir]; ok {
			return filepath.Join(name, id[len(dir):]), true
		}
	}
	return "", false
}

// RealID returns what is the same for a file and each symbolic link to it.
func (t *Tree) RealID(name string) string {
	if resolved, err := filepath.EvalSymlinks(t.ID(name)); err == nil {
		return resolved
	}
	return t.ID(name)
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
	for dir := range Upwards(resolved) {
		if t.resolved[dir] {
			return os.Stat(resolved)
		}
	}
	return nil, ErrOutside
}

// Put makes Open return a file that the caller has parsed, also for a link to it.
func (t *Tree) Put(file *yamltree.File) { t.given[t.RealID(file.Source.Name)] = file }

// Open parses a file of the tree. The error for broken text is a *yamltree.Error.
func (t *Tree) Open(path string) (*yamltree.File, error) {
	if len(t.given) > 0 {
		if file := t.given[t.RealID(path)]; file != nil {
			return file, nil
		}
	}
	if file, ok := t.recent.Get(t.ID(path)); ok {
		return file.(*yamltree.File), nil
	}
	data, err := t.Read(path)
	if err != nil {
		return nil, err
	}
	name, _ := t.Name(path)
	file, parseErr := yamltree.Parse(name, data)
	if parseErr != nil {
		return nil, parseErr
	}
	t.recent.Add(t.ID(path), file)
	return file, nil
}

// Read returns the bytes of a file of the tree.
func (t *Tree) Read(path string) ([]byte, error) {
	info, err := t.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	name, _ := t.Name(path)
	return yamltree.ReadFile(name)
}
