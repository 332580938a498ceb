package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// newestKnownMinor is the Kubernetes release whose fields our Go types hold.
const newestKnownMinor = 37

// send makes one write. base supplies the UID and the version that it is conditional on.
func (c *Clusters) send(ctx context.Context, to client.Client, write plan.Write, base client.Object) (result client.Object, err error) {
	m := c.mirrors[write.Ref().Collection]
	err = c.ask(ctx, m.api, func(ctx context.Context) (err error) {
		switch write.Verb {
		case plan.Create:
			result = write.After.DeepCopyObject().(client.Object)
			return to.Create(ctx, result)
		case plan.Delete:
			return to.Delete(ctx, base, client.Preconditions{UID: new(base.GetUID()), ResourceVersion: new(base.GetResourceVersion())})
		default:
			if result = replacement(m.of, write, base, m.env.TenantMinor); result != nil {
				return update(ctx, to, write, result)
			}
			result, err = patch(ctx, to, write, base)
			return err
		}
	})
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && write.Verb != plan.Create {
		return nil, fmt.Errorf("%w: %w", ErrStale, err)
	}
	return result, err
}

// replacement returns the whole object to send in place of a patch, or nil where that could lose something:
// a field of a later Kubernetes than ours, or what admission added to an earlier write of the same plan.
// An API server takes a protobuf object for much less work than a JSON patch.
func replacement(of *kind.Description, write plan.Write, base client.Object, tenantMinor int) client.Object {
	switch {
	case write.Side != view.Tenant || tenantMinor > newestKnownMinor || of.WithStatus == nil:
		return nil
	case write.Verb == plan.ChangeStatus:
		return of.WithStatus(base, write.After)
	case base != write.Before:
		return nil
	}
	return write.After.DeepCopyObject().(client.Object)
}

func update(ctx context.Context, to client.Client, write plan.Write, obj client.Object) error {
	if write.Verb == plan.ChangeStatus {
		return to.Status().Update(ctx, obj)
	}
	return to.Update(ctx, obj)
}

// patch sends only what differs.
func patch(ctx context.Context, to client.Client, write plan.Write, base client.Object) (client.Object, error) {
	before, after := write.Before.DeepCopyObject().(client.Object), write.After.DeepCopyObject().(client.Object)
	before.SetUID("")
	before.SetResourceVersion("")
	after.SetUID(base.GetUID())
	after.SetResourceVersion(base.GetResourceVersion())
	if write.Verb == plan.ChangeStatus {
		return after, to.Status().Patch(ctx, after, client.MergeFrom(before))
	}
	return after, to.Patch(ctx, after, client.MergeFrom(before))
}
