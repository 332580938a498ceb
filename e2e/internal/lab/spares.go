package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Recycle empties the plane, and keeps it for a later StartTenant or StartHost: that saves the seconds of CPU
// that an API server takes to start. The caller must have stopped its syncers, and must not use the plane again.
// A plane that would not pass for a new one is closed instead.
func (p *Plane) Recycle(ctx context.Context) error {
	if p.keysWhenNew == nil || p.hadOutage || len(p.moreAPIFlags) > 0 {
		return p.Close()
	}
	p.provisioner.kill()
	p.stopAddOns()
	if err := Eventually(ctx, startTimeout, p.empty); err != nil {
		return errors.Join(fmt.Errorf("empty the %s: %w", p, err), p.Close())
	}
	p.lab.mu.Lock()
	defer p.lab.mu.Unlock()
	p.lab.spares = append(p.lab.spares, p)
	return nil
}

// empty deletes in etcd, where no finalizer or webhook stands in the way. It fails until the API server has caught up.
func (p *Plane) empty(ctx context.Context) error {
	keys, err := p.storedKeys(ctx)
	if err != nil {
		return err
	}
	if err := p.deleteKeys(ctx, keys.Difference(p.keysWhenNew).UnsortedList()); err != nil {
		return err
	}
	for _, list := range []client.ObjectList{
		&corev1.PersistentVolumeClaimList{}, &corev1.PersistentVolumeList{},
		&storagev1.StorageClassList{}, &apiextensionsv1.CustomResourceDefinitionList{},
	} {
		fromCache := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
		if err := p.Client.List(ctx, list, fromCache); err != nil {
			return err
		}
		if count := meta.LenList(list); count > 0 {
			return fmt.Errorf("its %T still has %d items", list, count)
		}
	}
	return nil
}

// takeSpare returns a recycled plane of the given release, or nil. It prefers one that runs the given controllers.
func (l *Lab) takeSpare(binDir string, controllers []string) *Plane {
	l.mu.Lock()
	defer l.mu.Unlock()
	fits := func(p *Plane) bool { return p.binDir == binDir }
	i := slices.IndexFunc(l.spares, func(p *Plane) bool { return fits(p) && slices.Equal(p.controllers, controllers) })
	if i < 0 {
		i = slices.IndexFunc(l.spares, fits)
	}
	if i < 0 {
		return nil
	}
	spare := l.spares[i]
	l.spares = slices.Delete(l.spares, i, i+1)
	return spare
}

// reuse makes a spare plane a host or a tenant.
func (p *Plane) reuse(ctx context.Context, name string, controllers []string) error {
	p.name = name
	if slices.Equal(p.controllers, controllers) {
		return nil
	}
	p.controllers = controllers
	p.controllerManager.kill()
	if err := p.Client.Delete(ctx, firstServiceAccount()); err != nil {
		return err
	}
	return p.startControllerManager(ctx)
}
