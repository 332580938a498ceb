// Package disk names the states of a host volume, and makes the one decision on whether its data, or a snapshot's, may go.
//
// It reads nothing and writes nothing. Package keeper turns a decision into writes, and package cluster refuses every
// write that could cost data unless it comes with the decision's Permit.
package disk

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/translate"
)

// The reclaim policies. Recycle counts as Delete.
const (
	Retain = corev1.PersistentVolumeReclaimRetain
	Delete = corev1.PersistentVolumeReclaimDelete
)

// State is where a host volume stands, going by the host alone.
type State uint8

// The states.
const (
	// Gone has no volume on the host.
	Gone State = iota
	// Unseen has one that we may not read. All that is known of it comes from its claim.
	Unseen
	// Foreign is not known to be the tenant's.
	Foreign
	// Free has no claimRef, so any claim of its class may have it.
	Free
	// Reserved is the tenant's, and waits for a host claim.
	Reserved
	// Bound belongs to a host claim of the tenant's.
	Bound
	// Held has outlived its claim. Its Hold says why.
	Held
	// Reclaiming is being erased by the host, or should be.
	Reclaiming
)

func (s State) String() string {
	return [...]string{"gone", "unseen", "foreign", "free", "reserved", "bound", "held", "being reclaimed"}[s]
}

// Hold is why a disk has outlived its claim.
type Hold uint8

// The holds.
const (
	NotHeld Hold = iota
	// ByPolicy has Retain for its own policy.
	ByPolicy
	// ForUndelete says Delete, and was promised a time in which its claim can be brought back.
	ForUndelete
	// ForOthers was given up by its owner, and goes once nothing else uses or asks for its data.
	ForOthers
	// Unasked says Delete, but its owner did not give it up: it is passing to another claim, or someone else deleted its own.
	Unasked
	// ByFailure is one that the host's controller manager has failed to reclaim.
	ByFailure
)

func (h Hold) String() string {
	return [...]string{
		"", "because its reclaim policy is Retain", "for an undelete", "for as long as others need its data",
		"because no one asked for it to go", "because the host failed to reclaim it",
	}[h]
}

// Reach is what may be written to a host volume. Each includes those before it.
type Reach uint8

// The reaches.
const (
	ReadOnly Reach = iota
	// Holds is our record, and Retain.
	Holds
	// Edits is whatever the tenant asks of a volume.
	Edits
)

// Sight is what the host shows of one volume. Absent objects are nil.
type Sight struct {
	// Host is also nil where we may not read volumes. Record is its record, if it has one of ours.
	Host   *corev1.PersistentVolume
	Record *translate.Record
	// Made says that the tenant made the volume.
	Made bool
	// HostClaim is the host claim that holds the volume, and ClaimRecord its record if it is ours.
	HostClaim   *corev1.PersistentVolumeClaim
	ClaimRecord *translate.Record
	// Custody is the host controller's mark on HostClaim. The controller itself does not go by it.
	Custody *translate.Custody
	// Lent says that HostClaim is only lent to the tenant. ClaimRecord is then made up.
	Lent bool

	// Readable and Granted are our rights on volumes, as far as the settings let us use them.
	Readable bool
	Granted  Reach
	// UndoesRetain says that the host has taken back the last Retain that we wrote.
	UndoesRetain bool
	// ClassPolicy is the reclaim policy that an unreadable volume was provisioned with, if its class tells.
	ClassPolicy corev1.PersistentVolumeReclaimPolicy
}

// Disk is a Sight that has been classified.
type Disk struct {
	Sight
	State State
	Hold  Hold
	// Ours says that the volume is bound by UID to a claim of the tenant's, or has our record and has not been given to anyone else since.
	Ours  bool
	Reach Reach
}

// Classify tells where a volume stands for a tenant.
func Classify(tenant translate.Tenant, s Sight) Disk {
	s.Record = s.currentRecord()
	d := Disk{Sight: s, Ours: s.belongsTo(tenant)}
	if d.Ours && s.Host != nil && !s.Lent {
		d.Reach = s.Granted
	}
	d.State, d.Hold = d.classify()
	return d
}

// currentRecord adds to the record what has happened since it was written: a pin, or the loss of the host claim.
func (s Sight) currentRecord() *translate.Record {
	if s.Record == nil {
		return nil
	}
	record := *s.Record
	if translate.IsPinned(s.Host) && s.HostPolicy() == Retain {
		record.Held, record.Retain, record.Discarded = false, false, time.Time{}
	}
	if record.Undo != nil && s.Released() {
		since := cmp.Or(s.Host.Status.LastPhaseTransitionTime, &s.Host.CreationTimestamp)
		record.Undo, record.Deleted = nil, record.Undo.Deleted(record.LastClaim, translate.Referent(s.Host.Spec.ClaimRef), since.Time, 0)
		record.Deleted.Unasked = true
	}
	return &record
}

func (d Disk) classify() (State, Hold) {
	switch {
	case d.Host == nil && d.Readable:
		return Gone, NotHeld
	case d.Host == nil:
		return Unseen, NotHeld
	case d.HostClaim != nil && d.Ours:
		return Bound, NotHeld
	case d.IsUndeletable() && d.Record.Held:
		return Held, ForUndelete
	case d.IsUndeletable():
		return Held, ByPolicy
	case d.Host.Spec.ClaimRef == nil:
		return Free, NotHeld
	case d.Released():
		return d.classifyReleased()
	case d.Ours:
		return Reserved, NotHeld
	}
	return Foreign, NotHeld
}

