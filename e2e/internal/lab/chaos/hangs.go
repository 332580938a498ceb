package chaos

import (
	"context"
	"fmt"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

// hangLength outlasts the syncer's lease, and its wait for an answer.
const hangLength = 35 * time.Second

// Hangs are the faults in which a connection stays open, and nothing comes.
// It puts a proxy before each API server, so the syncer must be started afterwards.
func (w *Workload) Hangs() ([]Fault, error) {
	sides, err := w.proxiedSides()
	if err != nil {
		return nil, err
	}
	faults := []Fault{
		{"host hung server", []step{hang(w.syncer.Host.Plane, w.Burst)}},
		{"tenant hung server", []step{hang(w.syncer.Tenant), w.Burst}},
	}
	for _, side := range sides {
		stall := func(context.Context) error { side.proxy.StallWatches(); return nil }
		faults = append(faults, Fault{fmt.Sprintf("%s stalled watch", side.plane), []step{stall, w.Burst}})
	}
	return faults, nil
}

func hang(plane *lab.Plane, meanwhile ...step) step {
	return func(ctx context.Context) error {
		if err := plane.FreezeAPIServer(); err != nil {
			return err
		}
		if err := inOrder(ctx, meanwhile...); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(hangLength):
			return plane.ThawAPIServer()
		}
	}
}
