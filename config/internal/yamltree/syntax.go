package yamltree

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// bareTemplate matches {{ where YAML expects a key or a value.
	bareTemplate = regexp.MustCompile(`^\s*(?:- +)*(?:[^\s#"'][^#]*?: +)?(\{\{)`)
)

const (
	unrenderedMessage = "{{ }} is a template that was not rendered"
	unrenderedRemedy  = "render the file first, or quote the value if it is meant as text"
)

// maxLookBack bounds the extra parses that locating one error may cost.
const maxLookBack = 6

// explainSyntax turns the parser's error into one with the right line and a cause that a user knows.
func explainSyntax(source *Source, linesRead int, err error) *Error {
	match := parserMessage.FindStringSubmatch(err.Error())
	reported, _ := strconv.Atoi(match[1])
	problem := match[2]
	if strings.HasPrefix(problem, "exceeded max depth") {
		return limitError(Pos{source, max(linesRead, 1), 1}, fmt.Sprintf("values are nested more than %d levels deep", MaxDepth))
	}
	number := firstFailingLine(source.lines, reported, linesRead, err)
	line := source.lines[number-1]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if tab := strings.IndexByte(indent, '\t'); tab >= 0 {
		return &Error{Pos: Pos{source, number, tab + 1}, Message: "a tab indents this line, and YAML allows only spaces", Remedy: "replace the tab with spaces"}
	}
	// Both of these may fail only at the line after them.
	previous := previousCode(source.lines, number)
	if err := cmp.Or(explainTemplate(source, number), explainTemplate(source, previous),
		explainNoBreakSpace(source, number), explainNoBreakSpace(source, previous)); err != nil {
		return err
	}
	return &Error{Pos: Pos{source, number, len(indent) + 1}, Message: "broken YAML: " + problem, Remedy: syntaxRemedy(problem, line)}
}

// firstFailingLine finds the line with which the error appears. The parser names the start of the
// enclosing block instead, and has read a little past the fault.
func firstFailingLine(lines []string, reported, linesRead int, err error) int {
	failsBy := func(n int) bool {
		_, _, prefixErr := parseLines(lines[:n])
		return prefixErr != nil && prefixErr.Error() == err.Error()
	}
	last := max(linesRead, 1)
	for n := max(reported, 1); n <= min(reported+1, last); n++ {
		if failsBy(n) {
			return n
		}
	}
	for range maxLookBack {
		n := previousCode(lines, last)
		if n == 0 || !failsBy(n) {
			break
		}
		last = n
	}
	return last
}

// previousCode returns the nearest line above that is neither blank nor a comment, or 0.
func previousCode(lines []string, number int) int {
	for number--; number > 0; number-- {
		if text := strings.TrimSpace(lines[number-1]); text != "" && text[0] != '#' {
			break
		}
	}
	return number
}

func syntaxRemedy(problem, line string) string {
	switch {
	case strings.HasPrefix(line, "<<<<<<<"):
		return "resolve the merge conflict"
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence"
	case strings.Contains(problem, "unexpected end of stream"), strings.Contains(problem, "unexpected document indicator"):
		return "close the quote that opens here"
	case strings.Contains(problem, "expected ',' or"):
		return "close the bracket, or add the missing comma"
	case strings.Contains(problem, "unknown anchor"):
		return "define the anchor above this line, or quote a value that starts with *"
	case strings.Contains(problem, "mapping values are not allowed"):
		return `check the indentation and the colon on the line above, and quote a value that holds ": "`
	case strings.Contains(problem, "expected ':'"):
		return "put a colon and a space after the key"
	case strings.Contains(problem, "cannot start any token"), strings.Contains(problem, "escape"):
		return "put the value in single quotes"
	default:
		return "line this up with the keys or items that it belongs with, and check its quotes"
	}
}

func explainTemplate(source *Source, number int) *Error {
	line := Pos{Source: source, Line: number}.LineText()
	match := bareTemplate.FindStringSubmatchIndex(line)
	if match == nil {
		return nil
	}
	return &Error{
		Pos:     Pos{source, number, utf8.RuneCountInString(line[:match[2]]) + 1},
		Message: unrenderedMessage,
		Remedy:  unrenderedRemedy,
	}
}

func explainNoBreakSpace(source *Source, number int) *Error {
	before, _, found := strings.Cut(Pos{Source: source, Line: number}.LineText(), "\u00a0")
	if !found || strings.ContainsAny(before, `#"'`) {
		return nil
	}
	return &Error{
		Pos:     Pos{source, number, utf8.RuneCountInString(before) + 1},
		Message: "this is a no-break space, which YAML takes for a letter",
		Remedy:  "replace it with a plain space",
	}
}

// explainBadKey covers `a: {{ b }}`, which is valid YAML: a map whose key is a map.
func explainBadKey(pos Pos) *Error {
	if strings.Contains(pos.LineText(), "{{") {
		pos.Column = max(pos.Column-1, 1)
		return &Error{Pos: pos, Message: unrenderedMessage, Remedy: unrenderedRemedy}
	}
	return &Error{Pos: pos, Message: "a key must be a string, not a map, a list or null", Remedy: "put the key in quotes"}
}

// IsTemplate reports whether the source failed because it is a template that was not rendered.
func (e *Error) IsTemplate() bool { return e.Message == unrenderedMessage }
