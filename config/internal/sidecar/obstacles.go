package sidecar

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	otherNames = "puts claims under host names that volbridge does not know"
	noStorage  = "gives the tenant nodes of its own, which use no storage of the host's"
	leaveOut   = "remove it, or leave storage to vCluster"
)

// Obstacles returns an error for each value with which volbridge cannot serve a vCluster.
func Obstacles(values *yamltree.Node, release shape.Release) []finding.Finding {
	var findings []finding.Finding
	for _, o := range []struct{ path, cause string }{
		{"sync.toHost.namespaces.enabled", otherNames},
		{"multiNamespaceMode.enabled", otherNames},
		{"experimental.multiNamespaceMode.enabled", otherNames},
		{"experimental.syncSettings.targetNamespace", "runs pods in another namespace than the one that volbridge puts their claims in"},
		{"privateNodes.enabled", noStorage},
		{"controlPlane.standalone.enabled", "runs vCluster with no host cluster"},
		{"sync.toHost.persistentVolumeClaims.patches", "would no longer be applied to the host's claims"},
	} {
		if value := values.Get(o.path); !value.IsEmpty() && value.Text != "false" {
			findings = append(findings, finding.At(values, yamltree.ParsePath(o.path), finding.SidecarConflict, o.path+" "+o.cause, leaveOut))
		}
	}
	const account = "exportKubeConfig.serviceAccount"
	if !values.Get(account+".name").IsEmpty() && values.Get(account+".clusterRole").Scalar() != "cluster-admin" {
		findings = append(findings, finding.At(values, yamltree.ParsePath(account), finding.SidecarConflict,
			account+" takes the administrator's rights out of the kubeconfig that volbridge uses",
			"set its clusterRole to cluster-admin, or move it to exportKubeConfig.additionalSecrets"))
	}
	const extraArgs = "syncer.extraArgs"
	for i, arg := range values.Get(extraArgs).Elements() {
		if cause := causeInFlag(arg.Scalar(), release); cause != "" {
			findings = append(findings, finding.At(values, yamltree.ParsePath(extraArgs).Item(i), finding.SidecarConflict,
				finding.Quote(arg.Text)+" in "+extraArgs+" "+cause, leaveOut))
		}
	}
	return findings
}

func causeInFlag(arg string, release shape.Release) string {
	switch name, value, _ := strings.Cut(arg, "="); {
	case name == "--target-namespace", name == "--multi-namespace-mode" && value != "false":
		return otherNames
	case name == "--sync" && slices.ContainsFunc(strings.Split(value, ","), func(syncer string) bool {
		return slices.Contains(RivalSyncers(release), "sync."+syncer+".enabled")
	}):
		return "turns on a storage syncer that would fight volbridge"
	}
	return ""
}
