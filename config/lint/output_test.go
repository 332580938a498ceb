package lint

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/volbridge/volbridge/config/internal/finding"
)

func TestText(t *testing.T) {
	var out strings.Builder
	report := check(t, "vcluster@0.30", "{global: {a: 日本},\n\n serviceCIDR: 日本,\tpro: 1}")
	if err := report.WriteText(&out, false); err != nil {
		t.Fatal(err)
	}
	want := `<stdin>:3:19: error: pro must be true or false, not the number 1 [wrong-type]
   3 |  serviceCIDR: 日本,\tpro: 1}
     |                      ^
     = use true or false

1 error and 0 warnings in 1 file
1 file checked, for vcluster 0.30
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTextCutsALongLineAroundTheCaret(t *testing.T) {
	var out strings.Builder
	filler := strings.Repeat("x", 500)
	if err := check(t, "vcluster@0.30", "{serviceCIDR: "+filler+", pro: 1, global: "+filler+"}").WriteText(&out, false); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out.String(), "\n")
	if caret := strings.Index(lines[2], "^"); len(lines[1]) > 200 || !strings.HasPrefix(lines[1][caret:], "pro: 1") {
		t.Errorf("got\n%s", out.String())
	}
}

func TestUsersTextStaysText(t *testing.T) {
	report := Report{findings: []finding.Finding{{
		File: "a,b: c.yaml", Line: 1, Column: 2, Rule: "unknown-key", Severity: "error",
		Message: "100%\n::stop-commands::x \x1b[2J", Remedy: "see [a](b)", SourceLine: "\u202e",
	}}}
	var text, github, sarif strings.Builder
	for _, err := range []error{report.WriteText(&text, false), report.WriteGitHub(&github), report.WriteSARIF(&sarif, "v1")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if strings.ContainsAny(text.String(), "\x1b\u202e") || strings.Contains(text.String(), "\n::") {
		t.Errorf("text is %q", text.String())
	}
	if want := `::error file=a%2Cb%3A c.yaml,line=1,col=2,title=unknown-key::100%25\n::stop-commands::x \x1b[2J%0Asee [a](b)` + "\n"; github.String() != want {
		t.Errorf("got  %qwant %q", github.String(), want)
	}
	for _, want := range []string{`"version": "2.1.0"`, `"uri": "./a,b:%20c.yaml"`, `see \\[a\\](b)`, `"startColumn": 2`, `"level": "error"`} {
		if !json.Valid([]byte(sarif.String())) || !strings.Contains(sarif.String(), want) {
			t.Errorf("SARIF lacks %s:\n%s", want, sarif.String())
		}
	}
}

func TestJSON(t *testing.T) {
	for text, want := range map[string]string{
		"pro: true": `{"findings":[],"filesChecked":1,"checkedFor":["vcluster0.30"]}`,
		"pro: 1": `{"findings":[{"file":"<stdin>","line":1,"column":1,"path":"pro","rule":"wrong-type","severity":"error",` +
			`"message":"promustbetrueorfalse,notthenumber1","remedy":"usetrueorfalse"}],"filesChecked":1,"checkedFor":["vcluster0.30"]}`,
	} {
		var out strings.Builder
		err := check(t, "vcluster@0.30", text).WriteJSON(&out)
		if got := strings.Join(strings.Fields(out.String()), ""); err != nil || got != want {
			t.Errorf("got %v %s, want %s", err, got, want)
		}
	}
}
