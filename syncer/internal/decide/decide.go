// Package decide is the one way from a pair's name to its plan, for whoever applies, prints or explains it.
package decide

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/class"
	"github.com/volbridge/volbridge/syncer/internal/fact"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Outcome is a pair's plan, with what is needed to tell the tenant about it.
type Outcome struct {
	plan.Plan
	// Subject is the tenant's object, or nil if there is none.
	Subject client.Object
	// HostEvents are the host's events about the pair.
	HostEvents []*corev1.Event
	// InTenantNames rewrites words of the host's.
	InTenantNames func(string) string
}

// Pair gathers a pair and decides on it.
func Pair(v world.View, pair world.Pair) Outcome {
	out := Outcome{InTenantNames: func(text string) string { return text }}
	if v.Excluded {
		out.Subject = v.Object(world.Tenant, pair)
		out.Plan = standAside(v, out.Subject)
		return out
	}
	switch pair.Kind {
	case world.Claim:
		in := claim.Gather(v, pair.Key)
		out.Plan, out.Subject = claim.Decide(in), present(in.Claim)
		out.HostEvents, out.InTenantNames = in.HostEvents(), in.InTenantNames
	case world.Volume:
		in := volume.Gather(v, pair.Key.Name)
		out.Plan, out.Subject = volume.Decide(in), present(in.Tenant)
	case world.Class:
		in := class.Gather(v, pair.Key.Name)
		out.Plan, out.Subject = class.Decide(in), present(in.Tenant)
	case world.Snapshot:
		in := snapshot.Gather(v, pair.Key)
		out.Plan, out.Subject, out.InTenantNames = snapshot.Decide(in), present(in.Snapshot), in.InTenantNames
	case world.Content:
		in := snapshot.GatherContent(v, pair.Key.Name)
		out.Plan, out.Subject = snapshot.DecideContent(in), present(in.Content)
	default:
		in := fact.Gather(v, pair)
		out.Plan, out.Subject = fact.Decide(in), in.Tenant
	}
	if v.Unguarded && takesFromOwner(v.Env, out.Plan) {
		out.Plan = plan.Say(excluded(v.Env))
	}
	return out
}

// present keeps a nil pointer from becoming an interface that is not nil.
func present[T any, P interface {
	*T
	client.Object
}](obj P) client.Object {
	if obj == nil {
		return nil
	}
	return obj
}
