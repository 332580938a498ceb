package convert

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// LentClaim returns the claim that shows a lent host claim to the tenant. It has no class, so that the tenant can
// neither provision nor resize it, and binds nothing but the volume that we reserve for it.
func LentClaim(host *corev1.PersistentVolumeClaim, key types.NamespacedName) *corev1.PersistentVolumeClaim {
	at := OnlyReserved()
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      host.Spec.AccessModes,
			Resources:        host.Spec.Resources,
			VolumeMode:       host.Spec.VolumeMode,
			StorageClassName: at.Class,
			Selector:         at.Selector,
		},
	}
	shown(host).overlay(claim, Keys{})
	// The name keeps a user's renamed copy of the manifest from passing for ours.
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, lentAnnotation, key.String()+"/"+string(host.UID))
	return claim.DeepCopy()
}

// LentFrom returns the UID of the host claim that LentClaim made a claim for, or "" for any other claim.
func LentFrom(claim *corev1.PersistentVolumeClaim) types.UID {
	uid, marked := strings.CutPrefix(claim.Annotations[lentAnnotation], IdentityOf(claim).Key().String()+"/")
	if !marked {
		return ""
	}
	return types.UID(uid)
}
