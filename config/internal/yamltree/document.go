package yamltree

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// printFile prints each changed document in the place of its original. With mayCopy off, no text
// of such a document is reused but its comments.
func printFile(l *layout, originals, documents []*Node, mayCopy bool) string {
	var out []string
	next := 1
	copyUpTo := func(end int) {
		for ; next < end; next++ {
			out = append(out, l.lines[next].text)
		}
	}
	for i, document := range documents {
		start, end := len(l.lines), len(l.lines)
		if i < len(originals) {
			if document == originals[i] {
				continue
			}
			start, end = l.region(originals[i].raw)
		}
		copyUpTo(start)
		if i >= max(len(originals), 1) || start < end && isMarker(l.lines[start].text) {
			out = append(out, "---")
		}
		start = l.titleEnd(start, end)
		copyUpTo(start)
		indent := 0
		if i < len(originals) {
			indent = rootIndent(originals[i].raw)
		}
		out = append(out, printDocument(l, document, start, end, indent, mayCopy)...)
		next = max(next, end)
	}
	copyUpTo(len(l.lines))
	return strings.Join(out, "\n") + "\n"
}

func rootIndent(raw *yaml.Node) int {
	if raw.Kind != yaml.MappingNode || raw.Style&yaml.FlowStyle != 0 {
		return 0
	}
	return raw.Content[0].Column - 1
}

// printDocument prints twice: the first time shows which lines of the source are gone, so that
// the second can hand their comments to the next line that stays.
func printDocument(l *layout, root *Node, start, end, indent int, mayCopy bool) []string {
	var p *printer
	var adopted map[int][]string
	for range 2 {
		p = &printer{
			layout: l, start: start, end: end, mayCopy: mayCopy, adopted: adopted,
			printed: map[int]bool{}, anchors: map[string]*yaml.Node{},
		}
		if root.Is(Map) && !root.IsEmpty() {
			p.mapping(root, indent)
		} else {
			p.value("", root, 0, 0, -1)
		}
		adopted = p.orphans()
	}
	p.head(end, indent, 0)
	return p.out
}
