package translate

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// DeletedClaim is what a host volume keeps of a claim that the tenant has deleted.
type DeletedClaim struct {
	Identity
	Metadata
	Spec      corev1.PersistentVolumeClaimSpec `json:"spec,omitzero"`
	Ephemeral bool                             `json:"ephemeral,omitempty"`
	// HostClaim is the host claim that went with it.
	HostClaim Identity `json:"hostClaim,omitzero"`
	// Asked is the claim's deletionTimestamp, At when the host claim had gone, and Until the time that was promised then.
	Asked metav1.Time `json:"asked,omitzero"`
	At    time.Time   `json:"at"`
	Until time.Time   `json:"until,omitzero"`
	// Unstarted says that the host claim has not been seen to be gone. A pod can hold it for longer than the whole period.
	Unstarted bool `json:"unstarted,omitempty"`
	// Unasked says that the host claim went without the tenant asking. Until is then zero if the data is to stay for good.
	// A content has such a note too, with the times alone.
	Unasked bool `json:"unasked,omitempty"`
	// ReplacedBy is set if an undelete deleted the claim, to give its name to the disk of the deleted claim with this UID.
	ReplacedBy types.UID `json:"replacedBy,omitempty"`
}

// NoteOn returns the note that a host volume of any tenant's has of its deleted claim, or nil.
func NoteOn(host metav1.Object) *DeletedClaim {
	// Few volumes have one, and to read a record is slow.
	if _, isNoted := host.GetAnnotations()[deletedAtAnnotation]; isNoted {
		if _, record := OwnerOf(host); record != nil {
			return record.Deleted
		}
	}
	return nil
}

// Undo is what it takes to make a tenant's claim again, beside its name.
type Undo struct {
	Metadata
	Spec      corev1.PersistentVolumeClaimSpec `json:"spec"`
	Ephemeral bool                             `json:"ephemeral,omitempty"`
}

// UndoOf returns the Undo of the tenant's claim that a host claim was made for.
func (r *Record) UndoOf(host *corev1.PersistentVolumeClaim) *Undo {
	return &Undo{Metadata: r.recordedMetadata(host), Spec: r.TenantClaim(host).Spec, Ephemeral: r.Ephemeral}
}

// Deleted returns the note of the claim's deletion, for a period that has yet to start.
func (u *Undo) Deleted(claim, hostClaim Identity, now time.Time, period time.Duration) *DeletedClaim {
	return &DeletedClaim{
		Identity: claim, Metadata: u.Metadata, Spec: u.Spec, Ephemeral: u.Ephemeral, HostClaim: hostClaim,
		At: now.UTC(), Until: now.Add(period).UTC(), Unstarted: true,
	}
}

// NewDeletedClaim notes a claim that is being deleted, and whose disk is kept for a period once its host claim has gone.
func NewDeletedClaim(claim, hostClaim *corev1.PersistentVolumeClaim, now time.Time, period time.Duration) *DeletedClaim {
	was := AsCreated(claim)
	return &DeletedClaim{
		Identity: IdentityOf(claim), Spec: was.Spec, HostClaim: IdentityOf(hostClaim),
		Metadata: Metadata{Labels: was.Labels, Annotations: was.Annotations},
		Asked:    *claim.DeletionTimestamp, At: now.UTC(), Until: now.Add(period).UTC(), Unstarted: true,
	}
}

// AsCreated returns a claim with its identity, its spec and its user's metadata, and nothing that controllers have added.
func AsCreated(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	crossing, withheld := split(claim)
	return &corev1.PersistentVolumeClaim{Spec: *claim.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
		Labels: labels.Merge(crossing.Labels, withheld.Labels), Annotations: labels.Merge(crossing.Annotations, withheld.Annotations),
	}}
}

// StartedAt returns the note with its whole period running from now.
func (d DeletedClaim) StartedAt(now time.Time) *DeletedClaim {
	d.At, d.Until, d.Unstarted = now.UTC(), now.Add(d.Until.Sub(d.At)).UTC(), false
	return &d
}

// StoppedAt returns the note with a time that has yet to start, and that lasts for at least a period.
func (d DeletedClaim) StoppedAt(now time.Time, period time.Duration) *DeletedClaim {
	d.At, d.Until, d.Unstarted = now.UTC(), now.Add(max(period, d.Until.Sub(now))).UTC(), true
	return &d
}

// KeptUntil returns the note with another end.
func (d DeletedClaim) KeptUntil(until time.Time) *DeletedClaim {
	d.Until = until.UTC()
	return &d
}

// OptsOutOfKeeping reports whether a claim asks to be left out of policy.keepDeleted.
func OptsOutOfKeeping(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Annotations[KeepAnnotation] == "false"
}
