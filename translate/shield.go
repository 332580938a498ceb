package translate

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The labels and annotations that admission in the tenant acts on.
const (
	// ShieldLabel is the label that Shield puts on, and ShieldValue its value.
	ShieldLabel = vclusterPrefix + "controlled-by"
	ShieldValue = "volbridge"
	// FakeVolumeLabel marks a volume that vCluster made up.
	FakeVolumeLabel = vclusterPrefix + "fake-pv"
	// HostVolumeAnnotation is where vCluster looks for the name of the host volume that a tenant's stands for.
	HostVolumeAnnotation = vclusterPrefix + "host-pv"
	// CopyAnnotation says that we wrote that one. If a user carries both over to another source, that is no copy.
	CopyAnnotation = markPrefix + "copy"
)

// Shield labels an object so that vCluster's controllers leave it alone. Without the label, its stand-in
// controller deletes every tenant volume that no claim names, and its collector every host claim with no counterpart.
func Shield(obj metav1.Object) {
	if _, shielded := obj.GetLabels()[ShieldLabel]; !shielded {
		obj.SetLabels(with(obj.GetLabels(), ShieldLabel, ShieldValue))
	}
}

// HandVolumeToVCluster takes Shield's label off a tenant's volume. It stays on a copy that has no host name, which vCluster would delete.
func HandVolumeToVCluster(volume *corev1.PersistentVolume) {
	if !IsCopy(volume) || !HasOpaqueHandle(volume) || volume.Annotations[HostVolumeAnnotation] != "" {
		unshield(volume)
	}
}

// NameHostForVCluster has a copy say which host volume it stands for, and any other volume say nothing. vCluster reads that
// only as its volume sync starts, which can be at any time: a rollback gives no notice.
func NameHostForVCluster(volume *corev1.PersistentVolume) {
	switch {
	case !IsCopy(volume):
		delete(volume.Annotations, HostVolumeAnnotation)
		delete(volume.Annotations, CopyAnnotation)
	case HasOpaqueHandle(volume):
		metav1.SetMetaDataAnnotation(&volume.ObjectMeta, HostVolumeAnnotation, HostNameOf(volume))
		metav1.SetMetaDataAnnotation(&volume.ObjectMeta, CopyAnnotation, "true")
	}
}

// IsVClustersCopy reports whether vCluster's own volume sync made a tenant's volume.
func IsVClustersCopy(volume metav1.Object) bool {
	_, isOurs := volume.GetAnnotations()[CopyAnnotation]
	// At admission, a volume with generateName has no name yet.
	return volume.GetName() != "" && volume.GetAnnotations()[HostVolumeAnnotation] == volume.GetName() && !isOurs
}

func unshield(obj metav1.Object) {
	if obj.GetLabels()[ShieldLabel] == ShieldValue {
		delete(obj.GetLabels(), ShieldLabel)
	}
}
