package linter

import (
	"strings"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

const (
	namesChart  = "this file names vCluster's chart, but its release and values are not checked"
	holdsValues = "this file seems to hold vCluster's values, but they are not checked"
)

func isTerraform(name string) bool {
	return strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tofu")
}

// passOver records a file in which nothing can be checked, with a warning if it is about vCluster all the same.
// The file is nil if it is no YAML.
func (l *linter) passOver(in input, file *yamltree.File) {
	text := words.Decoded(in.data)
	findings := unreadAt(in.Name, text, wrapper.ChartMentions(text), namesChart)
	if len(findings) == 0 && filetree.MayHoldValues(in.Name) {
		findings = unreadAt(in.Name, text, wrapper.ValuesMentions(text, file), holdsValues)
	}
	if len(findings) > 0 {
		l.record(verdict{name: in.Name, kind: wrapper.Bare, findings: findings})
	} else if !in.mayBeOther {
		l.noteOn(in.Name, "has no volbridge settings and no vCluster values")
	}
}

// unreadAt returns a warning at the first of lines, if there is any.
func unreadAt(name, text string, lines []int, message string) []finding.Finding {
	if len(lines) == 0 {
		return nil
	}
	cause := "it is a template, or no wrapper that volbridge knows"
	remedy := "render it and lint the result, or give its values file a release in " + installation.ProjectFile + " and ignore this rule here"
	if isTerraform(name) {
		cause, remedy = "Terraform is not supported", "keep the values in a YAML file, and give that file its release in "+installation.ProjectFile
	}
	line, all := lines[0], strings.Split("\n"+strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	return []finding.Finding{{
		File: name, Line: line, Column: len(all[line]) - len(strings.TrimLeft(all[line], " \t")) + 1,
		SourceLine: all[line], LineAbove: all[line-1], Rule: finding.UnreadValues, Severity: finding.Warning,
		Message: message + ": " + cause, Remedy: remedy,
	}}
}
