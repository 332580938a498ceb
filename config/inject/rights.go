package inject

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// grant adds the rules that are missing, and takes back those that an earlier injection added for other settings.
func (d *draft) grant(present sidecar.Presence, rights sidecar.Rights) {
	for _, role := range []struct {
		name  string
		rules []*yamltree.Node
	}{{"role", rights.Role}, {"clusterRole", rights.ClusterRole}} {
		path := sidecar.RulesPath(d.merged(), role.name)
		d.editList(path, func(items []*yamltree.Node) []*yamltree.Node {
			items = slices.DeleteFunc(items, func(rule *yamltree.Node) bool {
				isSpare := present.Container != nil && sidecar.IsOurs(rule) && !hasRule(role.rules, rule)
				if isSpare {
					d.note("a rule on %s that volbridge no longer needs is taken out of %s", sidecar.Resource(rule), path)
				}
				return isSpare
			})
			for _, rule := range role.rules {
				if !hasRule(items, rule) {
					items = append(items, rule)
				}
			}
			return items
		})
	}
}

func hasRule(rules []*yamltree.Node, rule *yamltree.Node) bool {
	return slices.ContainsFunc(rules, func(other *yamltree.Node) bool { return sidecar.SameRule(rule, other) })
}
