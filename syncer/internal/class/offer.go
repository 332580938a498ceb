package class

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// Decide returns the next step for a class. One that the tenant made is never displaced by the host's.
func Decide(in Input) plan.Plan {
	if in.tenantMade {
		return in.export()
	}
	if p := in.offer(); p.Busy() || in.Record == nil {
		return p
	}
	return in.orphan()
}

// offer keeps the tenant's view of a host class true.
func (in Input) offer() plan.Plan {
	var p plan.Plan
	if in.Offer == nil || in.Settings.Sync.FromHost.StorageClasses.Enabled == config.ModeOff {
		if in.Tenant == nil {
			return p
		}
		return p.Delete(world.Tenant, in.Tenant, "the host class is no longer offered")
	}
	host := in.Offer.Class
	if host == nil {
		if !in.Offer.Mapped {
			return p // The name is passed to the host as it is, and we know nothing of the class.
		}
		host = translate.StandInClass()
	}

	want := translate.Offer(host, in.Name, in.IsDefault, in.Tenant)
	switch {
	case in.Tenant == nil:
		return p.Create(world.Tenant, want, "offer the host's class")
	case in.Tenant.DeletionTimestamp != nil:
		return p
	case !equality.Semantic.DeepEqual(translate.SourceOf(in.Tenant), translate.SourceOf(want)):
		return p.Delete(world.Tenant, in.Tenant, "the host's class changed in a field that is frozen, so it is offered anew")
	}
	p = p.Patch(world.Tenant, in.Tenant, want, "follow the host's class")
	if translate.SameOffer(in.Tenant, want) {
		p = p.Noting(plan.Stuck.Because(plan.EditReverted, "This class shows one of the host's, so the edit was undone.").
			Mend("Make a class of your own, or choose the default with sync.fromHost.storageClasses.default."))
	}
	return p
}
