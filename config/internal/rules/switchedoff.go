package rules

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// switchedOffRules find the settings of a part that is off.
func switchedOffRules() []rule {
	return []rule{{check: func(m *checker, _ field) {
		m.idleParts(field{value: m.Given}, m.Defaults(m.Given))
	}}}
}

// isReadWhileOff lists the sections and keys that count although the switch beside them is off, or that have a rule of their own.
func isReadWhileOff(path string) bool {
	return slices.Contains([]string{
		backingStore + ".database.embedded", "controlPlane.distro.k8s.scheduler", "privateNodes", "controlPlane.standalone",
		"controlPlane.ingress.host", "controlPlane.tlsRoute.host", "controlPlane.coredns", "coredns", "telemetry", "noopSyncer",
		"controlPlane.advanced.serviceAccount", "controlPlane.advanced.workloadServiceAccount", "isolation.nodeProxyPermission",
		"sync.nodes", "sync.fromHost.nodes.selector", "sync.toHost.namespaces.extraLabels", "sync.toHost.pods",
		"sync.toHost.gatewayApi", "sync.fromHost.gateways", "sync.fromHost.gatewayClasses",
		persistence + ".volumeClaim", hostClasses + ".selector",
	}, path)
}

func (m *checker) idleParts(section field, defaults *yamltree.Node) {
	if cause, off := m.whyOff(section, defaults); cause != "" {
		if wish, ok := m.firstWish(section, defaults, off); ok {
			m.warn(finding.NoEffect, wish, wish.path.String()+" has no effect: "+cause, "remove it, or set "+section.get("enabled").path.String()+" to true")
		}
		return
	}
	for _, e := range section.value.Fields() {
		// Only a section of the chart's own has a switch that we know the meaning of.
		if lower, _ := defaults.Find(yamltree.Path{{Key: e.Key}}); len(lower.Value.Fields()) > 0 {
			m.idleParts(field{section.path.Key(e.Key), e.Value}, lower.Value)
		}
	}
}

// whyOff says why a section is sure to be off, or returns "". It also returns the value that turns it off, unless that is a default.
func (m *checker) whyOff(section field, defaults *yamltree.Node) (cause string, off *yamltree.Node) {
	enabled := section.get("enabled")
	switch path := section.path.String(); {
	case isReadWhileOff(path), defaults.Get("enabled") == nil:
	case path == "controlPlane.distro.k8s":
		// It is the distro unless another is on.
		if other := m.FirstOn("controlPlane.distro.k3s.enabled", "controlPlane.distro.k0s.enabled"); other != "" {
			return other + " is true", m.Get(other)
		}
	case path == backingStore+".etcd.deploy" && m.Get(backingStore+".etcd.embedded.migrateFromDeployedEtcd") != nil:
	case enabled.text() == "false":
		return enabled.path.String() + " is false", enabled.value
	case enabled.value == nil && defaults.Get("enabled").Text == "false" && !m.HasOtherValues:
		return enabled.path.String() + " is false by default", nil
	}
	return "", nil
}

// firstWish returns the first value below a section that asks for something. A copy of a default does not.
func (m *checker) firstWish(section field, defaults, off *yamltree.Node) (field, bool) {
	for _, leaf := range section.value.Leaves() {
		f := field{slices.Concat(section.path, leaf.Path), leaf.Entry.Value}
		lower, _ := defaults.Find(leaf.Path)
		isIdle := f.value.IsEmpty() || f.text() == "false" || yamltree.Equal(f.value, lower.Value) || lower.Value.Scalar() == vcluster.Omitted
		if !isIdle && !isOverruled(f.value, off) && leaf.Path[0].Key != "enabled" && m.ReadsPath(f.path) && !isReadWhileOff(section.path.Key(leaf.Path[0].Key).String()) {
			return f, true
		}
	}
	return field{}, false
}

// isOverruled reports whether another file turns a value off, as an overlay does with its base. The switch may be nil.
func isOverruled(value, off *yamltree.Node) bool {
	return off != nil && off.Text != "auto" && off.Pos.OnDisk().Source != value.Pos.OnDisk().Source
}
