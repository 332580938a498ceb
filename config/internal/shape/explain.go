package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// Explain words a misfit of the format whose root is k. The format's name is for the message.
func (k *Key) Explain(m Misfit, format string) finding.Finding {
	form, value := m.Key.In(m.Release), m.Entry.Value
	pos := m.Entry.Pos
	var message, remedy string
	switch m.Rule {
	case finding.WrongType:
		subject := m.Path.String()
		if subject == "" {
			subject = "the file"
		}
		message = fmt.Sprintf("%s must be %s, not %s", subject, form.Describe(), describeValue(value))
		remedy = typeRemedy(m, form)
	case finding.WrongValue:
		message = fmt.Sprintf("%s must be %s, not %s", m.Path, form.Describe(), finding.Quote(value.Text))
		remedy = "use " + form.Describe()
		if nearest, ok := words.Nearest(value.Text, form.Allowed); ok {
			remedy = "did you mean " + nearest + "?"
		}
	default:
		message = fmt.Sprintf("%s has no key %s", format, m.Path)
		remedy = k.keyRemedy(m)
	}
	return finding.New(pos, m.Path, m.Rule, message, remedy)
}

// Describe says in words what the form takes.
func (f Form) Describe() string {
	if len(f.Allowed) > 0 {
		return finding.Join(f.Allowed, "or")
	}
	var words []string
	for _, t := range []struct {
		Type
		word string
	}{
		{Bool, "true or false"}, {Int, "a whole number"}, {Number, "a number"},
		{String, "a string"}, {List, "a list"}, {Object | Map, "a map"}, {Any, "anything"},
	} {
		if f.Type&t.Type != 0 {
			words = append(words, t.word)
		}
	}
	return finding.Join(words, "or")
}

func describeValue(value *yamltree.Node) string {
	switch value.Kind {
	case yamltree.Bool:
		return "the boolean " + value.Text
	case yamltree.Int:
		return "the number " + value.Text
	case yamltree.Float:
		return "a number with a fraction"
	case yamltree.String:
		return "the string " + finding.Quote(value.Text)
	case yamltree.List:
		return "a list"
	default:
		return "a map"
	}
}

func typeRemedy(m Misfit, form Form) string {
	value := m.Entry.Value
	isScalar := !value.Is(yamltree.List) && !value.Is(yamltree.Map)
	switch {
	case isScalar && m.Key.Child("enabled").Releases().Has(m.Release) && (value.Is(yamltree.Bool) || value.Text == "auto"):
		return fmt.Sprintf("set %s to %s", m.Path.Key("enabled"), value.Text)
	case value.Is(yamltree.String) && value.Text != "" && form.Type.Accepts(yamltree.ParseScalar(value.Text).Kind):
		return "remove the quotes"
	case isScalar && form.Type&String != 0 && len(form.Allowed) == 0:
		return "put the value in quotes"
	case form.Type&List != 0:
		return `start each item with "- " on a line of its own`
	case form.Type&(Object|Map) != 0:
		if names := keyNames(m.Key.Named(m.Release)); len(names) > 0 {
			return "write keys below it, such as " + finding.Join(names[:min(len(names), 4)], "or")
		}
		return `write "key: value" pairs below it`
	default:
		return "use " + form.Describe()
	}
}

func (k *Key) keyRemedy(m Misfit) string {
	const fallback = "remove it, or check its indentation"
	if m.IsOneOfMany {
		return fallback
	}
	if paths := k.Suggest(m.Path, m.Release); len(paths) > 0 {
		if len(paths[0]) > len(m.Path) && strings.Contains(m.Entry.Key, ".") {
			return "write " + paths[0].String() + " as nested keys: dots work only with --set"
		}
		return DidYouMean(paths)
	}
	const mostListed = 12
	var names []string
	if parent := k.At(m.Path.Parent()); parent != nil {
		names = keyNames(parent.Named(m.Release))
	}
	if len(names) == 0 || len(names) > mostListed {
		return fallback
	}
	return "remove it; the keys here are " + finding.Join(names, "and")
}

func keyNames(keys []*Key) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	slices.Sort(names)
	return names
}
