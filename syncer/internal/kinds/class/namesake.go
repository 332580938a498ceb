package class

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// While the tenant's classes are not synced, a claim on one of them goes to the offered class of the same name.

func saysRetain(class *storagev1.StorageClass) bool {
	return class != nil && ptr.Deref(class.ReclaimPolicy, "") == corev1.PersistentVolumeReclaimRetain
}

func provisionsNothing(class *storagev1.StorageClass) bool {
	return class.Provisioner == storagevolume.NotSupportedProvisioner || class.Provisioner == translate.HostProvisioner
}

// namesakeVerdict says why the offered class cannot stand for the tenant's own.
func (in Input) namesakeVerdict() plan.Verdict {
	var field string
	switch host := in.Offer.Class; {
	case !in.tenantMade || host == nil:
		return plan.Verdict{}
	case provisionsNothing(in.Tenant) && in.Settings.Sync.FromHost.StorageClasses.Mappings.ByName[host.Name] == in.Name:
		return plan.Verdict{} // It only keeps the tenant's own provisioners off a name that the settings give to the host's.
	case host.Provisioner != in.Tenant.Provisioner:
		field = "another provisioner"
	case !maps.Equal(host.Parameters, in.Tenant.Parameters):
		field = "other parameters"
	default:
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.ClassDiffers, "StorageClass %q is the virtual cluster's own, and is not synced. The host's of that name has %s, so it does not provision in its place.", in.Name, field).
		Mend("Delete the virtual cluster's StorageClass to use the host's, or turn sync.toHost.storageClasses on.")
}

// RetainsInName reports whether the tenant's own class said Retain when a host claim was made on another in its place.
func RetainsInName(v view.View, name string, hostClaim *corev1.PersistentVolumeClaim) bool {
	own := v.Class(view.Tenant, name)
	return saysRetain(own) && !translate.IsOffer(own) && !own.CreationTimestamp.After(hostClaim.CreationTimestamp.Time) &&
		storagevolume.GetPersistentVolumeClaimClass(hostClaim) != v.Names.PrivateName(name) && !v.IsVClustersCopy(own)
}
