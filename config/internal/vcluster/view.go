package vcluster

import "github.com/volbridge/volbridge/config/internal/yamltree"

// Sections of the new layout.
const (
	Persistence     = "controlPlane.statefulSet.persistence"
	BackingStore    = "controlPlane.backingStore"
	EtcdPersistence = BackingStore + ".etcd.deploy.statefulSet.persistence"
)

// View is values as one chart reads them.
type View struct {
	Chart
	// Given is what Helm was given, and Values the same with the defaults of a copy of the chart.
	Given, Values *yamltree.Node
}

// View returns what the chart makes of values.
func (c Chart) View(values *yamltree.Node) View {
	if c.Copy == nil {
		return View{c, values, values}
	}
	return View{c, values, c.Effective(values)}
}

// Get returns a value only if the release reads it.
func (v View) Get(path string) *yamltree.Node {
	value := v.Values.Get(path)
	if value == nil || !v.ReadsPath(yamltree.ParsePath(path)) {
		return nil
	}
	return value
}

// FirstOn returns the first of paths that is true, or "".
func (v View) FirstOn(paths ...string) string {
	for _, path := range paths {
		if v.Get(path).IsTrue() {
			return path
		}
	}
	return ""
}

// ByLayout returns the one of two paths that is in the chart's layout.
func (v View) ByLayout(before, since string) string {
	if v.hasSchema() {
		return since
	}
	return before
}

// Scheduler returns the key that has the tenant schedule its own pods, or "".
func (v View) Scheduler() string {
	if v.FirstOn("controlPlane.distro.k3s.enabled") == "" {
		if path := v.FirstOn("controlPlane.distro.k8s.scheduler.enabled"); path != "" {
			return path
		}
	}
	return v.FirstOn("sync.nodes.enableScheduler", "controlPlane.advanced.virtualScheduler.enabled", "sync.toHost.pods.hybridScheduling.enabled")
}
