package differential

import (
	"context"
	"errors"
	"fmt"
	"path"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Call is something that a user does, to be done on each side.
type Call struct {
	Name string
	Do   func(context.Context, *Cluster) error
}

// Script makes the calls for one namespace.
type Script struct{ Namespace string }

// Own is the name of one of the script's volumes or classes.
func (s Script) Own(name string) string { return name + "-" + s.Namespace }

func create(object client.Object) Call {
	return Call{fmt.Sprintf("create %T %s", object, object.GetName()), func(ctx context.Context, c *Cluster) error {
		return c.Client.Create(ctx, local(c, object))
	}}
}

// Delete deletes an object.
func Delete(object client.Object) Call {
	return Call{fmt.Sprintf("delete %T %s", object, object.GetName()), func(ctx context.Context, c *Cluster) error {
		return c.Client.Delete(ctx, local(c, object))
	}}
}

// Edit changes an object as it is at the time.
func Edit[T client.Object](what string, object T, change func(T)) Call {
	return Call{fmt.Sprintf("%s on %s", what, object.GetName()), func(ctx context.Context, c *Cluster) error {
		own := local(c, object).(T)
		return c.Edit(ctx, own, func() { change(own) })
	}}
}

// local returns a copy of an object with a cluster's own names for volumes.
func local(c *Cluster, object client.Object) client.Object {
	object = object.DeepCopyObject().(client.Object)
	switch own := object.(type) {
	case *corev1.PersistentVolume:
		own.Name = c.VolumeName(own.Name)
	case *corev1.PersistentVolumeClaim:
		own.Spec.VolumeName = c.VolumeName(own.Spec.VolumeName)
	}
	return object
}

// Claim names a claim.
func (s Script) Claim(name string) *corev1.PersistentVolumeClaim {
	return manifest.Claim(s.Namespace, name)
}

// Volume names a volume.
func Volume(name string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// Pod names the pod of a claim.
func (s Script) Pod(claim string) *corev1.Pod {
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	return manifest.Pod(s.Namespace, claim, "", source)
}

// MakeClaim creates a claim.
func (s Script) MakeClaim(name string, options ...manifest.ClaimOption) Call {
	claim := manifest.Claim(s.Namespace, name, options...)
	call := create(claim)
	call.Name += fmt.Sprintf(" of class %s, %s, on volume %q", ptr.Deref(claim.Spec.StorageClassName, "(default)"), claim.Spec.Resources.Requests.Storage(), claim.Spec.VolumeName)
	call.Name += fmt.Sprint(", tuned: ", claim.Spec.VolumeAttributesClassName != nil)
	return call
}

// MakeClass creates a class of the script's own.
func (s Script) MakeClass(name, provisioner string, mode storagev1.VolumeBindingMode) Call {
	class := manifest.Class(s.Own(name), provisioner)
	class.VolumeBindingMode, class.AllowVolumeExpansion = &mode, new(provisioner != manifest.NoProvisioner)
	return create(class)
}

// Together makes calls with no pause between them.
func Together(first, second Call) Call {
	return Call{first.Name + ", and at once " + second.Name, func(ctx context.Context, c *Cluster) error {
		return errors.Join(first.Do(ctx, c), second.Do(ctx, c))
	}}
}

// AttributesClass is one that both sides have.
const AttributesClass = "silver"

// Tuned gives a claim AttributesClass.
func Tuned(claim *corev1.PersistentVolumeClaim) {
	claim.Spec.VolumeAttributesClassName = new(AttributesClass)
}

// TunedVolume gives a volume AttributesClass, and the CSI source that this needs.
func TunedVolume(volume *corev1.PersistentVolume) {
	volume.Spec.VolumeAttributesClassName = new(AttributesClass)
	volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: manifest.AbsentProvisioner, VolumeHandle: volume.Name}}
}

// MakeVolume creates a volume on a node.
func (s Script) MakeVolume(name, class, size, node string, options ...func(*corev1.PersistentVolume)) Call {
	volume := manifest.HostPathVolume(s.Own(name), class, path.Join(manifest.AllowedPath, s.Own(name)))
	volume.Spec.Capacity, volume.Spec.NodeAffinity = manifest.Storage(size), provisioner.NodeAffinity(node)
	volume.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	for _, option := range options {
		option(volume)
	}
	call := create(volume)
	call.Name += fmt.Sprintf(" of class %s, %s on %s, tuned: %t", class, size, node, volume.Spec.VolumeAttributesClassName != nil)
	return call
}

// MakePod creates the pod of a claim, for the scheduler to place. With a node, it may choose no other.
func (s Script) MakePod(claim, node string, options ...func(*corev1.Pod)) Call {
	pod := s.Pod(claim)
	if node != "" {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	}
	for _, option := range options {
		option(pod)
	}
	return create(pod)
}

// SetPolicy sets a volume's reclaim policy.
func SetPolicy(volume string, policy corev1.PersistentVolumeReclaimPolicy) Call {
	return Edit("set "+string(policy), Volume(volume), func(v *corev1.PersistentVolume) { v.Spec.PersistentVolumeReclaimPolicy = policy })
}

// SetClaimRef reserves a volume for a claim by name, or with "" frees it.
func (s Script) SetClaimRef(volume, claim string) Call {
	return Edit(fmt.Sprintf("set the claimRef %q", claim), Volume(volume), func(v *corev1.PersistentVolume) {
		if v.Spec.ClaimRef = nil; claim != "" {
			v.Spec.ClaimRef = &corev1.ObjectReference{Namespace: s.Namespace, Name: claim}
		}
	})
}

// Resize sets a claim's request.
func (s Script) Resize(claim, size string) Call {
	return Edit("request "+size, s.Claim(claim), manifest.OfSize(size))
}

// Label sets a label and an annotation, or with "" removes them.
func Label(object client.Object, value string) Call {
	return Edit(fmt.Sprintf("label with %q", value), object, func(own client.Object) {
		const key = "example.com/team"
		set := func(all map[string]string) map[string]string {
			all = labels.Merge(all, labels.Set{key: value})
			if value == "" {
				delete(all, key)
			}
			return all
		}
		own.SetLabels(set(own.GetLabels()))
		own.SetAnnotations(set(own.GetAnnotations()))
	})
}
