package election

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// snapshotsAnnotation is on the tenant's Lease once snapshots have been synced. It spares every other tenant a watch on them.
const snapshotsAnnotation = "volbridge.io/snapshots"

// HadSnapshots reports whether NoteSnapshots was called for this control plane. It says no where we may not read Leases.
func (l Leases) HadSnapshots(ctx context.Context) (bool, error) {
	lease, err := l.read(ctx, l.Tenant, l.tenantKey())
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	return lease != nil && metav1.HasAnnotation(lease.ObjectMeta, snapshotsAnnotation), err
}

// NoteSnapshots notes that the tenant's snapshots may have our finalizer from now on.
func (l Leases) NoteSnapshots(ctx context.Context) error {
	if noted, err := l.HadSnapshots(ctx); noted || err != nil {
		return err
	}
	return l.annotateTenant(ctx, func(lease *coordinationv1.Lease) {
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, snapshotsAnnotation, "true")
	})
}
