package kind

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Offer is what a tenant has, and is to have, under the name by which it is shown one of the host's classes or CSI objects.
type Offer struct {
	// Present and Wanted may be nil.
	Present, Wanted client.Object
	// IsOutdated says that they differ in a field which cannot be changed.
	IsOutdated bool
	// Noun is the kind in a sentence.
	Noun string
}

// Decide returns the write that brings the tenant's object closer to the one that is wanted.
func (o Offer) Decide() (p plan.Plan) {
	switch {
	case o.Present == nil && o.Wanted == nil, o.Present != nil && o.Present.GetDeletionTimestamp() != nil:
		return p
	case o.Present == nil:
		return p.Create(view.Tenant, o.Wanted, "offer the host's "+o.Noun)
	case o.Wanted == nil:
		return p.Delete(view.Tenant, o.Present, "the host's "+o.Noun+" is no longer offered")
	case o.IsOutdated:
		return p.Delete(view.Tenant, o.Present, "the host's "+o.Noun+" changed in a field that is frozen, so it is offered anew")
	}
	return p.Change(view.Tenant, o.Present, o.Wanted, "follow the host's "+o.Noun)
}

// OfferedPair is HostPairs for a host object that is offered under the name that its catalogue gives.
func OfferedPair(v view.View, host client.Object) []view.Pair {
	of := view.KindOf(host)
	return []view.Pair{view.Named(of, v.Catalogue(of).TenantName(host.GetName()))}
}

// MappedPairs returns the pairs that a kind's mappings call for.
func MappedPairs(env *view.Env, of view.Kind) (pairs []view.Pair) {
	for _, name := range env.Catalogue(of).MappedNames() {
		pairs = append(pairs, view.Named(of, name))
	}
	return pairs
}

// UnmetMapping is the verdict on a name that is not offered, if the mappings under a setting say that it should be.
func UnmetMapping(env *view.Env, of view.Kind, name, setting string) plan.Verdict {
	hostName := env.Catalogue(of).MappedTo(name)
	if hostName == "" {
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.ClassNotFound, "%s %q is to be offered as %q, but the host has no such %[1]s of its own.", of, hostName, name).
		Mend("Create it, or correct %s.mappings.", setting)
}
