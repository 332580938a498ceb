package rules

import (
	"strings"

	"github.com/volbridge/volbridge/config/internal/vcluster"
)

// quantityRules covers the values that the charts copy to where the API server wants a quantity.
func quantityRules() []rule {
	paths := []string{
		"storage.size", "syncer.storage.size", "etcd.storage.size", "sync.nodes.reservedResources.*",
		persistence + ".volumeClaim.size", etcdPersistence + ".volumeClaim.size",
		"isolation.resourceQuota.quota.*", "isolation.limitRange.default.*", "isolation.limitRange.defaultRequest.*",
		"policies.resourceQuota.quota.*", "policies.limitRange.default.*", "policies.limitRange.defaultRequest.*",
		"policies.limitRange.min.*", "policies.limitRange.max.*",
	}
	for _, owner := range []string{
		"vcluster", "syncer", "etcd", "api", "controller", "scheduler", "coredns", "job", "hostpathMapper", "plugin.*", "plugins.*",
		"volumeClaimTemplates.*.spec", "etcd.volumeClaimTemplates.*.spec",
		persistence + ".volumeClaimTemplates.*.spec", etcdPersistence + ".volumeClaimTemplates.*.spec",
		"controlPlane.statefulSet", "controlPlane.statefulSet.sidecarContainers.*", "controlPlane.statefulSet.initContainers.*",
		"controlPlane.distro.*", "controlPlane.coredns.deployment", backingStore + ".etcd.deploy.statefulSet", "sync.toHost.pods.rewriteHosts.initContainer",
	} {
		paths = append(paths, owner+".resources.limits.*", owner+".resources.requests.*")
	}
	rules := make([]rule, len(paths))
	for i, path := range paths {
		rules[i] = rule{at: path, check: (*checker).quantity}
	}
	return rules
}

func (m *checker) quantity(f field) {
	text := strings.TrimSpace(f.text())
	if _, ok := vcluster.ParseQuantity(text); ok || text == "" {
		return
	}
	remedy := "use a Kubernetes quantity, such as 10Gi or 500m"
	number := strings.TrimRight(text, "KMGTPkmgtpiIbB ")
	if unit := strings.TrimSpace(text[len(number):]); unit != "" {
		meant := number + strings.ToUpper(unit[:1]) + "i"
		if _, ok := vcluster.ParseQuantity(meant); ok {
			remedy = "it is no Kubernetes quantity: did you mean " + meant + "?"
		}
	}
	m.invalid(f, remedy)
}
