package volume

import (
	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// revision changes whenever a request for a policy is served.
func (in volumePair) revision() int {
	revision := 0
	for _, record := range []*translate.Record{in.Record, in.ClaimRecord} {
		if record != nil {
			revision += record.Revision
		}
	}
	return revision
}

// gatherClassRetain finds the Retain of a class of the tenant's own, on a disk that was provisioned without it.
func (in *volumePair) gatherClassRetain(v view.View) {
	if in.Claim == nil || in.HostName != provisionedPrefix+string(in.HostClaim.UID) || in.revision() > 0 || in.Policy() == disk.Retain {
		return
	}
	in.ClassRetains = class.RetainsInName(v, storagevolume.GetPersistentVolumeClaimClass(in.Claim), in.HostClaim)
}

// askedPolicy returns the policy that the tenant has asked for and not yet got, or "".
func (in volumePair) askedPolicy() corev1.PersistentVolumeReclaimPolicy {
	switch {
	case in.ClassRetains:
		return disk.Retain
	case in.Tenant == nil, in.undoesRetain(view.Tenant):
		return ""
	case in.UndoesRetain && in.Tenant.Spec.PersistentVolumeReclaimPolicy == disk.Retain && in.Policy() != disk.Retain:
		return disk.Retain
	}
	agreed := in.Agreed
	if agreed != nil && in.Host != nil && agreed.Host != "" && agreed.Host != in.Host.UID {
		// It was about an earlier host volume of this name. Under the same claim, what it shows of the tenant still holds.
		if isUnchanged := agreed.Policy == in.Tenant.Spec.PersistentVolumeReclaimPolicy; in.Made || !isUnchanged || in.Claim == nil || agreed.Had != in.Claim.UID {
			agreed = nil
		}
	}
	return agreed.Asks(in.Tenant.Spec.PersistentVolumeReclaimPolicy, in.Policy(), in.revision())
}

// forwardPolicy takes the tenant's request for a policy to the host.
func (in volumePair) forwardPolicy() plan.Plan {
	switch asked := in.askedPolicy(); {
	case asked == disk.Retain:
		return in.keeper().Retain(in.Disk)
	case asked == disk.Delete && !in.isBeingReused(): // That Delete is for the next claim, so the claimRef goes first.
		return in.keeper().Unretain(in.Disk, in.Released() && !in.reuseAsked())
	}
	return plan.Plan{}
}

// policyVerdict warns for as long as the host's volume cannot be made to say what it should.
func (in volumePair) policyVerdict() plan.Verdict {
	switch {
	case in.InCustody() && (in.RetainIsNoted() || in.DeleteIsNoted()):
		return keeper.AwaitingHost("give the host's PV the reclaim policy " + string(in.Policy()))
	case in.InCustody():
	case in.RetainIsNoted() && in.HostPolicy() != disk.Retain:
		return plan.Stuck.Because(plan.RetainNotApplied,
			"Retain could not be set on the host's PV. To keep the disk, a finalizer holds its host PVC, which stays as an orphan when the PVC is deleted; `volbridge recover` brings it back.").
			Mend("Have the host's administrator set Retain on PV %q, install the host controller, or let the syncer patch persistentvolumes.", in.HostName)
	case in.IsHeld() && in.Reach < disk.Holds && !in.Lent && in.isBeingMoved():
		return in.movingVerdict()
	case in.IsHeld() && in.Reach < disk.Holds && !in.Lent:
		return plan.Stuck.Because(plan.RightMissing, "The host's PV is held at Retain, and the syncer may no longer patch it, so the disk will stay when its PVC is deleted.").
			Mend("Let the syncer patch persistentvolumes until this Warning has gone.")
	}
	return plan.Verdict{}
}
