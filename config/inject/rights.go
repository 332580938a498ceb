package inject

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// grant adds the rules that are missing, and takes back those that an earlier injection added for other settings.
func (d *draft) grant(present vcluster.Injected, rights sidecar.Rights) {
	for _, grant := range rights.Grants(d.merged()) {
		d.editList(grant.Path, func(items []*yamltree.Node) []*yamltree.Node {
			items = slices.DeleteFunc(items, func(rule *yamltree.Node) bool {
				isSpare := present.Container != nil && sidecar.IsOurs(rule) && !hasRule(grant.Rules, rule)
				if isSpare {
					d.note("a rule on %s that volbridge no longer needs is taken out of %s", sidecar.Resource(rule), grant.Path)
				}
				return isSpare
			})
			for _, rule := range grant.Rules {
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
