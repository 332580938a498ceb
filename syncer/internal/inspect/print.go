package inspect

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/liggitt/tabwriter"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// color is an ANSI graphic rendition, or "" for none.
type color string

const (
	bold   color = "1"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
)

func colorOf(state plan.State) color {
	return [...]color{plan.Settled: green, plan.Retained: green, plan.Idle: green, plan.Working: yellow, plan.Stuck: red, plan.Orphaned: yellow}[state]
}

// printer escapes all text but that given to write. Its first error is kept for Flush.
type printer struct {
	Output
	buffer *bufio.Writer
}

func (o Output) newPrinter() *printer { return &printer{Output: o, buffer: bufio.NewWriter(o.Writer)} }

func (p *printer) Flush() error { return p.buffer.Flush() }

// write takes our own text, and what paint returns.
func (p *printer) write(parts ...string) {
	for _, part := range parts {
		_, _ = p.buffer.WriteString(part)
	}
}

func (p *printer) paint(c color, text string) string {
	return words.Paint(p.Color, string(c), words.Printable(text))
}

func (p *printer) line(text string) { p.write(words.Printable(text), "\n") }

// labelled prints each text on a line of its own, with the label before the first.
func (p *printer) labelled(label string, texts ...string) {
	const width = 8
	for _, text := range texts {
		if text != "" {
			p.line(fmt.Sprintf("%-*s%s", width, label, text))
			label = ""
		}
	}
}

func (p *printer) notes(notes []string) {
	if p.NoHeaders {
		for _, note := range notes {
			fmt.Fprintln(p.Aside, "note:", words.Printable(note))
		}
	} else if len(notes) > 0 {
		p.line("")
		p.labelled("Note:", notes...)
	}
}

// around prints a line that is not a row of a table.
func (p *printer) around(text string) {
	if !p.NoHeaders {
		p.line(text)
	}
}

// header returns the first row of a table, if that is wanted.
func (p *printer) header(cells ...string) []row {
	if p.NoHeaders {
		return nil
	}
	return []row{{cells: cells}}
}

// row is a line of a table. Only its last cell, which may be empty, has colour.
type row struct {
	cells []string
	last  string
	color color
}

// table lays rows out as kubectl does. Its printer of tables would escape the colours.
func (p *printer) table(rows []row) {
	_ = p.addRows(printers.GetNewTabWriter(p.buffer), rows) // The buffer keeps its error for Flush.
}

// addRows keeps the columns at least as wide as those that the table has had.
func (p *printer) addRows(table *tabwriter.Writer, rows []row) error {
	for _, r := range rows {
		var cells []string
		for _, cell := range r.cells {
			cells = append(cells, words.Printable(cell))
		}
		if r.last != "" {
			cells = append(cells, p.paint(r.color, r.last))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func orDash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 {
		noun = plural(noun)
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func plural(noun string) string {
	if strings.HasSuffix(noun, "s") {
		return noun + "es"
	}
	return noun + "s"
}
