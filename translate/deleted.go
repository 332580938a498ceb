package translate

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// DeletedClaim is what a host volume keeps of a claim that the tenant has deleted.
type DeletedClaim struct {
	Identity
	Metadata
	Spec corev1.PersistentVolumeClaimSpec `json:"spec"`
	// HostClaim is the host claim that went with it.
	HostClaim Identity `json:"hostClaim"`
	// Asked is the claim's deletionTimestamp, At when the host claim had gone, and Until the time that was promised then.
	Asked metav1.Time `json:"asked"`
	At    time.Time   `json:"at"`
	Until time.Time   `json:"until"`
	// Unstarted says that the host claim has not been seen to be gone. A pod can hold it for longer than the whole period.
	Unstarted bool `json:"unstarted,omitempty"`
}

// NewDeletedClaim notes a claim that is being deleted, and whose disk is kept for a period once its host claim has gone.
func NewDeletedClaim(claim, hostClaim *corev1.PersistentVolumeClaim, now time.Time, period time.Duration) *DeletedClaim {
	crossing, withheld := split(claim)
	return &DeletedClaim{
		Identity: IdentityOf(claim), Spec: *claim.Spec.DeepCopy(), HostClaim: IdentityOf(hostClaim),
		Metadata: Metadata{Labels: labels.Merge(crossing.Labels, withheld.Labels), Annotations: labels.Merge(crossing.Annotations, withheld.Annotations)},
		Asked:    *claim.DeletionTimestamp, At: now.UTC(), Until: now.Add(period).UTC(), Unstarted: true,
	}
}

// StartedAt returns the note with its whole period running from now.
func (d DeletedClaim) StartedAt(now time.Time) *DeletedClaim {
	d.At, d.Until, d.Unstarted = now.UTC(), now.Add(d.Until.Sub(d.At)).UTC(), false
	return &d
}

// OptsOutOfKeeping reports whether a claim asks to be left out of policy.keepDeleted.
func OptsOutOfKeeping(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Annotations[KeepAnnotation] == "false"
}
