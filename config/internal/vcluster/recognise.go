package vcluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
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
		"experimental.docker", "experimental.syncSettings", "experimental.deploy.host", "experimental.denyProxyRequests",
		"networking.resolveDNS", "networking.advanced.proxyKubelets", "networking.advanced.fallbackHostCluster", "sleepMode.autoSleep", "sleep.auto",
		"policies.centralAdmission", "integrations.metricsServer", "integrations.kubeVirt", "controlPlane.standalone", "controlPlane.advanced.defaultImageRegistry",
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

// IsForeign reports whether values set something, and nothing that any release reads.
func IsForeign(values *yamltree.Node) bool { return !values.IsEmpty() && !hasKnownLeaf(Keys(), values) }

func hasKnownLeaf(key *shape.Key, value *yamltree.Node) bool {
	isFreeForm := slices.ContainsFunc(key.Forms, func(form shape.Form) bool { return form.Type&shape.Object == 0 })
	return len(value.Fields()) == 0 || isFreeForm || slices.ContainsFunc(value.Entries, func(e yamltree.Entry) bool {
		// Every chart may have a section called global.
		return key.Child(e.Key) != nil && (e.Key != "global" || len(value.Entries) == 1) && hasKnownLeaf(key.Child(e.Key), e.Value)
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

// PointAtSettings changes the remedy for an unknown key that volbridge's own format has, and
// reports whether it did: such a file most likely lacks only its apiVersion.
func PointAtSettings(p *Problem, format *shape.Key) bool {
	isOurs := p.Rule == finding.UnknownKey && (format.At(p.At) != nil || strings.EqualFold(p.Path, "apiVersion"))
	if isOurs {
		p.Remedy = fmt.Sprintf(`this is a volbridge setting: start the file with "apiVersion: %s"`, format.Child("apiVersion").Default)
	}
	return isOurs
}

// IsOverlay reports whether a document without apiVersion, given along with volbridge settings,
// is more of the same.
func IsOverlay(document *yamltree.Node, format *shape.Key) bool {
	return len(format.Check(document, shape.Unversioned)) == 0 || slices.ContainsFunc(document.Fields(), func(e yamltree.Entry) bool {
		return format.Child(e.Key) != nil && Keys().Child(e.Key) == nil
	})
}
