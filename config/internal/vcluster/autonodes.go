package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// groupByProvider turns the pools of 0.29, each with its provider, into the providers of 0.30.
func groupByProvider(pools *yamltree.Node) *yamltree.Node {
	var names []string
	grouped := map[string]map[string][]*yamltree.Node{}
	for _, kind := range pools.Fields() {
		if !kind.Value.Is(yamltree.List) {
			return nil
		}
		for _, pool := range kind.Value.Items {
			name := pool.Get("provider").Scalar()
			if name == "" {
				return nil
			}
			if grouped[name] == nil {
				names, grouped[name] = append(names, name), map[string][]*yamltree.Node{}
			}
			pool = renameKey(pool.Without(yamltree.ParsePath("provider")), "requirements", "nodeTypeSelector")
			grouped[name][kind.Key] = append(grouped[name][kind.Key], pool)
		}
	}
	if len(names) == 0 {
		return nil
	}
	var providers []*yamltree.Node
	for _, name := range names {
		entries := []yamltree.Entry{{Key: "provider", Value: yamltree.NewString(name)}}
		for _, kind := range pools.Entries {
			if items := grouped[name][kind.Key]; len(items) > 0 {
				entries = append(entries, yamltree.Entry{Key: kind.Key, Value: yamltree.NewList(items...)})
			}
		}
		providers = append(providers, yamltree.NewMap(entries...))
	}
	return yamltree.NewList(providers...)
}

func ungroupProviders(providers *yamltree.Node) *yamltree.Node {
	pools := map[string][]*yamltree.Node{}
	for _, provider := range providers.Items {
		name := provider.Get("provider")
		if name == nil || len(provider.Entries) == 1 {
			return nil
		}
		for _, kind := range provider.Entries {
			if kind.Key == "provider" {
				continue
			}
			if kind.Key != "static" && kind.Key != "dynamic" || !kind.Value.Is(yamltree.List) {
				return nil
			}
			for _, pool := range kind.Value.Items {
				if !pool.Is(yamltree.Map) {
					return nil
				}
				pool = renameKey(pool, "nodeTypeSelector", "requirements").With(yamltree.ParsePath("provider"), name)
				pools[kind.Key] = append(pools[kind.Key], pool)
			}
		}
	}
	var result *yamltree.Node
	for _, kind := range []string{"static", "dynamic"} {
		if len(pools[kind]) > 0 {
			result = result.With(yamltree.ParsePath(kind), yamltree.NewList(pools[kind]...))
		}
	}
	return result
}

func renameKey(n *yamltree.Node, from, to string) *yamltree.Node {
	i := slices.IndexFunc(n.Entries, func(e yamltree.Entry) bool { return e.Key == from })
	if _, taken := n.Find(yamltree.ParsePath(to)); i < 0 || taken {
		return n
	}
	entries := slices.Clone(n.Entries)
	entries[i].Key = to
	return n.WithEntries(entries)
}
