package linter

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const stdinName = "<stdin>"

// tellingText recognises a file too broken to parse.
var tellingText = regexp.MustCompile(`(?m)^apiVersion: *["']?volbridge/|^\s*(toHost|fromHost|backingStore|hoststorageclasses):|^syncer:|^\s*chart: *["']?vcluster(-k8s|-k0s|-eks)?["']?\s*$`)

type input struct {
	name string
	data []byte
	// mayBeOther is set for a file that is checked only if it is recognised.
	mayBeOther bool
}

func inputs(paths []string, options Options) iter.Seq2[input, error] {
	return func(yield func(input, error) bool) {
		for _, path := range paths {
			if path == "-" {
				if !yield(readStdin(options)) {
					return
				}
				continue
			}
			names, mayBeOther := []string{path}, options.SkipOthers
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				mayBeOther = true
				if names, err = search(path); err != nil && !yield(input{}, err) {
					return
				}
			}
			for _, name := range names {
				data, err := yamltree.ReadFile(name)
				if !yield(input{name, data, mayBeOther}, err) {
					return
				}
			}
		}
	}
}

func readStdin(options Options) (input, error) {
	if options.Stdin == nil {
		return input{}, errors.New("there is no standard input to read")
	}
	data, err := yamltree.ReadAll(options.Stdin)
	return input{name: stdinName, data: data}, err
}

// search lists the YAML and JSON files below root. It follows links to files, not to directories.
func search(root string) ([]string, error) {
	var names []string
	var errs []error
	// The separator makes the walk enter a root that is itself a link.
	start := filepath.Clean(root) + string(filepath.Separator)
	_ = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error { // Errors are collected.
		switch {
		case err != nil:
			errs = append(errs, err)
		case entry.IsDir() && path != start && (entry.Name() == ".git" || entry.Name() == "node_modules" || isTemplateDir(path)):
			return filepath.SkipDir
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				names = append(names, path)
			}
		}
		return nil
	})
	return names, errors.Join(errs...)
}

func isTemplateDir(dir string) bool {
	if filepath.Base(dir) != "templates" {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(dir), "Chart.yaml"))
	return err == nil
}

// read returns what there is to check in a file.
func (l *linter) read(in input) []subject {
	file, err := yamltree.Parse(in.name, in.data)
	if err != nil {
		// Among other files, a template is for some other tool to render.
		if !in.mayBeOther || !err.IsTemplate() && (isNamedForUs(in.name) || tellingText.Match(in.data)) {
			l.report.Files++
			l.report.Findings = append(l.report.Findings, finding.Unreadable(err))
		}
		return nil
	}
	var subjects []subject
	for _, values := range wrapper.Find(file, l.parentOf(in.name)) {
		isOther := in.mayBeOther && values.Kind == wrapper.Bare && !isNamedForUs(in.name) && !vcluster.Recognises(yamltree.Merge(values.Layers...))
		if !isOther {
			subjects = append(subjects, subject{in.name, values})
		}
	}
	if len(subjects) > 0 {
		l.report.Files++
	} else if !in.mayBeOther {
		l.note(in.name, "has no volbridge settings and no vCluster values")
	}
	return subjects
}

func isNamedForUs(name string) bool { return filepath.Base(name) == "vcluster.yaml" }

func (l *linter) parentOf(name string) *wrapper.ParentChart {
	if name == stdinName {
		return nil
	}
	dir := filepath.Dir(name)
	parent, ok := l.parents[dir]
	if !ok {
		parent = wrapper.ReadParentChart(dir)
		l.parents[dir] = parent
	}
	return parent
}
