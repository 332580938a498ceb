package wrapper

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func selects(selector, pairs *yamltree.Node) bool {
	set := labels.Set{}
	for _, e := range pairs.Fields() {
		set[e.Key] = e.Value.Scalar()
	}
	parsed, err := labels.Parse(selector.Scalar())
	return err == nil && parsed.Matches(set)
}

// patched applies a JSON patch or a merge patch. Each value keeps its position, in the base or in the patch.
func patched(object, patch *yamltree.Node) *yamltree.Node {
	if patch.Is(yamltree.Map) {
		// kustomize never renames the target of a patch.
		return mergePatched(object, patch.Without(yamltree.ParsePath("metadata.name"), yamltree.ParsePath("kind"), yamltree.ParsePath("apiVersion")))
	}
	for _, operation := range patch.Elements() {
		pointer := operation.Get("path")
		steps := strings.Split(pointer.Scalar(), "/")[1:]
		if op := operation.Get("op").Scalar(); len(steps) > 0 && len(steps) < yamltree.MaxDepth && slices.Contains([]string{"add", "replace", "remove"}, op) {
			object = jsonPatched(object, steps, op, yamltree.Entry{Pos: pointer.Pos, Value: operation.Get("value")})
		}
	}
	return object
}

// mergePatched replaces lists whole, as kustomize does in a custom resource.
func mergePatched(base, patch *yamltree.Node) *yamltree.Node {
	directive := patch.Get("$patch").Scalar()
	switch {
	case directive == "delete":
		return nil
	case !patch.Is(yamltree.Map):
		return patch
	case !base.Is(yamltree.Map) || directive == "replace":
		base = patch.WithEntries(nil)
	}
	entries := slices.Clone(base.Entries)
	indexOf := make(map[string]int, len(entries))
	for i, e := range entries {
		indexOf[e.Key] = i
	}
	for _, e := range patch.Entries {
		if i, exists := indexOf[e.Key]; exists {
			e.Value = mergePatched(entries[i].Value, e.Value)
			entries[i] = e
		} else if e.Key != "$patch" {
			e.Value = mergePatched(nil, e.Value)
			entries = append(entries, e)
		}
	}
	return base.WithEntries(slices.DeleteFunc(entries, func(e yamltree.Entry) bool { return e.Value.Is(yamltree.Null) }))
}

func jsonPatched(n *yamltree.Node, steps []string, op string, given yamltree.Entry) *yamltree.Node {
	if len(steps) == 0 {
		return given.Value
	}
	key, isLast := strings.NewReplacer("~1", "/", "~0", "~").Replace(steps[0]), len(steps) == 1
	if !n.Is(yamltree.List) {
		old, exists := n.Find(yamltree.Path{{Key: key}})
		if !exists || isLast {
			old.Pos = given.Pos
		}
		entries := slices.DeleteFunc(slices.Clone(n.Fields()), func(e yamltree.Entry) bool { return e.Key == key })
		if value := jsonPatched(old.Value, steps[1:], op, given); value != nil {
			entries = append(entries, yamltree.Entry{Key: key, Pos: old.Pos, Value: value})
		}
		return n.WithEntries(entries)
	}
	items := slices.Clone(n.Items)
	index, err := strconv.Atoi(key)
	if key == "-" {
		index, err = len(items), nil
	}
	switch {
	case err != nil || index < 0 || index > len(items):
	case isLast && op == "add" && given.Value != nil:
		items = slices.Insert(items, index, given.Value)
	case index == len(items):
	case isLast && given.Value == nil:
		items = slices.Delete(items, index, index+1)
	default:
		items[index] = jsonPatched(items[index], steps[1:], op, given)
	}
	return n.WithItems(items)
}

func movesOrCopies(patch *yamltree.Node) bool {
	return slices.ContainsFunc(patch.Elements(), func(operation *yamltree.Node) bool {
		return slices.Contains([]string{"move", "copy"}, operation.Get("op").Scalar())
	})
}

// isForVCluster reports whether a patch sets vCluster's values, or is for a wrapper that is named after it.
func isForVCluster(target, patch *yamltree.Node) bool {
	kind, name := cmp.Or(target.Get("kind"), patch.Get("kind")).Scalar(), cmp.Or(target.Get("name"), patch.Get("metadata.name")).Scalar()
	isWrapper := slices.Contains([]string{"HelmRelease", "Application", "ApplicationSet"}, kind)
	return isWrapper && strings.Contains(name, "vcluster") || valuesWithin(patched(yamltree.NewMap(), patch)) != nil
}
