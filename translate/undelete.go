package translate

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// undeleteAnnotation holds the UID of the deleted claim whose disk a new one asks for. The host's record decides whether it may.
const undeleteAnnotation = "volbridge.io/undelete"

// Undeleted returns the claim to create in the place of a deleted one.
func Undeleted(deleted *corev1.PersistentVolumeClaim, name string) *corev1.PersistentVolumeClaim {
	claim := deleted.DeepCopy()
	claim.Name, claim.UID = name, ""
	AskBack(claim, deleted.UID)
	return claim
}

// AskBack has a claim ask for the disk that is kept for the claim with a UID, which may be its own.
func AskBack(claim *corev1.PersistentVolumeClaim, uid types.UID) {
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, undeleteAnnotation, string(uid))
}

// Undeletes returns the UID of the claim that a claim is to bring back, or "".
func Undeletes(claim *corev1.PersistentVolumeClaim) types.UID {
	return types.UID(claim.Annotations[undeleteAnnotation])
}

// EndUndelete takes the request off a claim that has its disk.
func EndUndelete(claim *corev1.PersistentVolumeClaim) { delete(claim.Annotations, undeleteAnnotation) }
