package fleet

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
)

// Collector serves the host controller's metrics, which docs/operations.md lists. They are counted at each scrape,
// so that no series outlives its tenant.
type Collector struct {
	// clusters is nil while this process does not lead.
	clusters atomic.Pointer[cluster.Clusters]

	leading, info, bytes, claims, unprotected, snapshots, stuck, expiry *prometheus.Desc
}

// NewCollector returns the Collector of a process that does not lead yet.
func NewCollector() *Collector {
	ofTenant := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("volbridge_tenant_"+name, help, append([]string{"host_namespace", "tenant"}, labels...), nil)
	}
	return &Collector{
		leading:     prometheus.NewDesc("volbridge_host_leading", "1 in the host controller that is at work, while its copy of the host is current.", nil, nil),
		info:        ofTenant("info", "Always 1. Has the state and the version of the virtual cluster's syncer.", "syncer", "version"),
		bytes:       ofTenant("bytes", "The size of the virtual cluster's disks, by the host's StorageClass.", "class", "state"),
		claims:      ofTenant("claims", "The number of those disks, and of PVCs that have none.", "class", "state"),
		unprotected: ofTenant("unprotected_claims", "Bound PVCs whose disks would be deleted with the host namespace."),
		snapshots:   ofTenant("snapshots", "The virtual cluster's snapshots on the host.", "state"),
		stuck:       ofTenant("stuck_objects", "Objects that need someone to act, as the syncer last said."),
		expiry:      ofTenant("expiry_timestamp_seconds", "When the next disk or snapshot goes that was deleted on the host, and not by its owner."),
	}
}

// Lead has the metrics counted from these clusters or, given nil, withdraws them.
func (c *Collector) Lead(clusters *cluster.Clusters) { c.clusters.Store(clusters) }

// Describe implements prometheus.Collector.
func (c *Collector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.leading, c.info, c.bytes, c.claims, c.unprotected, c.snapshots, c.stuck, c.expiry} {
		descs <- desc
	}
}

// Collect implements prometheus.Collector. It leaves out what it cannot count, since a zero would say that all is well.
func (c *Collector) Collect(metrics chan<- prometheus.Metric) {
	const scrapeTimeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	leading := 0.0
	if clusters := c.clusters.Load(); clusters != nil && clusters.Current(clusters.Host.Side) {
		if host, err := Watched(ctx, clusters); err == nil {
			leading = 1
			for _, tenant := range Survey(host, time.Now()) {
				c.collect(metrics, tenant)
			}
		}
	}
	metrics <- prometheus.MustNewConstMetric(c.leading, prometheus.GaugeValue, leading)
}

func (c *Collector) collect(metrics chan<- prometheus.Metric, t Tenant) {
	gauge := func(desc *prometheus.Desc, value int64, labels ...string) {
		// A tenant chooses these texts. One that is no valid label must not cost the others their metrics.
		if metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, float64(value), append([]string{t.Namespace, t.Name}, labels...)...); err == nil {
			metrics <- metric
		}
	}
	const maxVersion = 64
	gauge(c.info, 1, string(t.Syncer), strings.ToValidUTF8(t.Version[:min(len(t.Version), maxVersion)], ""))
	for _, usage := range t.Classes {
		gauge(c.bytes, usage.Bytes, usage.Class, string(usage.State))
		gauge(c.claims, int64(usage.Claims), usage.Class, string(usage.State))
	}
	gauge(c.unprotected, int64(t.Unprotected))
	for state, count := range map[string]int{"ready": t.Snapshots.Ready, "pending": t.Snapshots.Pending, "retained": t.Snapshots.Retained, "kept": t.Snapshots.Kept} {
		if count > 0 {
			gauge(c.snapshots, int64(count), state)
		}
	}
	if t.HasCounts {
		gauge(c.stuck, int64(t.Stuck))
	}
	if !t.LossExpires.IsZero() {
		gauge(c.expiry, t.LossExpires.Unix())
	}
}
