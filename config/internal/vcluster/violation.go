package vcluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Violation is a value that a chart's schema refuses.
type Violation struct {
	Path yamltree.Path
	Rule finding.Rule
	// Fault goes after the path in a sentence.
	Fault string
}

// judgedBySchema gives the chart's schema the last word on problems, which only a reading of it has found.
func (c Chart) judgedBySchema(problems []Problem, values *yamltree.Node) []Problem {
	effective := c.Effective(values)
	violations := c.Copy.Validate(effective)
	problems = slices.DeleteFunc(problems, func(p Problem) bool {
		isFromTables := p.Rule == finding.WrongRelease || p.Rule == finding.WrongValue && len(Keys().At(p.At).In(c.Release).Allowed) > 0
		return !isFromTables && !slices.ContainsFunc(violations, func(v Violation) bool { return v.explains(p) })
	})
	explained := len(problems)
	for _, v := range violations {
		entry, _ := effective.Find(v.Path)
		isUnfilled := IsUnfilled(entry.Key + entry.Value.Scalar())
		severity := finding.Error
		if isUnfilled || v.Rule == finding.MissingValue && c.HasOtherValues {
			severity = finding.Warning
		}
		if i := slices.IndexFunc(problems[:explained], v.explains); i >= 0 {
			if severity == finding.Error {
				problems[i].Severity = severity
			}
		} else if !isUnfilled || !c.IsTemplate {
			problems = append(problems, c.problemOf(v, severity, values, effective))
		}
	}
	return problems
}

func (v Violation) explains(p Problem) bool {
	shared := min(len(v.Path), len(p.At))
	return v.Rule != finding.MissingValue && slices.Equal(v.Path[:shared], p.At[:shared])
}

func (c Chart) problemOf(v Violation, severity finding.Severity, values, effective *yamltree.Node) Problem {
	remedy := "change it: Helm checks values against the chart's values.schema.json"
	if entry, _ := effective.Find(v.Path); entry.Value.Is(yamltree.Null) {
		v.Rule, remedy = finding.NullValue, "remove the key, or give it a value"
	}
	message := fmt.Sprintf("the schema of %s refuses these values: %s %s", c.Label, cmp.Or(v.Path.String(), "the file"), v.Fault)
	f := finding.At(values, v.Path, v.Rule, message, remedy)
	f.Severity = severity
	return Problem{Finding: f, At: v.Path, NeedsAuthor: v.Rule != finding.NullValue}
}
