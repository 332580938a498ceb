package yamltree

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/volbridge/volbridge/config/words"
)

// Limits on one file. vCluster's own values.yaml, with every default and comment, is about 60 KiB.
const (
	// maxBytes is the largest file.
	maxBytes = 4 << 20
	// MaxDepth is the deepest nesting of maps and lists.
	MaxDepth = 100
	// maxPathBytes is the longest that the keys on the way to a value may be together.
	maxPathBytes = 2048
	// maxAliasedBytes is how much all aliases together may add when they are expanded.
	maxAliasedBytes = 1 << 20
)

// Source is the text of a file, or of YAML that a string in a file holds.
type Source struct {
	// Name is what messages call the file.
	Name string
	// HelmTitle is the first line, if that is the title that `helm get values` prints. It is read as
	// a comment, and not printed again.
	HelmTitle string

	lines   []string // in UTF-8, without line ends
	newline string
	// outer holds, for embedded text, each character's place in the enclosing source.
	outer [][]Pos
	// holder is the position of the string that holds embedded text.
	holder Pos
	// runes holds the lines that have been split into characters.
	runes map[int][]rune
}

// Pos is a place in a source. Lines and columns start at 1, and columns count characters.
type Pos struct {
	Source       *Source
	Line, Column int
}

// OnDisk returns the place in the file itself, which differs for embedded text.
func (p Pos) OnDisk() Pos {
	if p.Source == nil || p.Source.holder.Source == nil {
		return p
	}
	if p.Line >= 1 && p.Line <= len(p.Source.outer) {
		line := p.Source.outer[p.Line-1]
		for _, outer := range line[min(max(p.Column-1, 0), len(line)):] {
			if outer.Source != nil {
				return outer.OnDisk()
			}
		}
	}
	return p.Source.holder.OnDisk()
}

// LineText returns the line that p is on.
func (p Pos) LineText() string {
	if p.Source == nil || p.Line < 1 || p.Line > len(p.Source.lines) {
		return ""
	}
	return p.Source.lines[p.Line-1]
}

// CommentAbove returns the text of the comment lines right above p, as one line.
func (p Pos) CommentAbove() string {
	var words []string
	for p.Line--; ; p.Line-- {
		text, isComment := strings.CutPrefix(strings.TrimSpace(p.LineText()), "#")
		if !isComment {
			return strings.Join(words, " ")
		}
		words = append(strings.Fields(text), words...)
	}
}

// ReadFile reads as much of a file as Parse needs to accept or refuse it.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

// ReadSettingsFile is ReadFile for settings. An empty file is what a failed command leaves, and the defaults would turn off what keeps disks.
func ReadSettingsFile(name, apiVersion string) ([]byte, error) {
	data, err := ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("reading settings: %w", err)
	}
	if file, fault := Parse(name, data); fault == nil && !slices.ContainsFunc(file.Documents, func(document *Node) bool { return !document.Is(Null) }) {
		return nil, fmt.Errorf("the settings file %q is empty; for all defaults, write `apiVersion: %s` in it", name, apiVersion)
	}
	return data, nil
}

// ReadAll is ReadFile for a stream.
func ReadAll(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, maxBytes+1))
}

func decode(name string, data []byte) (*Source, *Error) {
	source := &Source{Name: name, newline: "\n"}
	start := Pos{source, 1, 1}
	if len(data) > maxBytes {
		return nil, limitError(start, fmt.Sprintf("the file is larger than %d MiB", maxBytes>>20))
	}
	text := words.Decoded(data)
	if strings.Contains(text, "\r\n") {
		source.newline = "\r\n"
	}
	source.setText(text)
	// `helm get values` prints a title above the values.
	if title := strings.TrimSpace(source.lines[0]); title == "USER-SUPPLIED VALUES:" || title == "COMPUTED VALUES:" {
		source.HelmTitle, source.lines[0] = title, "# "+title
	}
	return source, source.checkCharacters()
}

func (s *Source) setText(text string) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	s.lines = strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r", "\n"), "\n"), "\n")
}

// checkCharacters finds what the parser would refuse without saying where.
func (s *Source) checkCharacters() *Error {
	for i, line := range s.lines {
		column := 0
		for offset, r := range line {
			column++
			pos := Pos{s, i + 1, column}
			switch {
			case r == utf8.RuneError && !strings.HasPrefix(line[offset:], "\uFFFD"):
				return &Error{Pos: pos, Message: fmt.Sprintf("byte 0x%02x is not UTF-8", line[offset]), Remedy: "save the file as UTF-8"}
			case r == 0x85, r == '\u2028', r == '\u2029':
				// The parser ends a line here and editors do not, so the file is not what it seems.
				return &Error{Pos: pos, Message: fmt.Sprintf("%U is an invisible line break", r), Remedy: "remove it, or write it as an escape in double quotes"}
			case r == 0:
				return &Error{Pos: pos, Message: "YAML does not allow the control character U+0000, which UTF-16 without a byte order mark is full of", Remedy: "save the file as UTF-8"}
			case r < ' ' && r != '\t', r >= 0x7f && r < 0xa0, r == 0xfffe, r == 0xffff:
				return &Error{Pos: pos, Message: fmt.Sprintf("YAML does not allow the control character %U", r), Remedy: "remove it"}
			}
		}
	}
	return nil
}
