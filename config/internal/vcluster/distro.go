package vcluster

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Distro is the Kubernetes distribution of a virtual cluster. Before 0.20 each had its own chart.
type Distro string

// The distros.
const (
	K3s Distro = "k3s"
	K0s Distro = "k0s"
	K8s Distro = "k8s"
	EKS Distro = "eks"
)

// Distros lists every distro.
func Distros() []Distro { return []Distro{K3s, K0s, K8s, EKS} }

// ChartName returns the name of the distro's chart before 0.20.
func (d Distro) ChartName() string {
	if d == K3s {
		return "vcluster"
	}
	return "vcluster-" + string(d)
}

// DistroOfChart returns the distro that a chart installed before 0.20, if the chart is vCluster's.
func DistroOfChart(name string) (Distro, bool) {
	i := slices.IndexFunc(Distros(), func(d Distro) bool { return d.ChartName() == name })
	if i < 0 {
		return "", false
	}
	return Distros()[i], true
}

// DistroOfValues returns the distro that the values name or imply, or "".
func DistroOfValues(values *yamltree.Node) Distro {
	for _, d := range Distros() {
		if MayBeTrue(values.Get("controlPlane.distro." + string(d) + ".enabled")) {
			return d
		}
	}
	has := func(path string) bool { return values.Get(path) != nil }
	switch {
	case strings.Contains(values.Get("vcluster.image").Scalar(), "k0s"):
		return K0s
	case has("vcluster"), has("k3sToken"):
		return K3s
	case slices.ContainsFunc([]string{"api", "controller", "etcd", "scheduler"}, has):
		return K8s
	}
	return ""
}
