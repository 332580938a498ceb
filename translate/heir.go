package translate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// heirAnnotation is "OWN/OTHER", two UIDs. The first keeps a copy of the manifest from asking for the same.
const heirAnnotation = "volbridge.io/heir"

// LeaveNameTo asks that, when a claim is deleted, the next claim of its name gets the disk of the claim with a UID.
// That is a deleted claim whose disk is kept, or this very claim.
func LeaveNameTo(claim *corev1.PersistentVolumeClaim, heir types.UID) {
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, heirAnnotation, string(claim.UID+"/"+heir))
}

// Heir returns the UID that LeaveNameTo was given, or "".
func Heir(claim *corev1.PersistentVolumeClaim) types.UID {
	if heir, isOwn := strings.CutPrefix(claim.Annotations[heirAnnotation], string(claim.UID)+"/"); isOwn {
		return types.UID(heir)
	}
	return ""
}
