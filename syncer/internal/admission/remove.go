package admission

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/translate"
)

// Removal is the deletion of an admission object of ours that the tenant has.
type Removal struct {
	Kind, Name string
	Apply      func(context.Context) error
}

// Removals returns them in the order in which to apply them: what demands the label goes before what gives it.
func (t Tenant) Removals(ctx context.Context) ([]Removal, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	api, err := t.findServed(ctx)
	if err != nil {
		return nil, fmt.Errorf("looking for the virtual cluster's admission objects: %w", err)
	}
	ours := []schema.GroupVersionKind{kindAt("v1", validatingBindingKind), kindAt("v1", validatingPolicyKind), kindAt("v1", webhookKind)}
	if api.mutating != "" {
		ours = append(ours, kindAt(api.mutating, mutatingBindingKind), kindAt(api.mutating, mutatingPolicyKind))
	}
	var removals []Removal
	for _, name := range append(t.guardNames(), objectName) {
		for _, kind := range ours {
			switch _, err := t.objectsOf(kind).Get(ctx, name, metav1.GetOptions{}); {
			case err == nil:
				count := len(removals) + 1
				removals = append(removals, Removal{kind.Kind, name, func(ctx context.Context) error { return t.remove(ctx, kind, name, count == len(removals)) }})
			case !apierrors.IsNotFound(err):
				return nil, fmt.Errorf("looking for the virtual cluster's %s: %w", kind.Kind, err)
			}
		}
	}
	return removals, nil
}

// remove deletes an object. After the last, it waits until the API server has stopped obeying them, which takes it
// a second or so. Until then it would put the label back on each volume that loses it.
func (t Tenant) remove(ctx context.Context, kind schema.GroupVersionKind, name string, last bool) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := client.IgnoreNotFound(t.objectsOf(kind).Delete(ctx, name, metav1.DeleteOptions{})); err != nil || !last {
		return err
	}
	if err := wait.PollUntilContextCancel(ctx, minDelay, true, t.letsVolumesBe); err != nil {
		return fmt.Errorf("the virtual cluster's API still obeys volbridge's admission objects; is the syncer still running? %w", err)
	}
	return nil
}

func probeVolume() *corev1.PersistentVolume {
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1")},
			AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "probe", VolumeHandle: "probe"}},
		},
	}
}

// letsVolumesBe tries a volume in a dry run. A refusal that does not name us is someone else's rule.
func (t Tenant) letsVolumesBe(ctx context.Context) (bool, error) {
	probe := probeVolume()
	if err := t.API.Create(ctx, probe, client.DryRunAll); err != nil {
		return ctx.Err() == nil && !strings.Contains(err.Error(), objectName), nil
	}
	return probe.Labels[translate.ShieldLabel] != translate.ShieldValue, nil
}
