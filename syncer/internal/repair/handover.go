package repair

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// HandOver notes on a host object that the control plane which has it must give way to this one.
// It serves syncers that have no right to a Lease, and so only the records to go by.
func HandOver(v world.View, pair world.Pair) Step {
	key := types.NamespacedName{Name: v.Names.PrivateName(pair.Key.Name)}
	if pair.Kind.Traits().Namespaced {
		key = v.Names.HostKey(pair.Key)
	}
	host := v.Object(world.Host, world.Pair{Kind: pair.Kind, Key: key})
	if host == nil {
		return Step{}
	}
	record := v.Names.RecordOf(host)
	if record == nil || !v.Names.FromLostDatastore(record) {
		return Step{}
	}
	record.Rival, record.Earlier = record.ControlPlane, ""
	return doing(plan.Plan{}.Change(world.Host, host, v.Names.WithRecord(host, *record), "hand it over"), host, "let this control plane adopt it, and keep the other away")
}
