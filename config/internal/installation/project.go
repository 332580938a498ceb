package installation

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// ProjectFile says how the files below its directory are checked.
const ProjectFile = ".volbridge.yaml"

func projectKeys() *shape.Key {
	key := func(name string, t shape.Type, children ...*shape.Key) *shape.Key {
		return &shape.Key{Name: name, Forms: []shape.Form{{Releases: shape.Only(shape.Unversioned), Type: t}}, Children: children}
	}
	rule := key(shape.AnyItem, shape.String)
	for _, name := range finding.Rules() {
		rule.Forms[0].Allowed = append(rule.Forms[0].Allowed, string(name))
	}
	ignore := key("ignore", shape.List, rule)
	return key("", shape.Object, ignore, key("paths", shape.List, key(shape.AnyItem, shape.Object,
		key("match", shape.String), key("release", shape.String), key("merge", shape.List, key(shape.AnyItem, shape.String)), ignore)))
}

// Treatment is what a project file says of one file.
type Treatment struct {
	Release vcluster.Version
	// merge is nil unless it is given.
	merge  []listedFile
	Ignore []finding.Rule
	// IsNamed is set if a pattern with a release or a merge order matches the file, and not only its directory.
	IsNamed bool
}

type listedFile struct {
	id string
	at *yamltree.Node
}

// pathRule is an item of paths.
type pathRule struct {
	pattern []string
	Treatment
}

type project struct {
	// dir is an ID, and name is the file's as the user would spell it.
	dir, name string
	rules     []pathRule
}

// Projects finds the project file for each directory.
type Projects struct {
	tree *filetree.Tree
	// byDir holds, by ID, the nearest project of each directory, or nil.
	byDir map[string]*project
	// Findings are the faults of the project files that were read.
	Findings []finding.Finding
}

func newProjects(tree *filetree.Tree) *Projects {
	return &Projects{tree: tree, byDir: map[string]*project{}}
}

// Of returns how to treat a file. Later rules win, but the rules to ignore add up.
func (p *Projects) Of(name string) Treatment {
	var t Treatment
	if name == filetree.Stdin {
		return t
	}
	id := p.tree.ID(name)
	nearest := p.in(filepath.Dir(id))
	if nearest == nil {
		return t
	}
	relative, _ := filetree.Below(nearest.dir, id)
	steps := strings.Split(filepath.ToSlash(relative), "/")
	for _, rule := range nearest.rules {
		matches, isWhole := match(rule.pattern, steps)
		if !matches {
			continue
		}
		t.Ignore = append(t.Ignore, rule.Ignore...)
		t.IsNamed = t.IsNamed || isWhole && (!rule.Release.IsZero() || rule.merge != nil)
		if !rule.Release.IsZero() {
			t.Release = rule.Release
		}
		if rule.merge != nil {
			t.merge = rule.merge
		}
	}
	return t
}

// match reports whether a pattern matches a path or one of its directories. ** is any number of directories.
func match(pattern, steps []string) (matches, isWhole bool) {
	// reached[i] says that the pattern so far matches the first i steps.
	reached := make([]bool, len(steps)+1)
	reached[0] = true
	for _, part := range pattern {
		next := make([]bool, len(reached))
		for i := range next {
			if part == "**" {
				next[i] = i < len(steps) && (reached[i] || i > 0 && next[i-1])
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(part, steps[i-1]) // The pattern was checked when it was read.
			}
		}
		reached = next
	}
	return slices.Contains(reached, true), reached[len(steps)]
}

// in returns the project of a directory. The search goes up to the top of the tree, or to the working directory.
func (p *Projects) in(dir string) *project {
	if nearest, ok := p.byDir[dir]; ok {
		return nearest
	}
	name, isInTree := p.tree.Name(dir)
	if !isInTree {
		if name, isInTree = filetree.Below(p.tree.ID("."), dir); !isInTree {
			return nil
		}
	}
	nearest := p.read(dir, filepath.Join(name, ProjectFile))
	if nearest == nil && dir != filepath.Dir(dir) {
		nearest = p.in(filepath.Dir(dir))
	}
	p.byDir[dir] = nearest
	return nearest
}

// read returns nil if there is no such file. A file with a fault is reported, and has no effect.
func (p *Projects) read(dir, name string) *project {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	var data []byte
	if err == nil {
		data, err = yamltree.ReadFile(name)
	}
	if err != nil {
		p.Findings = append(p.Findings, finding.Finding{
			File: name, Line: 1, Column: 1, Rule: finding.Syntax, Severity: finding.Error, Message: "it cannot be read: " + err.Error(), Remedy: "make it a readable file",
		})
		return &project{dir: dir, name: name}
	}
	rules, faults := parseProject(dir, name, data)
	if p.Findings = append(p.Findings, faults...); len(faults) > 0 {
		rules = nil
	}
	return &project{dir, name, rules}
}

func parseProject(dir, name string, data []byte) ([]pathRule, []finding.Finding) {
	file, err := yamltree.Parse(name, data)
	if err != nil {
		return nil, []finding.Finding{finding.Unreadable(err)}
	}
	root, keys := yamltree.Merge(file.Documents...), projectKeys()
	faults := finding.Duplicates(root)
	for _, m := range keys.Check(root, shape.Unversioned) {
		faults = append(faults, keys.Explain(m, ProjectFile))
	}
	if len(faults) > 0 {
		return nil, faults
	}
	rules := []pathRule{{Treatment: Treatment{Ignore: rulesIn(root.Get("ignore"))}}}
	for i, item := range root.Get("paths").Elements() {
		fault := func(key, message, remedy string) {
			faults = append(faults, finding.At(root, yamltree.ParsePath("paths").Item(i).Key(key), finding.WrongValue, message, remedy))
		}
		rule, pattern := pathRule{Treatment: Treatment{Ignore: rulesIn(item.Get("ignore"))}}, item.Get("match").Scalar()
		if _, err := path.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) {
			fault("match", "match must be a path or a pattern below this directory, not "+finding.Quote(pattern), "write one such as clusters/*/values.yaml")
		} else if pattern = path.Clean(pattern); pattern != "." {
			rule.pattern = strings.Split(pattern, "/")
		}
		if release := item.Get("release"); release != nil {
			parsed, _ := target.Parse(release.Text) // Any fault leaves the version zero.
			if rule.Release = parsed.Version; rule.Release.IsZero() {
				fault("release", finding.Quote(release.Text)+" is no known release of vCluster", "write one such as vcluster@0.30, from "+vcluster.Oldest.String()+" on")
			}
		}
		if merge := item.Get("merge"); merge != nil {
			rule.merge = []listedFile{}
			for _, base := range merge.Items {
				rule.merge = append(rule.merge, listedFile{filepath.Join(dir, base.Scalar()), base})
			}
		}
		rules = append(rules, rule)
	}
	return rules, faults
}

func rulesIn(list *yamltree.Node) []finding.Rule {
	var rules []finding.Rule
	for _, item := range list.Elements() {
		rules = append(rules, finding.Rule(item.Scalar()))
	}
	return rules
}
