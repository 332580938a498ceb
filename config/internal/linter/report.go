package linter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/words"
)

// maxFindings bounds the output for one file.
const maxFindings = 1000

// verdict is what was found in one installation, or in a file that has none.
type verdict struct {
	name     string
	kind     wrapper.Kind
	findings []finding.Finding
	notes    []string
	// files were checked for format, which may be empty.
	files  []string
	format string
}

func (v *verdict) note(format string, args ...any) {
	v.notes = append(v.notes, words.Printable(v.name+": "+fmt.Sprintf(format, args...)))
}

func (l *linter) record(v verdict) {
	l.verdicts = append(l.verdicts, v)
}

func (l *linter) report() Report {
	report := Report{Findings: l.finder.Projects.Findings}
	files, notes := map[string]bool{}, map[string]bool{}
	for _, v := range l.verdicts {
		if l.parts.Has(v.name, v.kind) {
			continue
		}
		report.Findings = append(report.Findings, slices.DeleteFunc(v.findings, l.isIgnored)...)
		for _, note := range v.notes {
			if !notes[note] {
				report.Notes, notes[note] = append(report.Notes, note), true
			}
		}
		for _, name := range v.files {
			files[l.tree.ID(name)] = true
		}
		if v.format != "" && !slices.Contains(report.Formats, v.format) {
			report.Formats = append(report.Formats, v.format)
		}
	}
	report.Files = len(files)
	slices.Sort(report.Formats)
	report.limit()
	return report
}

var ignoreComment = regexp.MustCompile(`(?:^|\s)(?:#|//)\s*volbridge:ignore\s+([a-z-]+(?:\s*,\s*[a-z-]+)*)`)

// isIgnored reports whether .volbridge.yaml, or a comment on the finding's line or alone above it, turns its rule off.
func (l *linter) isIgnored(f finding.Finding) bool {
	ignores := func(line string, mustBeAlone bool) bool {
		if !strings.Contains(line, "volbridge:ignore") {
			return false
		}
		line = strings.TrimSpace(line)
		match := ignoreComment.FindStringSubmatch(line)
		return match != nil && (!mustBeAlone || strings.HasPrefix(line, match[0])) &&
			slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), string(f.Rule))
	}
	return ignores(f.SourceLine, false) || ignores(f.LineAbove, true) || slices.Contains(l.finder.Projects.Of(f.File).Ignore, f.Rule)
}

// limit sorts the findings, and keeps maxFindings for each file, errors first.
func (r *Report) limit() {
	findings := finding.Sorted(r.Findings)
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	counts := map[string]int{}
	r.Findings = finding.Sorted(slices.DeleteFunc(findings, func(f finding.Finding) bool {
		if counts[f.File]++; counts[f.File] == maxFindings+1 {
			r.Notes = append(r.Notes, words.Printable(fmt.Sprintf("%s: only %d of its findings are shown", f.File, maxFindings)))
		}
		return counts[f.File] > maxFindings
	}))
}
