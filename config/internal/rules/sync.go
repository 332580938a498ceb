package rules

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	toHostResources   = "sync.toHost.customResources"
	fromHostResources = "sync.fromHost.customResources"
	proxyResources    = "experimental.proxy.customResources"
)

func syncRules() []rule {
	rules := []rule{
		{since: 20, at: "sync.toHost.pods.enforceTolerations.*", check: (*checker).toleration},
		{since: 21, at: "sync", check: func(m *checker, f field) {
			m.onlyOneOn(f, "direction", "toHost.priorityClasses.enabled", "fromHost.priorityClasses.enabled")
		}},
		{since: 25, at: toHostResources + ".*", check: whenEnabled((*checker).integrationOverlap)},
		{since: 25, at: fromHostResources + ".*", check: whenEnabled((*checker).integrationOverlap)},
		{since: 31, at: toHostResources + ".*", check: whenEnabled((*checker).resourceBothWays)},
		{since: 31, at: proxyResources + ".*", check: whenEnabled((*checker).proxyOverlap)},
		{since: 31, at: proxyResources + ".*.targetVirtualCluster.*", check: func(m *checker, f field) {
			if !isNamespace(f.text()) {
				m.invalid(f, "use lower-case letters, digits and dashes")
			}
		}},

		{since: 20, until: 27, at: genericSync + ".export", check: (*checker).genericKinds},
		{since: 20, until: 27, at: genericSync + ".import", check: (*checker).genericKinds},
		{since: 20, until: 27, at: genericSync + ".*.*.patches.*", check: (*checker).genericPatch},
		{since: 20, until: 27, at: genericSync + ".*.*.reversePatches.*", check: (*checker).genericPatch},
		{since: 20, until: 27, at: genericSync + ".hooks.*.*.patches.*", check: (*checker).genericPatch},
		{since: 20, until: 27, at: genericSync + ".hooks.*.*.verbs.*", check: oneOf("get", "list", "create", "update", "patch", "watch", "delete", "deletecollection")},
		{since: 23, until: 27, at: genericSync, check: func(m *checker, f field) {
			hasResources := !m.Get(toHostResources).IsEmpty() || !m.Get(fromHostResources).IsEmpty()
			if hasResources && f.count("export", "import", "hooks.hostToVirtual", "hooks.virtualToHost") > 0 {
				m.conflict(f, "is used beside customResources", "move all of it to customResources")
			}
		}},
		{since: 26, until: 27, at: genericSync + ".import", check: func(m *checker, f field) {
			if !f.value.IsEmpty() && m.Get("sync.toHost.namespaces.enabled").IsTrue() {
				m.conflict(f, "is used beside namespace sync", "use sync.fromHost.customResources")
			}
		}},
	}
	for _, patches := range []string{"sync.*.*.patches", "sync.*.customResources.*.patches", "sync.toHost.gatewayApi.*.patches"} {
		rules = append(rules, rule{since: 23, at: patches, check: (*checker).patches})
	}
	for _, classes := range []string{"runtimeClasses", "ingressClasses", "gatewayClasses", "priorityClasses", "storageClasses"} {
		rules = append(rules, rule{since: 26, at: "sync.fromHost." + classes + ".selector", check: (*checker).selector})
	}
	return rules
}

func (m *checker) toleration(f field) {
	pair, _, _ := strings.Cut(f.text(), ":")
	_, value, _ := strings.Cut(pair, "=")
	if strings.Count(f.text(), ":") > 1 || len(validation.IsValidLabelValue(value)) > 0 {
		m.invalid(f, "write KEY, KEY=VALUE or KEY=VALUE:EFFECT")
	}
}

func (m *checker) patches(list field) {
	// vCluster's start-up does not look at these two.
	if kind := list.path.Parent().String(); kind == "sync.toHost.endpointSlices" || kind == "sync.fromHost.secrets" {
		return
	}
	for _, patch := range list.children() {
		ways := min(patch.count("expression", "reverseExpression"), 1) + len(patch.find("labels")) + len(patch.find("reference"))
		if ways == 0 && patch.value.Is(yamltree.Map) {
			m.missing(patch, "has no expression, labels or reference", "add one")
		} else if ways > 1 {
			m.conflict(patch, "has more than one of expression, labels and reference", "keep one")
		}
	}
	if m.Release >= 25 {
		m.unique(list.find("*.path"))
	}
}

func (m *checker) selector(f field) {
	check := func(at field, key, operator string, values []field) {
		requirement := metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOperator(operator)}
		for _, value := range values {
			requirement.Values = append(requirement.Values, value.text())
		}
		_, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{requirement}})
		if err != nil && !vcluster.IsUnfilled(key+operator+strings.Join(requirement.Values, "")) {
			m.malformed(at, "is no valid label requirement", err.Error())
		}
	}
	for _, label := range f.find("matchLabels.*") {
		check(label, label.key(), string(metav1.LabelSelectorOpIn), []field{label})
	}
	for _, e := range f.find("matchExpressions.*") {
		check(e, e.get("key").text(), e.get("operator").text(), e.find("values.*"))
	}
}

