package rules

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// podRules check that the sidecar is whole, and that vCluster's pod starts with it.
func podRules() []rule {
	const since = sidecar.FirstRelease
	return []rule{
		{since: since, at: sidecar.Volumes + ".*", check: named(sidecar.VolumeName, (*checker).sidecarVolume)},
		{since: since, at: vcluster.Sidecars + ".*", check: named(vcluster.SidecarName, (*checker).sidecarMount)},
		{since: since, at: vcluster.Sidecars + ".*", check: named(vcluster.SidecarName, (*checker).sidecarGaps)},
		{since: since, at: vcluster.Sidecars + ".*", check: named(vcluster.SidecarName, (*checker).sidecarPorts)},
	}
}

const injectIntoLastLayer = "Helm replaces lists whole: run volbridge inject on the last layer that sets this one"

func named(name string, check func(*checker, field)) func(*checker, field) {
	return func(m *checker, item field) {
		if item.get("name").text() == name {
			check(m, item)
		}
	}
}

func mountsOurVolume(container *yamltree.Node) bool {
	return vcluster.IndexOf(container.Get("volumeMounts"), sidecar.VolumeName) >= 0
}

func (m *checker) sidecarVolume(volume field) {
	if !m.injected().Any() && !slices.ContainsFunc(m.Get(vcluster.Sidecars).Elements(), mountsOurVolume) {
		m.add(m.at(vcluster.Sidecars), true, m.severityOfMissing(), finding.SidecarPod,
			"the volume "+sidecar.VolumeName+" is there, but "+vcluster.Sidecars+" lacks volbridge's container", injectIntoLastLayer)
	}
	if strings.HasPrefix(volume.get("secret.secretName").text(), "vc-") && !vcluster.MayBeTrue(volume.get("secret.optional").value) {
		m.fail(finding.SidecarPod, volume.get("secret"), "the pod would wait for a Secret that vCluster makes only once it runs", "add optional: true")
	}
}

func (m *checker) sidecarMount(container field) {
	if mountsOurVolume(container.value) && vcluster.IndexOf(m.Get(sidecar.Volumes), sidecar.VolumeName) < 0 {
		m.add(m.at(sidecar.Volumes), true, m.severityOfMissing(), finding.SidecarPod,
			sidecar.Volumes+" lacks the volume "+sidecar.VolumeName+" that the sidecar mounts, so Kubernetes refuses the pod", injectIntoLastLayer)
	}
}

func (m *checker) sidecarGaps(container field) {
	for _, gap := range sidecar.Gaps(m.Effective(m.Given), container.value) {
		report := m.warn
		if gap.IsCertain {
			report = m.fail
		}
		report(finding.SidecarPod, container.get(gap.Path), gap.Why, "set its "+gap.Path+" to "+gap.Value.Text+", or run volbridge inject again")
	}
}

// sidecarPorts finds a race for one port, since a pod's containers share their network.
func (m *checker) sidecarPorts(container field) {
	port := m.Effective(m.Given).Get("controlPlane.proxy.port").Scalar()
	for _, arg := range container.find("args.*") {
		if flag, address, _ := strings.Cut(arg.text(), "="); strings.HasSuffix(flag, "-addr") && strings.HasSuffix(address, ":"+port) {
			m.fail(finding.SidecarPod, arg, "the sidecar's "+flag+" takes the port of vCluster's API, "+port, "give it another port")
		}
	}
}
