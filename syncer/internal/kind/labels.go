package kind

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Selects reports whether a selector, which may be nil, matches the labels that a pair has in the tenant, or had there.
func (t Table) Selects(selector labels.Selector, v view.View, pair view.Pair) bool {
	if selector == nil {
		return true
	}
	in := t.Of(pair.Kind).Gather(v, pair.Key)
	if leftover := in.Leftover(); leftover != nil && leftover.IsKept() {
		return selector.Matches(labels.Set(leftover.Claim.Labels))
	}
	if obj := in.Subject(); obj != nil {
		return selector.Matches(labels.Set(obj.GetLabels()))
	}
	host := in.Describe(v, plan.Verdict{}, nil).Host
	return host != nil && selector.Matches(v.Names.TenantLabels(host))
}
