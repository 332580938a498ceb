package main

import (
	"context"
	"errors"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	fewClaims  = 5
	manyClaims = 2000
	// settling lets the writes that follow a binding pass, and the report of them on the Lease.
	settling = 15 * time.Second
)

// startSmall adds a tenant with default settings, a lease and a few claims.
func (b *bench) startSmall(ctx context.Context, name string) (*lab.Syncer, error) {
	small, err := b.syncer.Neighbour(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(small.Tenant.Create(ctx, manifest.Namespace(namespace)), small.Start(ctx, "", "--leader-elect")); err != nil {
		return nil, err
	}
	_, err = bind(ctx, small.Tenant, "few", fewClaims)
	return small, err
}

// load is what some syncers cost together.
type load struct {
	cpu, apiServerCPU time.Duration
	writes, requests  int
	readBytes         uint64
	peakBytes         uint64
}

func (b *bench) loadOf(syncers []*lab.Syncer, work func() error) (load, error) {
	now := func() (sum load, err error) {
		server, err := b.syncer.Host.APIServerUsage()
		sum.apiServerCPU = server.CPU
		for _, s := range syncers {
			usage, usageErr := s.Usage()
			writes, writesErr := s.Host.Writes(s.HostIdentity.User)
			requests, requestsErr := s.Host.Requests(s.HostIdentity.User)
			sum = load{sum.cpu + usage.CPU, server.CPU, sum.writes + len(writes), sum.requests + len(requests), sum.readBytes + usage.ReadBytes, sum.peakBytes + usage.PeakBytes}
			err = errors.Join(err, usageErr, writesErr, requestsErr)
		}
		return sum, err
	}
	before, beforeErr := now()
	workErr := work()
	after, afterErr := now()
	return load{
		after.cpu - before.cpu, after.apiServerCPU - before.apiServerCPU, after.writes - before.writes, after.requests - before.requests,
		after.readBytes - before.readBytes, after.peakBytes,
	}, errors.Join(beforeErr, workErr, afterErr)
}

func (b *bench) restingLoad(ctx context.Context, syncers ...*lab.Syncer) (load, error) {
	if err := rest(ctx, settling); err != nil {
		return load{}, err
	}
	return b.loadOf(syncers, func() error { return rest(ctx, time.Minute) })
}

// neighboursLoad is that of a burst of claims made straight on the host.
func (b *bench) neighboursLoad(ctx context.Context, prefix string, syncers ...*lab.Syncer) (load, error) {
	return b.loadOf(syncers, func() error {
		_, err := bind(ctx, b.syncer.Host.Plane, prefix, burstCount)
		return err
	})
}

func (b *bench) smallTenant(ctx context.Context) (err error) {
	if b.small, err = b.startSmall(ctx, "small"); err != nil {
		return err
	}
	resting, err := b.restingLoad(ctx, b.small)
	if err != nil {
		return err
	}
	b.record("A small tenant's host writes a minute, at rest", float64(resting.writes), 6, "of %d requests, with %s of CPU", resting.requests, resting.cpu)
	beside, err := b.neighboursLoad(ctx, "neighbour", b.small)
	b.record("Its CPU for a neighbour's claim, over that for an own one", beside.cpu.Seconds()/burstCount/b.ownClaimCPU.Seconds(), 0.02,
		"%s for 1,000; it read %d KiB", beside.cpu, beside.readBytes>>10)
	return err
}

// hostRestart counts until a new claim is Bound, and a while longer for any watch that is slow to come back.
func (b *bench) hostRestart(ctx context.Context) error {
	if err := b.syncer.Stop(ctx); err != nil {
		return err
	}
	restart, err := b.loadOf([]*lab.Syncer{b.small}, func() error {
		b.syncer.Host.StopAPIServer()
		if err := b.syncer.Host.StartAPIServer(ctx); err != nil {
			return err
		}
		_, err := bind(ctx, b.small.Tenant, "after-restart", 1)
		return errors.Join(err, rest(ctx, settling))
	})
	b.record("It reads after a host API restart with 12,000 volumes, KiB", float64(restart.readBytes>>10), 200, "from both clusters, TLS included")
	return err
}

func (b *bench) explainAmongMany(ctx context.Context) error {
	explain := func() (time.Duration, error) {
		return medianOf(func() error {
			_, err := b.small.Command(ctx, "explain", "pvc/few-0", "-n", namespace)
			return err
		})
	}
	few, err := explain()
	if err != nil {
		return err
	}
	if _, err := bind(ctx, b.small.Tenant, "many", manyClaims); err != nil {
		return err
	}
	if err := rest(ctx, settling); err != nil {
		return err
	}
	many, err := explain()
	b.record("explain of one claim among 2,000, over that among 5", many.Seconds()/few.Seconds(), 1.5, "%s against %s", rounded(many), rounded(few))
	return err
}

func medianOf(command func() error) (time.Duration, error) {
	times := make([]time.Duration, 9)
	for i := range times {
		start := time.Now()
		if err := command(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	return median(times), nil
}
