package election

import (
	"context"
	"crypto/rand"

	"k8s.io/client-go/util/retry"
)

// HandOver makes the tenant's control plane the owner. The holder of the Lease stays as it is, so that the new
// owner's syncer waits until the old one has stopped writing.
func (l Leases) HandOver(ctx context.Context) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		s, err := l.look(ctx)
		if err != nil {
			return err
		}
		if s.lease == nil {
			return l.writeTenant(ctx, tenantMark{})
		}
		owner := ownerMark{Beat: rand.Text(), HandedOver: true, Ousted: s.owner.Beat}
		// Its syncer stays out until the host has the beat too, or it would see the old owner's next one first.
		if err := l.writeTenant(ctx, tenantMark{Beats: []string{owner.Beat}, Excluded: true}); err != nil {
			return err
		}
		if err := l.writeHost(ctx, s.lease, owner); err != nil {
			return err
		}
		return l.writeTenant(ctx, tenantMark{Beats: []string{owner.Beat}})
	})
}
