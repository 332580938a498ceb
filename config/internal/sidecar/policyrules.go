package sidecar

import (
	"slices"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// SameRule disregards the order of keys, which tools that rewrite YAML change.
func SameRule(a, b *yamltree.Node) bool {
	return len(a.Fields()) == len(b.Fields()) &&
		!slices.ContainsFunc(a.Fields(), func(e yamltree.Entry) bool { return !yamltree.Equal(e.Value, b.Get(e.Key)) })
}

// Resource returns what one of our rules is about.
func Resource(rule *yamltree.Node) string { return rule.Get("resources").Elements()[0].Text }

// AllowAll reports whether rules allow every verb of one of our rules.
func AllowAll(rules []*yamltree.Node, ours *yamltree.Node) bool {
	group := ours.Get("apiGroups").Elements()[0].Text
	for _, verb := range ours.Get("verbs").Elements() {
		allowsVerb := func(rule *yamltree.Node) bool {
			return covers(rule.Get("apiGroups"), group) && covers(rule.Get("resources"), Resource(ours)) && covers(rule.Get("verbs"), verb.Text)
		}
		if !slices.ContainsFunc(rules, allowsVerb) {
			return false
		}
	}
	return true
}

func covers(list *yamltree.Node, name string) bool {
	return slices.ContainsFunc(list.Elements(), func(item *yamltree.Node) bool { return item.Scalar() == name || item.Scalar() == "*" })
}

// rulesPath returns the list that vCluster's chart adds to its "role" or "clusterRole". It ignores extraRules
// once overwriteRules has any.
func rulesPath(values *yamltree.Node, role string) yamltree.Path {
	if overwrite := "rbac." + role + ".overwriteRules"; !values.Get(overwrite).IsEmpty() {
		return yamltree.ParsePath(overwrite)
	}
	return yamltree.ParsePath("rbac." + role + ".extraRules")
}

// ClusterRoleMode returns whether vCluster's values allow a ClusterRole.
func ClusterRoleMode(values *yamltree.Node) config.Mode {
	if mode := config.Mode(values.Get("rbac.clusterRole.enabled").Scalar()); mode == config.ModeOn || mode == config.ModeOff {
		return mode
	}
	return config.ModeAuto
}
