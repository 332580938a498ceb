package cluster

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// ErrNoPermit says that a write could cost data, and that no decision on fresh facts has allowed it. That is a bug of ours.
var ErrNoPermit = errors.New("the write could destroy data, and has no permit")

// gate makes every write of a plan, and so every write that can destroy data: for the syncer, and for each command.
// base is the object as the write expects it. undone says that an earlier write of the plan did not hold.
func (c *Clusters) gate(ctx context.Context, write plan.Write, base client.Object, undone bool) (client.Object, error) {
	api := c.mirrors[write.Ref().Collection].api
	switch {
	case isExposed(write, base):
		if _, err := c.rehearse(ctx, write, base); err != nil {
			return nil, err
		}
	case write.Side != view.Host || write.Verb == plan.Create || disk.Permit{}.Allows(base, write.After):
	case !write.Permit.Allows(base, write.After):
		return nil, ErrNoPermit
	case undone:
		return nil, fmt.Errorf("%w: the permit counted on a write that was undone", ErrStale)
	}
	return c.send(ctx, api, write, base)
}

// isExposed reports whether the host's admission could make a destroying write of a harmless one.
func isExposed(write plan.Write, base client.Object) bool {
	return write.Side == view.Host && write.Verb == plan.Change && disk.RestsOnRetain(base) && disk.Permit{}.Allows(base, write.After)
}
