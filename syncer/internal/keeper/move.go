package keeper

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/translate"
)

// BeginMove returns the one write that takes a disk from its claim, holds it, and reserves it for a claim of this keeper's tenant.
func (k Keeper) BeginMove(d disk.Disk, arrival *translate.Arrival, to types.NamespacedName, retains bool) plan.Plan {
	return k.change(plan.Plan{}, d, "give the disk to the target", forgetDeletion, hold, func(host *corev1.PersistentVolume, record *translate.Record) {
		if retains {
			retain(host, record)
		}
		// No agreement that a restored PV has on the policy is current any more.
		record.Revision++
		record.Arrival, record.LastClaim = arrival, translate.Identity{Namespace: to.Namespace, Name: to.Name}
		record.Undo, record.InCustody = nil, false
		key := k.Names.HostKey(to)
		host.Spec.ClaimRef = translate.Identity{Namespace: key.Namespace, Name: key.Name}.ClaimRef()
		delete(host.Annotations, storagevolume.AnnBoundByController)
	})
}

// EndMove notes that a disk has arrived, and takes the hold off unless a keeper wants that.
func (k Keeper) EndMove(d disk.Disk, decision disk.Decision) plan.Plan {
	return k.change(plan.Plan{}, d, "note that the disk has arrived", func(host *corev1.PersistentVolume, record *translate.Record) {
		arrival := *record.Arrival
		arrival.Claim, record.Arrival = nil, &arrival
		if k.KeepFor == 0 && !d.InCustody() && !d.RetainIsNoted() && d.HostClaim.DeletionTimestamp == nil {
			unhold(host, record)
		}
	}).Permitted(decision.Permit)
}