// integrationOverlap reports a custom resource that an integration syncs already.
func (m *checker) integrationOverlap(resource field) {
	for _, overlap := range []struct {
		direction, resource, integration, part string
		isOnByDefault                          bool
	}{
		{"toHost", "destinationrules.networking.istio.io", "istio", "toHost.destinationRules", true},
		{"toHost", "virtualservices.networking.istio.io", "istio", "toHost.virtualServices", true},
		{"toHost", "gateways.networking.istio.io", "istio", "toHost.gateways", true},
		{"toHost", "certificates.cert-manager.io", "certManager", "toHost.certificates", true},
		{"toHost", "issuers.cert-manager.io", "certManager", "toHost.issuers", true},
		{"fromHost", "clusterissuers.cert-manager.io", "certManager", "fromHost.clusterIssuers", true},
		{"toHost", "externalsecrets.external-secrets.io", "externalSecrets", "externalSecrets", true},
		{"toHost", "secretstores.external-secrets.io", "externalSecrets", "stores", false},
		{"toHost", "secretstores.external-secrets.io", "externalSecrets", "toHost.stores", false},
		{"toHost", "clustersecretstores.external-secrets.io", "externalSecrets", "clusterStores", false},
		{"toHost", "clustersecretstores.external-secrets.io", "externalSecrets", "fromHost.clusterStores", false},
		{"toHost", "datavolumes.cdi.kubevirt.io", "kubeVirt", "dataVolumes", false},
		{"toHost", "virtualmachines.kubevirt.io", "kubeVirt", "virtualMachines", true},
		{"toHost", "virtualmachineinstances.kubevirt.io", "kubeVirt", "virtualMachineInstances", true},
		{"toHost", "virtualmachineinstancemigrations.kubevirt.io", "kubeVirt", "virtualMachineInstanceMigrations", true},
		{"toHost", "virtualmachineclones.clone.kubevirt.io", "kubeVirt", "virtualMachineClones", true},
		{"toHost", "virtualmachinepools.pool.kubevirt.io", "kubeVirt", "virtualMachinePools", true},
	} {
		if overlap.direction != resource.path[1].Key || overlap.resource != resource.key() {
			continue
		}
		section := "integrations." + overlap.integration
		part := m.Get(section + ".sync." + overlap.part + ".enabled")
		if m.Get(section+".enabled").IsTrue() && (part.IsTrue() || part == nil && overlap.isOnByDefault) {
			m.conflict(resource, "is also synced by "+section, "remove it, and leave it to the integration")
			return
		}
	}
}

func (m *checker) resourceBothWays(toHost field) {
	if back, _ := m.Get(fromHostResources).Find(yamltree.Path{{Key: toHost.key()}}); back.Value.Get("enabled").IsTrue() {
		m.conflict(toHost, "is also in "+fromHostResources, "sync it one way")
	}
}

func (m *checker) proxyOverlap(proxied field) {
	group := func(resource field) string {
		name, _, _ := strings.Cut(resource.key(), "/")
		_, group, _ := strings.Cut(name, ".")
		return group
	}
	for _, synced := range (field{value: m.Values}).find("sync.*.customResources.*") {
		if synced.isOn("enabled") && group(synced) == group(proxied) {
			m.conflict(proxied, "is in the same API group as "+synced.path.String(), "either sync the group or proxy it")
			return
		}
	}
}

func (m *checker) genericKinds(list field) {
	seen := map[[2]string]bool{}
	for _, item := range list.children() {
		needs("apiVersion", "kind")(m, item)
		kind := [2]string{item.get("apiVersion").text(), item.get("kind").text()}
		if seen[kind] && !slices.Contains(kind[:], "") {
			m.conflict(item, "names a kind for the second time", "join the two items")
		}
		seen[kind] = true
	}
}

func (m *checker) genericPatch(patch field) {
	switch op := patch.get("op"); op.text() {
	case "":
		needs("op")(m, patch)
	case "copyFromObject":
		needs("fromPath")(m, patch)
	case "add", "replace", "remove":
		if patch.has("fromPath") {
			m.conflict(patch.get("fromPath"), "is set for the operation "+op.text(), "remove it, or use copyFromObject")
		}
	default:
		oneOf("add", "replace", "remove", "copyFromObject", "rewriteName", "rewriteLabelKey", "rewriteLabelSelector", "rewriteLabelExpressionsSelector")(m, op)
	}
}
