package lint

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/words"
)

// WriteText prints the report as a compiler would, with its notes and a summary.
func (r Report) WriteText(w io.Writer, inColor bool) error {
	const bold, red, yellow, blue = "1", "1;31", "1;33", "34"
	paint := func(code, text string) string { return words.Paint(inColor, code, text) }
	var b strings.Builder
	for _, f := range r.findings {
		color := red
		if f.Severity == finding.Warning {
			color = yellow
		}
		fmt.Fprintf(&b, "%s %s %s [%s]\n",
			paint(bold, fmt.Sprintf("%s:%d:%d:", words.Printable(f.File), f.Line, f.Column)),
			paint(color, string(f.Severity)+":"), words.Printable(f.Message), f.Rule)
		number := fmt.Sprintf("%4d", f.Line)
		margin := strings.Repeat(" ", len(number))
		if f.SourceLine != "" {
			line, caret := excerpt(f.SourceLine, f.Column)
			fmt.Fprintf(&b, "%s %s\n", paint(blue, number+" |"), line)
			fmt.Fprintf(&b, "%s %s%s\n", paint(blue, margin+" |"), strings.Repeat(" ", caret), paint(color, "^"))
		}
		fmt.Fprintf(&b, "%s %s\n\n", paint(blue, margin+" ="), words.Printable(f.Remedy))
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&b, note)
	}
	if errs, warnings := r.Count(); errs+warnings > 0 {
		fmt.Fprintf(&b, "%s and %s in %s\n", plural(errs, "error"), plural(warnings, "warning"), plural(r.withFindings(), "file"))
	}
	fmt.Fprintln(&b, r.Summary())
	_, err := io.WriteString(w, b.String())
	return err
}

func (r Report) withFindings() int {
	files := map[string]bool{}
	for _, f := range r.findings {
		files[f.File] = true
	}
	return len(files)
}

// excerpt returns the part of a line around a column, and how many cells come before that column.
func excerpt(line string, column int) (text string, caret int) {
	const before, after = 80, 80
	var b strings.Builder
	if column > before+1 {
		b.WriteString("...")
		caret = b.Len()
	}
	at := 0
	for _, r := range line {
		if at++; at < column-before {
			continue
		}
		if at > column+after {
			b.WriteString("...")
			break
		}
		shown := words.Printable(string(r))
		b.WriteString(shown)
		if at < column {
			caret += cells(shown)
		}
	}
	return b.String(), caret
}

func cells(text string) int {
	count := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			count += 2
		default:
			count++
		}
	}
	return count
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
