package chaos

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

// UnderController are the faults of the host controller. Each installs it late, on a tenant at work, and uninstalls it again.
func (w *Workload) UnderController(ctx context.Context) ([]Fault, error) {
	controller, err := w.syncer.NewController(ctx)
	if err != nil {
		return nil, err
	}
	start := func(ctx context.Context) error { return controller.Start(ctx) }
	kill := func(context.Context) error {
		time.Sleep(time.Duration(w.random.Int64N(int64(200 * time.Millisecond))))
		return controller.Kill()
	}
	held := func(ctx context.Context) error { return w.syncer.AwaitHeld(ctx, patience) }
	release := func(ctx context.Context) error {
		if output, err := controller.Release(ctx, "--yes"); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return controller.Check()
	}
	fault := func(name string, steps ...step) Fault {
		return Fault{name, []step{start, w.Burst, func(ctx context.Context) error { return inOrder(ctx, steps...) }, controller.Stop, release}}
	}
	return []Fault{
		fault("controller killed", kill, start, w.Burst, kill, start, w.Settle),
		fault("controller absent", w.Settle, held, controller.Stop, w.Burst, start, w.Settle),
		fault("controller uninstalled at work", w.Settle, held, w.Burst),
		fault("controller, and syncer killed", w.kill, w.Burst, w.start, w.Settle),
		fault("controller, and host namespace deleted", w.Settle, held, w.syncer.DeleteVirtualCluster, w.start, w.recover, w.awaitRecovered, w.Settle),
	}, nil
}

// awaitRecovered lets each claim have a new host claim. Settle sees to it that the disk is the old one.
func (w *Workload) awaitRecovered(ctx context.Context) (err error) {
	for _, c := range w.live {
		err = errors.Join(err, w.awaitNewHostClaim(ctx, c))
	}
	return err
}

func (w *Workload) awaitNewHostClaim(ctx context.Context, c *claim) error {
	return lab.Eventually(ctx, patience, func(ctx context.Context) error {
		now, err := w.syncer.ReadBinding(ctx, c.manifest)
		if err == nil {
			c.binding.HostClaim = now.HostClaim
		}
		return err
	})
}
