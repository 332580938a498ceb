package volume

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// keeper lets nothing expire while claims are not synced: no undelete could be served then.
func (in volumePair) keeper() keeper.Keeper {
	k := keeper.Keeper{Names: in.Names, IsHost: in.IsHost, EditsClaims: in.IsHost || in.SyncsClaims(), Now: in.Now}
	k.Passes = in.Reach == disk.Edits && in.Tenant != nil && in.Claim != nil && in.Claim.DeletionTimestamp != nil && !isUndeleting(in.Claim)
	if k.EditsClaims {
		k.KeepFor = in.KeepFor
	}
	return k
}

// isKeepers reports whether this pair is the one that looks after the host's volume.
func (in volumePair) isKeepers() bool {
	return in.Ours && !in.Lent && !in.Aliased && in.Misnamed == nil && !in.isUnpopulated()
}

// gatherKeeping reads what the volume's state calls for.
func (in *volumePair) gatherKeeping(v view.View) {
	switch needsDecision := in.isKeepers() && in.keeper().NeedsDecision(in.Disk); {
	case in.State == disk.Reclaiming:
		in.gatherReclaiming(v)
	case needsDecision && in.State != disk.Held && !in.isDeletedInTenant():
		in.gatherOwnership(v)
	case needsDecision, in.isDeletedInTenant() && in.Hold != disk.ForUndelete:
		in.gatherEvidence(v)
	}
	if in.Hold == disk.ForUndelete && in.Tenant != nil && !in.Made {
		in.TwinWaits = len(in.unsyncedSharers(v)) > 0
	}
}

// keep returns the keeper's next step for the host's volume.
func (in volumePair) keep() plan.Plan {
	switch {
	case !in.isKeepers():
		return plan.Plan{}
	case in.State == disk.Reclaiming && len(in.Evidence.Sharers) > 0:
		return in.keeper().Rehold(in.Disk)
	}
	decision := disk.Decide(in.facts())
	p := in.keeper().Reconcile(in.Disk, in.hasArrived() || in.isBeingReused() || in.isSpare(), decision)
	if in.Tenant == nil {
		return p
	}
	return p.Noting(sharedNotice(decision))
}

// isDeletedInTenant reports whether the tenant is deleting a volume that it made, and that no host claim has.
func (in volumePair) isDeletedInTenant() bool {
	return in.paired() && in.Tenant.DeletionTimestamp != nil && in.HostClaim == nil
}

// isSpare reports whether a volume that the tenant made waits for a claim that does not exist yet.
func (in volumePair) isSpare() bool {
	return in.paired() && in.Tenant.DeletionTimestamp == nil && in.Claimant == nil && in.isUnclaimed()
}

// hasArrived reports whether both sides have bound the volume to one claim, which neither is deleting.
func (in volumePair) hasArrived() bool {
	return in.boundOnHost() && in.isBoundTo(in.Claim) && in.Host != nil && in.Host.Status.Phase == corev1.VolumeBound &&
		in.Claim.DeletionTimestamp == nil && in.HostClaim.DeletionTimestamp == nil
}

// heldVerdict says why a disk stays that has no claim, and whose policy is Delete.
func (in volumePair) heldVerdict() plan.Verdict {
	switch decision := disk.Decide(in.facts()); {
	case !in.IsDoomed():
		return plan.Verdict{}
	case decision.Fate == disk.Destroyed && in.InCustody():
		return keeper.AwaitingHost("delete the disk of PV " + strconv.Quote(in.Name) + ", which it does once no other PV on the host uses its data")
	case decision.Fate == disk.Destroyed && decision.Wait == disk.NoWait && in.CanHold():
		return plan.Verdict{}
	case decision.Fate == disk.Kept:
		return in.Leftover().Verdict()
	case decision.Wait != disk.NoWait:
		return keeper.Waiting(decision, "disk", in.Now).Verdict
	case decision.Fate == disk.Destroyed:
		return plan.Stuck.Because(plan.RightMissing, "The disk of PV %q is due to be deleted, and the syncer may not patch persistentvolumes to do so.", in.Name).
			Mend("Have the host's administrator run `volbridge prune pv/%s`.", in.Name)
	case len(decision.Others) == 0:
		return plan.Verdict{}
	default:
		state, keep := plan.Stuck, "set the PV's reclaim policy to Retain"
		if in.Tenant == nil || in.InCustody() {
			keep = "have the host's administrator annotate PV " + strconv.Quote(in.HostName) + " with " + translate.PinAnnotation + "=true"
		}
		if in.Tenant == nil {
			state = plan.Retained
		}
		return state.Because(plan.DiskInUse, "The disk of PV %q is not deleted yet, because %s.", in.Name, keeper.Needers(decision)).
			Mend("It is deleted once nothing else needs it. To keep it for good, %s.", keep)
	}
}
