package linter

import (
	"fmt"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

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
