package lab

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// StartPair starts a host and a tenant side by side.
func (l *Lab) StartPair(ctx context.Context, hostOptions HostOptions, tenantOptions TenantOptions) (host *Host, tenant *Plane, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		host, err = l.StartHost(ctx, hostOptions)
		return err
	})
	group.Go(func() (err error) {
		tenant, err = l.StartTenant(ctx, tenantOptions)
		return err
	})
	err = group.Wait()
	return host, tenant, err
}
