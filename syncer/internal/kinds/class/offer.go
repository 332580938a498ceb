package class

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/volbridge/volbridge/config"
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
	var p plan.Plan
	if in.unreadable() {
		return plan.Say(plan.Unreadable("storageclasses"))
	}
	if in.Offer == nil || in.Settings.Sync.FromHost.StorageClasses.Enabled == config.ModeOff {
		if in.Tenant == nil {
			return p.Saying(in.unmetSetting())
		}
		return p.Delete(view.Tenant, in.Tenant, "the host StorageClass is no longer offered")
	}
	host := in.Offer.Class
	if host == nil {
		if !in.Offer.Mapped {
			return p // The name is passed to the host as it is, and we know nothing of the class.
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
	switch {
	case in.Tenant == nil:
		return p.Create(view.Tenant, want, "offer the host's StorageClass")
	case in.Tenant.DeletionTimestamp != nil:
		return p
	case !equality.Semantic.DeepEqual(translate.SourceOf(in.Tenant), translate.SourceOf(want)):
		return p.Delete(view.Tenant, in.Tenant, "the host's StorageClass changed in a field that is frozen, so it is offered anew")
	}
	p = p.Change(view.Tenant, in.Tenant, want, "follow the host's StorageClass")
	if translate.SameOffer(in.Tenant, want) && translate.SignerOf(in.Tenant) == translate.SignerOf(want) {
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
	if hostName := in.Catalogue(view.Class).MappedTo(in.Name); hostName != "" {
		return plan.Stuck.Because(plan.ClassNotFound, "StorageClass %q is to be offered as %q, but the host has no such StorageClass of its own.", hostName, in.Name).
			Mend("Create it, or correct sync.fromHost.storageClasses.mappings.")
	}
	if in.Settings.Sync.FromHost.StorageClasses.Default == in.Name {
		return plan.Stuck.Because(plan.ClassNotFound, "StorageClass %q is to be the default, but the virtual cluster has none of that name.", in.Name).
			Mend("Set sync.fromHost.storageClasses.default to an offered StorageClass.")
	}
	return plan.Verdict{}
}
