package vcluster

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// conversion changes the form of a value. It returns nil for a value that it cannot express.
type conversion struct {
	up, down func(value *yamltree.Node) *yamltree.Node
}

// conversionOf returns the conversion for the moves that change one value into one other.
func conversionOf(m move) (conversion, bool) {
	switch {
	case m.says("inverted"):
		return conversion{invert, invert}, true
	case m.says(imageShape):
		return conversion{splitImage, func(v *yamltree.Node) *yamltree.Node { return joinImage(v, m.to) }}, true
	case m.says("shape: true to Delete"):
		return between(map[string]string{"true": "Delete", "false": "Retain"}), true
	case m.says("shape: true stays, false to auto"):
		return between(map[string]string{"true": "true", "false": "auto"}), true
	case m.says("shape: trailing slash"):
		return conversion{unlessVariable(onText(withoutSlash)), onText(withSlash)}, true
	case m.says("shape: k=v"):
		return conversion{func(v *yamltree.Node) *yamltree.Node { return parsePairs(v.Text) }, joinPairs}, true
	case m.says("shape: seconds"):
		return conversion{secondsToDuration, durationToSeconds}, true
	case m.says("shape: grouped by provider"):
		return conversion{groupByProvider, ungroupProviders}, true
	case m.says("shape: one secret"):
		return conversion{func(v *yamltree.Node) *yamltree.Node { return yamltree.NewList(v) }, onlyItem}, true
	case m.says("shape: true to a rule"):
		return conversion{openShiftRule, func(*yamltree.Node) *yamltree.Node { return nil }}, true
	case m.from == "init.helm":
		return conversion{nestInsecure, same}, true
	case m.says("leave out the /data mount"):
		return conversion{WithoutDataMount, same}, true
	}
	return conversion{same, same}, false
}

func same(value *yamltree.Node) *yamltree.Node { return value }

func invert(value *yamltree.Node) *yamltree.Node {
	if plain := yamltree.ParseScalar(value.Text); plain.Is(yamltree.Bool) {
		return yamltree.NewBool(!plain.IsTrue())
	}
	return nil
}

func between(newByOld map[string]string) conversion {
	convert := func(isUp bool) func(*yamltree.Node) *yamltree.Node {
		return func(value *yamltree.Node) *yamltree.Node {
			for from, to := range newByOld {
				if !isUp {
					from, to = to, from
				}
				if value.Text == from {
					return yamltree.ParseScalar(to)
				}
			}
			return nil
		}
	}
	return conversion{convert(true), convert(false)}
}

func onText(convert func(string) string) func(*yamltree.Node) *yamltree.Node {
	return func(value *yamltree.Node) *yamltree.Node {
		if !value.Is(yamltree.String) {
			return nil
		}
		return value.WithText(convert(value.Text))
	}
}

func unlessVariable(convert func(*yamltree.Node) *yamltree.Node) func(*yamltree.Node) *yamltree.Node {
	return func(value *yamltree.Node) *yamltree.Node {
		if IsVariable(value) {
			return nil
		}
		return convert(value)
	}
}

func withoutSlash(text string) string { return strings.TrimSuffix(text, "/") }

func withSlash(text string) string {
	if text == "" {
		return ""
	}
	return withoutSlash(text) + "/"
}

func secondsToDuration(value *yamltree.Node) *yamltree.Node {
	if !value.Is(yamltree.Int) && !IsVariable(value) {
		return nil
	}
	return yamltree.NewString(value.Text + "s")
}

func durationToSeconds(value *yamltree.Node) *yamltree.Node {
	duration, err := time.ParseDuration(value.Text)
	if err != nil || duration%time.Second != 0 {
		return nil
	}
	return yamltree.ParseScalar(strconv.FormatInt(int64(duration/time.Second), 10))
}

func onlyItem(value *yamltree.Node) *yamltree.Node {
	if len(value.Items) != 1 {
		return nil
	}
	return value.Items[0]
}

func openShiftRule(value *yamltree.Node) *yamltree.Node {
	if !value.IsTrue() {
		return nil
	}
	list := func(key, item string) yamltree.Entry {
		return yamltree.Entry{Key: key, Value: yamltree.NewList(yamltree.NewString(item))}
	}
	return yamltree.NewList(yamltree.NewMap(list("apiGroups", ""), list("resources", "endpoints/restricted"), list("verbs", "create")))
}

func nestInsecure(charts *yamltree.Node) *yamltree.Node {
	items, changed := slices.Clone(charts.Items), false
	for i, item := range items {
		old := yamltree.ParsePath("insecure")
		if entry, ok := item.Find(old); ok && item.Get("chart").Is(yamltree.Map) && item.Get("chart.insecure") == nil {
			items[i], changed = item.Without(old).WithEntry(yamltree.ParsePath("chart.insecure"), entry), true
		}
	}
	if !changed {
		return charts
	}
	return charts.WithItems(items)
}

// WithoutDataMount drops the mount that the old list had to repeat, and that the new chart adds itself.
func WithoutDataMount(mounts *yamltree.Node) *yamltree.Node {
	kept := slices.DeleteFunc(slices.Clone(mounts.Items), func(mount *yamltree.Node) bool {
		return mount.Get("mountPath").Scalar() == "/data" && mount.Get("name").Scalar() == "data" && len(mount.Entries) == 2
	})
	if len(kept) == len(mounts.Items) {
		return mounts
	}
	return mounts.WithItems(kept)
}

// parsePairs reads "k=v,k=v". A selector with any other operator has no form as a map.
func parsePairs(text string) *yamltree.Node {
	var entries []yamltree.Entry
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(text, ",") {
		key, value, ok := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(strings.TrimPrefix(value, "="))
		if !ok || key == "" || strings.ContainsAny(key, "! {") || seen[key] {
			return nil
		}
		seen[key] = true
		entries = append(entries, yamltree.Entry{Key: key, Value: yamltree.NewString(value)})
	}
	return yamltree.NewMap(entries...)
}

func joinPairs(pairs *yamltree.Node) *yamltree.Node {
	var texts []string
	for _, e := range pairs.Fields() {
		if !e.Value.Is(yamltree.String) || strings.ContainsAny(e.Key+e.Value.Text, ",=") {
			return nil
		}
		texts = append(texts, e.Key+"="+e.Value.Text)
	}
	if len(texts) == 0 {
		return nil
	}
	return yamltree.NewString(strings.Join(texts, ","))
}
