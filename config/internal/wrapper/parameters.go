package wrapper

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// parameter is one NAME=VALUE of Helm's --set.
type parameter struct {
	name  *yamltree.Node
	value string
	// isString is set as for --set-string.
	isString bool
}

// An index has at most two digits, which bounds the list that it makes.
var (
	nameStep  = regexp.MustCompile(`^((?:[^.\[\\]|\\.)+)((?:\[\d{1,2}\])*)(?:\.|$)`)
	nameIndex = regexp.MustCompile(`\d+`)
	escaped   = regexp.MustCompile(`\\(.)`)
)

// parseName reads a.b[0].c, in which a backslash escapes a dot.
func parseName(name string) (yamltree.Path, bool) {
	var path yamltree.Path
	for name != "" && len(path) < yamltree.MaxDepth {
		match := nameStep.FindStringSubmatch(name)
		if match == nil {
			return nil, false
		}
		path = path.Key(escaped.ReplaceAllString(match[1], "$1"))
		for _, digits := range nameIndex.FindAllString(match[2], -1) {
			index, _ := strconv.Atoi(digits) // The pattern has matched digits.
			path = path.Item(index)
		}
		name = name[len(match[0]):]
	}
	return path, len(path) > 0 && len(path) < yamltree.MaxDepth
}

