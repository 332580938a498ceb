package linter

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"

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
				if err != nil && entry.Name != path && !filetree.MayHoldValues(entry.Name) {
					l.noteOn(entry.Name, "is not checked: "+err.Error())
					continue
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
	switch {
	case filepath.Base(in.Name) == installation.ProjectFile:
		l.finder.Projects.Of(in.Name)
		return nil
	case in.LeadsOutside:
		l.noteOn(in.Name, "is not checked: it is a link that leads outside the directories that were given")
		return nil
	case !in.IsYAML && (in.mayBeOther || isTerraform(in.Name) || len(wrapper.ChartMentions(words.Decoded(in.data))) > 0):
		l.passOver(in, nil)
		return nil
	}
	file, err := yamltree.Parse(in.Name, in.data)
	switch {
	case err == nil:
		found, unread := l.installationsIn(file, in)
		if len(found)+len(unread) == 0 {
			l.passOver(in, file)
			return nil
		}
		text := words.Decoded(in.data)
		unread = append(unread, unreadAt(in.Name, text, wrapper.InUnknownObjects(file, wrapper.ChartMentions(text)), namesChart)...)
		if len(unread) > 0 {
			// Being a part of another's values does not get these read.
			l.record(verdict{name: in.Name, findings: unread})
		}
		return found
	// Among other files, a template is for some other tool to render.
	case !in.mayBeOther || !err.IsTemplate() && (l.isNamedForUs(in.Name) || tellingText.Match(in.data)):
		l.record(verdict{name: in.Name, kind: wrapper.Bare, findings: []finding.Finding{finding.Unreadable(err)}, files: []string{in.Name}})
	default:
		l.passOver(in, nil)
	}
	return nil
}

func (l *linter) noteOn(name, text string) {
	v := verdict{name: name, kind: wrapper.Bare}
	v.note("%s", text)
	l.record(v)
}

func (l *linter) installationsIn(file *yamltree.File, in input) (found []installation.Installation, unread []finding.Finding) {
	if l.Merge {
		for _, v := range l.finder.FindToMerge(file) {
			found = append(found, l.finder.Alone(in.Name, v))
		}
	} else {
		found, unread = l.finder.In(file)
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
	return found, unread
}

// isOnDisk tells a file that Helm may be given from the output of a command.
func isOnDisk(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func (l *linter) isNamedForUs(name string) bool {
	return filepath.Base(name) == "vcluster.yaml" || l.finder.Projects.Of(name).IsNamed
}
