package yamltree

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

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
	scanner := commentScanner{source: l.source, scalars: scalars}
	for number := 1; number < len(l.lines); number++ {
		if block := scanner.scan(&l.lines[number], number); block != nil {
			for last := l.blockEnd(block, number); number < last; {
				number++
				l.lines[number].isCode = true
			}
		}
	}
}

// commentScanner holds what carries over from one line to the next.
type commentScanner struct {
	source  *Source
	scalars map[Pos]*yaml.Node
	// pending is a scalar that has begun, but whose anchor or tag comes first.
	pending *yaml.Node
	// quote is the one that is open, or 0.
	quote rune
}

// scan tells a line's code from its comment. It returns the block scalar that the line opens, if any.
func (s *commentScanner) scan(line *lineInfo, number int) (block *yaml.Node) {
	line.isCode = s.quote != 0
	column, previous, escaped := 0, ' ', false
	for offset, r := range line.text {
		column++
		if raw, ok := s.scalars[Pos{s.source, number, column}]; ok {
			s.pending = raw
		}
		switch {
		case escaped:
			escaped = false
		case s.quote == '"' && r == '\\', s.quote == '\'' && strings.HasPrefix(line.text[offset:], "''"):
			escaped = true
		case s.quote != 0:
			if r == s.quote {
				s.quote = 0
			}
		case r == '#' && (previous == ' ' || previous == '\t'):
			if line.isCode {
				line.trailing = line.text[len(strings.TrimRight(line.text[:offset], " \t")):]
			}
			return block
		case s.pending != nil && isQuoted(s.pending) && (r == '"' || r == '\''):
			s.quote, s.pending = r, nil
		case s.pending != nil && isBlockScalar(s.pending) && (r == '|' || r == '>'):
			block, s.pending = s.pending, nil
		}
		line.isCode = line.isCode || r != ' ' && r != '\t'
		previous = r
	}
	return block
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
