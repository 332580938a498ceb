package lab

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Run is the frame of a program that needs one host, one tenant and a syncer, which use has yet to start.
// Ctrl-C ends the context. The lab is gone when Run returns.
func Run(binary string, use func(context.Context, *Syncer) error) error {
	return RunWith(binary, TenantOptions{}, use)
}

// RunWith is Run with another kind of tenant.
func RunWith(binary string, tenant TenantOptions, use func(context.Context, *Syncer) error) error {
	return run(binary, tenant, hurried(), use)
}

// RunForMeasuring is Run with Kubernetes' own defaults. The tests' short resync would swamp thousands of volumes.
func RunForMeasuring(binary string, use func(context.Context, *Syncer) error) error {
	return run(binary, TenantOptions{}, ordinary(), use)
}

func run(binary string, tenant TenantOptions, pace pace, use func(context.Context, *Syncer) error) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	l, err := New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	l.pace = pace

	options := SyncerOptions{Binary: binary, Name: "dev", HostNamespace: "team-a"}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		options.Host, err = l.StartHost(groupCtx, HostOptions{})
		return err
	})
	group.Go(func() (err error) {
		options.Tenant, err = l.StartTenant(groupCtx, tenant)
		return err
	})
	var syncer *Syncer
	if err = group.Wait(); err == nil {
		syncer, err = l.NewSyncer(ctx, options)
	}
	if err == nil {
		err = use(ctx, syncer)
	}
	if err != nil && ctx.Err() != nil {
		// Whatever was under way did not fail by itself.
		return errors.New("interrupted")
	}
	return err
}
