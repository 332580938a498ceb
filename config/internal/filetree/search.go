package filetree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Entry is a file that a search found.
type Entry struct {
	Name string
	// IsYAML is set for YAML and JSON, unless it is one of a chart's templates.
	IsYAML bool
	// LeadsOutside is set for a link to a file outside the tree, which must not be read.
	LeadsOutside bool
}

// Search lists the files below dir that may hold values or install a chart, which is all but prose.
// It follows links to files, not to directories.
func (t *Tree) Search(dir string) ([]Entry, error) { return t.search(root{name: dir}) }

// YAMLFiles lists the YAML and JSON files of the whole tree. It leaves out what cannot be read.
func (t *Tree) YAMLFiles() []string {
	var names []string
	seen := map[string]bool{}
	for _, r := range t.roots {
		entries, _ := t.search(r)
		for _, entry := range entries {
			if id := t.ID(entry.Name); entry.IsYAML && !entry.LeadsOutside && !seen[id] {
				names, seen[id] = append(names, entry.Name), true
			}
		}
	}
	return names
}

func (t *Tree) search(r root) ([]Entry, error) {
	var entries []Entry
	var errs []error
	// The separator makes the walk enter a root that is itself a link.
	start, templates := filepath.Clean(r.name)+string(filepath.Separator), ""
	_ = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error { // Errors are collected.
		isInTemplates := templates != "" && strings.HasPrefix(path, templates)
		switch {
		case err != nil:
			errs = append(errs, err)
		case entry.IsDir() && path != start && (r.isShallow || slices.Contains([]string{".git", "node_modules", ".terraform"}, entry.Name())):
			return filepath.SkipDir
		case entry.IsDir():
			if path != start && !isInTemplates && isTemplateDir(path) {
				templates = path + string(filepath.Separator)
			}
		case isProse(path):
		case entry.Type().IsRegular():
			entries = append(entries, Entry{Name: path, IsYAML: IsYAML(path) && !isInTemplates})
		default:
			info, err := t.Stat(path)
			leadsOutside := errors.Is(err, ErrOutside) && MayHoldValues(path)
			if leadsOutside || err == nil && info.Mode().IsRegular() {
				entries = append(entries, Entry{Name: path, IsYAML: IsYAML(path) && !isInTemplates, LeadsOutside: leadsOutside})
			}
		}
		return nil
	})
	return entries, errors.Join(errs...)
}

// IsYAML reports whether a file's name shows it to be YAML or JSON.
func IsYAML(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// IsForOtherTool reports whether a file's name shows it to be in a language that can install a chart, and that is not YAML.
func IsForOtherTool(path string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".hcl", ".gotmpl", ".tmpl", ".tpl", ".tftpl", ".j2", ".jsonnet", ".libsonnet", ".cue"}, strings.ToLower(filepath.Ext(path)))
}

// MayHoldValues reports whether a file's name shows it to be YAML, or in a language that makes YAML.
func MayHoldValues(path string) bool { return IsYAML(path) || IsForOtherTool(path) }

func isProse(path string) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc", ".txt", ".html"}, strings.ToLower(filepath.Ext(path)))
}

func isTemplateDir(dir string) bool {
	if filepath.Base(dir) != "templates" {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(dir), "Chart.yaml"))
	return err == nil
}
