package vcluster

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Recognises reports whether values have a key that hardly another chart would have.
func Recognises(values *yamltree.Node) bool {
	return hasTellingKey(values) || LooksLikeParent(values)
}

func hasTellingKey(values *yamltree.Node) bool {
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
	})
}

// LooksLikeParent reports whether values are those of a parent chart: their key "vcluster" holds
// whole values, and is not the old layout's section of the same name.
func LooksLikeParent(values *yamltree.Node) bool {
	return HoldsWholeValues(values.Get("vcluster")) && !hasTellingKey(values.Without(yamltree.ParsePath("vcluster")))
}

// HoldsWholeValues reports whether most keys of a section called "vcluster" are top-level ones.
func HoldsWholeValues(section *yamltree.Node) bool {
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
