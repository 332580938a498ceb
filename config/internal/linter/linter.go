// Package linter checks volbridge settings and vCluster values against the release that will read them.
package linter

import (
	"errors"
	"fmt"
	"io"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/wrapper"
)

// maxFindings bounds the output for one file.
const maxFindings = 1000

// Options is lint.Options, which describes the fields.
type Options struct {
	For        target.Target
	Merge      bool
	SkipOthers bool
	Stdin      io.Reader
}

// Report is the result of a check.
type Report struct {
	Findings []finding.Finding
	// Notes are no faults: which releases a file fits, and what had to be assumed.
	Notes []string
	// Files counts the files that had something to check.
	Files int
}

// Check checks files, and the files below directories that are recognisably settings or values.
// The error names the paths that could not be read; the report covers all others.
func Check(paths []string, options Options) (Report, error) {
	l := &linter{Options: options, parents: map[string]*wrapper.ParentChart{}}
	var errs []error
	var pending []subject
	for in, err := range inputs(paths, options) {
		if err != nil {
			errs = append(errs, err)
			continue
		}
		subjects := l.read(in)
		if options.Merge {
			pending = append(pending, subjects...)
			continue
		}
		for _, s := range subjects {
			l.check(s)
		}
	}
	merged, err := l.merge(pending)
	for _, s := range merged {
		l.check(s)
	}
	l.report.Findings = finding.Sorted(l.limit(finding.Sorted(l.report.Findings)))
	return l.report, errors.Join(append(errs, err)...)
}

type linter struct {
	Options
	parents map[string]*wrapper.ParentChart
	report  Report
}

// subject is values, with the name of the file or files that they come from.
type subject struct {
	name string
	wrapper.Values
}

func (l *linter) note(name, format string, args ...any) {
	l.report.Notes = append(l.report.Notes, finding.Printable(name+": "+fmt.Sprintf(format, args...)))
}

// limit keeps maxFindings for each file, errors first.
func (l *linter) limit(findings []finding.Finding) []finding.Finding {
	var kept []finding.Finding
	counts := map[string]int{}
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		for _, f := range findings {
			if f.Severity != severity {
				continue
			}
			if counts[f.File]++; counts[f.File] <= maxFindings {
				kept = append(kept, f)
			} else if counts[f.File] == maxFindings+1 {
				l.note(f.File, "only %d of its findings are shown", maxFindings)
			}
		}
	}
	return kept
}
