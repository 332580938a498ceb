// Package fact shows the tenant the host objects that it can only read: attributes classes, snapshot classes,
// and what a scheduler needs to know of CSI drivers, nodes and capacities.
package fact

import (
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/class"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Input is everything that bears on one fact. Absent objects are nil.
type Input struct {
	world.Pair
	// Host is also nil if the tenant may not see it.
	Tenant, Host client.Object
	// Class is the tenant's name for a capacity's class.
	Class string
}

// Gather reads what Decide needs.
func Gather(v world.View, pair world.Pair) Input {
	in := Input{Pair: pair, Tenant: v.Object(world.Tenant, pair)}
	if pair.Kind != world.Capacity {
		in.Host = v.Object(world.Host, pair)
		return in
	}
	for _, capacity := range v.HostCapacitiesShownAs(pair.Key) {
		if name, usable := usableClass(v, capacity); usable {
			in.Host, in.Class = capacity, name
		} else if shown, isShown := in.Tenant.(*storagev1.CSIStorageCapacity); isShown && !v.Rights.ReadClasses {
			in.Host, in.Class = capacity, shown.StorageClassName // That we cannot read its class is no cause to withdraw it.
		}
	}
	return in
}

// usableClass returns the tenant's name for a capacity's class, if claims on that name go to that class.
func usableClass(v world.View, capacity *storagev1.CSIStorageCapacity) (string, bool) {
	name := class.TenantName(v, capacity.StorageClassName)
	return name, class.GatherTarget(v, name).HostName() == capacity.StorageClassName
}

// Decide returns the next step for a fact. An object that the tenant made is never displaced.
func Decide(in Input) plan.Plan {
	var p plan.Plan
	switch {
	case in.Tenant != nil && (!convert.IsOffer(in.Tenant) || in.Tenant.GetDeletionTimestamp() != nil):
		return p
	case in.Host == nil && in.Tenant != nil:
		return p.Delete(world.Tenant, in.Tenant, "the host no longer offers it")
	case in.Host == nil:
		return p
	}
	want, anew := convert.ShowFact(in.Host, in.Key, in.Class, in.Tenant)
	switch {
	case anew:
		return p.Delete(world.Tenant, in.Tenant, "the host's changed in a field that is frozen, so it is shown anew")
	case in.Tenant == nil:
		return p.Create(world.Tenant, want, "show the host's "+in.Kind.String())
	}
	return p.Change(world.Tenant, in.Tenant, want, "follow the host's "+in.Kind.String())
}
