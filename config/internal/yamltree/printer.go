package yamltree

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type printer struct {
	*layout
	start, end int
	mayCopy    bool
	// adopted holds, by the line that they now precede, the comments of lines that are gone.
	adopted map[int][]string

	out      []string
	printed  map[int]bool
	anchors  map[string]*yaml.Node
	inRemark bool
}

func (p *printer) emit(indent int, text string) {
	if text != "" {
		text = strings.Repeat(" ", indent) + text
	}
	p.out = append(p.out, text)
}

// claim returns the line of pos the first time that it is asked, and else 0.
func (p *printer) claim(pos Pos) int {
	if pos.Source != p.source || pos.Line < p.start || pos.Line >= p.end || p.printed[pos.Line] || !p.lines[pos.Line].isCode {
		return 0
	}
	p.printed[pos.Line] = true
	return pos.Line
}

func (p *printer) copyLines(first, last, shift int) {
	for n := first; n <= last; n++ {
		text := p.lines[n].text
		p.printed[n] = p.lines[n].isCode
		p.emit(max(shift, 0), text[min(max(-shift, 0), indentOf(text)):])
	}
}

func (p *printer) mapping(n *Node, indent int) {
	// A key that the source gives twice stays twice, unless it is gone altogether.
	var shadowed []Entry
	if len(n.Shadowed) > 0 {
		present := entriesByKey(n)
		shadowed = slices.DeleteFunc(slices.Clone(n.Shadowed), func(e Entry) bool { return present[e.Key].Value == nil })
		slices.SortStableFunc(shadowed, func(a, b Entry) int { return a.Pos.Line - b.Pos.Line })
	}
	for _, e := range n.Entries {
		for ; len(shadowed) > 0 && shadowed[0].Pos.Line <= e.Pos.Line; shadowed = shadowed[1:] {
			p.entry(shadowed[0], indent)
		}
		p.entry(e, indent)
	}
	p.remarks(n, indent)
}

func (p *printer) entry(e Entry, indent int) {
	number := p.claim(e.Pos)
	p.head(number, indent, indent-e.Pos.Column+1)
	p.entryBody(e, number, indent)
}

func (p *printer) entryBody(e Entry, number, indent int) {
	s, hasSpan := p.spans[e.Pos]
	key := keyText(e.Key)
	if hasSpan && (s.key == `"`+e.Key+`"` || s.key == "'"+e.Key+"'") && !strings.ContainsAny(e.Key, `\'"`) {
		key = s.key
	}
	sameValue := hasSpan && e.Value != nil && e.Value.raw != nil && (e.Value.raw == s.value || e.Value.raw == s.value.Alias)
	if sameValue && !e.Value.edited && number != 0 && p.canCopy(number, s) {
		p.emit(indent, key+s.rest)
		p.copyLines(number+1, p.footEnd(s.last), indent-e.Pos.Column+1)
		return
	}
	if !sameValue {
		s.step = -1
	}
	key += ":"
	if sameValue && e.Value.IsAnchored() && e.Value.raw == s.value && !p.inRemark {
		key += " &" + s.value.Anchor
		p.anchors[s.value.Anchor] = s.value
	}
	p.value(key, e.Value, number, indent, s.step)
}

// canCopy reports whether a span's text can be reused: none of it is printed yet, and each of its
// aliases still has its anchor. If so, it notes the span's anchors as printed.
func (p *printer) canCopy(first int, s span) bool {
	for n := first + 1; n <= s.last; n++ {
		if p.printed[n] {
			return false
		}
	}
	defined := map[string]*yaml.Node{}
	var resolves func(raw *yaml.Node) bool
	resolves = func(raw *yaml.Node) bool {
		if raw.Kind == yaml.AliasNode {
			if anchor, ok := defined[raw.Value]; ok {
				return anchor == raw.Alias
			}
			return p.anchors[raw.Value] == raw.Alias
		}
		if raw.Anchor != "" {
			defined[raw.Anchor] = raw
		}
		return !slices.ContainsFunc(raw.Content, func(child *yaml.Node) bool { return !resolves(child) })
	}
	if !p.mayCopy || !resolves(s.value) {
		return false
	}
	if !p.inRemark {
		maps.Copy(p.anchors, defined)
	}
	return true
}

// value prints n after lead, which is a key, a dash or nothing. The comments are those of line
// number, and step is the indentation that the value had, or -1.
func (p *printer) value(lead string, n *Node, number, indent, step int) {
	text, block := scalarText(n, p.mayCopy && lead != "")
	p.emit(indent, strings.TrimSpace(lead+" "+text)+p.lines[number].trailing)
	// Only a list may stand at its key's own depth.
	if n.Is(List) && step < 0 {
		step = p.listStep
	} else if !n.Is(List) && step < 1 {
		step = p.mapStep
	}
	for _, line := range block {
		p.emit(indent+step, line)
	}
	if number != 0 {
		// At the key's own depth, a comment cannot be taken for the text of a block scalar.
		depth := indent
		if block == nil && text == "" {
			depth += step
		}
		for _, foot := range p.lines[number+1 : p.footEnd(number)+1] {
			p.emit(depth, strings.TrimSpace(foot.text))
		}
	}
	switch {
	case n.Is(Map) && n.IsEmpty():
		p.remarks(n, indent)
	case n.Is(Map):
		p.mapping(n, indent+step)
	case n.Is(List):
		for _, item := range n.Items {
			p.item(item, indent+step)
		}
	}
}

func (p *printer) item(n *Node, indent int) {
	if !n.Is(Map) || n.IsEmpty() {
		var number int
		if n != nil {
			number = p.claim(n.Pos)
			p.head(number, indent, indent)
		}
		p.value("-", n, number, indent, 2)
		return
	}
	first := len(p.out)
	p.mapping(n, indent+2)
	for i, line := range p.out[first:] {
		if text := strings.TrimSpace(line); text != "" && text[0] != '#' {
			p.out[first+i] = line[:indent] + "-" + line[indent+1:]
			return
		}
	}
}
