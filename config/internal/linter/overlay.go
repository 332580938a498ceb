package linter

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/wrapper"
)

// checkOnBase checks a subject with whatever Helm is given before it.
func (l *linter) checkOnBase(s subject) {
	if listed := l.projects.of(s.name).merge; len(listed) > 0 && s.Kind != wrapper.Settings {
		s.Values = l.onListedBases(s, listed)
		l.record(l.check(s))
		return
	}
	base, isGuess, ok := l.finder.Base(s.Values)
	if !ok {
		l.record(l.check(s))
		return
	}
	joined := l.check(subject{s.name, wrapper.Join(base, s.Values)})
	if isGuess {
		// The file may as well be an alternative to its base, so only what is wrong either way is an error.
		alone := map[[2]string]bool{}
		for _, f := range l.check(s).findings {
			alone[[2]string{string(f.Rule), f.Path}] = f.Severity == finding.Error
		}
		for i, f := range joined.findings {
			if !alone[[2]string{string(f.Rule), f.Path}] {
				joined.findings[i].Severity = finding.Warning
			}
		}
		joined.findings = l.withoutThoseOf(base, joined.findings)
		joined.note("is checked on top of %s, by its name; %s can give another merge order", filepath.Base(base.Files[0]), projectFile)
	}
	l.record(joined)
}

// withoutThoseOf drops the findings that a base has on its own, where they are reported.
func (l *linter) withoutThoseOf(base wrapper.Values, findings []finding.Finding) []finding.Finding {
	own := map[[3]string]bool{}
	for _, f := range l.check(subject{base.Files[0], base}).findings {
		own[[3]string{f.File, string(f.Rule), f.Path}] = true
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return own[[3]string{f.File, string(f.Rule), f.Path}] })
}

// onListedBases puts the files that .volbridge.yaml lists beneath a subject. A file of the list itself gets those before it.
func (l *linter) onListedBases(s subject, listed []listedFile) wrapper.Values {
	var parts []wrapper.Values
	for _, base := range listed {
		if base.id == l.tree.ID(s.name) {
			break
		}
		values, fault := l.readListed(base)
		if fault != nil {
			s.Findings, s.HasOtherValues = append(s.Findings, *fault), true
		}
		for _, v := range values {
			l.markAsParts(s.name, wrapper.Subchart, v.Files...)
		}
		parts = append(parts, values...)
	}
	return wrapper.Join(append(parts, s.Values)...)
}

// readListed returns the values in a file that merge lists.
func (l *linter) readListed(base listedFile) ([]wrapper.Values, *finding.Finding) {
	file, err := l.tree.Open(base.id)
	if err == nil {
		return slices.DeleteFunc(l.finder.Find(file), func(v wrapper.Values) bool { return v.Kind == wrapper.Settings }), nil
	}
	fault := finding.New(base.at.Pos, nil, finding.UnreadValues, fmt.Sprintf("%s cannot be read: %v", finding.Quote(base.at.Text), err), "correct the path or the file")
	if errors.Is(err, filetree.ErrOutside) {
		fault.Severity, fault.Remedy = finding.Warning, "lint a directory that holds it too, or name one with --root"
	}
	return nil, &fault
}
