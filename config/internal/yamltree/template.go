package yamltree

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Blank stands, in what ParseTemplate returns, for each character of a {{ }}.
const Blank = "…"

var action = regexp.MustCompile(`\{\{.*?\}\}`)

// ParseTemplate is ParseEmbedded for a Go template that nobody has rendered. A line of nothing but {{ }} is
// left out, so the result has the keys of every branch. It must not be printed.
func ParseTemplate(holder *Node) (*File, *Error) {
	source := embeddedSource(holder)
	for i, line := range source.lines {
		if strings.TrimSpace(action.ReplaceAllString(line, "")) == "" {
			line = ""
		}
		source.lines[i] = action.ReplaceAllStringFunc(line, func(text string) string { return strings.Repeat(Blank, utf8.RuneCountInString(text)) })
	}
	return parseSource(source)
}
