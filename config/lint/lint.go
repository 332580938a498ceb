// Package lint checks volbridge settings and vCluster values against the release that will read them.
package lint

import (
	"io"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/linter"
	"github.com/volbridge/volbridge/config/internal/target"
)

// Options says how to check.
type Options struct {
	// For names the release. It beats the one that a wrapper names.
	For catalog.Target
	// Merge checks the files as one, merged as Helm merges -f.
	Merge bool
	// SkipOthers treats named files like those found in a directory.
	SkipOthers bool
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Check checks files, and the files below directories that are recognisably settings or values.
// The error names the paths that could not be read; the report covers all others.
func Check(paths []string, options Options) (Report, error) {
	result, err := linter.Check(paths, linter.Options{
		For: target.Of(options.For), Merge: options.Merge, SkipOthers: options.SkipOthers, Stdin: options.Stdin,
	})
	return Report{Notes: result.Notes, findings: result.Findings, files: result.Files}, err
}

// Report is the result of a check. WriteJSON gives its findings to a program.
type Report struct {
	// Notes are no faults: which releases a file fits, and what had to be assumed.
	Notes []string

	findings []finding.Finding
	files    int
}

// Count returns the number of errors and of warnings.
func (r Report) Count() (errs, warnings int) { return finding.Count(r.findings) }
