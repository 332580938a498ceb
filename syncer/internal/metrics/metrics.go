// Package metrics counts what the syncer sees and does. docs/operations.md lists the metrics.
package metrics

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Metrics outlives connections and terms as the leader. Its methods may be called concurrently.
type Metrics struct {
	census
	writes, failures      *prometheus.CounterVec
	boundAfter            prometheus.Histogram
	settingsValid, paused prometheus.Gauge
}

// New returns metrics that registry serves. With nil, nothing serves them.
func New(registry prometheus.Registerer, table kind.Table) (*Metrics, error) {
	m := &Metrics{
		census: newCensus(table),
		writes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "volbridge_writes_total", Help: "Changes made to claims, volumes and classes.",
		}, []string{"side", "kind", "verb"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "volbridge_errors_total", Help: "Attempts to sync an object that failed and are tried again.",
		}, []string{"kind"}),
		settingsValid: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "volbridge_settings_valid", Help: "0 in a sidecar that syncs nothing because its settings are not valid.",
		}),
		paused: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "volbridge_paused", Help: "1 while the vCluster is paused or asleep, so that there is nothing to sync.",
		}),
		// A creation time has whole seconds, so finer buckets would say nothing.
		boundAfter: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "volbridge_claim_bound_seconds", Help: "Time from the creation of a tenant's claim until it is Bound.",
			Buckets: []float64{1, 2, 5, 10, 30, 60, 120, 300, 900, 3600},
		}),
	}
	for _, d := range table.Ranked() {
		m.failures.WithLabelValues(d.Word) // A series that starts at 1 has no rate.
	}
	if registry == nil {
		return m, nil
	}
	return m, errors.Join(registry.Register(&m.census), registry.Register(m.writes), registry.Register(m.failures), registry.Register(m.boundAfter),
		registry.Register(m.settingsValid), registry.Register(m.paused))
}

// RegisterWork has a registry serve only the counts of writes and failures. The rest means nothing without a tenant.
func (m *Metrics) RegisterWork(registry prometheus.Registerer) error {
	return errors.Join(registry.Register(m.writes), registry.Register(m.failures))
}

// SettingsValid notes whether the settings could be read.
func (m *Metrics) SettingsValid(valid bool) { m.settingsValid.Set(float64(oneIf(valid))) }

// Paused notes whether the tenant's control plane is scaled to zero.
func (m *Metrics) Paused(paused bool) { m.paused.Set(float64(oneIf(paused))) }

// Wrote counts a write that changed its object.
func (m *Metrics) Wrote(write plan.Write) {
	ref := write.Ref()
	m.writes.WithLabelValues(ref.Side.String(), m.kinds.Of(ref.Kind).Word, string(write.Verb)).Inc()
}

// Failed counts a failed attempt.
func (m *Metrics) Failed(pair view.Pair) {
	m.failures.WithLabelValues(m.kinds.Of(pair.Kind).Word).Inc()
}

// Saw times a tenant's claim that has become Bound, whether by our write or by the tenant's binder.
func (m *Metrics) Saw(change cluster.Change) {
	d := m.kinds.Of(change.Ref.Kind)
	if d.Timed && change.Ref.Side == view.Tenant && change.Old != nil && change.New != nil && d.Waits(change.Old) && !d.Waits(change.New) {
		m.boundAfter.Observe(max(time.Since(change.New.GetCreationTimestamp().Time), 0).Seconds())
	}
}
