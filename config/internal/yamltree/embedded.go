package yamltree

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// ParseEmbedded reads the YAML that a string holds. Pos.OnDisk leads back into the string's file.
func ParseEmbedded(holder *Node) (*File, *Error) {
	source := embeddedSource(holder)
	if err := source.checkCharacters(); err != nil {
		return nil, err
	}
	return parseSource(source)
}

func embeddedSource(holder *Node) *Source {
	source := &Source{newline: "\n", holder: holder.Pos}
	source.setText(holder.Text)
	if outer := holder.Pos.Source; outer != nil {
		source.Name = outer.Name
		if holder.raw != nil {
			source.outer = align(source.lines, outer, holder.raw)
		}
	}
	return source
}

// align finds each visible character of a string's value in its source. Whatever the style,
// YAML changes only white space and escapes, so the two have the same visible characters in order.
func align(lines []string, outer *Source, raw *yaml.Node) [][]Pos {
	c := &cursor{source: outer, line: raw.Line, column: raw.Column}
	switch {
	case isBlockScalar(raw):
		c = &cursor{source: outer, line: raw.Line + 1, column: 1}
	case isQuoted(raw):
		for r, _ := c.next(); r != 0 && r != '"' && r != '\''; {
			r, _ = c.next()
		}
	}
	places := make([][]Pos, len(lines))
	for i, line := range lines {
		for _, r := range line {
			var place Pos
			if r != ' ' && r != '\t' {
				place = c.nextVisible(raw.Style)
			}
			places[i] = append(places[i], place)
		}
	}
	return places
}

// cursor walks a source a character at a time.
type cursor struct {
	source       *Source
	line, column int
	runes        []rune
}

// next returns 0 at the end of the source.
func (c *cursor) next() (rune, Pos) {
	if c.line > len(c.source.lines) {
		return 0, Pos{}
	}
	if c.runes == nil {
		c.runes = c.source.runesOf(c.line)
	}
	pos := Pos{c.source, c.line, c.column}
	if c.column > len(c.runes) {
		c.line, c.column, c.runes = c.line+1, 1, nil
		return '\n', pos
	}
	c.column++
	return c.runes[pos.Column-1], pos
}

// runesOf splits a line only once: in JSON, every embedded text may be on the same one.
func (s *Source) runesOf(line int) []rune {
	if s.runes == nil {
		s.runes = map[int][]rune{}
	}
	if s.runes[line] == nil {
		s.runes[line] = []rune(s.lines[line-1])
	}
	return s.runes[line]
}

func (c *cursor) nextVisible(style yaml.Style) Pos {
	for {
		r, pos := c.next()
		switch {
		case r == ' ' || r == '\t' || r == '\n':
			continue
		case r == '\'' && style&yaml.SingleQuotedStyle != 0:
			c.next()
		case r == '\\' && style&yaml.DoubleQuotedStyle != 0:
			escaped, _ := c.next()
			if strings.ContainsRune("nrt \t\n", escaped) {
				continue
			}
			hexDigits := map[rune]int{'x': 2, 'u': 4, 'U': 8}
			for range hexDigits[escaped] {
				c.next()
			}
		}
		return pos
	}
}

func isBlockScalar(raw *yaml.Node) bool { return raw.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func isQuoted(raw *yaml.Node) bool {
	return raw.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}
