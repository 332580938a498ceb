package volume

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/marks"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Under policy.keepDeleted, a deleted claim's host claim goes as usual, and its volume is first set to Retain and given
// a note of the claim. That note is the only evidence on which the disk is later destroyed, so an orphan never expires.

const (
	// keptTerm finds the host volumes with such a note, and doomedTerm the Released ones that are to be destroyed.
	keptTerm   = "kept"
	doomedTerm = "doomed"
)

func undeleteTerm(deleted types.UID) string { return "undelete " + string(deleted) }

// namingTerm finds the tenant's claims that name a volume, while disks can expire.
func namingTerm(volume string) string { return "naming " + volume }

func keptTerms(host *corev1.PersistentVolume, record *translate.Record) []string {
	switch {
	case record.Deleted == nil:
		return nil
	case record.Moving && host.Status.Phase != corev1.VolumeBound:
		return []string{keptTerm, doomedTerm}
	}
	return []string{keptTerm}
}

// Keeping is what bears on a kept disk beside its volume.
type Keeping struct {
	// Asking are the claims that ask for it back.
	Asking []translate.Identity
	// Missed says that a claim which has had the disk exists: one of the datastores is from before or after the deletion.
	Missed bool
	// OverBound says that the disks which were deleted later leave it no room under policy.keepDeleted.upTo.
	OverBound bool
}

// IsKept reports whether the volume waits, with no claim on the host, for its deleted claim to be brought back.
func (in volumePair) IsKept() bool {
	return in.Record != nil && in.Record.Deleted != nil && in.HostClaim == nil && in.Ours() && in.hostPolicy() == retain && in.Host.DeletionTimestamp == nil
}

// isDoomed reports whether a kept disk would have been destroyed by now. Only an undelete may have it.
func (in volumePair) isDoomed() bool { return in.IsKept() && in.Record.Moving }

// mayMark reports whether we can write to the host volume for our own ends, whatever the tenant may ask of it.
func (in volumePair) mayMark() bool {
	return in.Access[view.Volume].Patch && in.Access[view.Claim].Read && in.Host != nil && in.Ours() && !in.Lent
}

func (in *volumePair) gatherKeeping(v view.View) {
	if !in.IsKept() {
		return
	}
	for _, found := range view.Find[*corev1.PersistentVolumeClaim](v, view.Tenant, view.Claim, undeleteTerm(in.Record.Deleted.UID)) {
		if claim := v.Claim(view.Tenant, translate.IdentityOf(found).Key()); claim != nil && in.isAskedBackBy(claim) {
			in.Keeping.Asking = append(in.Keeping.Asking, translate.IdentityOf(claim))
		}
	}
	in.Keeping.Missed = slices.ContainsFunc(view.Find[*corev1.PersistentVolumeClaim](v, view.Tenant, view.Claim, namingTerm(in.Name)), func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Namespace == in.Record.Deleted.Namespace && claim.DeletionTimestamp == nil && marks.WasBound(claim, nil)
	})
	if !in.isDoomed() || in.KeepFor == 0 || in.KeepUpTo == 0 {
		return
	}
	// The index may lag, so each disk that would push this one out is read again.
	later := view.FindOwn[*corev1.PersistentVolume](v, view.Volume, doomedTerm)
	if in.isCrowdedOutBy(later) {
		later = slices.Clone(later)
		for i, other := range later {
			later[i] = v.Volume(view.Host, other.Name)
		}
		in.Keeping.OverBound = in.isCrowdedOutBy(later)
	}
}

func (in volumePair) isCrowdedOutBy(others []*corev1.PersistentVolume) bool {
	total := bytesOf(in.Host)
	for _, other := range others {
		if other != nil && bytesOf(other) <= in.KeepUpTo && cmp.Or(translate.DeletedAt(other).Compare(in.Record.Deleted.At), cmp.Compare(other.Name, in.HostName)) > 0 {
			total += bytesOf(other)
		}
	}
	return total > in.KeepUpTo
}

func bytesOf(volume *corev1.PersistentVolume) int64 { return volume.Spec.Capacity.Storage().Value() }

// IsTooLargeToKeep reports whether the disk alone is over policy.keepDeleted.upTo.
func (in volumePair) IsTooLargeToKeep() bool {
	size := in.HostClaim.Status.Capacity.Storage().Value()
	if in.Host != nil {
		size = bytesOf(in.Host)
	}
	return in.KeepUpTo > 0 && size > in.KeepUpTo
}

// markDeleted returns the write that keeps the disk of a claim which is about to go.
func (in volumePair) markDeleted(destroys bool) plan.Plan {
	host, record := in.edit()
	if was := record.Deleted; was == nil || was.UID != in.Claim.UID || !was.Asked.Equal(in.Claim.DeletionTimestamp) {
		record.Deleted = translate.NewDeletedClaim(in.Claim, in.HostClaim, in.Now, in.KeepFor)
	}
	host.Spec.PersistentVolumeReclaimPolicy, record.Moving = retain, destroys
	in.Names.Store(host, record)
	return plan.Plan{}.Change(view.Host, in.Host, host, "keep the disk, so that its PVC can be undeleted")
}

