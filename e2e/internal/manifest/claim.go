package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ClaimOption changes a claim.
type ClaimOption func(*corev1.PersistentVolumeClaim)

// Claim returns a 1Gi ReadWriteOnce claim that names no class, with the options applied.
func Claim(namespace, name string, options ...ClaimOption) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: Storage("1Gi")},
		},
	}
	for _, option := range options {
		option(claim)
	}
	return claim
}

// Conditions returns a claim's conditions but Unused, which Kubernetes keeps on every claim from 1.37.
func Conditions(claim *corev1.PersistentVolumeClaim) []corev1.PersistentVolumeClaimCondition {
	return slices.DeleteFunc(slices.Clone(claim.Status.Conditions), func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == corev1.PersistentVolumeClaimUnused
	})
}

// OfClass names a class. The empty name means none.
func OfClass(class string) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) { claim.Spec.StorageClassName = &class }
}

// OfSize sets the request.
func OfSize(size string) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) { claim.Spec.Resources.Requests = Storage(size) }
}

// WithAccess sets the access modes.
func WithAccess(modes ...corev1.PersistentVolumeAccessMode) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) { claim.Spec.AccessModes = modes }
}

// Fitting asks for the volume's class, size and access modes, without naming it.
func Fitting(volume *corev1.PersistentVolume) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) {
		spec := volume.Spec.DeepCopy()
		claim.Spec.StorageClassName = &spec.StorageClassName
		claim.Spec.AccessModes = spec.AccessModes
		claim.Spec.Resources.Requests = spec.Capacity
	}
}

// Naming fits the volume and names it.
func Naming(volume *corev1.PersistentVolume) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) {
		Fitting(volume)(claim)
		claim.Spec.VolumeName = volume.Name
	}
}

// OnNode does to a claim what the scheduler does when it has placed the claim's pod.
func OnNode(node string) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, SelectedNodeAnnotation, node)
	}
}

// CloneOf fills the claim from another in its namespace.
func CloneOf(source string) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) {
		claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: source}
	}
}

// Annotated sets an annotation.
func Annotated(key, value string) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) { metav1.SetMetaDataAnnotation(&claim.ObjectMeta, key, value) }
}

// Labelled sets a label.
func Labelled(key, value string) ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) { metav1.SetMetaDataLabel(&claim.ObjectMeta, key, value) }
}
