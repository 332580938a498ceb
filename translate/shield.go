package translate

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The labels that admission in the tenant acts on.
const (
	// ShieldLabel is the label that Shield puts on, and ShieldValue its value.
	ShieldLabel = vclusterPrefix + "controlled-by"
	ShieldValue = "volbridge"
	// FakeVolumeLabel marks a volume that vCluster made up.
	FakeVolumeLabel = vclusterPrefix + "fake-pv"
)

// Shield labels an object so that vCluster's controllers leave it alone. Without the label, its stand-in
// controller deletes every tenant volume that no claim names, and its collector every host claim with no twin.
func Shield(obj metav1.Object) {
	if _, shielded := obj.GetLabels()[ShieldLabel]; !shielded {
		obj.SetLabels(with(obj.GetLabels(), ShieldLabel, ShieldValue))
	}
}

// HandVolumeToVCluster takes Shield's label off a tenant's volume, and does what NameHostForVCluster does.
func HandVolumeToVCluster(volume *corev1.PersistentVolume) {
	unshield(volume)
	NameHostForVCluster(volume)
}

// NameHostForVCluster marks a copy as one of vCluster's, which would otherwise export it to the host.
// Copies do not have the mark from the start, because IsCopy would be misled if a user carried it over to another source.
func NameHostForVCluster(volume *corev1.PersistentVolume) {
	if IsCopy(volume) {
		metav1.SetMetaDataAnnotation(&volume.ObjectMeta, vclusterHostVolume, HostNameOf(volume))
	}
}

func unshield(obj metav1.Object) {
	if obj.GetLabels()[ShieldLabel] == ShieldValue {
		delete(obj.GetLabels(), ShieldLabel)
	}
}
