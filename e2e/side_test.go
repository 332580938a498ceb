package e2e

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// side is a test's hand on one control plane.
type side struct {
	checker
	*lab.Plane
}

func (s side) create(objects ...client.Object) {
	s.t.Helper()
	s.must(s.Create(s.t.Context(), objects...))
}

func (s side) edit(object client.Object, change func()) {
	s.t.Helper()
	s.must(s.Edit(s.t.Context(), object, change))
}

// editStatus is edit for an object's status.
func (s side) editStatus(object client.Object, change func()) {
	s.t.Helper()
	s.must(s.Refresh(s.t.Context(), object))
	patch := client.MergeFrom(object.DeepCopyObject().(client.Object))
	change()
	s.must(s.Client.Status().Patch(s.t.Context(), object, patch))
}

// remove asks for deletion, and does not wait for it.
func (s side) remove(objects ...client.Object) {
	s.t.Helper()
	for _, object := range objects {
		s.must(s.Client.Delete(s.t.Context(), object))
	}
}

// awaitState refreshes the object until check, which looks at it, passes.
func (s side) awaitState(object client.Object, check func() error) {
	s.t.Helper()
	s.await(s.inState(object, check))
}

func (s side) inState(object client.Object, check func() error) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := s.Refresh(ctx, object); err != nil {
			return err
		}
		if err := check(); err != nil {
			return fmt.Errorf("%s: %w", s.Describe(object), err)
		}
		return nil
	}
}

func (s side) awaitExists(object client.Object) {
	s.t.Helper()
	s.await(func(ctx context.Context) error { return s.Refresh(ctx, object) })
}

func (s side) awaitGone(objects ...client.Object) {
	s.t.Helper()
	s.await(s.absent(objects...))
}

func (s side) absent(objects ...client.Object) func(context.Context) error {
	return func(ctx context.Context) error {
		var errs []error
		for _, object := range objects {
			errs = append(errs, s.CheckGone(ctx, object))
		}
		return errors.Join(errs...)
	}
}

// kept checks that the objects have been neither replaced nor marked for deletion.
func (s side) kept(objects ...client.Object) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, object := range objects {
			now := object.DeepCopyObject().(client.Object)
			if err := s.Refresh(ctx, now); err != nil {
				return err
			}
			if now.GetUID() != object.GetUID() || now.GetDeletionTimestamp() != nil {
				return fmt.Errorf("%s has been deleted or replaced", s.Describe(object))
			}
		}
		return nil
	}
}

// minor returns the cluster's Kubernetes minor version.
func (s side) minor() int {
	s.t.Helper()
	config, err := s.Admin.RESTConfig()
	s.must(err)
	version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	s.must(err)
	minor, err := strconv.Atoi(strings.TrimSuffix(version.Minor, "+"))
	s.must(err)
	return minor
}

// untouched checks that the object has not been written to since it was read.
func (s side) untouched(object client.Object) func(context.Context) error {
	now, version := object.DeepCopyObject().(client.Object), object.GetResourceVersion()
	return s.inState(now, func() error { return same("resource version", now.GetResourceVersion(), version) })
}

func (s side) inPhase(claim *corev1.PersistentVolumeClaim, phase corev1.PersistentVolumeClaimPhase) func(context.Context) error {
	return s.inState(claim, func() error { return same("phase", claim.Status.Phase, phase) })
}

// awaitVolume waits until the claim is Bound on this side, and returns its volume.
func (s side) awaitVolume(claim *corev1.PersistentVolumeClaim) (volume *corev1.PersistentVolume) {
	s.t.Helper()
	s.await(func(ctx context.Context) (err error) {
		volume, err = s.BoundVolume(ctx, claim)
		return err
	})
	return volume
}

func (s side) awaitEvent(object client.Object, eventType string, phrases ...string) (event corev1.Event) {
	s.t.Helper()
	s.await(func(ctx context.Context) (err error) {
		event, err = s.FindEvent(ctx, object, eventType, phrases...)
		return err
	})
	return event
}

func (s side) awaitPhase(volume *corev1.PersistentVolume, phase corev1.PersistentVolumePhase) {
	s.t.Helper()
	s.awaitState(volume, func() error { return same("phase", volume.Status.Phase, phase) })
}

func classNamed(name string) *storagev1.StorageClass {
	return &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func volumeNamed(name string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// defaultsTo checks which class admission gives a claim that names none.
func (s side) defaultsTo(class string) func(context.Context) error {
	return func(ctx context.Context) error {
		trial := manifest.Claim(metav1.NamespaceDefault, "trial")
		if err := s.Client.Create(ctx, trial, client.DryRunAll); err != nil {
			return err
		}
		return same("the "+s.String()+"'s default class", trial.Spec.StorageClassName, &class)
	}
}
