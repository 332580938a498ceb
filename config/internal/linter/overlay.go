package linter

import (
	"path/filepath"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/wrapper"
)

// checkOnBase checks an installation, and allows for a base that is only a guess.
func (l *linter) checkOnBase(in installation.Installation) verdict {
	joined := l.check(in)
	if in.GuessedBase == nil {
		return joined
	}
	// The file may as well be an alternative to its base, so only what is wrong either way is an error.
	alone := map[[2]string]bool{}
	for _, f := range l.check(l.finder.Alone(in.Name, in.Own)).findings {
		alone[[2]string{string(f.Rule), f.Path}] = f.Severity == finding.Error
	}
	for i, f := range joined.findings {
		if !alone[[2]string{string(f.Rule), f.Path}] {
			joined.findings[i].Severity = finding.Warning
		}
	}
	joined.findings = l.withoutThoseOf(*in.GuessedBase, joined.findings)
	joined.note("is checked on top of %s, by its name; %s can give another merge order", filepath.Base(in.GuessedBase.Files[0]), installation.ProjectFile)
	return joined
}

// withoutThoseOf drops the findings that a base has on its own, where they are reported.
func (l *linter) withoutThoseOf(base wrapper.Values, findings []finding.Finding) []finding.Finding {
	own := map[[3]string]bool{}
	for _, f := range l.check(l.finder.Alone(base.Files[0], base)).findings {
		own[[3]string{f.File, string(f.Rule), f.Path}] = true
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return own[[3]string{f.File, string(f.Rule), f.Path}] })
}
