package yamltree

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

var (
	safePlain     = regexp.MustCompile(`^(--?)?[A-Za-z_/]([-\w./=,@+*\[\]]|:[\w/]| [\w(])*$`)
	plainVariable = regexp.MustCompile(`^\$\{[^\s}]+\}$`)
	// versionOrQuantity matches text that starts with a digit, yet that no YAML reads as a number or a date.
	versionOrQuantity = regexp.MustCompile(`^\d+(\.\d+){2}[-\w.]*$|^\d+([KMGTP]i|[smh])$`)
)

// scalarText returns what follows a key or a dash, and the lines below it if n is best a block.
func scalarText(n *Node, mayBeBlock bool) (text string, block []string) {
	switch {
	case n.Is(Null):
		return "null", nil
	case n.Is(Map) && n.IsEmpty():
		return "{}", nil
	case n.Is(List) && n.IsEmpty():
		return "[]", nil
	case !n.Is(String):
		return n.Text, nil
	case mayBeBlock && fitsBlock(n.Text):
		body, endsInNewline := strings.CutSuffix(n.Text, "\n")
		if endsInNewline {
			return "|", strings.Split(body, "\n")
		}
		return "|-", strings.Split(body, "\n")
	case n.raw != nil && n.raw.Style&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(n.Text, isUnprintable):
		return "'" + strings.ReplaceAll(n.Text, "'", "''") + "'", nil
	case n.raw != nil && isQuoted(n.raw):
		return strconv.Quote(n.Text), nil
	case n.raw != nil && n.raw.Style == 0 && n.raw.Value == n.Text && plainVariable.MatchString(n.Text):
		// In quotes, it would be a string whatever is filled in.
		return n.Text, nil
	default:
		return keyText(n.Text), nil
	}
}

// keyText returns text on one line, in quotes unless it is certain to be read back as this string.
func keyText(text string) string {
	if kind, _ := resolvePlain(text); kind == String && (safePlain.MatchString(text) || versionOrQuantity.MatchString(text)) {
		return text
	}
	// Go's escapes are a subset of YAML's.
	return strconv.Quote(text)
}

func fitsBlock(text string) bool {
	start := strings.TrimLeft(text, "\n")
	return strings.Contains(text, "\n") && start != "" && start[0] != ' ' && start[0] != '\t' && !strings.HasSuffix(text, "\n\n") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && isUnprintable(r) })
}

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' }
