// Package linter checks volbridge settings and vCluster values against the release that will read them.
package linter

import (
	"errors"
	"fmt"
	"io"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/helmchart"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
)

// Options is lint.Options, which describes the fields.
type Options struct {
	For        target.Target
	Merge      bool
	SkipOthers bool
	Stdin      io.Reader
	Root       string
	Chart      string
}

// Report is the result of a check.
type Report struct {
	Findings []finding.Finding
	// Notes are no faults: which releases a file fits, and what had to be assumed.
	Notes []string
	// Files counts the files that had something to check.
	Files int
	// Formats names the releases that they were checked for.
	Formats []string
}

// Check checks files, and the files below directories that are recognisably settings or values.
// The error names the paths that could not be read; the report covers all others.
func Check(paths []string, options Options) (Report, error) {
	if err := filetree.CheckRoot(options.Root); err != nil {
		return Report{}, err
	}
	if options.Chart != "" && options.For.IsSettings {
		return Report{}, fmt.Errorf("a chart judges vCluster's values, not %s", options.For)
	}
	chart, err := helmchart.Load(options.Chart, options.For.Version)
	if err != nil {
		return Report{}, err
	}
	tree := filetree.New(append([]string{options.Root}, paths...)...)
	l := &linter{Options: options, copy: chart, tree: tree, finder: installation.NewFinder(wrapper.NewFinder(tree)), parts: installation.NewParts(tree)}
	if chart != nil {
		v := verdict{name: options.Chart}
		for _, note := range chart.Notes {
			v.note("%s", note)
		}
		l.record(v)
	}
	var errs []error
	var pending []wrapper.Values
	for in, err := range l.inputs(paths) {
		if err != nil {
			errs = append(errs, err)
			continue
		}
		for _, found := range l.read(in) {
			if options.Merge {
				pending = append(pending, found.Own)
			} else {
				l.record(l.checkOnBase(found))
			}
		}
	}
	merged, err := l.merge(pending)
	for _, in := range merged {
		l.record(l.check(in))
	}
	return l.report(), errors.Join(append(errs, err)...)
}

type linter struct {
	Options
	// copy is the chart that Options names, or nil.
	copy     *vcluster.Copy
	tree     *filetree.Tree
	finder   *installation.Finder
	parts    installation.Parts
	verdicts []verdict
}
