// Package metrics counts what the syncer sees and does. docs/operations.md lists the metrics.
package metrics

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Metrics outlives connections and terms as the leader. Its methods may be called concurrently.
type Metrics struct {
	census
	writes, failures *prometheus.CounterVec
	boundAfter       prometheus.Histogram
}

// New returns metrics that registry serves. With nil, nothing serves them.
func New(registry prometheus.Registerer) (*Metrics, error) {
	m := &Metrics{
		census: newCensus(),
		writes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "volbridge_writes_total", Help: "Changes made to claims, volumes and classes.",
		}, []string{"side", "kind", "verb"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "volbridge_errors_total", Help: "Attempts to sync an object that failed and are tried again.",
		}, []string{"kind"}),
		// A creation time has whole seconds, so finer buckets would say nothing.
		boundAfter: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "volbridge_claim_bound_seconds", Help: "Time from the creation of a tenant's claim until it is Bound.",
			Buckets: []float64{1, 2, 5, 10, 30, 60, 120, 300, 900, 3600},
		}),
	}
	for _, kind := range syncedKinds() {
		m.failures.WithLabelValues(kind.String()) // A series that starts at 1 has no rate.
	}
	if registry == nil {
		return m, nil
	}
	return m, errors.Join(registry.Register(&m.census), registry.Register(m.writes), registry.Register(m.failures), registry.Register(m.boundAfter))
}

func syncedKinds() []world.Kind {
	return []world.Kind{world.Class, world.Volume, world.Claim, world.Snapshot}
}

// Wrote counts a write that changed its object.
func (m *Metrics) Wrote(write plan.Write) {
	ref := write.Ref()
	m.writes.WithLabelValues(ref.Side.String(), ref.Kind.String(), string(write.Verb)).Inc()
}

// Failed counts a failed attempt.
func (m *Metrics) Failed(pair world.Pair) {
	m.failures.WithLabelValues(pair.Kind.String()).Inc()
}

// Saw times a tenant's claim that has become Bound, whether by our write or by the tenant's binder.
func (m *Metrics) Saw(change cluster.Change) {
	before, wasClaim := change.Old.(*corev1.PersistentVolumeClaim)
	after, isClaim := change.New.(*corev1.PersistentVolumeClaim)
	if change.Ref.Side == world.Tenant && wasClaim && isClaim &&
		before.Status.Phase == corev1.ClaimPending && after.Status.Phase == corev1.ClaimBound {
		m.boundAfter.Observe(max(time.Since(after.CreationTimestamp.Time), 0).Seconds())
	}
}
