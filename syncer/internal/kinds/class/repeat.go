package class

import (
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A class of the tenant's own may repeat an offered one, under another name or reclaim policy. Its claims then go to the
// offered class, because the host's quotas count by a class's name. Its private class only holds its record.

// repeated returns the offered class that provisions for the tenant's own, or nil.
func (in Input) repeated(v view.View) *storagev1.StorageClass {
	own := in.Tenant
	isTrusted := slices.Contains(in.Settings.Policy.AllowedProvisioners, own.Provisioner) || in.Record != nil && in.Record.Inherited
	if own.Provisioner == storagevolume.NotSupportedProvisioner || isTrusted && !translate.HasHiddenParameters(own.Parameters) {
		return nil
	}
	alike := slices.DeleteFunc(find(v, view.Host, provisionerTerm(own.Provisioner)), func(host *storagev1.StorageClass) bool {
		return !translate.Repeats(own, host) || !v.IsOffered(view.Class, host.Name)
	})
	for _, isBetter := range []func(host *storagev1.StorageClass) bool{
		func(host *storagev1.StorageClass) bool {
			return maps.Equal(own.Parameters, translate.ShownParameters(host.Name, host.Parameters))
		},
		func(host *storagev1.StorageClass) bool { return waitsForConsumer(host) == waitsForConsumer(own) },
		func(host *storagev1.StorageClass) bool { return saysRetain(host) == saysRetain(own) },
		func(host *storagev1.StorageClass) bool {
			return ptr.Deref(host.AllowVolumeExpansion, false) || !ptr.Deref(own.AllowVolumeExpansion, false)
		},
		func(host *storagev1.StorageClass) bool { return in.Offer != nil && in.Offer.HostName == host.Name },
		translate.IsDefaultClass,
	} {
		if slices.ContainsFunc(alike, isBetter) {
			alike = slices.DeleteFunc(alike, func(host *storagev1.StorageClass) bool { return !isBetter(host) })
		}
	}
	if len(alike) == 0 {
		return nil
	}
	return alike[0]
}

// isOnlyRecorded reports whether the private class was made for a class that repeated an offered one.
func (in Input) isOnlyRecorded() bool {
	return in.Paired() && in.Private.Provisioner == storagevolume.NotSupportedProvisioner && in.Tenant.Provisioner != in.Private.Provisioner
}

// repeatVerdict warns of a field that the offered class overrules. It holds no claim back.
func (in Input) repeatVerdict() plan.Verdict {
	var field string
	switch {
	case in.Repeated == nil:
		return plan.Verdict{}
	case waitsForConsumer(in.Repeated) != waitsForConsumer(in.Tenant):
		field = "volumeBindingMode"
	case saysRetain(in.Repeated) && !saysRetain(in.Tenant):
		field = "reclaimPolicy"
	default:
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.ClassDiffers, "The StorageClass repeats the offered StorageClass %q, which provisions for it with its own %s.", in.Catalogue(view.Class).TenantName(in.Repeated.Name), field).
		Mend("Recreate it with the same %s, or have its provisioner added to policy.allowedProvisioners.", field)
}
