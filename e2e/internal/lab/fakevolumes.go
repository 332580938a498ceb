package lab

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// vCluster's labels on a tenant's volumes.
const (
	ShieldLabel     = "vcluster.loft.sh/controlled-by"
	FakeVolumeLabel = "vcluster.loft.sh/fake-pv"
)

// FakeVolumes behaves as the controller that vCluster runs while its volume sync is off. It deletes each volume that
// no claim names, finalizers and all, unless it has the ShieldLabel. It makes up each absent volume that a claim names.
type FakeVolumes struct {
	tenant *Plane
	// Made, Denied and Deleted count volumes. Rounds counts the times that it has looked at all of them.
	Made, Denied, Deleted, Rounds atomic.Int64
}

// StartFakeVolumes runs the controller until ctx ends.
func StartFakeVolumes(ctx context.Context, tenant *Plane) *FakeVolumes {
	s := &FakeVolumes{tenant: tenant}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		// Like the real one, it tries again after any failure.
		if s.round(ctx) == nil {
			s.Rounds.Add(1)
		}
	}, 100*time.Millisecond)
	return s
}

func (s *FakeVolumes) round(ctx context.Context) error {
	var claims corev1.PersistentVolumeClaimList
	var volumes corev1.PersistentVolumeList
	if err := errors.Join(s.tenant.Client.List(ctx, &claims), s.tenant.Client.List(ctx, &volumes)); err != nil {
		return err
	}
	named := map[string]*corev1.PersistentVolumeClaim{}
	for _, claim := range claims.Items {
		if claim.Spec.VolumeName != "" {
			named[claim.Spec.VolumeName] = &claim
		}
	}
	var errs []error
	for _, volume := range volumes.Items {
		if named[volume.Name] == nil && volume.Labels[ShieldLabel] == "" {
			errs = append(errs, s.remove(ctx, &volume))
		}
		delete(named, volume.Name)
	}
	for _, claim := range named {
		errs = append(errs, s.makeUp(ctx, claim))
	}
	return errors.Join(errs...)
}

func (s *FakeVolumes) remove(ctx context.Context, volume *corev1.PersistentVolume) error {
	if err := s.tenant.Client.Delete(ctx, volume); err != nil {
		return client.IgnoreNotFound(err)
	}
	s.Deleted.Add(1)
	return client.IgnoreNotFound(s.tenant.Client.Patch(ctx, volume, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
}

func (s *FakeVolumes) makeUp(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName, Labels: map[string]string{FakeVolumeLabel: "true"}},
		Spec: corev1.PersistentVolumeSpec{
			PersistentVolumeSource:        corev1.PersistentVolumeSource{FlexVolume: &corev1.FlexPersistentVolumeSource{Driver: "fake"}},
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			Capacity:                      claim.Spec.Resources.Requests,
			AccessModes:                   claim.Spec.AccessModes,
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		},
	}
	switch err := s.tenant.Client.Create(ctx, volume); {
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err):
		s.Denied.Add(1)
		return nil
	case err != nil:
		return err
	}
	s.Made.Add(1)
	volume.Status.Phase = corev1.VolumeBound
	return s.tenant.Client.Status().Update(ctx, volume)
}
