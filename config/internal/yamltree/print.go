package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

var errUnprintable = errors.New("the result cannot be written within the limits on a file, or without changing a value")

// Print returns the file with documents in place of its own, in UTF-8 and with its own line ends.
// Documents beyond the file's own are added at the end.
func (f *File) Print(documents []*Node) ([]byte, error) {
	text, err := f.Text(documents)
	if err != nil {
		return nil, err
	}
	if title := f.Source.HelmTitle; title != "" {
		text = strings.Replace(text, "# "+title+"\n", "", 1)
	}
	return []byte(strings.ReplaceAll(text, "\n", f.Source.newline)), nil
}

// Text is Print with plain line ends. What was not edited keeps its text, and comments
// follow their keys. JSON stays JSON unless it gains remarks. The text is read back before it is
// returned, so a fault in printing is an error and never a changed value.
func (f *File) Text(documents []*Node) (string, error) {
	if slices.Equal(documents, f.Documents) {
		return strings.Join(f.Source.lines, "\n") + "\n", nil
	}
	if len(documents) == 1 && !hasRemarks(documents[0]) && f.isJSON() {
		var out bytes.Buffer
		if err := json.Indent(&out, appendJSON(nil, documents[0]), "", "  "); err == nil && readsAs(out.String(), documents) {
			return out.String() + "\n", nil
		}
	}
	l := newLayout(f)
	for _, mayCopy := range []bool{true, false} {
		if text := printFile(l, f.Documents, documents, mayCopy); readsAs(text, documents) {
			return text, nil
		}
	}
	return "", errUnprintable
}

// Extract returns n as a document of its own, with the comments inside the entry at holder.
func (f *File) Extract(holder Pos, n *Node) (string, error) {
	l := newLayout(f)
	start, end := 1, 1
	if s, ok := l.spans[holder]; ok {
		start, end = holder.Line+1, l.footEnd(s.last)+1
	}
	for _, mayCopy := range []bool{true, false} {
		if text := strings.Join(printDocument(l, n, start, end, 0, mayCopy), "\n") + "\n"; readsAs(text, []*Node{n}) {
			return text, nil
		}
	}
	return "", errUnprintable
}

// Format returns n as YAML, without its source's comments.
func Format(n *Node) string {
	return printFile(newLayout(&File{Source: &Source{}}), nil, []*Node{n}, true)
}

func readsAs(text string, documents []*Node) bool {
	file, err := Parse("", []byte(text))
	return err == nil && slices.EqualFunc(file.Documents, documents, Equal)
}

func hasRemarks(n *Node) bool {
	return n != nil && (len(n.remarks) > 0 || len(n.Shadowed) > 0 || slices.ContainsFunc(n.Items, hasRemarks) ||
		slices.ContainsFunc(n.Entries, func(e Entry) bool { return hasRemarks(e.Value) }))
}
