package lint

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
)

// WriteJSON prints {"findings": [...]}.
func (r Report) WriteJSON(w io.Writer) error {
	return writeJSON(w, map[string][]finding.Finding{"findings": append([]finding.Finding{}, r.findings...)})
}

// WriteGitHub prints the findings as workflow commands, which GitHub Actions shows as annotations.
func (r Report) WriteGitHub(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var b strings.Builder
	for _, f := range r.findings {
		fmt.Fprintf(&b, "::%s file=%s,line=%d,col=%d,title=%s::%s\n",
			f.Severity, property.Replace(finding.Printable(filepath.ToSlash(f.File))), f.Line, f.Column, f.Rule,
			data.Replace(finding.Printable(f.Message)+"\n"+finding.Printable(f.Remedy)))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
