package metrics

import (
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// census holds the gauges. They are counted at each scrape, so that no series outlives its objects.
type census struct {
	kinds                                          kind.Table
	syncing, connected, objects, orphans, retained *prometheus.Desc

	mu sync.Mutex
	// clusters is nil while we do not sync.
	clusters *cluster.Clusters
	pairs    map[view.Pair]standing
}

type standing struct {
	kind   view.Kind
	state  plan.State
	reason plan.Reason
}

func newCensus(table kind.Table) census {
	return census{
		kinds:     table,
		syncing:   prometheus.NewDesc("volbridge_syncing", "1 in the process that syncs; 0 in a follower, and before both clusters are read.", nil, nil),
		connected: prometheus.NewDesc("volbridge_cluster_connected", "1 while our copy of a cluster is current.", []string{"side"}, nil),
		objects:   prometheus.NewDesc("volbridge_objects", "The tenant's objects, by verdict.", []string{"kind", "state", "reason"}, nil),
		orphans:   prometheus.NewDesc("volbridge_orphans", "Host objects that are kept though the tenant has no object for them.", []string{"kind"}, nil),
		retained:  prometheus.NewDesc("volbridge_retained", "Host objects that the tenant deleted and asked to retain, as a backup does.", []string{"kind"}, nil),
	}
}

// Start begins a count from nothing, for these clusters.
func (c *census) Start(clusters *cluster.Clusters) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clusters, c.pairs = clusters, map[view.Pair]standing{}
}

// Stop withdraws the count, so that a former leader's does not add to the next one's.
func (c *census) Stop() { c.Start(nil) }

// Decided notes where a pair stands.
func (c *census) Decided(pair view.Pair, out kinds.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if out.Subject == nil && out.Verdict.State != plan.Orphaned && out.Verdict.State != plan.Retained {
		delete(c.pairs, pair)
	} else {
		c.pairs[pair] = standing{pair.Kind, out.Verdict.State, out.Verdict.Reason}
	}
}

// Describe implements prometheus.Collector.
func (c *census) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.syncing, c.connected, c.objects, c.orphans, c.retained} {
		descs <- desc
	}
}

// Collect implements prometheus.Collector.
func (c *census) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	clusters, counts := c.count()
	gauge(c.syncing, oneIf(clusters != nil))
	if clusters == nil {
		return
	}
	for _, side := range []view.Side{view.Tenant, view.Host} {
		gauge(c.connected, oneIf(clusters.Current(side)), side.String())
	}
	for s, count := range counts {
		switch word := c.kinds.Of(s.kind).Word; s.state {
		case plan.Orphaned:
			gauge(c.orphans, count, word)
		case plan.Retained:
			gauge(c.retained, count, word)
		default:
			gauge(c.objects, count, word, strings.ToLower(s.state.String()), string(s.reason))
		}
	}
}

func (c *census) count() (*cluster.Clusters, map[standing]int) {
	counts := map[standing]int{}
	for _, d := range c.kinds.Ranked() {
		counts[standing{kind: d.Kind()}], counts[standing{kind: d.Kind(), state: plan.Orphaned}] = 0, 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.pairs {
		if s.state == plan.Orphaned || s.state == plan.Retained {
			s.reason = "" // Their gauges have no such label.
		}
		counts[s]++
	}
	return c.clusters, counts
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
