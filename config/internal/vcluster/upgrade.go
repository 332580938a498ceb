package vcluster

import "github.com/volbridge/volbridge/config/internal/shape"

// The facts here are from the pages "Upgrade vCluster", "Migrate from K3s to Kubernetes" and
// "Safely upgrade ETCD" of vCluster's documentation.
const (
	firstToLeaveK3s shape.Release = 25
	lastWithK3s     shape.Release = 32
	lastWithOldEtcd shape.Release = 28
)

// Stop is a version that a running cluster passes through.
type Stop struct {
	Version string
	// Reason is empty for a stop that only keeps each step to one minor release.
	Reason string
}

// Stops returns the versions between two releases, for a cluster that starts as plane.
func Stops(plane ControlPlane, from, to Chart) []Stop {
	var stops []Stop
	last := to.Release - 1
	if to.IsNewer {
		last = Newest
	}
	for r := from.Release; r <= last && !from.IsNewer; r++ {
		stop := Stop{Version: lastVersion(r).String()}
		switch {
		case r == lastWithOldEtcd && (plane.Datastore == EmbeddedEtcd || plane.Datastore == DeployedEtcd):
			stop.Reason = "etcd must have run as 3.5.25 before 0.29 brings 3.6"
		case r == lastWithK3s && plane.Distro == K3s:
			stop.Reason = "change the distro from k3s to k8s here at the latest: 0.33 has no k3s"
		case r == from.Release:
			continue
		case r == NewLayout:
			stop.Reason = "the values change to the new layout"
		}
		stops = append(stops, stop)
	}
	return stops
}

// CanChangeDistro reports whether the chart takes over the data of a cluster that ran another distro.
func (c Chart) CanChangeDistro(from, to Distro) bool {
	return from == to || from == EKS && to == K8s || from == K3s && to == K8s && c.Release >= firstToLeaveK3s
}
