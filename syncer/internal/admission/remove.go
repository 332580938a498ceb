package admission

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/volbridge/volbridge/translate"
)

// Object is an admission object of ours that the tenant has.
type Object struct {
	Kind, Name string
	kind       kind
}

// Present returns our objects in the order in which to delete them: what demands the label goes before what gives it.
func (t *Tenant) Present(ctx context.Context) ([]Object, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	api, err := t.findServed(ctx)
	if err != nil {
		return nil, fmt.Errorf("looking for the tenant's admission objects: %w", err)
	}
	kinds := []kind{validatingBindingKind(), validatingPolicyKind(), webhookKind()}
	if api.mutating != "" {
		kinds = append(kinds, mutatingBindingKind(api.mutating), mutatingPolicyKind(api.mutating))
	}
	var present []Object
	for _, k := range kinds {
		switch _, err := t.client.Resource(k.groupVersionResource()).Get(ctx, objectName, metav1.GetOptions{}); {
		case err == nil:
			present = append(present, Object{Kind: k.name, Name: objectName, kind: k})
		case !apierrors.IsNotFound(err):
			return nil, fmt.Errorf("looking for the tenant's %s: %w", k.name, err)
		}
	}
	return present, nil
}

// Delete deletes an object that Present returned.
func (t *Tenant) Delete(ctx context.Context, obj Object) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := t.client.Resource(obj.kind.groupVersionResource()).Delete(ctx, obj.Name, metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// AwaitRemoval returns once the API server has stopped obeying the deleted objects, which takes it a second or so.
// Until then it would put the label back on each volume that loses it.
func (t *Tenant) AwaitRemoval(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := wait.PollUntilContextCancel(ctx, minDelay, true, t.letsVolumesBe); err != nil {
		return fmt.Errorf("the tenant's API still obeys our admission objects; is the syncer still running? %w", err)
	}
	return nil
}

// letsVolumesBe tries a volume in a dry run. A refusal that does not name us is someone else's rule.
func (t *Tenant) letsVolumesBe(ctx context.Context) (bool, error) {
	probe, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.PersistentVolume{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolume"},
		ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1")},
			AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "probe", VolumeHandle: "probe"}},
		},
	})
	if err != nil {
		return false, err
	}
	volumes := t.client.Resource(corev1.SchemeGroupVersion.WithResource("persistentvolumes"))
	admitted, err := volumes.Create(ctx, &unstructured.Unstructured{Object: probe}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		return ctx.Err() == nil && !strings.Contains(err.Error(), objectName), nil
	}
	return admitted.GetLabels()[translate.ShieldLabel] != translate.ShieldValue, nil
}
