// Package linter checks volbridge settings and vCluster values against the release that will read them.
package linter

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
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

// merge joins all settings into one subject, and all of vCluster's values into another.
func (l *linter) merge(subjects []subject) ([]subject, error) {
	hasSettings := slices.ContainsFunc(subjects, func(s subject) bool { return s.Kind == wrapper.Settings })
	settings, values := subject{}, subject{Values: wrapper.Values{Kind: wrapper.Bare}}
	for _, s := range subjects {
		into := &values
		if s.Kind == wrapper.Settings || hasSettings && s.Kind == wrapper.Bare && vcluster.IsOverlay(yamltree.Merge(s.Layers...), settingsv1.Keys()) {
			into = &settings
		}
		if !s.Version.IsZero() {
			if !into.Version.IsZero() && into.Version.Release() != s.Version.Release() && l.For.IsZero() {
				return nil, fmt.Errorf("cannot merge values for vcluster %s and %s: choose one with --for", into.Version, s.Version)
			}
			into.Version, into.ChartDistro = s.Version, s.ChartDistro
		}
		if into.name == "" {
			into.name = s.name
		} else if !strings.HasSuffix(into.name, s.name) {
			into.name += " + " + s.name
		}
		into.Layers, into.Findings = append(into.Layers, s.Layers...), append(into.Findings, s.Findings...)
		into.Notes, into.ParentKeys = append(into.Notes, s.Notes...), append(into.ParentKeys, s.ParentKeys...)
		into.HasOtherValues = into.HasOtherValues || s.HasOtherValues
	}
	return slices.DeleteFunc([]subject{settings, values}, func(s subject) bool { return len(s.Layers) == 0 }), nil
}

func (l *linter) check(s subject) {
	for _, note := range s.Notes {
		l.note(s.name, "%s", note)
	}
	findings := s.Findings
	if s.Kind == wrapper.Settings || s.Kind == wrapper.Bare && l.For.IsSettings {
		findings = append(findings, checkSettings(s)...)
	} else {
		findings = append(findings, l.checkValues(s)...)
	}
	for _, f := range findings {
		if f.File == "" {
			f.File, f.Line, f.Column = s.name, 1, 1
		}
		l.report.Findings = append(l.report.Findings, f)
	}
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

func checkSettings(s subject) []finding.Finding {
	_, findings := settingsv1.Decode(s.Layers...)
	if root := yamltree.Merge(s.Layers...); root.Get("apiVersion") == nil && !root.IsEmpty() {
		findings = append(findings, finding.New(root.Pos, yamltree.ParsePath("apiVersion"), finding.WrongValue,
			"apiVersion is missing, so this file would be read as vCluster values", `start it with "apiVersion: `+config.APIVersion+`"`))
	}
	return findings
}

func (l *linter) checkValues(s subject) []finding.Finding {
	var findings []finding.Finding
	var layers []*yamltree.Node
	for _, layer := range s.Layers {
		// Helm takes the last of two keys, so the file still installs.
		for _, f := range finding.Duplicates(layer) {
			findings = append(findings, finding.AsWarning(f))
		}
		if layer.Is(yamltree.Map) {
			layers = append(layers, layer)
		} else {
			findings = append(findings, finding.NotAMap(layer))
		}
	}
	values := yamltree.Merge(layers...)
	if l.For.IsZero() && !s.Version.IsZero() && s.Version.IsOlder() {
		return append(findings, finding.AsWarning(finding.New(values.Pos, nil, finding.UnknownRelease,
			fmt.Sprintf("these values are not checked: vcluster %s is older than the known releases, %s", s.Version, vcluster.Known()),
			"check them for the release that you will move to, with --for")))
	}
	chart := l.chartFor(s, values, finding.HasError(findings) || finding.HasError(s.Findings))
	for _, p := range chart.Check(values) {
		if s.Kind == wrapper.Bare {
			vcluster.PointAtSettings(&p, settingsv1.Keys())
		}
		findings = append(findings, p.Finding)
	}
	return append(findings, sidecar.Check(values, chart)...)
}

// chartFor picks the release to check against, and notes what is not plain from the file.
func (l *linter) chartFor(s subject, values *yamltree.Node, isBroken bool) vcluster.Chart {
	version := l.For.Version
	switch {
	case version.IsZero():
		version = s.Version
	case !s.Version.IsZero() && s.Version.Release() != version.Release():
		l.note(s.name, "names vcluster %s, but is checked for %s", s.Version, version)
	}
	chart := s.Chart(version)
	if chart.IsNewer {
		l.note(s.name, "vcluster %s is newer than the known releases, so it is checked as %s and unknown keys are warnings", version, vcluster.Newest)
	}
	if version.IsZero() {
		closest, fits := chart.Fit(values)
		chart.Release, chart.Label, chart.IsGuess = closest.Newest(), "vcluster "+closest.String(), true
		if fits && !isBroken {
			l.note(s.name, "fits %s", chart.Label)
		} else if !fits {
			l.note(s.name, "fits no release; the closest is %s", chart.Label)
		}
	}
	return chart
}
