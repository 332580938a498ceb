// Package finding describes one fault in a file.
package finding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// Severity says whether a finding fails the check.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault, at its place in the file on disk.
type Finding struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Path is dotted from the root of the values, with [0] for list items.
	Path     string   `json:"path"`
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy"`
	// SourceLine is the text of the line, and LineAbove that of the one before it.
	SourceLine string `json:"-"`
	LineAbove  string `json:"-"`
}

// New returns an error at pos.
func New(pos yamltree.Pos, path yamltree.Path, rule Rule, message, remedy string) Finding {
	pos = pos.OnDisk()
	f := Finding{
		Line: pos.Line, Column: pos.Column, SourceLine: pos.LineText(),
		LineAbove: yamltree.Pos{Source: pos.Source, Line: pos.Line - 1}.LineText(),
		Path:      path.String(), Rule: rule, Severity: Error, Message: message, Remedy: remedy,
	}
	if pos.Source != nil {
		f.File = pos.Source.Name
	}
	return f
}

// At returns an error at the key that path names in root, or at the last one on the way to it.
func At(root *yamltree.Node, path yamltree.Path, rule Rule, message, remedy string) Finding {
	entry, _ := root.Find(path)
	return New(entry.Pos, path, rule, message, remedy)
}

// NotAMap reports values that are a list or a scalar.
func NotAMap(values *yamltree.Node) Finding {
	return New(values.Pos, nil, WrongType, "values must be a map", `write "key: value" pairs`)
}

// Unreadable reports a source that could not be parsed.
func Unreadable(err *yamltree.Error) Finding {
	rule := Syntax
	if err.OverLimit {
		rule = OverLimit
	}
	return New(err.Pos, nil, rule, err.Message, err.Remedy)
}

// HelmTitle warns of the line that `helm get values` prints first. Helm takes it for a key.
func HelmTitle(file *yamltree.File) Finding {
	f := New(yamltree.Pos{Source: file.Source, Line: 1, Column: 1}, nil, UnknownKey,
		"Helm reads the title "+Quote(file.Source.HelmTitle)+" as a key, which vCluster refuses from 0.20",
		"remove the line; helm get values -o yaml leaves it out")
	f.SourceLine = file.Source.HelmTitle
	return AsWarning(f)
}

// AsWarning returns f as a warning.
func AsWarning(f Finding) Finding {
	f.Severity = Warning
	return f
}

// String returns the finding on one line that is safe to print.
func (f Finding) String() string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprintf(":%d:%d", f.Line, f.Column)
	}
	return words.Printable(fmt.Sprintf("%s: %s: %s", place, f.Message, f.Remedy))
}

// HasError reports whether any of findings is an error.
func HasError(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}

// Count returns the number of errors and of warnings.
func Count(findings []Finding) (errs, warnings int) {
	for _, f := range findings {
		if f.Severity == Error {
			errs++
		}
	}
	return errs, len(findings) - errs
}

// AsError returns the errors among findings as one, a line each, or nil if there are none.
func AsError(findings ...Finding) error {
	var errs []error
	for _, f := range Sorted(findings) {
		if f.Severity == Error {
			errs = append(errs, errors.New(f.String()))
		}
	}
	return errors.Join(errs...)
}

// Sorted returns findings by file and position, each once.
func Sorted(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	seen := make(map[Finding]bool, len(findings))
	return slices.DeleteFunc(findings, func(f Finding) bool {
		isRepeat := seen[f]
		seen[f] = true
		return isRepeat
	})
}

// IsAtOrBelow reports whether f is about path, or something inside it.
func (f Finding) IsAtOrBelow(path yamltree.Path) bool {
	rest, ok := strings.CutPrefix(f.Path, path.String())
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
