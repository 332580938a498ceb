package yamltree

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func set(path, value string) func(*Node) *Node {
	return func(n *Node) *Node { return n.With(ParsePath(path), NewString(value)) }
}

func rename(from, to string) func(*Node) *Node {
	return func(n *Node) *Node {
		entry, _ := n.Find(ParsePath(from))
		return Arrange(n, n.Without(ParsePath(from)).WithEntry(ParsePath(to), entry))
	}
}

func TestPrint(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		edit func(*Node) *Node
		want string
	}{
		"untouched text stays as it is": {
			"# title\n\na:\n    b:   [1,2]   # odd\n\n    c:\n    - x\n    # d: off\n\ne: >\n  # text\n# end\n", set("a.z", "new"),
			"# title\n\na:\n    b:   [1,2]   # odd\n\n    c:\n    - x\n    # d: off\n    z: new\n\ne: >\n  # text\n# end\n",
		},
		"a value takes its comments and its place along": {
			"first: 1\n# about old\nold:\n  # about key\n  key: | # header\n    text\nlast: 2\n", rename("old.key", "new.deep.key"),
			"first: 1\nnew:\n  # about old\n  deep:\n    # about key\n    key: | # header\n      text\nlast: 2\n",
		},
		"a # in quotes is text": {
			"a: {b: 'x # y', c: \"\\\" # z\"} # real\n", set("a.d", "e"),
			"a: # real\n  b: 'x # y'\n  c: \"\\\" # z\"\n  d: e\n",
		},
		"an alias stays while its anchor does": {
			"a: &x {k: v}\nb: *x\n", set("c", "d"),
			"a: &x {k: v}\nb: *x\nc: d\n",
		},
		"and is written out once it does not": {
			"a: &x\n  k: v\nb: *x\n", set("a.k", "w"),
			"a:\n  k: w\nb:\n  k: v\n",
		},
		"an anchor outlives one that it used": {
			"a: &x 1\nb: &y {k: *x}\nc: *y\n", set("a", "z"),
			"a: z\nb: &y\n  k: 1\nc: *y\n",
		},
		"blank lines that are text": {"a: |+\n\nb: 1\n", set("b", "x"), "a: |+\n\nb: x\n"},
		"a key given twice stays twice": {
			"a: 1\nb: 2\na: 3\n", set("b", "x"),
			"a: 1\nb: x\na: 3\n",
		},
		"other documents": {
			"---\na: 1\n...\n---\n# empty\n---\nb:   2\n", set("a", "x"),
			"---\na: x\n...\n---\n# empty\n---\nb:   2\n",
		},
		"a document on its marker's line": {"--- {a: 1} # note\n", set("a", "x"), "---\na: x # note\n"},
		"JSON stays JSON":                 {`{"a": [1, "<"]}`, set("b", "c"), "{\n  \"a\": [\n    1,\n    \"<\"\n  ],\n  \"b\": \"c\"\n}\n"},
		"BOM and CRLF":                    {"\ufeffa: 1\r\n", set("b", "c"), "a: 1\r\nb: c\r\n"},
		"UTF-16":                          {"\xff\xfea\x00:\x00 \x001\x00", set("a", "b"), "a: b\n"},
		"the title of helm get values":    {"USER-SUPPLIED VALUES:\na: 1\n", set("a", "x"), "a: x\n"},
		"a remark cannot become a value": {
			"a: 1\n",
			func(n *Node) *Node {
				return n.WithRemarks(Remark{Text: "one\nb: 2", Entry: Entry{Key: "k\nc", Value: NewString("x\ny")}})
			},
			"a: 1\n# one b: 2\n# \"k\\nc\": |-\n#   x\n#   y\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := mustParse(t, test.text)
			documents := slices.Clone(file.Documents)
			documents[0] = test.edit(documents[0])
			got, err := file.Print(documents)
			if diff := cmp.Diff(test.want, string(got)); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestStringsSurviveFormat(t *testing.T) {
	for _, text := range []string{
		"", "yes", "null", "1e3", "010", "1.2.3", "a: b", "a #b", "- a", "*a", "<<", "--flag=a,b", " a", "a ", "a\n", "\na", "a\n\n",
		"a\n  b", " a\nb", "a\n  \n", "\x1b", "\u2028", "é", "{{ a }}", "---", "a\n---\nb",
	} {
		value := NewMap(Entry{Key: text, Value: NewList(NewString(text))}, Entry{Key: "last", Value: NewString(text)})
		if printed := Format(value); !Equal(mustParse(t, printed).Documents[0], value) {
			t.Errorf("%q is printed as\n%s", text, printed)
		}
	}
}

// touchAll marks every map and list as edited, so that the printer must build all of them anew.
func touchAll(n *Node) *Node {
	items, entries := slices.Clone(n.Items), slices.Clone(n.Entries)
	for i := range items {
		items[i] = touchAll(items[i])
	}
	for i := range entries {
		entries[i].Value = touchAll(entries[i].Value)
	}
	switch n.Kind {
	case List:
		return n.WithItems(items)
	case Map:
		return n.WithEntries(entries)
	}
	return n
}

// FuzzParse checks that a fault has a position, and that whatever is read can be printed again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"# a\na: &x # b\n  - {b: 'c''d', e: [f]} # c\n  - - |+\n      g\n\n  # d\nh: *x\n",
		"a:\n  <<: {b: 1}\n  ? c\n  : \"d\n    e\"\n---\n- k: >2\n     l\n  m: !!str\n",
		"\xff\xfea\x00:\x00", "a: {{ b }}", "a:\n\tb", `{"a": "b: c\n"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("f", data)
		if err != nil {
			if err.Pos.Line < 1 || err.Pos.Column < 1 || !strings.HasPrefix(err.Error(), "f:") {
				t.Fatalf("%v has no position", err)
			}
			return
		}
		var documents []*Node
		for _, document := range file.Documents {
			documents = append(documents, touchAll(document))
		}
		if _, err := file.Text(documents); err != nil {
			t.Fatal(err)
		}
	})
}
