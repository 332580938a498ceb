package volume

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Under policy.keepDeleted, a deleted claim's host claim goes as usual, and its volume is first given a note of the claim.
// That note is the only evidence on which the disk later expires, so an orphan never does.

// keptTerm finds the host volumes with such a note, and no claim.
const keptTerm = "kept"

// whileKept handles a disk that only an undelete may have.
func (in volumePair) whileKept() plan.Plan {
	if p := in.forwardPolicy(); p.HasWrites() {
		return p
	}
	var p plan.Plan
	switch {
	case in.Tenant == nil:
		p.Verdict = in.heldVerdict()
	case !in.Made && !in.TwinWaits:
		return in.retire() // On a plain cluster the volume would be gone.
	case in.Made && in.Tenant.DeletionTimestamp != nil && !in.isBound():
		p = in.followPhase()
		if p.Confirm = true; !p.HasWrites() {
			p = p.RemoveFinalizer(in.Tenant, "the host keeps its PV for an undelete")
		}
	default:
		if p = in.followPhase().Saying(in.heldVerdict()); p.Verdict.State == plan.Retained {
			p.Verdict.State = plan.Idle
		}
	}
	return p
}

// Leftover implements kind.Gathered.
func (in volumePair) Leftover() *kind.Leftover {
	switch leak := in.leak(); {
	case leak != "":
		claim := in.lastClaim()
		claim.Spec.VolumeName = in.HostName
		return &kind.Leftover{Claim: claim, Bytes: in.Bytes(), Failure: leak}
	case in.IsUndeletable() && !in.Aliased:
		return &kind.Leftover{
			Claim: in.deletedClaim(), Deleted: in.Record.Deleted.At, Until: in.Deadline(in.KeepFor), Policy: in.Policy(), Bytes: in.Bytes(), Unasked: in.isLoss(),
			Replaced: in.Record.Deleted.ReplacedBy != "", Ephemeral: in.Record.Deleted.Ephemeral,
		}
	case in.Tenant == nil && in.orphaned() && in.Released() && in.Record.LastClaim.UID != "":
		return &kind.Leftover{Claim: in.lastClaim(), Bytes: in.Bytes()}
	}
	return nil
}

// lastClaim names the claim that had the disk, as far as that is known.
func (in volumePair) lastClaim() *corev1.PersistentVolumeClaim {
	var last translate.Identity
	if in.Record != nil {
		last = in.Record.LastClaim
	}
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: last.Namespace, Name: last.Name, UID: last.UID}}
}

func (in volumePair) deletedClaim() *corev1.PersistentVolumeClaim {
	deleted := in.Record.Deleted
	claim := &corev1.PersistentVolumeClaim{Spec: *deleted.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace: deleted.Namespace, Name: deleted.Name, UID: deleted.UID, Labels: maps.Clone(deleted.Labels), Annotations: maps.Clone(deleted.Annotations),
	}}
	claim.Spec.VolumeName = in.Name
	if size := in.Host.Spec.Capacity.Storage(); claim.Spec.Resources.Requests.Storage().Cmp(*size) > 0 {
		claim.Spec.Resources.Requests[corev1.ResourceStorage] = *size // Its last resize did not end.
	}
	return claim
}

func keptClaims(v view.View) (kept []kind.Leftover) {
	for _, host := range findOwn(v, keptTerm) {
		if leftover := gatherByHostName(v, host).Leftover(); leftover != nil && leftover.IsKept() {
			kept = append(kept, *leftover)
		}
	}
	return kept
}
