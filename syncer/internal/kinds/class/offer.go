package class

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Decide returns the next step for a class. One that the tenant made is never displaced by the host's.
func (in Input) Decide() plan.Plan {
	if in.tenantMade {
		return in.export()
	}
	if p := in.offer(); p.HasWrites() || in.Record == nil {
		return p
	}
	return in.orphan()
}

// offer keeps the tenant's view of a host class true.
func (in Input) offer() plan.Plan {
	offer := kind.Offer{Present: in.Subject(), Noun: string(view.Class)}
	if in.unreadable() {
		return plan.Say(plan.Unreadable("storageclasses"))
	}
	if in.Offer == nil || in.Settings.Sync.FromHost.StorageClasses.Enabled == config.ModeOff {
		if in.Tenant == nil {
			return plan.Say(in.unmetSetting())
		}
		return offer.Decide()
	}
	host := in.Offer.Class
	if host == nil {
		if !in.Offer.Mapped {
			return plan.Plan{} // The name is passed to the host as it is, and we know nothing of the class.
		}
		host = translate.StandInClass()
	}

	host = host.DeepCopy()
	host.AllowedTopologies = in.VirtualNode.Topologies(host.AllowedTopologies)

	present := in.Tenant
	if in.leftOver {
		present = present.DeepCopy()
		present.Labels, present.Annotations = nil, nil // They are all the host's, as it was then.
	}
	want := translate.Offer(host, in.Name, in.IsDefault, present)
	in.Names.Sign(want)
	offer.Wanted, offer.IsOutdated = want, in.Tenant != nil && !equality.Semantic.DeepEqual(translate.SourceOf(in.Tenant), translate.SourceOf(want))
	p := offer.Decide()
	if in.Tenant != nil && !offer.IsOutdated && translate.SameOffer(in.Tenant, want) && translate.SignerOf(in.Tenant) == translate.SignerOf(want) {
		p = p.Noting(plan.Stuck.Because(plan.EditReverted, "This StorageClass shows one of the host's, so the edit was undone.").
			Mend("Create a StorageClass of your own, or choose the default with sync.fromHost.storageClasses.default."))
	}
	return p
}

// unreadable reports whether the tenant was shown a host class that we may no longer read, and that the settings may still offer.
func (in Input) unreadable() bool {
	if in.Access[view.Class].Read || in.Tenant == nil || in.tenantMade || in.Tenant.Labels[translate.StandInLabel] != "" {
		return false
	}
	return in.Settings.Sync.FromHost.StorageClasses.Enabled != config.ModeOff && (in.Offer != nil || in.Catalogue(view.Class).HasSelector())
}

// unmetSetting speaks up for a setting that names a class which the tenant does not have, and is not offered.
func (in Input) unmetSetting() plan.Verdict {
	if in.Offer != nil {
		return plan.Verdict{}
	}
	if verdict := kind.UnmetMapping(in.Env, view.Class, in.Name, "sync.fromHost.storageClasses"); !verdict.OK() {
		return verdict
	}
	if in.Settings.Sync.FromHost.StorageClasses.Default == in.Name {
		return plan.Stuck.Because(plan.ClassNotFound, "StorageClass %q is to be the default, but the virtual cluster has none of that name.", in.Name).
			Mend("Set sync.fromHost.storageClasses.default to an offered StorageClass.")
	}
	return plan.Verdict{}
}
