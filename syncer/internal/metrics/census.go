package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/decide"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// census holds the gauges. They are counted at each scrape, so that no series outlives its objects.
type census struct {
	syncing, connected, objects, orphans *prometheus.Desc

	mu sync.Mutex
	// clusters is nil while we do not sync.
	clusters *cluster.Clusters
	pairs    map[world.Pair]standing
}

type standing struct {
	kind   world.Kind
	state  plan.State
	reason plan.Reason
}

func newCensus() census {
	return census{
		syncing:   prometheus.NewDesc("volbridge_syncing", "1 in the process that syncs; 0 in a follower, and before both clusters are read.", nil, nil),
		connected: prometheus.NewDesc("volbridge_cluster_connected", "1 while our copy of a cluster is current.", []string{"side"}, nil),
		objects:   prometheus.NewDesc("volbridge_objects", "The tenant's objects, by verdict.", []string{"kind", "state", "reason"}, nil),
		orphans:   prometheus.NewDesc("volbridge_orphans", "Host objects that are kept though the tenant has no object for them.", []string{"kind"}, nil),
	}
}

// Start begins a count from nothing, for these clusters.
func (c *census) Start(clusters *cluster.Clusters) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clusters, c.pairs = clusters, map[world.Pair]standing{}
}

// Stop withdraws the count, so that a former leader's does not add to the next one's.
func (c *census) Stop() { c.Start(nil) }

// Decided notes where a pair stands.
func (c *census) Decided(pair world.Pair, out decide.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if out.Subject == nil && out.Verdict.State != plan.Orphaned {
		delete(c.pairs, pair)
	} else {
		c.pairs[pair] = standing{pair.Kind, out.Verdict.State, out.Verdict.Reason}
	}
}

// Describe implements prometheus.Collector.
func (c *census) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.syncing, c.connected, c.objects, c.orphans} {
		descs <- desc
	}
}

// Collect implements prometheus.Collector.
func (c *census) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	clusters, objects, orphans := c.count()
	gauge(c.syncing, oneIf(clusters != nil))
	if clusters == nil {
		return
	}
	for _, side := range []world.Side{world.Tenant, world.Host} {
		gauge(c.connected, oneIf(clusters.Current(side)), side.String())
	}
	for s, count := range objects {
		gauge(c.objects, count, s.kind.String(), stateLabel(s.state), string(s.reason))
	}
	for kind, count := range orphans {
		gauge(c.orphans, count, kind.String())
	}
}

func (c *census) count() (clusters *cluster.Clusters, objects map[standing]int, orphans map[world.Kind]int) {
	objects, orphans = map[standing]int{}, map[world.Kind]int{}
	for _, kind := range syncedKinds() {
		objects[standing{kind: kind}], orphans[kind] = 0, 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.pairs {
		if s.state == plan.Orphaned {
			orphans[s.kind]++
		} else {
			objects[s]++
		}
	}
	return c.clusters, objects, orphans
}

func stateLabel(state plan.State) string {
	return map[plan.State]string{plan.Settled: "settled", plan.Idle: "idle", plan.Working: "working", plan.Stuck: "stuck"}[state]
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
