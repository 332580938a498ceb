package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Regrets are the faults that strike while policy.keepDeleted is on.
func (w *Workload) Regrets() []Fault {
	stop := w.syncer.Stop
	keeping := func(period string) step {
		return func(ctx context.Context) error { return w.syncer.Start(ctx, manifest.KeepingSettings(period)) }
	}
	long, short := keeping("1h"), keeping("2s")
	return []Fault{
		{"deleted by mistake, kill -9", []step{w.Settle, stop, long, w.deleteAndUndelete(w.kill, long), stop, w.start}},
		{"deleted by mistake, datastore lost", []step{w.Settle, stop, long, w.deleteAndUndelete(w.awaitLetGo, w.syncer.Tenant.Wipe, w.recover), stop, w.start}},
		{"kept disks expire, kill -9", []step{w.Settle, stop, short, w.Burst, w.kill, w.Burst, short, w.Settle, stop, w.start}},
	}
}

// deleteAndUndelete deletes a few claims that have data, lets the steps happen, and demands each claim back on its disk.
func (w *Workload) deleteAndUndelete(meanwhile ...step) step {
	const most = 3
	return func(ctx context.Context) error {
		regretted := slices.DeleteFunc(slices.Clone(w.live), func(c *claim) bool { return !c.hasDisk() })
		w.regretted = regretted[:min(most, len(regretted))]
		for _, c := range w.regretted {
			if err := w.syncer.Tenant.Client.Delete(ctx, c.manifest.DeepCopy()); err != nil {
				return err
			}
		}
		if err := inOrder(ctx, append(meanwhile, w.awaitLetGo)...); err != nil {
			return err
		}
		for _, c := range w.regretted {
			if err := w.do(ctx, action{"undelete", func(ctx context.Context) error { return w.undelete(ctx, c) }}); err != nil {
				return err
			}
		}
		return w.Settle(ctx)
	}
}

// awaitLetGo waits until only the disks of the regretted claims are left.
func (w *Workload) awaitLetGo(ctx context.Context) error {
	return lab.Eventually(ctx, patience, func(ctx context.Context) (err error) {
		for _, c := range w.regretted {
			err = errors.Join(err, w.syncer.Tenant.CheckGone(ctx, c.manifest), w.syncer.Host.CheckGone(ctx, w.syncer.HostClaim(c.manifest)))
		}
		return err
	})
}

func (w *Workload) undelete(ctx context.Context, c *claim) error {
	if output, err := w.syncer.Command(ctx, "undelete", "pvc/"+c.manifest.Name, "-n", w.namespace, "--yes"); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return w.awaitNewHostClaim(ctx, c)
}
