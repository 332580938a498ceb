package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// newestKnownMinor is the Kubernetes release whose fields our Go types hold.
const newestKnownMinor = 37

// send makes one write. base supplies the UID and the version that it is conditional on.
func (c *Clusters) send(ctx context.Context, to client.Client, write plan.Write, base client.Object) (result client.Object, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch write.Verb {
	case plan.Create:
		result = write.After.DeepCopyObject().(client.Object)
		err = to.Create(ctx, result)
	case plan.Delete:
		err = to.Delete(ctx, base, client.Preconditions{UID: new(base.GetUID()), ResourceVersion: new(base.GetResourceVersion())})
	default:
		if result = replacement(write, base, c.TenantMinor); result != nil {
			err = update(ctx, to, write, result)
		} else {
			result, err = patch(ctx, to, write, base)
		}
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && write.Verb != plan.Create {
		return nil, fmt.Errorf("%w: %w", ErrStale, err)
	}
	return result, err
}

// replacement returns the whole object to send in place of a patch, or nil where that could lose something:
// a field of a later Kubernetes than ours, or what admission added to an earlier write of the same plan.
// An API server takes a protobuf object for much less work than a JSON patch.
func replacement(write plan.Write, base client.Object, tenantMinor int) client.Object {
	if write.Side != world.Tenant || tenantMinor > newestKnownMinor {
		return nil
	}
	switch after := write.After.(type) {
	case *corev1.PersistentVolumeClaim:
		if write.Verb == plan.ChangeStatus {
			claim := base.(*corev1.PersistentVolumeClaim).DeepCopy()
			after.Status.DeepCopyInto(&claim.Status)
			return claim
		}
	case *corev1.PersistentVolume:
		if write.Verb == plan.ChangeStatus {
			volume := base.(*corev1.PersistentVolume).DeepCopy()
			after.Status.DeepCopyInto(&volume.Status)
			return volume
		}
	default:
		return nil
	}
	if base != write.Before {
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
	data, err := client.MergeFrom(before).Data(after)
	if err != nil {
		return nil, err
	}
	result, _ := world.KindOf(after).New()
	result.SetNamespace(after.GetNamespace())
	result.SetName(after.GetName())
	merge := client.RawPatch(types.MergePatchType, data)
	if write.Verb == plan.ChangeStatus {
		return result, to.Status().Patch(ctx, result, merge)
	}
	return result, to.Patch(ctx, result, merge)
}
