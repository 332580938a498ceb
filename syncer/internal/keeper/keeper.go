// Package keeper holds host volumes at Retain, and carries out the decisions of package disk.
//
// It goes by the host's objects and their records alone. A volume's own policy is in its record, and what the volume
// says is the keeper's business: Retain while disks are kept, and Delete only with a permit. So whatever happens to a
// held volume's claim that we did not think of leaves the disk behind.
//
// It runs in each syncer, and in the host controller. A syncer's stands back from every disk that the controller's has in custody.
package keeper

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// recheckAfter is how soon a decision is made again that rests on what no watch tells of: the Lease, or a stranger's volume.
const recheckAfter = 15 * time.Second

// Keeper looks after the disks of one tenant.
type Keeper struct {
	Names translate.Translator
	// KeepFor is policy.keepDeleted.for. While it is set, every volume is held from the moment it is bound.
	// In the host controller it is --keep-for.
	KeepFor time.Duration
	// IsHost says that this is the host controller's keeper.
	IsHost bool
	// Passes says that the tenant can give this disk to another claim, once its own has gone.
	Passes bool
	// EditsClaims says that we may write to the host's claims.
	EditsClaims bool
	Now         time.Time
}

// NeedsDecision reports whether Reconcile may take some protection from a disk. Otherwise it does not look at the decision.
func (k Keeper) NeedsDecision(d disk.Disk) bool {
	if k.StandsBack(d) && d.State != disk.Held {
		return false
	}
	switch d.State {
	case disk.Bound:
		return d.IsHeld() && k.KeepFor == 0 || d.RetainIsNoted() && d.HostClaim.DeletionTimestamp != nil
	case disk.Reserved, disk.Free:
		return d.IsHeld() && k.KeepFor == 0
	case disk.Held:
		return (d.IsDoomed() || d.IsUndeletable()) && !d.IsPromised(k.KeepFor, k.Now)
	}
	return false
}

// Reconcile returns the next step for a host volume. wanted says that its owner uses it, has it on offer, or is passing it to another claim.
func (k Keeper) Reconcile(d disk.Disk, wanted bool, decision disk.Decision) plan.Plan {
	switch {
	case k.StandsBack(d) && d.IsPromised(k.KeepFor, k.Now):
		return plan.Plan{Due: d.Deadline(k.KeepFor)}
	case k.StandsBack(d):
	case d.RetainIsNoted():
		return k.serveNote(d, decision)
	case d.Reach < disk.Holds:
	case d.State == disk.Bound:
		return k.whileBound(d, wanted, decision)
	case d.IsUndeletable():
		return k.whileUndeletable(d, decision)
	case d.State != disk.Held && k.KeepFor == 0 && wanted:
		return k.GiveBack(d, decision)
	case d.Hold == disk.ForOthers:
		return k.CarryOut(d, decision, "nothing else needs the disk that its owner gave up")
	case d.Hold == disk.Unasked && !wanted:
		return k.change(plan.Confirmed(), d, "retain the disk, since no one asked for it to go", retain)
	}
	return plan.Plan{}
}

func (k Keeper) whileBound(d disk.Disk, wanted bool, decision disk.Decision) plan.Plan {
	isDiscarded := d.Record != nil && !d.Record.Discarded.IsZero()
	switch {
	case wanted && (isDiscarded || d.Record != nil && d.Record.Deleted != nil):
		return k.change(plan.Confirmed(), d, "the disk has a PVC again", forgetDeletion)
	case k.KeepFor == 0 && wanted:
		return k.GiveBack(d, decision)
	case k.KeepFor > 0 && d.HostPolicy() == disk.Delete && d.CanHold() && !isDiscarded:
		return k.change(plan.Plan{}, d, "hold the disk, so that only its owner can delete it", hold)
	}
	return plan.Plan{}
}

// GiveBack has a volume that is held say its own policy. A provisioner goes by the phase, which lags behind the claimRef.
func (k Keeper) GiveBack(d disk.Disk, decision disk.Decision) plan.Plan {
	switch {
	case !d.IsHeld() || d.Reach < disk.Holds || k.StandsBack(d):
		return plan.Plan{}
	case d.State == disk.Bound && d.Host.Status.Phase != corev1.VolumeBound, d.State != disk.Bound && d.Host.Status.Phase != corev1.VolumeAvailable:
		return plan.Plan{}
	case decision.Wait != disk.NoWait:
		return plan.Plan{Due: k.Now.Add(recheckAfter)}
	}
	return k.change(plan.Plan{}, d, "give the PV its own policy back", unhold).Permitted(decision.Permit)
}

func (k Keeper) whileUndeletable(d disk.Disk, decision disk.Decision) plan.Plan {
	switch note := k.Clock(d.Record.Deleted, d.Policy()); {
	case d.Released() && (d.Record.Deleted.Unstarted || !note.Until.Equal(d.Record.Deleted.Until)):
		return k.change(plan.Confirmed(), d, "the host PVC has gone, so the time for an undelete begins", func(_ *corev1.PersistentVolume, record *translate.Record) {
			record.Deleted = note
		})
	case d.Record.Deleted.Unstarted:
		return plan.Plan{}
	case d.IsPromised(k.KeepFor, k.Now):
		return plan.Plan{Due: d.Deadline(k.KeepFor)}
	}
	return k.CarryOut(d, decision, "the time for an undelete is over")
}

// CarryOut does to a disk that has no claim what has been decided.
func (k Keeper) CarryOut(d disk.Disk, decision disk.Decision, why string) plan.Plan {
	switch {
	case decision.Wait != disk.NoWait, decision.IsAskedFor && d.IsUndeletable():
	case decision.Fate == disk.Destroyed:
		return k.change(plan.Plan{}, d, why, ReturnToDeletedClaim, k.erase).Permitted(decision.Permit)
	case decision.Fate == disk.Retained:
		return k.change(plan.Confirmed(), d, why, retain, forgetDeletion)
	case decision.Fate == disk.Deferred && d.Hold == disk.ForUndelete:
		return k.change(plan.Confirmed(), d, why, ReturnToDeletedClaim, forgetDeletion, k.discard)
	}
	return plan.Plan{Due: k.Now.Add(recheckAfter)}
}

// Rehold takes back a disk that the host has yet to erase, because another volume has come to use its data.
func (k Keeper) Rehold(d disk.Disk) plan.Plan {
	if !d.CanHold() || d.Host.DeletionTimestamp != nil || k.StandsBack(d) {
		return plan.Plan{}
	}
	return k.change(plan.Confirmed(), d, "hold the disk again, since another PV now uses its data", hold, k.discard)
}

// DeleteVolume deletes the object of a volume. Unless its data is to go too, it says Retain by then.
func (k Keeper) DeleteVolume(d disk.Disk, decision disk.Decision, why string) plan.Plan {
	var p plan.Plan
	if !decision.Fate.Destroys() && d.HostPolicy() != disk.Retain {
		p = k.change(p, d, "keep the data, which is needed elsewhere", retain)
	}
	return p.Delete(view.Host, d.Host, why).Permitted(decision.Permit)
}

// change adds one write to the volume, unless the edits come to nothing.
func (k Keeper) change(p plan.Plan, d disk.Disk, why string, edits ...edit) plan.Plan {
	host, record := d.Edit()
	record.InCustody = record.InCustody || k.IsHost
	for _, edit := range edits {
		edit(host, &record)
	}
	k.Names.Store(host, record)
	return p.Change(view.Host, d.Host, host, why)
}
