// Package lint checks volbridge settings and vCluster values against the release that will read them.
package lint

import (
	"io"
	"strings"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/linter"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/words"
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
	// Root is one more directory in which references are followed, besides those of the paths. It may be empty.
	Root string
	// Chart is a directory or an archive with vCluster's chart, whose schema and defaults then judge all values. It may be empty.
	Chart string
}

// Check checks files, and the files below directories that are recognisably settings or values.
// The error names the paths that could not be read; the report covers all others.
func Check(paths []string, options Options) (Report, error) {
	result, err := linter.Check(paths, linter.Options{
		For: target.Of(options.For), Merge: options.Merge, SkipOthers: options.SkipOthers, Stdin: options.Stdin,
		Root: options.Root, Chart: options.Chart,
	})
	return Report{Notes: result.Notes, findings: result.Findings, files: result.Files, formats: result.Formats}, err
}

// Report is the result of a check. WriteJSON gives its findings to a program.
type Report struct {
	// Notes are no faults: which releases a file fits, and what had to be assumed.
	Notes []string

	findings []finding.Finding
	files    int
	formats  []string
}

// Count returns the number of errors and of warnings.
func (r Report) Count() (errs, warnings int) { return finding.Count(r.findings) }

// Summary says how many files were checked, and for which releases.
func (r Report) Summary() string {
	if r.files == 0 {
		return "0 files checked: found no volbridge settings and no vCluster values that can be read"
	}
	summary := plural(r.files, "file") + " checked"
	if len(r.formats) > 0 {
		// The formats are sorted, so vCluster need be named only once.
		summary += ", for " + strings.ReplaceAll(strings.Join(r.formats, ", "), ", vcluster ", ", ")
	}
	return words.Printable(summary)
}
