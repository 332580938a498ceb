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

// indexScalars collects the scalars in which # does not start a comment.
func (l *layout) indexScalars(raw *yaml.Node, scalars map[Pos]*yaml.Node) {
	if isQuoted(raw) || isBlockScalar(raw) {
		scalars[Pos{l.source, raw.Line, raw.Column}] = raw
	}
	for _, child := range raw.Content {
		l.indexScalars(child, scalars)
	}
}

func (l *layout) findComments(scalars map[Pos]*yaml.Node) {
	var pending *yaml.Node // a scalar that has begun, but whose anchor or tag comes first
	var quote rune
	for number := 1; number < len(l.lines); number++ {
		line := &l.lines[number]
		line.isCode = quote != 0
		var block *yaml.Node
		column, previous, escaped := 0, ' ', false
	scan:
		for offset, r := range line.text {
			column++
			if raw, ok := scalars[Pos{l.source, number, column}]; ok {
				pending = raw
			}
			switch {
			case escaped:
				escaped = false
			case quote == '"' && r == '\\', quote == '\'' && strings.HasPrefix(line.text[offset:], "''"):
				escaped = true
			case quote != 0:
				if r == quote {
					quote = 0
				}
			case r == '#' && (previous == ' ' || previous == '\t'):
				if line.isCode {
					line.trailing = line.text[len(strings.TrimRight(line.text[:offset], " \t")):]
				}
				break scan
			case pending != nil && isQuoted(pending) && (r == '"' || r == '\''):
				quote, pending = r, nil
			case pending != nil && isBlockScalar(pending) && (r == '|' || r == '>'):
				block, pending = pending, nil
			}
			line.isCode = line.isCode || r != ' ' && r != '\t'
			previous = r
		}
		if block != nil {
			for last := l.blockEnd(block, number); number < last; {
				number++
				l.lines[number].isCode = true
			}
		}
	}
}

// blockIndent returns the indentation of a block scalar's text, or -1 if it has none.
func (l *layout) blockIndent(block *yaml.Node, header int) int {
	for valueLine := range strings.SplitSeq(block.Value, "\n") {
		if isBlank(valueLine) {
			continue
		}
		for _, line := range l.lines[min(header+1, len(l.lines)):] {
			if !isBlank(line.text) {
				return indentOf(line.text) - indentOf(valueLine)
			}
		}
	}
	return -1
}

func (l *layout) blockEnd(block *yaml.Node, header int) int {
	indent := l.blockIndent(block, header)
	keepsBlankLines := strings.HasSuffix("\n"+block.Value, "\n\n")
	last := header
	for number := header + 1; number < len(l.lines); number++ {
		text := l.lines[number].text
		switch {
		case indent > 0 && indentOf(text) >= indent && len(text) > indent, keepsBlankLines && isBlank(text):
			last = number
		case !isBlank(text):
			return last
		}
	}
	return last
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

// titleEnd returns the line after the comments at the top of a document that are about all of it:
// those above a blank line, and an editor's directive.
func (l *layout) titleEnd(start, end int) int {
	title := start
	for n := start; n < end && !l.lines[n].isCode; n++ {
		if text := l.lines[n].text; isBlank(text) || strings.Contains(text, "yaml-language-server:") {
			title = n + 1
		}
	}
	return title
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

// footEnd returns the last line that belongs with a line of code: comments below it belong to it
// if they are indented deeper than the code that follows.
func (l *layout) footEnd(number int) int {
	next := number + 1
	for next < len(l.lines) && !l.lines[next].isCode {
		next++
	}
	nextIndent := 0
	if next < len(l.lines) {
		nextIndent = indentOf(l.lines[next].text)
	}
	last := number
	for n := number + 1; n < next; n++ {
		if text := l.lines[n].text; !isBlank(text) {
			if indentOf(text) <= nextIndent {
				break
			}
			last = n
		}
	}
	return last
}

// headStart returns the first of the comments and blank lines that lead up to a line.
func (l *layout) headStart(number int) int {
	previous := number - 1
	for previous > 0 && !l.lines[previous].isCode {
		previous--
	}
	if previous == 0 || isMarker(l.lines[previous].text) {
		return previous + 1
	}
	return min(l.footEnd(previous)+1, number)
}

func isMarker(text string) bool {
	return (strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...")) && (len(text) == 3 || text[3] == ' ' || text[3] == '\t')
}

func isBlank(text string) bool { return strings.TrimLeft(text, " \t") == "" }

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

// Comments returns the text of every comment in the file, without its #.
func (f *File) Comments() []string {
	var comments []string
	for _, line := range newLayout(f).lines {
		text := line.trailing
		if !line.isCode {
			text = line.text
		}
		if !isBlank(text) {
			comments = append(comments, strings.TrimSpace(strings.TrimSpace(text)[1:]))
		}
	}
	return comments
}
