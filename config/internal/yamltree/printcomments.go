package yamltree

import (
	"slices"
	"strings"
	"unicode"
)

func (p *printer) orphans() map[int][]string {
	adopted := map[int][]string{}
	var waiting []string
	for number := p.start; number < p.end; number++ {
		switch line := p.lines[number]; {
		case p.printed[number] && len(waiting) > 0:
			adopted[number], waiting = waiting, nil
		case line.isCode && !p.printed[number]:
			var texts []string
			for _, head := range p.lines[max(p.headStart(number), p.start):number] {
				texts = append(texts, head.text)
			}
			if line.trailing != "" {
				texts = append(texts, line.trailing)
			}
			for _, foot := range p.lines[number+1 : p.footEnd(number)+1] {
				texts = append(texts, foot.text)
			}
			if !slices.ContainsFunc(texts, func(text string) bool { return !isBlank(text) }) {
				continue
			}
			for _, text := range texts {
				waiting = append(waiting, strings.TrimSpace(text))
			}
		}
	}
	adopted[p.end] = waiting
	return adopted
}

// head prints the comments above a line. They never stand deeper than their key, where a block
// scalar before them could take them for its text.
func (p *printer) head(number, indent, shift int) {
	if number == 0 {
		return
	}
	for _, comment := range p.adopted[number] {
		p.emitMoved(indent, comment)
	}
	for n := max(p.headStart(number), p.start); n < number; n++ {
		switch text := p.lines[n].text; {
		case shift == 0 && isBlank(text) && len(text) <= indent:
			p.emit(0, text)
		case shift == 0 && len(p.adopted[number]) == 0:
			p.emit(min(indentOf(text), indent), strings.TrimLeft(text, " \t"))
		default:
			p.emitMoved(min(max(indentOf(text)+shift, 0), indent), strings.TrimLeft(text, " \t"))
		}
	}
}

// emitMoved prints a comment or a blank line that has a new place, where a blank may be pointless.
func (p *printer) emitMoved(indent int, text string) {
	if last := len(p.out) - 1; text != "" || last >= 0 && !isBlank(p.out[last]) && !strings.HasSuffix(p.out[last], ":") {
		p.emit(indent, text)
	}
}

func (p *printer) remarks(n *Node, indent int) {
	printable := func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}
	for _, remark := range n.remarks {
		number := p.claim(remark.Entry.Pos)
		p.head(number, indent, indent)
		p.emit(indent, strings.TrimSpace("# "+strings.Map(printable, remark.Text)))
		if remark.Entry.Value == nil {
			continue
		}
		first, wasInRemark := len(p.out), p.inRemark
		p.inRemark = true
		p.entryBody(remark.Entry, number, 0)
		p.inRemark = wasInRemark
		for i, line := range p.out[first:] {
			p.out[first+i] = strings.Repeat(" ", indent) + strings.TrimRight("# "+line, " ")
		}
	}
}
