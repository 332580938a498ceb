package convert

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
)

const (
	markPrefix          = "volbridge.io/"
	recordAnnotation    = "volbridge.io/record"
	agreedAnnotation    = "volbridge.io/agreed"
	offerAnnotation     = "volbridge.io/offer"
	boundAnnotation     = "volbridge.io/bound"
	requestedAnnotation = "volbridge.io/requested"
	lentAnnotation      = "volbridge.io/lent"
	secretAnnotation    = "volbridge.io/secret-"

	// hostProvisioner keeps a CSI driver in the tenant from deleting a Released copy as its own.
	hostProvisioner = "volbridge.io/host"

	// unclaimable is no valid object name, so no claim can ever have it.
	unclaimable = "volbridge:reserved"
)

// Reservation returns a claimRef that no claim can satisfy. On the host it keeps a tenant's free volume
// from the neighbours; in the tenant it makes a binder agree that the volume's claim is Lost.
// It has no UID, because a UID that matches no claim starts a reclaim.
func Reservation(namespace string) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "PersistentVolumeClaim", APIVersion: "v1", Namespace: namespace, Name: unclaimable}
}

// IsReservation reports whether ref came from Reservation.
func IsReservation(ref *corev1.ObjectReference) bool {
	return ref != nil && ref.Name == unclaimable
}

// MarkBound notes on a tenant's claim that it has had a disk, so that it is never given an empty one.
// The mark holds the UID: a manifest restored as a new claim does not inherit it.
func MarkBound(claim *corev1.PersistentVolumeClaim) {
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, boundAnnotation, string(claim.UID))
	if !metav1.HasAnnotation(claim.ObjectMeta, storagevolume.AnnBindCompleted) {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagevolume.AnnBindCompleted, "yes")
	}
}

// WasBound reports whether MarkBound marked this very claim.
func WasBound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.UID != "" && claim.Annotations[boundAnnotation] == string(claim.UID)
}
