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
	// Asked is the claim's deletionTimestamp, At when the host claim was let go, and Until the time that was promised then.
	Asked metav1.Time `json:"asked"`
	At    time.Time   `json:"at"`
	Until time.Time   `json:"until"`
}

// NewDeletedClaim notes a claim that is being deleted, and whose disk is kept for a period from now.
func NewDeletedClaim(claim, hostClaim *corev1.PersistentVolumeClaim, now time.Time, period time.Duration) *DeletedClaim {
	crossing, withheld := split(claim)
	return &DeletedClaim{
		Identity: IdentityOf(claim), Spec: *claim.Spec.DeepCopy(), HostClaim: IdentityOf(hostClaim),
		Metadata: Metadata{Labels: labels.Merge(crossing.Labels, withheld.Labels), Annotations: labels.Merge(crossing.Annotations, withheld.Annotations)},
		Asked:    *claim.DeletionTimestamp, At: now.UTC(), Until: now.Add(period).UTC(),
	}
}

// DeletedAt returns a host volume's DeletedClaim.At, or the zero time. It is much cheaper than reading the record.
func DeletedAt(host metav1.Object) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, host.GetAnnotations()[deletedAtAnnotation])
	return at
}
