package words

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decoded returns a file's text as Helm's YAML parser reads it: UTF-8, unless a byte order mark says UTF-16.
func Decoded(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What is not UTF-16 becomes U+FFFD, and no error.
	return string(text)
}
