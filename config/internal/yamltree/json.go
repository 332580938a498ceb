package yamltree

import (
	"bytes"
	"encoding/json"
	"strings"
)

func (f *File) isJSON() bool {
	return len(f.Documents) == 1 && !f.Documents[0].IsEmpty() && json.Valid([]byte(strings.Join(f.Source.lines, "\n")))
}

func appendJSON(out []byte, n *Node) []byte {
	switch {
	case n.Is(Null):
		return append(out, "null"...)
	case n.Is(String):
		var quoted bytes.Buffer
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(n.Text) // A string always encodes.
		return append(out, bytes.TrimSpace(quoted.Bytes())...)
	case n.Is(List):
		out = append(out, '[')
		for _, item := range n.Items {
			out = append(appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case n.Is(Map):
		out = append(out, '{')
		for _, e := range n.Entries {
			out = append(appendJSON(out, NewString(e.Key)), ':')
			out = append(appendJSON(out, e.Value), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	default:
		return append(out, n.Text...)
	}
}

// Plain returns n as encoding/json would decode it, without the null entries of maps.
func (n *Node) Plain() any { return n.plain(false) }

// PlainWithNulls is Plain with those entries.
func (n *Node) PlainWithNulls() any { return n.plain(true) }

func (n *Node) plain(keepsNulls bool) any {
	if n.Is(Null) {
		return nil
	}
	switch n.Kind {
	case Bool:
		return n.IsTrue()
	case Int, Float:
		return json.Number(n.Text)
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.plain(keepsNulls)
		}
		return items
	case Map:
		fields := make(map[string]any, len(n.Entries))
		for _, e := range n.Entries {
			if keepsNulls || !e.Value.Is(Null) {
				fields[e.Key] = e.Value.plain(keepsNulls)
			}
		}
		return fields
	default:
		return n.Text
	}
}