func formatName(path yamltree.Path) string {
	path = slices.Clone(path)
	for i, step := range path {
		path[i].Key = strings.NewReplacer(`\`, `\\`, ".", `\.`, "[", `\[`, ",", `\,`, "=", `\=`).Replace(step.Key)
	}
	return path.String()
}

// typed reads a value as --set does, which knows fewer types than YAML.
func (p parameter) typed() *yamltree.Node {
	value := yamltree.NewString(p.value)
	inner, isList := strings.CutPrefix(p.value, "{")
	switch number, err := strconv.ParseInt(p.value, 10, 64); {
	case isList && strings.HasSuffix(inner, "}") && !strings.HasPrefix(inner, "{"):
		value = yamltree.NewList()
		for item := range strings.SplitSeq(strings.TrimSuffix(inner, "}"), ",") {
			value.Items = append(value.Items, parameter{p.name, item, p.isString}.typed())
		}
	case p.isString:
	case slices.Contains([]string{"true", "false", "null"}, strings.ToLower(p.value)):
		value = yamltree.ParseScalar(strings.ToLower(p.value))
	case err == nil && (p.value == "0" || p.value[0] != '0'):
		value = yamltree.ParseScalar(strconv.FormatInt(number, 10))
	}
	value.Pos = p.name.Pos
	return value
}

// applyTo returns layer with the parameter set. An index changes one item of the list that is in beneath.
func (p parameter) applyTo(layer, beneath *yamltree.Node) (*yamltree.Node, bool) {
	path, ok := parseName(p.name.Scalar())
	if !ok || vcluster.IsUnfilled(p.name.Scalar()) {
		return layer, false
	}
	return p.set(layer, beneath, path), true
}

func (p parameter) set(n, beneath *yamltree.Node, path yamltree.Path) *yamltree.Node {
	if len(path) == 0 {
		return p.typed()
	}
	if step := path[0]; step.IsItem {
		if n == nil {
			n = beneath
		}
		items := slices.Clone(n.Elements())
		items = append(items, slices.Repeat([]*yamltree.Node{{Pos: p.name.Pos}}, max(step.Index+1-len(items), 0))...)
		items[step.Index] = p.set(items[step.Index], nil, path[1:])
		return &yamltree.Node{Kind: yamltree.List, Items: items, Pos: p.name.Pos}
	}
	own, _ := n.Find(path[:1])
	lower, _ := beneath.Find(path[:1])
	changed := n.WithEntry(path[:1], yamltree.Entry{Pos: p.name.Pos, Value: p.set(own.Value, lower.Value, path[1:])})
	changed.Pos = p.name.Pos
	return changed
}

func parameterOf(item *yamltree.Node) (p parameter, ok bool) {
	p = parameter{name: item.Get("name"), value: item.Get("value").Scalar(), isString: item.Get("forceString").IsTrue()}
	// The other keys take the value from elsewhere.
	return p, p.name != nil && !slices.ContainsFunc(item.Fields(), func(e yamltree.Entry) bool {
		return !slices.Contains([]string{"name", "value", "forceString"}, e.Key)
	})
}

// parameters reads a list of them as one layer.
func (r *reader) parameters(list origin) {
	// Each one copies the maps on its way.
	const mostParameters = 1000
	if len(list.value().Elements()) > mostParameters {
		r.unread(list.place, fmt.Sprintf("there are more than %d", mostParameters), "move them into the values, where they are checked")
		return
	}
	layer, beneath := yamltree.NewMap(), yamltree.Merge(r.Layers...)
	for _, item := range list.items() {
		p, ok := parameterOf(item.value())
		if ok {
			layer, ok = p.applyTo(layer, beneath)
		}
		if !ok {
			r.unread(item, "the name or value of "+finding.Quote(p.name.Scalar())+" is not written out", "move it into the values, where it is checked")
		}
	}
	if !layer.IsEmpty() {
		r.add(layer, list)
	}
}

// rewriteParameters returns the list that gives layer. Items that stay, or only move, keep their text and comments.
func rewriteParameters(list origin, layer, beneath *yamltree.Node) (*yamltree.Node, error) {
	w := parameterWriter{list: list, beneath: beneath, byPos: map[yamltree.Pos]*yamltree.Node{}}
	for _, item := range list.value().Elements() {
		p, ok := parameterOf(item)
		if _, isRead := p.applyTo(nil, nil); ok && isRead {
			w.byPos[p.name.Pos] = item
		} else {
			w.items = append(w.items, item)
		}
	}
	if err := w.write(nil, yamltree.Entry{Value: layer}); err != nil {
		return nil, err
	}
	// New items have no line, and go last.
	slices.SortStableFunc(w.items, func(a, b *yamltree.Node) int {
		if a.Pos.Line == 0 || b.Pos.Line == 0 {
			return min(b.Pos.Line, 1) - min(a.Pos.Line, 1)
		}
		return a.Pos.Line - b.Pos.Line
	})
	return list.value().WithItems(w.items), nil
}

type parameterWriter struct {
	list origin
	// beneath is the merge of the earlier layers.
	beneath *yamltree.Node
	// byPos holds the old items that are not yet written again, by the position of their name.
	byPos map[yamltree.Pos]*yamltree.Node
	items []*yamltree.Node
}

func (w *parameterWriter) write(path yamltree.Path, entry yamltree.Entry) error {
	value := entry.Value
	old := w.byPos[value.Pos]
	if p, ok := parameterOf(old); ok && len(path) > 0 && yamltree.Equal(p.typed(), value) {
		w.keep(value.Pos, old.With(yamltree.ParsePath("name"), p.name.WithText(formatName(path))))
		return nil
	}
	if lower, _ := w.beneath.Find(path); value.Is(yamltree.List) && len(value.Items) < len(lower.Value.Elements()) {
		return fmt.Errorf("%s cannot take items out of %s: move it into the values first", keyOf(w.list.place), path)
	}
	for _, e := range value.Entries {
		if err := w.write(path.Key(e.Key), e); err != nil {
			return err
		}
	}
	for i, item := range value.Items {
		if err := w.write(path.Item(i), yamltree.Entry{Value: item}); err != nil {
			return err
		}
	}
	// A null item only fills the gap before a later one.
	if value.Is(yamltree.Map) || value.Is(yamltree.List) || value.Is(yamltree.Null) && path[len(path)-1].IsItem {
		return nil
	}
	return w.writeScalar(path, entry)
}

func (w *parameterWriter) writeScalar(path yamltree.Path, entry yamltree.Entry) error {
	value, pos := entry.Value, entry.Pos
	if w.byPos[value.Pos] != nil {
		pos = value.Pos
	}
	item, text := w.byPos[pos], value.Text
	if value.Is(yamltree.Null) {
		text = "null"
	}
	item = item.With(yamltree.ParsePath("name"), item.Get("name").WithText(formatName(path)))
	item = item.With(yamltree.ParsePath("value"), item.Get("value").WithText(text))
	switch kind := (parameter{name: value, value: text}).typed().Kind; {
	case kind == value.Kind && kind != yamltree.String:
		item = item.Without(yamltree.ParsePath("forceString"))
	case kind == value.Kind:
	case value.Is(yamltree.String) && kind != yamltree.List && w.list.hasForceString:
		item = item.With(yamltree.ParsePath("forceString"), yamltree.NewBool(true))
	default:
		return fmt.Errorf("%s cannot give %s the value %s: move it into the values first", keyOf(w.list.place), path, finding.Quote(text))
	}
	w.keep(pos, item)
	return nil
}

func (w *parameterWriter) keep(pos yamltree.Pos, item *yamltree.Node) {
	w.items = append(w.items, item)
	delete(w.byPos, pos)
}
