package lint

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
)

// The parts of SARIF 2.1.0 that a report fills.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Runs    []sarifRun `json:"runs"`
		Version string     `json:"version"`
	}
	sarifRun struct {
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
		Tool       struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Rules   []sarifRule `json:"rules"`
		Version string      `json:"version"`
	}
	sarifRule struct {
		ID finding.Rule `json:"id"`
	}
	sarifResult struct {
		Level     finding.Severity `json:"level"`
		Locations []sarifLocation  `json:"locations"`
		Message   struct {
			Text string `json:"text"`
		} `json:"message"`
		RuleID finding.Rule `json:"ruleId"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Column int `json:"startColumn"`
				Line   int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// WriteSARIF prints the findings as SARIF 2.1.0, from the given version of volbridge.
func (r Report) WriteSARIF(w io.Writer, version string) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	rules := []sarifRule{}
	for _, f := range r.findings {
		if rule := (sarifRule{f.Rule}); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
		run.Results = append(run.Results, sarifResultOf(f))
	}
	run.Tool.Driver = sarifDriver{Name: "volbridge", Rules: rules, Version: version}
	return writeJSON(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Runs: []sarifRun{run}, Version: "2.1.0"})
}

func sarifResultOf(f finding.Finding) sarifResult {
	uri := url.URL{Path: filepath.ToSlash(f.File)}
	if filepath.IsAbs(f.File) {
		uri.Scheme = "file"
	}
	var location sarifLocation
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.Line, location.Physical.Region.Column = f.Line, f.Column

	result := sarifResult{Level: f.Severity, Locations: []sarifLocation{location}, RuleID: f.Rule}
	// In a SARIF message, square brackets make a link.
	result.Message.Text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(f.Message + "\n" + f.Remedy)
	return result
}
