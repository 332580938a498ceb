package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

const (
	rounds = 4
	// pause lets the writes that follow one binding pass before the next is timed.
	pause          = 100 * time.Millisecond
	middlingClaims = 60
	fleetTenants   = 500
	fleetClaims    = 40
	// noWorse leaves room for the noise between two medians.
	noWorse = 1.05
)

// startWithDefaults is start for a tenant that needs no rights on volumes. The controller is not started yet.
func (b *bench) startWithDefaults(ctx context.Context) (err error) {
	b.settings = ""
	if b.controller, err = b.syncer.NewController(ctx); err != nil {
		return err
	}
	return b.start(ctx)
}

// underController does some work while the controller runs, and has nothing else to do.
func (b *bench) underController(ctx context.Context, work func() error) error {
	if err := b.controller.Start(ctx, "--leader-elect"); err != nil {
		return err
	}
	return errors.Join(b.syncer.AwaitHeld(ctx, burstTimeout), work(), b.syncer.AwaitHeld(ctx, burstTimeout), b.controller.Stop(ctx), b.controller.Check())
}

func (b *bench) claimCostsUnderController(ctx context.Context) error {
	return b.underController(ctx, func() error { return errors.Join(b.singles(ctx), b.bursts(ctx)) })
}

// singlesUnderController takes turns with and without it, so that both meet the same conditions.
func (b *bench) singlesUnderController(ctx context.Context) error {
	var without, with []time.Duration
	timeSome := func(times *[]time.Duration) error {
		for range singleCount / 2 {
			took, err := bind(ctx, b.syncer.Tenant, fmt.Sprint("single", len(without)+len(with)), 1)
			if *times = append(*times, took); err != nil {
				return err
			}
			time.Sleep(pause)
		}
		return nil
	}
	for range rounds {
		if err := errors.Join(timeSome(&without), b.underController(ctx, func() error { return timeSome(&with) })); err != nil {
			return err
		}
	}
	b.record("One claim to Bound, median, over that with no controller", median(with).Seconds()/median(without).Seconds(), noWorse,
		"%s against %s", rounded(median(with)), rounded(median(without)))
	return nil
}

func (b *bench) hostWrites() (int, error) {
	syncers, syncersErr := b.syncer.Host.Writes(b.syncer.HostIdentity.User)
	controllers, controllersErr := b.syncer.Host.Writes(b.controller.Identity.User)
	return len(slices.DeleteFunc(append(syncers, controllers...), func(r lab.Request) bool { return r.Resource == "leases" })), errors.Join(syncersErr, controllersErr)
}

// burstCost binds 1,000 claims, and counts the host's writes until done says that there are no more.
func (b *bench) burstCost(ctx context.Context, prefix string, done func() error) (cost spent, err error) {
	before, beforeErr := b.hostWrites()
	cost.wall, err = bind(ctx, b.syncer.Tenant, prefix, burstCount)
	doneErr := done()
	after, afterErr := b.hostWrites()
	cost.writes = after - before
	return cost, errors.Join(beforeErr, err, doneErr, afterErr)
}

func (b *bench) burstsUnderController(ctx context.Context) error {
	without, err := b.burstCost(ctx, "alone", func() error { return nil })
	if err != nil {
		return err
	}
	return b.underController(ctx, func() error {
		with, err := b.burstCost(ctx, "held", func() error { return b.syncer.AwaitHeld(ctx, burstTimeout) })
		b.record("1,000 claims to Bound, over that with no controller", with.wall.Seconds()/without.wall.Seconds(), noWorse, "%s against %s", rounded(with.wall), rounded(without.wall))
		b.record("More host writes for each", float64(with.writes-without.writes)/burstCount, 2, "%d against %d, refused ones too", with.writes, without.writes)

		before, beforeErr := b.hostWrites()
		restErr := rest(ctx, idleObservation)
		after, afterErr := b.hostWrites()
		b.record("Host writes at rest, but for Leases", float64(after-before), 0, "in %s", idleObservation)
		return errors.Join(err, beforeErr, restErr, afterErr)
	})
}

