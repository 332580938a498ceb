package cluster

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// DryRun asks a server what it would answer to a write, which it does not make.
// It reports whether the write would change anything. What the server would override is noted, as for a real write.
//
// A deletion is not asked about. Only its body would say that it is a dry run, so an audit log would show
// a deletion, and a proxy that drops the body would make one.
func (c *Clusters) DryRun(ctx context.Context, write plan.Write) (effective bool, err error) {
	if write.Verb == plan.Delete {
		return true, nil
	}
	result, err := c.rehearse(ctx, write, write.Before)
	if err != nil || write.Before == nil {
		return true, err
	}
	trimmed := c.mirrors[write.Ref().Collection].trim(result)
	c.overrideLog.note(write, write.Before, trimmed)
	return !plan.Same(trimmed, write.Before) || result.GetDeletionTimestamp() != nil, nil
}

// rehearse returns a server's answer to a write that it does not make.
func (c *Clusters) rehearse(ctx context.Context, write plan.Write, base client.Object) (client.Object, error) {
	admitted, err := c.send(ctx, client.NewDryRunClient(c.mirrors[write.Ref().Collection].api), write, base)
	if err == nil && isExposed(write, base) && !(disk.Permit{}).Allows(base, admitted) {
		return nil, plan.ErrForcesDelete
	}
	return admitted, err
}
