package syncer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/engine"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// retellAfter bounds how often a cause that keeps changing its words is told anew.
const retellAfter = 30 * time.Second

var (
	errTellerOutdated = errors.New("the cause has gone")
	errAwaitingLease  = errors.New("it waits for the Lease on the host")
)

// teller tells the tenant's waiting objects why nothing is synced. It needs only the tenant.
type teller struct {
	cause atomic.Pointer[plan.Verdict]
	// hasLasted says that our own term has just run out, so that no other replica is at work yet.
	hasLasted atomic.Bool
	cancel    context.CancelFunc
	running   sync.WaitGroup
}

// tell goes on in the background until hush.
func (t *teller) tell(ctx context.Context, o Options, cause plan.Verdict) {
	if t.reword(cause); t.cancel != nil {
		return
	}
	ctx, t.cancel = context.WithCancel(ctx)
	t.running.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			o.logger().Debug("not telling the virtual cluster why nothing is synced", "error", t.run(ctx, o))
		}, reconnectDelay)
	})
}

func (t *teller) reword(cause plan.Verdict) { t.cause.Store(&cause) }

func (t *teller) hush() {
	if t.cancel != nil {
		t.cancel()
		t.running.Wait()
		t.cancel = nil
	}
}

func (t *teller) run(ctx context.Context, o Options) error {
	tenant, minor, err := dial(ctx, view.Tenant, o.Tenant)
	if err != nil {
		return err
	}
	clusters, err := o.clustersOf(ctx, tenant, minor, nil)
	if err != nil {
		return err
	}
	// Another replica may be doing well. This also lets a passing failure go untold.
	leases := clusters.Leases()
	if !t.hasLasted.Swap(false) {
		if err := leases.AwaitSilence(ctx); err != nil {
			return err
		}
	}
	cause, beat, started := *t.cause.Load(), leases.LastBeat(ctx), time.Now()
	return o.runHalted(ctx, clusters, kinds.Halt{Verdict: cause}, func() {}, func(ctx context.Context) error {
		if leases.LastBeat(ctx) != beat || *t.cause.Load() != cause && time.Since(started) > retellAfter {
			return errTellerOutdated
		}
		return nil
	})
}

// runHalted runs an engine that syncs nothing, and says why, until check fails.
func (o Options) runHalted(ctx context.Context, clusters *cluster.Clusters, why kinds.Halt, ready func(), check func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go poll(ctx, localInterval, cancel, check)
	// To the metrics, this process does not sync.
	unserved, err := metrics.New(nil, clusters.Kinds)
	if err != nil {
		return err
	}
	unserved.Start(clusters)
	return engine.New(clusters, &kinds.Evaluator{Kinds: clusters.Kinds, Env: clusters.Env, Halt: why}, o.logger(), unserved).Run(ctx, ready)
}

func notSyncing(err error) plan.Verdict {
	return plan.Working.Because(plan.Unreachable, "The syncer cannot sync: %v.", err).Mend("It keeps trying. If this lasts, tell the host's administrator.")
}

func invalidSettings(err error) plan.Verdict {
	return plan.Stuck.Because(plan.InvalidSettings, "The syncer's settings are not valid, so nothing is synced: %v", err).
		Mend("Fix them in the virtual cluster's Helm values, and upgrade the release.")
}