// middlingTenant has too many claims to watch each one's volume by name. Peaks are of fresh processes.
func (b *bench) middlingTenant(ctx context.Context) (err error) {
	if b.small, err = b.startSmall(ctx, "middling"); err != nil {
		return err
	}
	peakAfterRestart := func(claim string) (float64, error) {
		if err := errors.Join(b.small.AwaitHeld(ctx, burstTimeout), b.small.Stop(ctx), b.small.Start(ctx, "", "--leader-elect")); err != nil {
			return 0, err
		}
		_, err := bind(ctx, b.small.Tenant, claim, 1)
		usage, usageErr := b.small.Usage()
		return mebibytes(usage.PeakBytes), errors.Join(err, usageErr)
	}
	return b.underController(ctx, func() error {
		if _, err := bind(ctx, b.small.Tenant, "more", middlingClaims-fewClaims); err != nil {
			return err
		}
		before, err := peakAfterRestart("before")
		if err = errors.Join(err, b.addNeighboursVolumes(ctx)); err != nil {
			return err
		}
		after, err := peakAfterRestart("after")
		b.record("Peak memory that 10,000 others' volumes add to a tenant with 60, MiB", after-before, 3, "%.1f against %.1f", after, before)
		return err
	})
}

// controllersMemory fills the host in two halves with copies of a real tenant. The controller holds each disk as it comes.
func (b *bench) controllersMemory(ctx context.Context) (err error) {
	if b.small, err = b.startSmall(ctx, "small"); err != nil {
		return err
	}
	if err := errors.Join(b.small.Stop(ctx), b.controller.Start(ctx, "--leader-elect")); err != nil {
		return err
	}
	var peaks [3]float64
	for half := range peaks {
		if half > 0 {
			err = b.copyTenants(ctx, (half-1)*fleetTenants/2, half*fleetTenants/2, fleetClaims)
		}
		if err == nil {
			peaks[half], err = b.controllersPeak(ctx)
		}
		if err != nil {
			return err
		}
	}
	b.record("The controller's peak memory for 500 tenants with 20,000 volumes, MiB", peaks[2], 150, "%.0f for half of them, and %.0f for none", peaks[1], peaks[0])
	b.record("What the second half adds, over the first", (peaks[2]-peaks[1])/(peaks[1]-peaks[0]), 1.3, "1 is linear")
	if err := errors.Join(b.controller.Stop(ctx), b.controller.Start(ctx, "--leader-elect")); err != nil {
		return err
	}
	restarted, err := b.controllersPeak(ctx)
	b.record("Its peak memory after a restart there, MiB", restarted, 150, "with a scrape of its metrics")
	return errors.Join(err, b.controller.Stop(ctx), b.controller.Check())
}

// controllersPeak waits until the controller rests, and scrapes its metrics, which has it look at every disk.
func (b *bench) controllersPeak(ctx context.Context) (float64, error) {
	err := lab.Eventually(ctx, burstTimeout, func(ctx context.Context) error {
		before, beforeErr := b.controller.Usage()
		restErr := rest(ctx, time.Second)
		after, afterErr := b.controller.Usage()
		if busy := after.CPU - before.CPU; busy > 20*time.Millisecond {
			return fmt.Errorf("the controller still uses %s of CPU a second", busy)
		}
		return errors.Join(beforeErr, restErr, afterErr)
	})
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+b.controller.MetricsAddress+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	_, readErr := io.Copy(io.Discard, response.Body)
	usage, err := b.controller.Usage()
	return mebibytes(usage.PeakBytes), errors.Join(readErr, response.Body.Close(), err)
}

func mebibytes(bytes uint64) float64 { return float64(bytes) / (1 << 20) }
