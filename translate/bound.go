package translate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The tenant can forge or lose whatever we note on its objects, so such a mark only ever narrows what we do.

const (
	// BoundAnnotation holds the UID of a claim or snapshot that has had data.
	BoundAnnotation     = "volbridge.io/bound"
	requestedAnnotation = "volbridge.io/requested"
)

// MarkBound notes on a tenant's claim that it has had a disk, so that it is never given an empty one.
// The mark holds the UID: a manifest restored as a new claim does not inherit it.
func MarkBound(claim *corev1.PersistentVolumeClaim) {
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, BoundAnnotation, string(claim.UID))
}

// HasBoundMark reports whether a claim has the mark, its own or one that came with its manifest.
func HasBoundMark(claim *corev1.PersistentVolumeClaim) bool {
	return metav1.HasAnnotation(claim.ObjectMeta, BoundAnnotation)
}

// WasBound reports whether this very claim has had a disk. Tools such as Terraform take an annotation on their claim
// for drift, so a dynamic claim has none, and its volume tells. volume may be nil, or another claim's.
func WasBound(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) bool {
	switch {
	case HasBoundMark(claim):
		return claim.UID != "" && claim.Annotations[BoundAnnotation] == string(claim.UID)
	case claim.Spec.VolumeName == "":
		return false
	case volume == nil || volume.Name != claim.Spec.VolumeName:
		phase := claim.Status.Phase
		return (phase == corev1.ClaimBound || phase == corev1.ClaimLost) && slices.Contains(claim.Finalizers, Finalizer)
	}
	agreed := AgreedOn(volume)
	return agreed != nil && agreed.Had != "" && agreed.Had == claim.UID
}

// LargestRequest returns the most that this copy of a tenant's claim is known to have asked for.
// A lower request is the tenant's own only if it has seen the higher one; otherwise it comes from a backup.
func LargestRequest(claim *corev1.PersistentVolumeClaim) resource.Quantity {
	size, err := resource.ParseQuantity(claim.Annotations[requestedAnnotation])
	if err != nil {
		return resource.Quantity{}
	}
	return size
}

// MarkRequest raises LargestRequest to the claim's present request.
func MarkRequest(claim *corev1.PersistentVolumeClaim) {
	if request := claim.Spec.Resources.Requests.Storage(); request.Cmp(LargestRequest(claim)) > 0 {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, requestedAnnotation, request.String())
	}
}

// ForgetRequest takes the mark off a claim that has no resize to take back.
func ForgetRequest(claim *corev1.PersistentVolumeClaim) {
	delete(claim.Annotations, requestedAnnotation)
}

// IsOurCondition reports whether a claim's condition is the one in which the syncer says why the claim waits.
func IsOurCondition(condition corev1.PersistentVolumeClaimCondition) bool {
	return condition.Type == SyncedCondition
}
