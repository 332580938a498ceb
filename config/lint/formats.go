package lint

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/words"
)

// WriteJSON prints {"findings": [...], "filesChecked": N, "checkedFor": [...]}.
func (r Report) WriteJSON(w io.Writer) error {
	return writeJSON(w, struct {
		Findings     []finding.Finding `json:"findings"`
		FilesChecked int               `json:"filesChecked"`
		CheckedFor   []string          `json:"checkedFor"`
	}{append([]finding.Finding{}, r.findings...), r.files, append([]string{}, r.formats...)})
}

// WriteGitHub prints the findings as workflow commands, which GitHub Actions shows as annotations.
func (r Report) WriteGitHub(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var b strings.Builder
	for _, f := range r.findings {
		fmt.Fprintf(&b, "::%s file=%s,line=%d,col=%d,title=%s::%s\n",
			f.Severity, property.Replace(words.Printable(filepath.ToSlash(f.File))), f.Line, f.Column, f.Rule,
			data.Replace(words.Printable(f.Message)+"\n"+words.Printable(f.Remedy)))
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
