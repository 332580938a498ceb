package rules

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/sidecar"
)

const (
	otherNames = "puts claims under host names that volbridge does not know"
	noStorage  = "gives the tenant nodes of its own, which use no storage of the host's"
	leaveOut   = "remove it, or leave storage to vCluster"
)

// obstacleRules find the values with which volbridge cannot serve a vCluster.
func obstacleRules() []rule {
	return []rule{
		{at: "sync.toHost.namespaces.enabled", check: obstacle(otherNames)},
		{at: "multiNamespaceMode.enabled", check: obstacle(otherNames)},
		{at: "experimental.multiNamespaceMode.enabled", check: obstacle(otherNames)},
		{at: "experimental.syncSettings.targetNamespace", check: obstacle("runs pods in another namespace than the one that volbridge puts their claims in")},
		{at: privateNodes, check: obstacle(noStorage)},
		{at: "controlPlane.standalone.enabled", check: obstacle("runs vCluster with no host cluster")},
		{at: "sync.toHost.persistentVolumeClaims.patches", check: obstacle("would no longer be applied to the host's claims")},
		{at: "exportKubeConfig.serviceAccount", check: func(m *checker, f field) {
			if f.has("name") && f.get("clusterRole").text() != "cluster-admin" {
				m.fail(finding.SidecarConflict, f, f.path.String()+" takes the administrator's rights out of the kubeconfig that volbridge uses",
					"set its clusterRole to cluster-admin, or move it to exportKubeConfig.additionalSecrets")
			}
		}},
		{at: extraArgs + ".*", check: func(m *checker, f field) {
			if cause := causeInFlag(f.text(), m.Release); cause != "" {
				m.fail(finding.SidecarConflict, f, finding.Quote(f.text())+" in "+extraArgs+" "+cause, leaveOut)
			}
		}},
	}
}

func obstacle(cause string) func(*checker, field) {
	return func(m *checker, f field) {
		if !f.value.IsEmpty() && f.text() != "false" {
			m.fail(finding.SidecarConflict, f, f.path.String()+" "+cause, leaveOut)
		}
	}
}

func causeInFlag(arg string, release shape.Release) string {
	switch name, value, _ := strings.Cut(arg, "="); {
	case name == "--target-namespace", name == "--multi-namespace-mode" && value != "false":
		return otherNames
	case name == "--sync" && slices.ContainsFunc(strings.Split(value, ","), func(syncer string) bool {
		return slices.Contains(sidecar.RivalSyncers(release), "sync."+syncer+".enabled")
	}):
		return "turns on a storage syncer that would fight volbridge"
	}
	return ""
}
