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
