package finding

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Quote quotes a user's value for a message, cut short if it is long.
func Quote(text string) string {
	const maxRunes = 60
	if utf8.RuneCountInString(text) > maxRunes {
		return fmt.Sprintf("%.*q...", maxRunes, text)
	}
	return strconv.Quote(text)
}

// Join lists words as a sentence does, such as "a, b or c".
func Join(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
