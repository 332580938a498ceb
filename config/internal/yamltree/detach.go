package yamltree

import "go.yaml.in/yaml/v3"

// Detached returns n's values with no tie to their source, so that they can go into another file.
func (n *Node) Detached() *Node {
	if n == nil {
		return nil
	}
	detached := &Node{Kind: n.Kind, Text: n.Text}
	if plainVariable.MatchString(n.Text) && n.raw != nil {
		detached.raw = &yaml.Node{Kind: yaml.ScalarNode, Style: n.raw.Style, Value: n.Text}
	}
	for _, item := range n.Items {
		detached.Items = append(detached.Items, item.Detached())
	}
	for _, e := range n.Entries {
		detached.Entries = append(detached.Entries, Entry{Key: e.Key, Value: e.Value.Detached()})
	}
	return detached
}

// Literal returns the one document in text that is part of the program. It panics if there is none.
func Literal(text string) *Node {
	file, err := Parse("", []byte(text))
	if err != nil {
		panic("bad built-in YAML: " + err.Message)
	}
	return file.Documents[0].Detached()
}
