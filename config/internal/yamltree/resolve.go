package yamltree

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// resolved is a node with its measures once every alias in it is expanded.
type resolved struct {
	node         *Node
	size, height int
}

func (r *resolved) include(child resolved) {
	r.size += child.size
	r.height = max(r.height, child.height+1)
}

type resolver struct {
	source       *Source
	anchored     map[*yaml.Node]resolved
	documentLine int
	aliasedBytes int
	pathBytes    int
}

func (r *resolver) pos(raw *yaml.Node) Pos { return Pos{r.source, raw.Line, raw.Column} }

func (r *resolver) resolve(raw *yaml.Node, depth int) (resolved, *Error) {
	if depth+r.anchored[raw.Alias].height > MaxDepth {
		return resolved{}, limitError(r.pos(raw), fmt.Sprintf("values are nested more than %d levels deep", MaxDepth))
	}
	out := resolved{node: &Node{Pos: r.pos(raw), raw: raw}, size: 1 + len(raw.Value)}
	switch raw.Kind {
	case yaml.AliasNode:
		return r.expand(raw)
	case yaml.MappingNode:
		if err := r.resolveMap(raw, depth, &out); err != nil {
			return out, err
		}
	case yaml.SequenceNode:
		out.node.Kind = List
		for _, rawItem := range raw.Content {
			item, err := r.resolve(rawItem, depth+1)
			if err != nil {
				return out, err
			}
			out.include(item)
			out.node.Items = append(out.node.Items, item.node)
		}
	default:
		out.node.Kind, out.node.Text = resolveScalar(raw)
	}
	if raw.Anchor != "" {
		r.anchored[raw] = out
	}
	return out, nil
}

func (r *resolver) expand(alias *yaml.Node) (resolved, *Error) {
	target, done := r.anchored[alias.Alias]
	// The parser allows this, but Helm and Kubernetes read each document on its own.
	if alias.Alias.Line < r.documentLine {
		return target, &Error{Pos: r.pos(alias), Message: fmt.Sprintf("anchor %q is in another document", alias.Value), Remedy: "write the value out"}
	}
	if !done {
		return target, &Error{Pos: r.pos(alias), Message: fmt.Sprintf("anchor %q contains itself", alias.Value), Remedy: "write the value out"}
	}
	if r.aliasedBytes += target.size; r.aliasedBytes > maxAliasedBytes {
		return target, limitError(r.pos(alias), fmt.Sprintf("aliases expand to more than %d MiB", maxAliasedBytes>>20))
	}
	return target, nil
}

// resolveMap follows Helm, where the last word wins even if it comes from a merge key.
func (r *resolver) resolveMap(raw *yaml.Node, depth int, out *resolved) *Error {
	node := out.node
	node.Kind = Map
	index := make(map[string]int, len(raw.Content)/2)
	written := make(map[string]Entry, len(raw.Content)/2)
	set := func(e Entry) {
		if i, ok := index[e.Key]; ok {
			node.Entries[i] = e
			return
		}
		index[e.Key] = len(node.Entries)
		node.Entries = append(node.Entries, e)
	}
	for i := 0; i < len(raw.Content); i += 2 {
		rawKey := raw.Content[i]
		key, err := r.resolve(rawKey, depth+1)
		if err != nil {
			return err
		}
		if key.node.Is(Map) || key.node.Is(List) || key.node.Is(Null) {
			return explainBadKey(r.pos(rawKey))
		}
		if r.pathBytes += len(key.node.Text); r.pathBytes > maxPathBytes {
			return limitError(r.pos(rawKey), fmt.Sprintf("the keys that lead here are longer than %d bytes together", maxPathBytes))
		}
		value, err := r.resolve(raw.Content[i+1], depth+1)
		r.pathBytes -= len(key.node.Text)
		if err != nil {
			return err
		}
		out.include(key)
		out.include(value)
		if rawKey.Tag == "!!merge" {
			if !mergeInto(set, value.node) {
				return &Error{Pos: r.pos(rawKey), Message: "<< takes a map or a list of maps", Remedy: "point it at the anchor of a map"}
			}
			continue
		}
		entry := Entry{Key: key.node.Text, Pos: r.pos(rawKey), Value: value.node}
		if earlier, ok := written[entry.Key]; ok {
			node.Shadowed = append(node.Shadowed, earlier)
			node.Entries[index[entry.Key]].Value = nil
			delete(index, entry.Key)
		}
		written[entry.Key] = entry
		set(entry)
	}
	node.Entries = slices.DeleteFunc(node.Entries, func(e Entry) bool { return e.Value == nil })
	return nil
}

func mergeInto(set func(Entry), value *Node) bool {
	maps := []*Node{value}
	if value.Is(List) {
		maps = value.Items
	}
	// The first of several maps wins.
	for _, m := range slices.Backward(maps) {
		if !m.Is(Map) {
			return false
		}
		for _, e := range m.Entries {
			set(e)
		}
	}
	return true
}
