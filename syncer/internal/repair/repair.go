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
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Step is what a repair does to one pair. The zero Step does nothing.
type Step struct {
	Writes []plan.Write
	// Effect says what the writes come to or, with Blocked, why there are none.
	Effect  string
	Blocked bool
	// Host is the host object concerned, if there is one.
	Host client.Object
	// Needs are the pairs that must be repaired first.
	Needs []world.Pair
	// OnlyByName leaves the pair out unless it is asked for by name.
	OnlyByName bool
}

// Repair decides on one pair.
type Repair func(world.View, world.Pair) Step

func doing(p plan.Plan, host client.Object, effect string) Step {
	if !p.Busy() {
		return Step{}
	}
	return Step{Writes: p.Writes, Host: host, Effect: effect}
}

func blocked(host client.Object, why string) Step {
	return Step{Host: host, Effect: why, Blocked: true}
}

// Apply repairs one pair. It decides again on uncached reads, because time has passed and the syncer may be running.
func Apply(ctx context.Context, clusters *cluster.Clusters, repair Repair, pair world.Pair) error {
	backoff := retry.DefaultBackoff
	backoff.Duration, backoff.Factor, backoff.Steps = 20*time.Millisecond, 1.5, 17 // Half a minute, for a finalizer that has to go first.
	return retry.OnError(backoff, func(err error) bool { return errors.Is(err, cluster.ErrStale) }, func() error {
		live := clusters.Live(ctx)
		step := repair(live.View(), pair)
		switch {
		case live.Err != nil:
			return live.Err
		case step.Blocked:
			return errors.New(step.Effect)
		}
		for _, write := range step.Writes {
			if write.Verb == plan.Create && write.Side == world.Tenant {
				if err := ensureNamespace(ctx, clusters.Tenant, write.After.GetNamespace()); err != nil {
					return err
				}
			}
		}
		return clusters.Apply(ctx, step.Writes, func(cluster.Applied) {})
	})
}

func ensureNamespace(ctx context.Context, tenant client.Client, name string) error {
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
