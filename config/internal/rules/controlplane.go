package rules

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func controlPlaneRules() []rule {
	return []rule{
		{since: 20, at: "controlPlane.distro", check: func(m *checker, f field) {
			m.onlyOneOn(f, "distro", "k3s.enabled", "k0s.enabled", "k8s.enabled")
		}},
		{since: 20, at: backingStore, check: func(m *checker, f field) {
			m.onlyOneOn(f, "datastore", "etcd.embedded.enabled", "etcd.deploy.enabled", "etcd.external.enabled", "database.external.enabled", "database.embedded.enabled")
		}},
		{since: 20, until: 25, at: "experimental.virtualClusterKubeConfig.*", check: func(m *checker, f field) {
			if f.text() != "" && m.Get("controlPlane.distro.k0s.enabled").IsTrue() {
				m.conflict(f, "is set for the k0s distro", "remove it")
			}
		}},
		{since: 24, at: "exportKubeConfig", check: func(m *checker, f field) {
			if f.count("secret.name", "secret.namespace") > 0 && f.has("additionalSecrets") {
				m.conflict(f.get("secret"), "is set beside additionalSecrets", "make it an item of exportKubeConfig.additionalSecrets")
			}
		}},
		{since: 24, at: "exportKubeConfig.additionalSecrets.*", check: func(m *checker, f field) {
			if f.value.Is(yamltree.Map) && strings.TrimSpace(f.get("name").text()+f.get("namespace").text()) == "" {
				m.missing(f, "has neither a name nor a namespace", "add at least one")
			}
		}},
		{since: 29, at: "exportKubeConfig.server", check: func(m *checker, f field) {
			_, err := url.Parse(f.text())
			if f.text() != "" && (err != nil || !strings.HasPrefix(f.text(), "https://") && !strings.HasPrefix(f.text(), "http://")) {
				m.invalid(f, "use a URL that starts with https://")
			}
		}},
		{since: 31, at: "controlPlane.advanced.podDisruptionBudget", check: whenEnabled(func(m *checker, f field) {
			if f.count("minAvailable", "maxUnavailable") == 2 {
				m.conflict(f.get("maxUnavailable"), "is set beside minAvailable", "remove one of the two")
			}
		})},
		{since: 37, at: persistence + ".addVolumes.*.name", check: func(m *checker, f field) {
			if f.text() == "vcluster-logs" && m.Get("logging.file.enabled").IsTrue() {
				m.conflict(f, "is the name of the volume that logging.file adds", "give it another name")
			}
		}},
		{since: 19, until: 19, at: "syncer.storage.binariesVolume", check: (*checker).binariesVolume},
		{since: 20, at: persistence + ".binariesVolume", check: (*checker).binariesVolume},
		{until: 19, at: "syncer.volumeMounts", check: (*checker).syncerMounts},
		{since: 20, at: "experimental.deploy.host.manifests", check: (*checker).manifests},
		{until: 17, at: "vcluster.volumeMounts", check: func(m *checker, f field) {
			if f.value.Is(yamltree.List) && f.value.IsEmpty() && m.RunsDistroApart() {
				m.missing(f, "is empty, and so lacks the mount for /data", "remove it")
			}
		}},
	}
}

func (m *checker) binariesVolume(f field) {
	if f.value.Is(yamltree.List) && f.value.IsEmpty() {
		m.malformed(f, "is empty, and so lacks the volume for /binaries", "remove it")
	}
}

// syncerMounts knows which of the old charts print the list among their own items, where [] is no YAML.
func (m *checker) syncerMounts(f field) {
	const fault, remedy = "is empty, which the chart prints as broken YAML", "remove it"
	distro := cmp.Or(m.Distro, vcluster.DistroOfValues(m.Given))
	lastToFail := map[vcluster.Distro]shape.Release{vcluster.K3s: 19, vcluster.K0s: 17, vcluster.K8s: 16, vcluster.EKS: 16}
	switch {
	case !f.value.Is(yamltree.List) || !f.value.IsEmpty():
	case distro == "":
		m.warn(finding.WrongValue, f, f.path.String()+" "+fault+" for k3s", remedy)
	case m.Release <= lastToFail[distro] && (distro != vcluster.EKS || m.Release == 16):
		m.malformed(f, fault, remedy)
	}
}

// manifests checks text that the chart hands to Helm as its own output.
func (m *checker) manifests(f field) {
	if !f.value.Is(yamltree.String) || vcluster.IsUnfilled(f.text()) {
		return
	}
	file, err := yamltree.ParseEmbedded(f.value)
	if err != nil || slices.ContainsFunc(file.Documents, func(document *yamltree.Node) bool { return !document.Is(yamltree.Map) && !document.Is(yamltree.Null) }) {
		m.malformed(f, "is not the YAML of Kubernetes objects", "write the manifests themselves, not the name of a file")
	}
}
