// Package repair decides what recover, prune, release and adopt do to each pair.
// They go the same way as the syncer does: gather, decide, then apply under preconditions.
package repair

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

var errUnfinished = errors.New("not finished")

// Repair decides on one pair that has been gathered.
type Repair func(view.View, kind.Gathered) kind.Step

func (r Repair) stepFor(table kind.Table, v view.View, pair view.Pair) kind.Step {
	in := table.Of(pair.Kind).Gather(v, pair.Key)
	if kind.OtherSyncer(v.Env, in) != "" {
		return kind.Step{}
	}
	return r(v, in)
}

// Apply repairs one pair. It decides again on uncached reads, because time has passed and the syncer may be running.
func Apply(ctx context.Context, clusters *cluster.Clusters, repair Repair, pair view.Pair) error {
	backoff := retry.DefaultBackoff
	backoff.Duration, backoff.Factor, backoff.Steps = 20*time.Millisecond, 1.5, 17 // Half a minute, for a finalizer that has to go first.
	return retry.OnError(backoff, func(err error) bool { return errors.Is(err, cluster.ErrStale) || errors.Is(err, errUnfinished) }, func() error {
		live := clusters.Live(ctx)
		step := repair.stepFor(clusters.Kinds, live.View(), pair)
		switch _, err := live.Failure(); {
		case err != nil:
			return err
		case step.Blocked:
			return errors.New(step.Effect)
		}
		for _, write := range step.Writes {
			if write.Verb == plan.Create && write.Side == view.Tenant {
				if err := EnsureNamespace(ctx, clusters.Tenant, write.After.GetNamespace()); err != nil {
					return err
				}
			}
		}
		if err := clusters.Apply(ctx, step.Writes, func(cluster.Applied) {}); err != nil || step.Awaits == "" {
			return err
		}
		return fmt.Errorf("%w: %s", errUnfinished, step.Awaits)
	})
}

// EnsureNamespace makes a namespace that the tenant lacks.
func EnsureNamespace(ctx context.Context, tenant client.Client, name string) error {
	if name == "" {
		return nil
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	err := tenant.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	if apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(tenant.Create(ctx, namespace))
	}
	if err != nil {
		return fmt.Errorf("making namespace %s: %w", name, err)
	}
	return nil
}
