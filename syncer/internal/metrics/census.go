package metrics

import (
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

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
	keptDisks, keptBytes, leakedDisks, leakedBytes *prometheus.Desc

	mu sync.Mutex
	// clusters is nil while we do not sync.
	clusters *cluster.Clusters
	pairs    map[view.Pair]series
	// kept holds the size of each disk that only policy.keepDeleted keeps, and leaked that of each which the host has failed to delete.
	kept, leaked map[view.Pair]int64
}

type series struct {
	kind   view.Kind
	state  plan.State
	reason plan.Reason
}

func newCensus(table kind.Table) census {
	return census{
		kinds:       table,
		syncing:     prometheus.NewDesc("volbridge_syncing", "1 in the process that syncs; 0 in a follower, and before both clusters are read.", nil, nil),
		connected:   prometheus.NewDesc("volbridge_cluster_connected", "1 while our copy of a cluster is current.", []string{"side"}, nil),
		objects:     prometheus.NewDesc("volbridge_objects", "The tenant's objects, by verdict.", []string{"kind", "state", "reason"}, nil),
		orphans:     prometheus.NewDesc("volbridge_orphans", "Host objects that are kept though the tenant has no object for them.", []string{"kind"}, nil),
		keptDisks:   prometheus.NewDesc("volbridge_kept_disks", "Disks of deleted claims that are kept for an undelete, and then destroyed.", nil, nil),
		keptBytes:   prometheus.NewDesc("volbridge_kept_bytes", "The size of those disks.", nil, nil),
		leakedDisks: prometheus.NewDesc("volbridge_leaked_disks", "Disks that the host was to delete, and has not.", nil, nil),
		leakedBytes: prometheus.NewDesc("volbridge_leaked_bytes", "The size of those disks.", nil, nil),
		retained:    prometheus.NewDesc("volbridge_retained", "Host objects that the tenant deleted and asked to retain, as a backup does.", []string{"kind"}, nil),
	}
}

// Start begins a count from nothing, for these clusters.
func (c *census) Start(clusters *cluster.Clusters) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clusters, c.pairs, c.kept, c.leaked = clusters, map[view.Pair]series{}, map[view.Pair]int64{}, map[view.Pair]int64{}
}

// Stop withdraws the count, so that a former leader's does not add to the next one's.
func (c *census) Stop() { c.Start(nil) }

// Decided notes where a pair stands.
func (c *census) Decided(pair view.Pair, out kinds.Outcome) {
	leftover := out.Leftover()
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.kept, pair); leftover != nil && leftover.Policy == corev1.PersistentVolumeReclaimDelete {
		c.kept[pair] = leftover.Bytes
	}
	if delete(c.leaked, pair); leftover != nil && leftover.IsLeaked() {
		c.leaked[pair] = leftover.Bytes
	}
	if out.Subject == nil && (out.Verdict.State != plan.Orphaned && out.Verdict.State != plan.Retained || out.Verdict.Reason == plan.KeptForUndelete) {
		delete(c.pairs, pair)
	} else {
		c.pairs[pair] = series{pair.Kind, out.Verdict.State, out.Verdict.Reason}
	}
}

// Describe implements prometheus.Collector.
func (c *census) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.syncing, c.connected, c.objects, c.orphans, c.retained, c.keptDisks, c.keptBytes, c.leakedDisks, c.leakedBytes} {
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
	c.collectDisks(metrics)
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

func (c *census) count() (*cluster.Clusters, map[series]int) {
	counts := map[series]int{}
	for _, d := range c.kinds.Ranked() {
		counts[series{kind: d.Kind()}], counts[series{kind: d.Kind(), state: plan.Orphaned}] = 0, 0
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

func (c *census) collectDisks(metrics chan<- prometheus.Metric) {
	c.mu.Lock()
	totals := map[*prometheus.Desc]int64{
		c.keptDisks: int64(len(c.kept)), c.keptBytes: sum(c.kept), c.leakedDisks: int64(len(c.leaked)), c.leakedBytes: sum(c.leaked),
	}
	c.mu.Unlock()
	for desc, total := range totals {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(total))
	}
}

func sum(sizes map[view.Pair]int64) (bytes int64) {
	for _, size := range sizes {
		bytes += size
	}
	return bytes
}

// InState counts the pairs that are in a state.
func (c *census) InState(state plan.State) (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.pairs {
		count += oneIf(s.state == state)
	}
	return count
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
