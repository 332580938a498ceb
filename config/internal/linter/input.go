package linter

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// tellingText recognises a file too broken to parse.
var tellingText = regexp.MustCompile(`(?m)^apiVersion: *["']?volbridge/|^\s*(toHost|fromHost|backingStore|hoststorageclasses):|^syncer:|^\s*chart: *["']?vcluster(-k8s|-k0s|-eks)?["']?\s*$`)

type input struct {
	filetree.Entry
	data []byte
	// mayBeOther is set for a file that is checked only if it is recognised.
	mayBeOther bool
}

func (l *linter) inputs(paths []string) iter.Seq2[input, error] {
	return func(yield func(input, error) bool) {
		for _, path := range paths {
			if path == "-" {
				if !yield(l.readStdin()) {
					return
				}
				continue
			}
			entries, mayBeOther := []filetree.Entry{{Name: path, IsYAML: !filetree.IsForOtherTool(path)}}, l.SkipOthers
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				mayBeOther = true
				if entries, err = l.tree.Search(path); err != nil && !yield(input{}, err) {
					return
				}
			}
			for _, entry := range entries {
				in, err := input{Entry: entry, mayBeOther: mayBeOther}, error(nil)
				if !entry.LeadsOutside {
					in.data, err = yamltree.ReadFile(entry.Name)
				}
				if !yield(in, err) {
					return
				}
			}
		}
	}
}

func (l *linter) readStdin() (input, error) {
	if l.Stdin == nil {
		return input{}, errors.New("there is no standard input to read")
	}
	data, err := yamltree.ReadAll(l.Stdin)
	return input{Entry: filetree.Entry{Name: filetree.Stdin, IsYAML: true}, data: data}, err
}

// read returns what there is to check in a file. If there is nothing, it records why.
func (l *linter) read(in input) []installation.Installation {
	skipped := verdict{name: in.Name, kind: wrapper.Bare}
	switch {
	case filepath.Base(in.Name) == installation.ProjectFile:
		l.finder.Projects.Of(in.Name)
		return nil
	case in.LeadsOutside:
		skipped.note("is not checked: it is a link that leads outside the directories that were given")
		l.record(skipped)
		return nil
	case !in.IsYAML && (in.mayBeOther || isTerraform(in.Name) || wrapper.NamesChart(in.data) != 0):
		l.passOver(in)
		return nil
	}
	file, err := yamltree.Parse(in.Name, in.data)
	switch {
	case err == nil:
		found := l.installationsIn(file, in)
		if len(found) == 0 {
			l.passOver(in)
		}
		return found
	// Among other files, a template is for some other tool to render.
	case !in.mayBeOther || !err.IsTemplate() && (l.isNamedForUs(in.Name) || tellingText.Match(in.data)):
		skipped.findings, skipped.files = []finding.Finding{finding.Unreadable(err)}, []string{in.Name}
		l.record(skipped)
	default:
		l.passOver(in)
	}
	return nil
}

func (l *linter) installationsIn(file *yamltree.File, in input) []installation.Installation {
	var found []installation.Installation
	if l.Merge {
		for _, v := range l.finder.FindToMerge(file) {
			found = append(found, l.finder.Alone(in.Name, v))
		}
	} else {
		found = l.finder.In(file)
	}
	found = slices.DeleteFunc(found, func(i installation.Installation) bool {
		return in.mayBeOther && i.Own.Kind == wrapper.Bare && !vcluster.Recognises(yamltree.Merge(i.Own.Layers...)) && !l.isNamedForUs(in.Name)
	})
	for i := range found {
		l.parts.Add(found[i])
		if file.Source.HelmTitle != "" && found[i].Kind != wrapper.Settings && isOnDisk(in.Name) {
			title := finding.HelmTitle(file)
			found[i].Findings = append(slices.Clip(found[i].Findings), title)
			found[i].Own.Findings = append(slices.Clip(found[i].Own.Findings), title)
		}
	}
	return found
}

// isOnDisk tells a file that Helm may be given from the output of a command.
func isOnDisk(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func (l *linter) isNamedForUs(name string) bool {
	return filepath.Base(name) == "vcluster.yaml" || l.finder.Projects.Of(name).IsNamed
}

func isTerraform(name string) bool {
	return strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tofu")
}

// passOver records a file in which nothing can be checked, with a warning if it installs vCluster all the same.
func (l *linter) passOver(in input) {
	v := verdict{name: in.Name, kind: wrapper.Bare}
	line := wrapper.NamesChart(in.data)
	switch {
	case line != 0:
		cause, remedy := "it is a template, or no wrapper that volbridge knows", "render it and lint the result, or give its values file a release in "+installation.ProjectFile
		if isTerraform(in.Name) {
			cause, remedy = "Terraform is not supported", "keep the values in a YAML file, and give that file its release in "+installation.ProjectFile
		}
		lines := strings.Split("\n"+strings.ReplaceAll(words.Decoded(in.data), "\r\n", "\n"), "\n")
		v.findings = []finding.Finding{{
			File: in.Name, Line: line, Column: len(lines[line]) - len(strings.TrimLeft(lines[line], " \t")) + 1,
			SourceLine: lines[line], LineAbove: lines[line-1], Rule: finding.UnreadValues, Severity: finding.Warning,
			Message: "this file names vCluster's chart, but its release and values are not checked: " + cause, Remedy: remedy,
		}}
	case !in.mayBeOther:
		v.note("has no volbridge settings and no vCluster values")
	default:
		return
	}
	l.record(v)
}
