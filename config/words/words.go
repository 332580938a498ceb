// Package words prepares users' text for a terminal, for lint and for the commands that read clusters alike.
package words

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Printable escapes what could move a terminal's cursor, start a line or hide text.
func Printable(text string) string {
	return Escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

// Escape has spell write each character that is not printable.
func Escape(text string, spell func(rune) string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(spell(r))
		}
	}
	return b.String()
}

// Paint gives text an ANSI graphic rendition, such as "1;31", if it is to be in colour.
func Paint(inColor bool, rendition, text string) string {
	if !inColor || rendition == "" {
		return text
	}
	return "\x1b[" + rendition + "m" + text + "\x1b[0m"
}

// Nearest returns the first candidate that is spelt most like word, and whether word may be a slip for it.
func Nearest(word string, candidates []string) (nearest string, isSlip bool) {
	word = strings.ToLower(word)
	least := math.MaxInt
	for _, candidate := range candidates {
		if max(len(word)-len(candidate), len(candidate)-len(word)) >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	// A slip changes up to a third of a word: from two to four letters, but never more than half.
	return nearest, least <= min(max(len(word)/3, 2), 4, len(word)/2)
}
