package disk

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Facts is all that bears on whether the data of a disk or a snapshot may go. What is left out counts against a permit.
type Facts struct {
	// Objects are the host's that stand for the data.
	Objects []types.UID
	// HasData is false for a claim that has no disk.
	HasData bool
	// Created is when the host got the data.
	Created time.Time
	// Asked says that the data's owner has given it up.
	Asked bool
	// Policy is the owner's, or "" where only the host knows.
	Policy corev1.PersistentVolumeReclaimPolicy
	// Promised says that a time for an undelete is to come, or has yet to end.
	Promised bool
	// NeedsClaim says that the host claim is all that can keep the data, and NeedsClaimToUndelete all that can bring it back.
	NeedsClaim, NeedsClaimToUndelete bool

	Ownership Ownership
	// InUse says that a pod, or a finalizer of someone else's, holds the object.
	InUse bool
	// Copies are the clones, restores and snapshots that were asked for in time, and have yet to be made.
	Copies []string
	// Askers ask for the data itself, as a claim does that names its volume.
	Askers []string
	// Sharers are other volumes whose data would go too.
	Sharers []Sharer
	// Searched says that Copies, Askers and Sharers were looked for, and Fresh that all was read from the API servers just now.
	Searched, Fresh bool
}

// Ownership is what the Lease says of this control plane.
type Ownership struct {
	// Lost says that another control plane or syncer has the Lease.
	Lost bool
	// TakenOver is set after a takeover that nobody ordered. What is older may belong to a control plane that is only down.
	TakenOver time.Time
}

// Sharer is another volume with the same data.
type Sharer struct {
	// Name is as the tenant may be told it.
	Name string
	// Retains says that its own policy is Retain, and that it is not on its way out.
	Retains bool
}

// Fate is what becomes of the data.
type Fate uint8

// The fates.
const (
	// Untouched stays as it is, because its owner has not given it up.
	Untouched Fate = iota
	// NoData has nothing to lose.
	NoData
	// Retained stays for good.
	Retained
	// Orphaned stays, and so must its host claim.
	Orphaned
	// Kept stays for an undelete.
	Kept
	// Deferred stays for as long as others use it or ask for it.
	Deferred
	// LeftToHost goes as a policy says that we cannot read.
	LeftToHost
	// Destroyed goes.
	Destroyed
)

// Destroys reports whether the data goes, or may.
func (f Fate) Destroys() bool { return f == LeftToHost || f == Destroyed }

// Wait is why a fate must not be carried out yet.
type Wait uint8

// The waits.
const (
	NoWait Wait = iota
	// ForLease is for a control plane that no longer owns the data, and ForHandover for one that may not.
	ForLease
	ForHandover
	ForCopies
	ForUsers
)

// Decision is the fate of some data, once any wait is over.
type Decision struct {
	Fate Fate
	Wait Wait
	// Copies are what ForCopies waits for, and Others what keeps the data against its own policy.
	Copies, Others []string
	// IsAskedFor says that some of those others want this very volume, and not just its data.
	IsAskedFor bool
	// Permit is the zero one while there is a wait, and unless the facts were fresh.
	Permit Permit
}

// Decide is the one decision on whether data may go.
func Decide(f Facts) Decision {
	d := Decision{Wait: f.wait(), Copies: f.Copies, IsAskedFor: len(f.Askers) > 0}
	d.Fate, d.Others = f.fate()
	switch {
	case d.Fate == NoData || d.Fate.Destroys():
	case f.NeedsClaim, d.Fate == Kept && f.NeedsClaimToUndelete:
		d.Fate = Orphaned
	}
	if f.Fresh && d.Wait == NoWait && d.Fate != Orphaned && (f.Searched || !d.Fate.Destroys()) {
		d.Permit = Permit{objects: f.Objects, destroys: d.Fate.Destroys()}
	}
	return d
}

func (f Facts) wait() Wait {
	switch {
	case f.Ownership.Lost:
		return ForLease
	case f.HasData && !f.Ownership.TakenOver.IsZero() && !f.Created.After(f.Ownership.TakenOver):
		return ForHandover
	case f.HasData && len(f.Copies) > 0:
		return ForCopies
	case f.InUse:
		return ForUsers
	}
	return NoWait
}

func (f Facts) fate() (fate Fate, others []string) {
	retainer := slices.IndexFunc(f.Sharers, func(s Sharer) bool { return s.Retains })
	for _, sharer := range f.Sharers {
		others = append(others, sharer.Name)
	}
	others = slices.Compact(append(others, f.Askers...))
	switch {
	case !f.HasData:
		return NoData, nil
	case !f.Asked:
		return Untouched, nil
	case f.Policy == Retain:
		return Retained, nil
	case retainer >= 0:
		// Its volume may be deleted in turn, and whoever does that expects the data to stay.
		return Retained, []string{f.Sharers[retainer].Name}
	case f.Promised:
		return Kept, nil
	case len(others) > 0:
		return Deferred, others
	case f.Policy == "":
		return LeftToHost, nil
	}
	return Destroyed, nil
}

// Facts returns what the host alone tells of a disk. keepFor is policy.keepDeleted.for.
func (d Disk) Facts(keepFor time.Duration, now time.Time) Facts {
	f := Facts{HasData: d.State != Gone, Asked: d.IsDoomed() || d.IsUndeletable(), Policy: d.Policy(), Promised: d.IsPromised(keepFor, now)}
	canBeHeld := d.CanHold() || d.InCustody() && !d.UndoesRetain
	if d.HostClaim != nil {
		f.Add(d.HostClaim)
		isOrdered := d.IsHeld() && (d.Record.Deleted != nil || !d.Record.Discarded.IsZero())
		f.NeedsClaimToUndelete = !canBeHeld
		f.NeedsClaim = !canBeHeld && (d.HostPolicy() != Retain || isOrdered)
	}
	switch {
	case d.InCustody():
	case d.Host == nil && f.Policy != Retain:
		f.Policy = ""
	case d.State == Bound && d.IsHeld() && d.HostPolicy() == Retain && d.Reach < Holds:
		f.Policy = Retain // No one can take the hold off.
	}
	if d.Host != nil {
		f.Add(d.Host)
	}
	return f
}

// Add makes the facts those of one more of the host's objects.
func (f *Facts) Add(host metav1.Object) {
	f.Objects = append(slices.Clip(f.Objects), host.GetUID())
	if created := host.GetCreationTimestamp().Time; f.Created.IsZero() || created.Before(f.Created) {
		f.Created = created
	}
}
