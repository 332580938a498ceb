package transfer

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	storagevolume "k8s.io/component-helpers/storage/volume"
)

// A dry run asks about one claim at a time, so all of them together are counted here.

// checkQuotas blocks each disk that the ones before it leave no room for.
func (t *Transfer) checkQuotas(s *survey) {
	for _, d := range t.Disks {
		if d.Obstacle != "" || d.hasBegun {
			continue
		}
		// A move within one namespace takes the room that it makes.
		if host := t.hostClaimFor(d); t.IsCopy || the(s.hostClaims, d.FromHost) == nil || d.FromHost.Namespace != host.Namespace {
			d.Obstacle = charge(s.hostQuotas, host, "host")
		}
		isRenamed := !t.IsCopy && t.isWithinOneTenant() && d.From.Namespace == d.Claim.Namespace
		if d.Obstacle == "" && !d.isInPlace() && !isRenamed {
			d.Obstacle = charge(s.targetQuotas, d.Claim, "target")
		}
	}
}

// charge adds a claim to what the quotas of its namespace have used, and says if that is too much.
func charge(quotas objects[*corev1.ResourceQuota], claim *corev1.PersistentVolumeClaim, whose string) string {
	one, size := *resource.NewQuantity(1, resource.DecimalSI), *claim.Spec.Resources.Requests.Storage()
	ofClass := corev1.ResourceName(storagevolume.GetPersistentVolumeClaimClass(claim) + ".storageclass.storage.k8s.io/")
	usage := corev1.ResourceList{
		corev1.ResourcePersistentVolumeClaims: one, "count/persistentvolumeclaims": one, corev1.ResourceRequestsStorage: size,
		ofClass + corev1.ResourcePersistentVolumeClaims: one, ofClass + corev1.ResourceRequestsStorage: size,
	}
	for _, quota := range quotas {
		for _, name := range slices.Sorted(maps.Keys(usage)) {
			limit, isLimited := quota.Status.Hard[name]
			used, isCounted := quota.Status.Used[name]
			if quota.Namespace != claim.Namespace || !isLimited || !isCounted || quota.Spec.ScopeSelector != nil {
				continue
			}
			used.Add(usage[name])
			if quota.Status.Used[name] = used; used.Cmp(limit) > 0 {
				return fmt.Sprintf("the %s's ResourceQuota %s/%s allows %s of %s, and this would make it %s", whose, quota.Namespace, quota.Name, &limit, name, &used)
			}
		}
	}
	return ""
}
