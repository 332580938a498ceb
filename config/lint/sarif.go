package lint

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
)

// WriteSARIF prints the findings as SARIF 2.1.0, from the given version of volbridge.
func (r Report) WriteSARIF(w io.Writer, version string) error {
	type object = map[string]any
	// In a SARIF message, square brackets make a link.
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	rules, results := []object{}, []object{}
	var seen []finding.Rule
	for _, f := range r.findings {
		if !slices.Contains(seen, f.Rule) {
			seen, rules = append(seen, f.Rule), append(rules, object{"id": f.Rule})
		}
		uri := url.URL{Path: filepath.ToSlash(f.File)}
		if filepath.IsAbs(f.File) {
			uri.Scheme = "file"
		}
		results = append(results, object{
			"ruleId":  f.Rule,
			"level":   f.Severity,
			"message": object{"text": escape.Replace(f.Message + "\n" + f.Remedy)},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uri.String()},
				"region":           object{"startLine": f.Line, "startColumn": f.Column},
			}}},
		})
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "volbridge", "version": version, "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	})
}
