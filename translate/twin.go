package translate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// IsTwin reports whether the tenant made a volume on the opaque handle of a copy, to name that copy's disk again.
func IsTwin(volume *corev1.PersistentVolume) bool {
	return HasOpaqueHandle(volume) && !IsCopy(volume)
}

// CheckTwin returns a *RefusalError if a twin may not be put on the host beside origin, the host volume behind its handle.
func CheckTwin(twin, origin *corev1.PersistentVolume) error {
	filesystem := corev1.PersistentVolumeFilesystem
	if ptr.Deref(twin.Spec.VolumeMode, filesystem) != ptr.Deref(origin.Spec.VolumeMode, filesystem) {
		return &RefusalError{Cause: "The PV has the handle of another, but not its volumeMode.", Remedy: "Recreate it with the same volumeMode."}
	}
	return checkReclaimPolicy(twin)
}

// TakeDisk points a twin's new host volume at the disk of origin. The host chose how that is mounted, and where.
func TakeDisk(host, origin *corev1.PersistentVolume) {
	spec := origin.Spec.DeepCopy()
	host.Spec.PersistentVolumeSource, host.Spec.MountOptions = spec.PersistentVolumeSource, spec.MountOptions
	if spec.NodeAffinity != nil {
		host.Spec.NodeAffinity = spec.NodeAffinity
	}
}
