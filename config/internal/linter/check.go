package linter

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/helmvalues"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/rules"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func (l *linter) check(s installation.Installation) verdict {
	v := verdict{name: s.Name, kind: s.Own.Kind, files: s.Files}
	for _, note := range s.Notes {
		v.note("%s", note)
	}
	if s.Kind == wrapper.Settings || s.Kind == wrapper.Bare && l.For.IsSettings {
		v.findings, v.format = checkSettings(s), config.APIVersion
	} else {
		v.findings = l.checkValues(s, &v)
	}
	v.findings = slices.Concat(s.Findings, v.findings)
	if s.IsUnrendered {
		// The keys of a template's branches stand side by side, and may never meet.
		v.findings = slices.DeleteFunc(v.findings, func(f finding.Finding) bool {
			return slices.Contains([]finding.Rule{finding.DuplicateKey, finding.NullValue, finding.Conflict, finding.ClassesBothWays, finding.NoEffect}, f.Rule)
		})
	}
	for i, f := range v.findings {
		if f.File == "" {
			v.findings[i].File, v.findings[i].Line, v.findings[i].Column = s.Name, 1, 1
		}
	}
	return v
}

func checkSettings(s installation.Installation) []finding.Finding {
	_, findings := settingsv1.Decode(s.Layers...)
	if root := yamltree.Merge(s.Layers...); root.Get("apiVersion") == nil && !root.IsEmpty() {
		findings = append(findings, finding.New(root.Pos, yamltree.ParsePath("apiVersion"), finding.WrongValue,
			"apiVersion is missing, so this file would be read as vCluster values", `start it with "apiVersion: `+config.APIVersion+`"`))
	}
	return findings
}

func (l *linter) checkValues(s installation.Installation, v *verdict) []finding.Finding {
	s.Version = s.Release()
	var findings []finding.Finding
	// The versions of Helm differ on later documents, and on nulls in the defaults of a chart on disk.
	helmsDiffer := l.copy != nil
	for i, layer := range s.Layers {
		if s.IsLaterDocument(i) && !layer.IsEmpty() {
			helmsDiffer = true
			findings = append(findings, finding.AsWarning(finding.New(layer.Pos, nil, finding.LaterDocument,
				"Helm 3 reads only the first document of a values file, and so ignores this one; Helm 4 merges them all", "join the documents, or give each a file of its own")))
		}
		// Helm takes the last of two keys, so the file still installs.
		for _, f := range finding.Duplicates(layer) {
			findings = append(findings, finding.AsWarning(f))
		}
		if !layer.Is(yamltree.Map) {
			findings = append(findings, finding.NotAMap(layer))
		}
	}
	values := s.Given(helmvalues.Helm4)
	if l.For.IsZero() && l.copy == nil && !s.Version.IsZero() && s.Version.IsOlder() {
		return append(findings, finding.AsWarning(finding.New(values.Pos, nil, finding.UnknownRelease,
			fmt.Sprintf("these values are not checked: vcluster %s is older than the known releases, %s", s.Version, vcluster.Known()),
			"check them for the release that you will move to, with --for")))
	}
	chart := l.chartFor(s, v, values, finding.HasError(findings) || finding.HasError(s.Findings))
	v.format = chart.Label
	withHelm4 := checkFor(s, chart)
	if !helmsDiffer {
		return append(findings, withHelm4...)
	}
	chart.Helm = helmvalues.Helm3
	withHelm3 := checkFor(s, chart)
	return slices.Concat(findings, markOwn(withHelm4, withHelm3, helmvalues.Helm4), markOwn(withHelm3, withHelm4, helmvalues.Helm3))
}

func checkFor(s installation.Installation, chart vcluster.Chart) []finding.Finding {
	var findings []finding.Finding
	values := s.Given(chart.Helm)
	for _, p := range rules.Check(chart, values) {
		if s.Kind == wrapper.Bare {
			vcluster.PointAtSettings(&p, settingsv1.Keys())
		}
		findings = append(findings, p.Finding)
	}
	return append(findings, rules.Sidecar(chart, values)...)
}

// markOwn names the version of Helm in each of its findings that the other does not have. It gives those that both have once.
func markOwn(own, others []finding.Finding, helm helmvalues.Helm) []finding.Finding {
	isShared := map[[2]string]bool{}
	for _, f := range others {
		isShared[[2]string{f.Path, f.Message}] = true
	}
	var marked []finding.Finding
	for _, f := range own {
		if !isShared[[2]string{f.Path, f.Message}] {
			f.Message += " (with " + helm.String() + ")"
		} else if helm == helmvalues.Helm3 {
			continue
		}
		marked = append(marked, f)
	}
	return marked
}

// chartFor picks the release to check against, and notes what is not plain from the file.
func (l *linter) chartFor(s installation.Installation, v *verdict, values *yamltree.Node, isBroken bool) vcluster.Chart {
	if l.copy != nil {
		chart := s.Chart(l.copy.Version).With(l.copy)
		if !s.Version.IsZero() && (l.copy.Version.IsZero() || !s.Version.IsSameMinor(l.copy.Version)) {
			v.note("names vcluster %s, but is checked for %s", s.Version, chart.Label)
		}
		return chart
	}
	version := l.For.Version
	switch {
	case version.IsZero():
		version = s.Version
	case !s.Version.IsZero() && s.Version.Release() != version.Release():
		v.note("names vcluster %s, but is checked for %s", s.Version, version)
	}
	chart := s.Chart(version)
	if chart.IsNewer {
		v.note("vcluster %s is newer than the known releases, so it is checked as %s and unknown keys are warnings; --chart checks it by its own chart", version, vcluster.Newest)
	}
	if version.IsZero() {
		closest, fits := rules.Fit(chart, values)
		chart.Release, chart.Label, chart.IsGuess = closest.Newest(), "vcluster "+closest.String(), true
		if fits && !isBroken {
			v.note("fits %s", chart.Label)
		} else if !fits {
			v.note("fits no release; the closest is %s", chart.Label)
		}
	}
	return chart
}
