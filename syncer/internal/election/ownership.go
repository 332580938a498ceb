package election

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
)

// Ownership reads the host's Lease for the syncer that should hold it. A handover shows there at once, and in a term only at its next renewal.
func (t *Term) Ownership(ctx context.Context) (disk.Ownership, error) {
	lease, err := t.leases.readHost(ctx)
	if err != nil {
		return disk.Ownership{}, err
	}
	owner := markOn[ownerMark](lease, ownerAnnotation)
	lost := holderOf(lease) != t.candidate.identity || owner.HandedOver
	if lost {
		t.Prompt()
	}
	return disk.Ownership{Lost: lost, TakenOver: owner.TakenOver}, nil
}

// Ownership reads both Leases for a command. One that may not read them has nothing to go by.
func (l Leases) Ownership(ctx context.Context) (disk.Ownership, error) {
	s, err := l.look(ctx)
	if apierrors.IsForbidden(err) {
		return disk.Ownership{}, nil
	}
	return disk.Ownership{Lost: new(observer).see(s, time.Now()) == Excluded, TakenOver: s.owner.TakenOver}, err
}

// ConfirmTakeover notes that the control plane which had the data before is gone for good.
func (l Leases) ConfirmTakeover(ctx context.Context) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		s, err := l.look(ctx)
		switch {
		case err != nil:
			return err
		case new(observer).see(s, time.Now()) != Owner:
			return ErrExcluded
		}
		s.owner.TakenOver = time.Time{}
		return l.writeHost(ctx, s.lease, s.owner)
	})
}

// Acquaintance tells whether a syncer under our names has run for the tenant's control plane, and names the Lease of one under others.
// It finds neither where it may not list Leases.
func (l Leases) Acquaintance(ctx context.Context) (ours bool, other string, err error) {
	ctx, cancel := context.WithTimeout(ctx, l.requestTimeout())
	defer cancel()
	var leases coordinationv1.LeaseList
	if err := l.Tenant.List(ctx, &leases, client.InNamespace(l.tenantKey().Namespace)); err != nil && !apierrors.IsForbidden(err) {
		return false, "", err
	}
	for _, lease := range leases.Items {
		if lease.Name == l.tenantKey().Name {
			ours = true
		} else if lease.Annotations[beatsAnnotation] != "" {
			other = lease.Name
		}
	}
	return ours, other, nil
}
