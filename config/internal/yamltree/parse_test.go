package yamltree

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	helmyaml "sigs.k8s.io/yaml"
)

func mustParse(t testing.TB, text string) *File {
	t.Helper()
	file, err := Parse("f", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return file
}

// TestParseAgreesWithHelm compares the reader with the library that Helm reads values with.
func TestParseAgreesWithHelm(t *testing.T) {
	texts := []string{
		"a: &x {b: 1, c: 2}\nd:\n  <<: *x\n  b: 3",
		"a: &x {b: 1}\nd:\n  b: 3\n  <<: *x",
		"a: &x {b: 1}\nc: &y {b: 2, e: 4}\nd:\n  <<: [*x, *y]",
		"a: {b: 1}\na: {c: 2}",
		"yes: 1\n2: 2\n'<<': 3",
		"a: |\n  text\nb: >-\n  folded\n  text\n",
	}
	for _, scalar := range strings.Fields(`yes No ON off y N tRUE "yes" 'on' 010 0x1F 0o17 0b11 1_000 +1 -0 09 1.0 1.5 1e3 .5 5. 1.2.3
		1:30 2024-01-02 5Gi 18446744073709551615 0x1p2 Inf - _ ""`) {
		texts = append(texts, "a: ["+strings.Replace(scalar+" ", "- ", "-x", 1)+"]")
	}
	texts = append(texts, "a: !!str 1", `a: !!int "1"`, "a: [~, null]")
	for _, text := range texts {
		var want, got any
		if err := helmyaml.Unmarshal([]byte(text), &want); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		encoded, err := json.Marshal(mustParse(t, text).Documents[0].Plain())
		if err == nil {
			err = json.Unmarshal(encoded, &got)
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v (-Helm +ours):\n%s", text, err, diff)
		}
	}
}

func TestParseExplainsFaults(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for name, test := range map[string]struct{ text, want string }{
		"tab":                        {"a:\n  b: 1\n\tc: 2\n", "f:3:1: a tab indents"},
		"tab after spaces":           {"a:\n  b:\n  \tc: 2\n", "f:3:3: a tab indents"},
		"indentation":                {"top: 1\na:\n  b:\n    c: 1\n    d: 2\n   e: 3\n\n# note\nf: 4\n", "f:6:4: broken YAML"},
		"missing colon":              {"a:\n  b: 1\n  c\n  d: 2\n", "f:3:3: broken YAML: could not find expected ':'"},
		"open quote":                 {"a: 1\nb: \"x\nc: 2\nd: 3\n", "f:2:1: broken YAML"},
		"open bracket":               {"a: 1\nb: [x, y\nc: 2\nd: 3\n", "f:2:1: broken YAML"},
		"unknown anchor":             {"a: 1\nb: *x\nc: 2\n", "f:2:1: broken YAML: unknown anchor"},
		"template value":             {"a: 1\nb: {{ .Values.b }}\n", "f:2:4: {{ }} is a template"},
		"template in a value":        {"a: 1\nb: {{ .Values.b }}-x\n", "f:2:4: {{ }} is a template"},
		"template line":              {"a: 1\n{{- if .Values.b }}\nb: 2\n{{- end }}\n", "f:2:1: {{ }} is a template"},
		"template first":             {"{{ if .Values.b }}\n\n# note\nb: 2\n{{ end }}\n", "f:1:1: {{ }} is a template"},
		"no-break space":             {"a:\u00a01\nb: 2\n", "f:1:3: this is a no-break space"},
		"UTF-16 without a BOM":       {"a\x00:\x00", "f:1:2: YAML does not allow the control character U+0000, which UTF-16"},
		"not UTF-8 after a BOM":      {"\ufeffb: caf\xe9\n", "f:1:7: byte 0xe9 is not UTF-8"},
		"not UTF-8":                  {"a: 1\nb: caf\xe9\n", "f:2:7: byte 0xe9 is not UTF-8"},
		"control character":          {"a: 1\nb: \x1b[0m\n", "f:2:4: YAML does not allow the control character U+001B"},
		"invisible line break":       {"a: 1 # x\u2028b: 2\n", "f:1:9: U+2028 is an invisible line break"},
		"anchor in another document": {"a: &x 1\n---\nb: *x\n", `f:3:4: anchor "x" is in another document`},
		"cycle":                      {"a: &x\n  b: *x\n", `f:2:6: anchor "x" contains itself`},
		"merge of a scalar":          {"a:\n  <<: 1\n", "f:2:3: << takes a map"},
		"size":                       {strings.Repeat("#", maxBytes+1), "larger than 4 MiB"},
		"depth":                      {strings.Repeat("[", MaxDepth+2) + strings.Repeat("]", MaxDepth+2), "more than 100 levels"},
		"depth for the parser":       {strings.Repeat("[", 20000), "more than 100 levels"},
		"depth through aliases": {
			"a: &a " + strings.Repeat("[", 60) + strings.Repeat("]", 60) + "\nb: " + strings.Repeat("[", 60) + "*a" + strings.Repeat("]", 60),
			"more than 100 levels",
		},
		"long keys": {"? " + strings.Repeat("k", maxPathBytes+1) + "\n: 1", "longer than 2048 bytes"},
		"aliases":   {laughs, "aliases expand to more than 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse("f", []byte(test.text))
			if err == nil || !strings.Contains(err.Error(), test.want) || err.Remedy == "" {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestEmbeddedPositionsAreThoseOnDisk(t *testing.T) {
	for name, text := range map[string]string{
		"literal":       "values: | # note\n\n    a: 'é'\n    b:\n      key: 1\n",
		"indicator":     "values: |2\n    a: 1\n    b:\n      key: 1\n",
		"folded":        "values: >-\n  a: 1\n\n  b:\n    key: 1\n",
		"double quotes": `values: "a: \"\u00e9\\\\\"\nb:\n  key: 1\n"`,
		"wrapped":       "values: &v \"a: 1\\n\\\n  b:\\n\\\n  \\  key: 1\"\n",
		"single quotes": "values: 'a: ''x''\n\n  b: {key: 1}'\n",
	} {
		t.Run(name, func(t *testing.T) {
			file, err := ParseEmbedded(mustParse(t, text).Documents[0].Get("values"))
			if err != nil {
				t.Fatal(err)
			}
			entry, ok := file.Documents[0].Find(ParsePath("b.key"))
			pos := entry.Pos.OnDisk()
			if got := string([]rune(pos.LineText())[pos.Column-1:]); !ok || !strings.HasPrefix(got, "key: 1") {
				t.Errorf("%d:%d points at %q", pos.Line, pos.Column, got)
			}
		})
	}
}

func TestMerge(t *testing.T) {
	for _, test := range []struct{ layers, want string }{
		{"a: {b: 1, c: 2}\n---\na: {c: 3}", "a: {b: 1, c: 3}"},
		{"a: [1, 2]\n---\na: [3]", "a: [3]"},
		{"a: {b: 1}\n---\na: null\n---\na: {c: 2}", "a: {c: 2}"},
		{"a: 1\n---\nnull\n---\n{}", "a: 1"},
	} {
		if got := Merge(mustParse(t, test.layers).Documents...); !Equal(got, mustParse(t, test.want).Documents[0]) {
			t.Errorf("%q gave\n%s", test.layers, Format(got))
		}
	}
}
