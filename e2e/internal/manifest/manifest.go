// Package manifest builds the objects that tests and the demo apply.
package manifest

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Kubernetes' own names.
const (
	DefaultClassAnnotation     = "storageclass.kubernetes.io/is-default-class"
	BetaDefaultClassAnnotation = "storageclass.beta.kubernetes.io/is-default-class"
	SelectedNodeAnnotation     = "volume.kubernetes.io/selected-node"
	NoProvisioner              = "kubernetes.io/no-provisioner"
)

// Namespace returns a namespace.
func Namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// Storage returns a request or capacity of the given size.
func Storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

// Class returns a class that binds at once, deletes its disks and allows expansion.
func Class(name, provisioner string) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:           metav1.ObjectMeta{Name: name},
		Provisioner:          provisioner,
		AllowVolumeExpansion: new(true),
	}
}

// StaticClass returns a WaitForFirstConsumer class for volumes that are made by hand.
func StaticClass(name string) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: name},
		Provisioner:       NoProvisioner,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
}

// MarkDefault makes the class its cluster's default.
func MarkDefault(class *storagev1.StorageClass) {
	metav1.SetMetaDataAnnotation(&class.ObjectMeta, DefaultClassAnnotation, "true")
}

// HostPathVolume returns a 3Gi ReadWriteMany volume with the Retain policy.
func HostPathVolume(name, class, path string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName:              class,
			Capacity:                      Storage("3Gi"),
			AccessModes:                   []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany},
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}},
		},
	}
}

// CSIVolume is HostPathVolume with a CSI source.
func CSIVolume(name, class, driver, handle string) *corev1.PersistentVolume {
	volume := HostPathVolume(name, class, "")
	volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: handle}}
	return volume
}

// Node returns a node with room for so many pods. No kubelet runs it.
func Node(name string, pods int64) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}},
		Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(pods, resource.DecimalSI)}},
	}
}

// Pod returns a pod that is scheduled to the node, if one is given. Nothing runs it.
func Pod(namespace, name, node string, source corev1.VolumeSource) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: corev1.PodSpec{
			NodeName:   node,
			Containers: []corev1.Container{{Name: "app", Image: "app"}},
			Volumes:    []corev1.Volume{{Name: "data", VolumeSource: source}},
			// No kubelet would confirm a graceful end.
			TerminationGracePeriodSeconds: new(int64(0)),
		},
	}
}
