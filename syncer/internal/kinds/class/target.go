package class

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Target is the host class that a claim on a tenant's class name goes to.
type Target struct {
	HostName string
	// Class is nil where we may not read host classes.
	Class *storagev1.StorageClass
	// Retains says that the tenant's class of this name says Retain, and the host's may not.
	Retains bool
	// Annotations are what the class's secret templates need on the host claim.
	Annotations map[string]string
}

// Provisions reports whether the host may make a new disk for a claim on the class.
func (t Target) Provisions() bool {
	return t.Class == nil || t.Class.Provisioner != storagevolume.NotSupportedProvisioner
}

// WaitsForConsumer reports whether the class is known to bind a claim only once a pod is scheduled.
func (t Target) WaitsForConsumer() bool { return waitsForConsumer(t.Class) }

func waitsForConsumer(class *storagev1.StorageClass) bool {
	return class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

// IsOwnAndWaits reports whether the tenant made a WaitForFirstConsumer class whose claims go to its private class on the host.
func (in Input) IsOwnAndWaits() bool {
	return in.tenantMade && in.SyncsClasses() && in.Repeated == nil && waitsForConsumer(in.Tenant) && in.refusal().OK()
}

// IsOffered reports whether the name is that of a class of the host's.
func (in Input) IsOffered() bool { return !in.tenantMade && in.Offer != nil }

// IsOfferedAndWaits reports whether the name is that of a WaitForFirstConsumer class of the host's.
func (in Input) IsOfferedAndWaits() bool {
	return in.IsOffered() && waitsForConsumer(in.Offer.Class)
}

// Target returns where a claim on this class goes, or why it can go nowhere.
func (in Input) Target(claim *corev1.PersistentVolumeClaim) (Target, plan.Verdict) {
	switch {
	case in.tenantMade && in.SyncsClasses():
		return in.privateTarget(claim)
	case in.tenantMade && (in.Offer == nil || in.Settings.Sync.ToHost.StorageClasses.Enabled):
		return Target{}, in.off().About(Role, in.Name)
	case in.Offer != nil:
		return Target{HostName: in.Offer.HostName, Class: in.Offer.Class, Retains: in.tenantMade && saysRetain(in.Tenant) && !saysRetain(in.Offer.Class)}, in.namesakeVerdict()
	case in.unreadable():
		return Target{}, plan.Unreadable("storageclasses").About(Role, in.Name)
	}
	// A class that is not offered gets the same answer as one that does not exist: the tenant has no need to know.
	verdict := plan.Stuck.Because(plan.ClassNotFound, "StorageClass %q does not exist, or the host does not offer it.", in.Name)
	switch {
	case in.Name == in.Settings.Sync.FromHost.StorageClasses.Default:
		return Target{}, verdict.Mend("Set sync.fromHost.storageClasses.default to an offered StorageClass.")
	case in.Catalogue(view.Class).Restricted():
		return Target{}, verdict.Mend("Use a StorageClass from `kubectl get storageclass`, or offer this one with the selector or the mappings of sync.fromHost.storageClasses.")
	}
	return Target{}, verdict.Mend("Use a StorageClass from `kubectl get storageclass`, or create this one on the host (sync.fromHost.storageClasses offers it) or in the virtual cluster (with sync.toHost.storageClasses).")
}

func (in Input) privateTarget(claim *corev1.PersistentVolumeClaim) (Target, plan.Verdict) {
	if verdict := in.refusal(); !verdict.OK() {
		return Target{}, verdict.About(Role, in.Name)
	}
	target := Target{HostName: in.Names.PrivateName(in.Name), Class: in.Private}
	if host := in.Repeated; host != nil {
		target = Target{HostName: host.Name, Class: host, Retains: saysRetain(in.Tenant) && !saysRetain(host)}
	} else if in.Record == nil || !in.Record.Inherited {
		var err error
		if target.Annotations, err = in.Names.SecretAnnotations(in.Tenant, claim); err != nil {
			return Target{}, plan.Refusal(err).About(Role, in.Name)
		}
	}
	if !in.Paired() || in.Tenant.DeletionTimestamp != nil || in.Repeated == nil && in.isOnlyRecorded() {
		return Target{}, plan.Working.Because(plan.Syncing, "StorageClass %q has not reached the host.", in.Name).Mend("See the events of the StorageClass.")
	}
	return target, plan.Verdict{}
}

// StaticOnly reports whether the tenant made the class for volumes of its own, with no provisioner behind it.
func (in Input) StaticOnly() bool {
	return in.tenantMade && in.Tenant.Provisioner == storagevolume.NotSupportedProvisioner && (in.Offer == nil || in.SyncsClasses())
}

// HostNameForVolume returns the class that a tenant-made volume has on the host. The class need not exist:
// the volume is reserved, and its claim is sent to it by name.
func (in Input) HostNameForVolume() string {
	switch {
	case in.Name == "":
		return ""
	case in.Offer != nil && in.Offer.Class != nil && (!in.tenantMade || !in.SyncsClasses()):
		return in.Offer.HostName
	}
	return in.Names.PrivateName(in.Name)
}

// HostName returns the host class that stands for this name, or "".
func (in Input) HostName() string {
	switch {
	case in.tenantMade && in.SyncsClasses():
		return in.Names.PrivateName(in.Name)
	case in.Offer != nil:
		return in.Offer.HostName
	}
	return ""
}