// deadline is never earlier than was promised. It is zero while the setting is off: nothing expires then.
func (in volumePair) deadline() time.Time {
	if in.KeepFor == 0 {
		return time.Time{}
	}
	return slices.MaxFunc([]time.Time{in.Record.Deleted.Until, in.Record.Deleted.At.Add(in.KeepFor)}, time.Time.Compare)
}

// whileKept is Decide for a kept disk.
func (in volumePair) whileKept() plan.Plan {
	if p := in.forwardPolicy(); p.HasWrites() {
		return p
	}
	var p plan.Plan
	switch {
	case !in.isDoomed():
		p = in.decideOnPair()
	case in.Tenant == nil:
		p = plan.Say(in.Leftover().Verdict())
	case !in.Made:
		return in.retire() // On a plain cluster the volume would be gone.
	case in.Tenant.DeletionTimestamp != nil && !in.isBound():
		p = in.followPhase()
		if p.Confirm = true; !p.HasWrites() {
			p = p.RemoveFinalizer(in.Tenant, "the host keeps its PV for an undelete")
		}
	default:
		p = in.followPhase().Saying(in.Leftover().Verdict())
		p.Verdict.State = plan.Idle
	}
	if p.HasWrites() || !in.mayMark() || !in.SyncsClaims() {
		return p
	}
	if back := in.takeBack(); back.HasWrites() {
		return back
	}
	switch deadline := in.deadline(); {
	case deadline.IsZero(), in.askedPolicy() == retain:
	case !in.Released() && !in.isReservedForUndelete(): // The host's administrator has reserved it.
	case in.Keeping.OverBound:
		return in.expire("more than policy.keepDeleted.upTo is kept, and this disk is the oldest")
	case len(in.Keeping.Asking) > 0, in.Keeping.Missed:
	case in.Now.Before(deadline):
		p.Due = deadline
	default:
		return in.expire("the time for an undelete is over")
	}
	return p
}

// expire carries out the deletion that was put off. The host then follows the volume's own policy.
func (in volumePair) expire(why string) plan.Plan {
	host, record := in.released()
	if record.Moving && !in.isShared() {
		host.Spec.PersistentVolumeReclaimPolicy = deletion
	}
	record.Moving, record.Deleted = false, nil
	in.Names.Store(host, record)
	return plan.Confirmed().Change(view.Host, in.Host, host, why)
}

// released returns copies of the host volume and its record as they were when the deleted claim had gone.
func (in volumePair) released() (*corev1.PersistentVolume, translate.Record) {
	host, record := in.edit()
	if !in.Released() {
		host.Spec.ClaimRef, record.HeldBy = record.Deleted.HostClaim.ClaimRef(), record.Deleted.Identity
	}
	return host, record
}

// Leftover implements kind.Gathered.
func (in volumePair) Leftover() *kind.Leftover {
	switch {
	case in.IsKept() && !in.Aliased:
	case in.Tenant == nil && in.orphaned() && in.Released() && in.Record.HeldBy.UID != "":
		held := in.Record.HeldBy
		return &kind.Leftover{Claim: &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: held.Namespace, Name: held.Name, UID: held.UID}}, Bytes: bytesOf(in.Host)}
	default:
		return nil
	}
	deleted := in.Record.Deleted
	claim := &corev1.PersistentVolumeClaim{Spec: *deleted.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace: deleted.Namespace, Name: deleted.Name, UID: deleted.UID, Labels: maps.Clone(deleted.Labels), Annotations: maps.Clone(deleted.Annotations),
	}}
	claim.Spec.VolumeName = in.Name
	if size := in.Host.Spec.Capacity.Storage(); claim.Spec.Resources.Requests.Storage().Cmp(*size) > 0 {
		claim.Spec.Resources.Requests[corev1.ResourceStorage] = *size // Its last resize did not end.
	}
	return &kind.Leftover{Claim: claim, Deleted: deleted.At, Until: in.deadline(), Policy: in.Policy(), Bytes: bytesOf(in.Host)}
}

func keptClaims(v view.View) (kept []kind.Leftover) {
	for _, host := range view.FindOwn[*corev1.PersistentVolume](v, view.Volume, keptTerm) {
		if leftover := gatherVolume(v, cmp.Or(aliasOf(v, host.Name), v.Names.RecordOf(host).Name)).Leftover(); leftover != nil && leftover.IsKept() {
			kept = append(kept, *leftover)
		}
	}
	return kept
}

func (in volumePair) pruneKept() kind.Step {
	effect := "DESTROYS the data, which was kept for an undelete"
	if in.isShared() {
		effect = "keeps the data, which PV " + in.Sharer.Name + " uses too, and ends the time for an undelete"
	}
	step := kind.Doing(in.expire("prune the kept disk"), in.Host, effect+"; it is that of deleted PVC "+in.Record.Deleted.Key().String())
	if len(in.Keeping.Asking) > 0 {
		step = kind.Blocked(in.Host, "PVC "+in.Keeping.Asking[0].Key().String()+" is undeleting it")
	}
	step.Retained, step.Alias = true, view.Pair{Kind: view.Claim, Key: in.Record.Deleted.Key()}
	return step
}
