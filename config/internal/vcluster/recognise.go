package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Recognises reports whether values have a key that hardly another chart would have.
func Recognises(values *yamltree.Node) bool {
	telling := []string{
		"sync.toHost", "sync.fromHost", "exportKubeConfig", "privateNodes", "multiNamespaceMode", "mapServices", "fallbackHostDns",
		"controlPlane.distro", "controlPlane.backingStore", "controlPlane.statefulSet", "controlPlane.coredns",
		"controlPlane.hostPathMapper", "controlPlane.proxy.extraSANs", "controlPlane.advanced.virtualScheduler",
		"networking.replicateServices", "experimental.deploy.vcluster", "policies.podSecurityStandard",
		"syncer.extraArgs", "syncer.kubeConfigContextName", "vcluster.image", "vcluster.extraArgs", "isolation.podSecurityStandard",
	}
	if slices.ContainsFunc(telling, func(path string) bool { return values.Get(path) != nil }) {
		return true
	}
	return slices.ContainsFunc(values.Get("sync").Fields(), func(e yamltree.Entry) bool {
		return e.Value.Get("enabled") != nil && Keys().Child("sync").Child(e.Key) != nil
	}) || LooksLikeSubchart(values.Get("vcluster"))
}

// LooksLikeSubchart tells a parent chart's key "vcluster", which holds whole values, from the old
// layout's section of the same name.
func LooksLikeSubchart(section *yamltree.Node) bool {
	lead := 0
	for _, e := range section.Fields() {
		if Keys().Child("vcluster").Child(e.Key) != nil {
			lead--
		} else if Keys().Child(e.Key) != nil {
			lead++
		}
	}
	return lead > 0
}