func (d Disk) classifyReleased() (State, Hold) {
	switch isRetained := d.HostPolicy() == Retain; {
	case !isRetained && d.Host.Status.Phase != corev1.VolumeFailed:
		return Reclaiming, NotHeld
	case !d.Ours:
		return Foreign, NotHeld
	case !isRetained:
		return Held, ByFailure
	case !d.Record.Held:
		return Held, ByPolicy
	case d.Record.Discarded.IsZero():
		return Held, Unasked
	}
	return Held, ForOthers
}

func (s Sight) belongsTo(tenant translate.Tenant) bool {
	if s.Host == nil {
		return s.ClaimRecord != nil
	}
	switch ref := s.Host.Spec.ClaimRef; {
	case s.HostClaim != nil:
		return s.ClaimRecord != nil && (s.Record != nil || !s.Made && translate.Referent(ref).UID != "")
	case s.Record == nil:
		return false
	case ref == nil:
		return s.Made // A copy with no claimRef was returned to the host's pool.
	case translate.IsReservation(ref):
		return true
	case s.Record.LastClaim.Name == "":
		return s.Record.Inherited && tenant.HostKey(translate.Referent(ref).Key()).Namespace == ref.Namespace
	default:
		return tenant.HostKey(s.Record.LastClaim.Key()) == translate.Referent(ref).Key()
	}
}

// Released reports whether the host claim that the volume was bound to has gone.
func (s Sight) Released() bool {
	return s.Host != nil && s.HostClaim == nil && translate.Referent(s.Host.Spec.ClaimRef).UID != ""
}

// IsUndeletable reports whether the volume waits, with no claim on the host, for its deleted claim to be brought back.
func (d Disk) IsUndeletable() bool {
	return d.Ours && d.HostClaim == nil && d.Record.Deleted != nil && d.HostPolicy() == Retain && d.Host.DeletionTimestamp == nil
}

// IsDoomed reports whether the owner has given the disk up, so that only we keep it.
func (d Disk) IsDoomed() bool { return d.Hold == ForUndelete || d.Hold == ForOthers }

// CanHold reports whether we can have the volume say Retain.
func (d Disk) CanHold() bool { return d.Reach >= Holds && !d.UndoesRetain }

// HostPolicy is what the host will do with the disk once its claim is gone: Delete, unless we know better.
func (s Sight) HostPolicy() corev1.PersistentVolumeReclaimPolicy {
	switch {
	case s.Host != nil:
		return s.Host.Spec.PersistentVolumeReclaimPolicy
	case s.Custody != nil:
		return Retain
	case s.ClassPolicy != "":
		return s.ClassPolicy
	}
	return Delete
}

// IsHeld reports whether the volume says Retain only because we hold it, and its own policy is Delete.
func (s Sight) IsHeld() bool { return s.Record != nil && s.Record.Held }

// Policy is the disk's own policy: what deleting the tenant's claim does to it, and so what the tenant is shown.
func (s Sight) Policy() corev1.PersistentVolumeReclaimPolicy {
	switch {
	case s.RetainIsNoted(), s.Lent:
		return Retain
	case s.DeleteIsNoted():
		return Delete
	case s.Custody != nil && s.Granted < Edits:
		return s.Custody.Policy // Requests go through the claim, so this is in step with them.
	}
	return s.OwnPolicy()
}

// OwnPolicy is Policy as the volume alone tells it.
func (s Sight) OwnPolicy() corev1.PersistentVolumeReclaimPolicy {
	if s.IsHeld() || s.HostPolicy() != Retain || s.Host == nil && s.Custody != nil && s.Custody.Policy != Retain {
		return Delete
	}
	return Retain
}

// InCustody reports whether the host controller looks after the disk.
func (s Sight) InCustody() bool { return s.Custody != nil || s.Record != nil && s.Record.InCustody }

// DeleteIsNoted reports whether the host claim asks the host controller to take back the tenant's Retain.
func (s Sight) DeleteIsNoted() bool { return s.ClaimRecord != nil && s.ClaimRecord.PendingPolicy != "" }

// RetainIsNoted reports whether the tenant's Retain is kept on the host claim, for want of a way to set it on the volume.
func (s Sight) RetainIsNoted() bool {
	return s.ClaimRecord != nil && (s.ClaimRecord.Retain || slices.Contains(s.HostClaim.Finalizers, translate.RetainFinalizer))
}

// Deadline is when the time for an undelete ends, and is never earlier than was promised. It is zero if that time has no end:
// as for a syncer's disks, while keepFor is zero.
func (d Disk) Deadline(keepFor time.Duration) time.Time {
	switch note := d.Record.Deleted; {
	case note.Unasked && (note.Unstarted || note.Until.IsZero()), keepFor == 0 && !d.Record.InCustody:
		return time.Time{}
	case d.Record.InCustody:
		return note.Until
	default:
		return slices.MaxFunc([]time.Time{note.Until, note.At.Add(keepFor)}, time.Time.Compare)
	}
}

// IsPromised reports whether the time for an undelete has yet to end.
func (d Disk) IsPromised(keepFor time.Duration, now time.Time) bool {
	if !d.IsUndeletable() {
		return false
	}
	deadline := d.Deadline(keepFor)
	return deadline.IsZero() || d.Record.Deleted.Unstarted || now.Before(deadline)
}

// Bytes is the volume's capacity.
func (s Sight) Bytes() int64 { return s.Host.Spec.Capacity.Storage().Value() }

// Edit returns copies of the volume and its record to change. A volume that has no record yet is given one.
func (s Sight) Edit() (*corev1.PersistentVolume, translate.Record) {
	record := translate.Record{Identity: translate.Identity{Name: s.Host.Name}}
	if s.Record != nil {
		record = *s.Record
	}
	if s.ClaimRecord != nil {
		record.LastClaim = s.ClaimRecord.Identity
	}
	return s.Host.DeepCopy(), record
}
