package yamltree

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// layout says which text of a source is comment, and which lines each entry covers. The parser's
// own account of comments loses blank lines and indentation, and some comments too.
type layout struct {
	source *Source
	// lines is indexed by line number.
	lines []lineInfo
	spans map[Pos]span
	// mapStep and listStep are how far the source most often indents each below its key.
	mapStep, listStep int
}

type lineInfo struct {
	text string
	// isCode is false for a line that is blank or all comment.
	isCode bool
	// trailing is the comment after code, with the space before it.
	trailing string
}

// span is the text of one entry of a block map.
type span struct {
	value *yaml.Node
	// key is as written, and rest is what follows it on its line.
	key, rest string
	last      int
	// step is how far the value is indented below the key, or -1.
	step int
}

func newLayout(file *File) *layout {
	l := &layout{source: file.Source, spans: map[Pos]span{}}
	l.lines = make([]lineInfo, 1, len(file.Source.lines)+1)
	for _, text := range file.Source.lines {
		l.lines = append(l.lines, lineInfo{text: text})
	}
	scalars := map[Pos]*yaml.Node{}
	for _, document := range file.Documents {
		l.indexScalars(document.raw, scalars)
	}
	l.findComments(scalars)
	for _, document := range file.Documents {
		_, end := l.region(document.raw)
		l.findSpans(document.raw, end)
	}
	l.mapStep = max(l.commonStep(yaml.MappingNode, 2), 1)
	l.listStep = l.commonStep(yaml.SequenceNode, l.mapStep)
	return l
}

func (l *layout) commonStep(kind yaml.Kind, fallback int) int {
	counts := map[int]int{}
	for _, s := range l.spans {
		if s.value.Kind == kind && s.step >= 0 {
			counts[s.step]++
		}
	}
	common := fallback
	for _, step := range slices.Sorted(maps.Keys(counts)) {
		if counts[step] > counts[common] {
			common = step
		}
	}
	return common
}

// region returns the lines between the markers around a document; end is exclusive.
func (l *layout) region(root *yaml.Node) (start, end int) {
	start = min(root.Line, len(l.lines)-1)
	end = start + 1
	for start > 1 && !isMarker(l.lines[start].text) && !isMarker(l.lines[start-1].text) {
		start--
	}
	for end < len(l.lines) && !isMarker(l.lines[end].text) {
		end++
	}
	return start, end
}

// findSpans records the entries in raw, which ends before line limit.
func (l *layout) findSpans(raw *yaml.Node, limit int) {
	if raw.Style&yaml.FlowStyle != 0 {
		return
	}
	width := 1
	if raw.Kind == yaml.MappingNode {
		width = 2
	}
	for i := 0; i < len(raw.Content); i += width {
		value, next := raw.Content[i+width-1], limit
		if i+width < len(raw.Content) {
			next = min(raw.Content[i+width].Line, limit)
		}
		if width == 2 {
			l.addSpan(raw.Content[i], value, next)
		}
		l.findSpans(value, next)
	}
}

func (l *layout) addSpan(key, value *yaml.Node, limit int) {
	if key.Line >= limit || key.Column > len(l.lines[key.Line].text) {
		return
	}
	text := l.lines[key.Line].text
	if strings.Trim(text[:key.Column-1], "- ") != "" {
		return
	}
	text = text[key.Column-1:]
	s := span{value: value, key: key.Value, last: limit - 1, step: -1}
	if isQuoted(key) {
		s.key = text[:1] + key.Value + text[:1]
	}
	var ok bool
	if s.rest, ok = strings.CutPrefix(text, s.key); !ok || !strings.HasPrefix(strings.TrimLeft(s.rest, " "), ":") {
		return
	}
	for s.last > key.Line && !l.lines[s.last].isCode {
		s.last--
	}
	switch isBlock := value.Style&yaml.FlowStyle == 0 && len(value.Content) > 0; {
	case isBlockScalar(value):
		s.step = max(l.blockIndent(value, value.Line)-key.Column+1, -1)
	case isBlock && value.Kind == yaml.MappingNode:
		s.step = value.Content[0].Column - key.Column
	case isBlock && value.Line > key.Line:
		s.step = value.Column - key.Column
	}
	l.spans[Pos{l.source, key.Line, key.Column}] = s
}

func isMarker(text string) bool {
	return (strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...")) && (len(text) == 3 || text[3] == ' ' || text[3] == '\t')
}

func isBlank(text string) bool { return strings.TrimLeft(text, " \t") == "" }

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }
