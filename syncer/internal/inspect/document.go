package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/volbridge/volbridge/config/words"
)

// printDocument prints JSON or YAML. Both allow characters that a terminal obeys, so those are escaped too.
func (o Output) printDocument(report Report, followsAnother bool) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	if o.Format == JSONPath {
		return o.printPath(text.String())
	}
	document := words.Escape(text.String(), jsonEscape)
	if o.Format == YAML {
		var err error
		if document, err = toYAML(text.String()); err != nil {
			return err
		}
		if followsAnother {
			document = "---\n" + document
		}
	}
	_, err := io.WriteString(o.Writer, document)
	return err
}

func toYAML(jsonText string) (string, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(words.Escape(jsonText, yamlEscape)), &root); err != nil {
		return "", err
	}
	restyle(&root)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&root), encoder.Close())
	return words.Escape(text.String(), yamlEscape), err
}

// restyle turns JSON's style into YAML's. Double quotes stay where an escape needs them, or an older reader would see a boolean.
func restyle(node *yaml.Node) {
	switch strings.ToLower(node.Value) {
	case "y", "n", "yes", "no", "on", "off":
	default:
		if words.Escape(node.Value, yamlEscape) == node.Value {
			node.Style = 0
		}
	}
	for _, child := range node.Content {
		restyle(child)
	}
}

func jsonEscape(r rune) string {
	if r == '\n' {
		return "\n"
	}
	var escaped strings.Builder
	for _, unit := range utf16.AppendRune(nil, r) {
		fmt.Fprintf(&escaped, `\u%04x`, unit)
	}
	return escaped.String()
}

func yamlEscape(r rune) string {
	if r == '\n' {
		return "\n"
	}
	return fmt.Sprintf(`\U%08x`, r)
}
