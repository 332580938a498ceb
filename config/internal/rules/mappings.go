package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config/internal/vcluster"
)

const byName = "mappings.byName"

func mappingRules() []rule {
	objects := whenEnabled(func(m *checker, f field) { m.mappings(f, objectMappingFault) })
	return []rule{
		{since: 23, at: "sync.fromHost.configMaps", check: objects},
		{since: 23, at: "sync.fromHost.secrets", check: objects},
		{since: 23, at: fromHostResources + ".*", check: func(m *checker, f field) {
			if scope := f.get("scope").text(); scope == "Namespaced" {
				m.mappings(f, referenceFault)
			} else if !vcluster.IsUnfilled(scope) && f.value.Get("scope") != nil && f.has(byName) {
				m.conflict(f.get(byName), "is set for a scope other than Namespaced", "remove it, or set scope to Namespaced")
			}
		}},
		{since: 26, at: "sync.toHost.namespaces", check: whenEnabled(func(m *checker, f field) {
			m.mappings(f, namespaceMappingFault)
			m.unique(f.find(byName + ".*"))
		})},
		{since: 35, at: "sync.fromHost.gateways", check: whenEnabled((*checker).gateways)},
	}
}

// mappings checks that a section has mappings. For each, fault returns the remedy, or "" if it is right.
func (m *checker) mappings(section field, fault func(from, to string) string) {
	needs(byName)(m, section)
	for _, mapping := range section.find(byName + ".*") {
		// vCluster fills in ${name} itself.
		named := strings.NewReplacer("${name}", "a")
		from, to := named.Replace(mapping.key()), named.Replace(mapping.text())
		if remedy := fault(from, to); remedy != "" && !vcluster.IsUnfilled(from+to) {
			m.malformed(mapping, "is no valid mapping", remedy)
		}
	}
}

func isNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

func isObjectName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }

const referenceForm = "write NAMESPACE/NAME or NAMESPACE/* on both sides"

func objectMappingFault(from, to string) string {
	switch {
	case from != "" && (!strings.Contains(from, "/") || !strings.Contains(to, "/")):
		return referenceForm
	case strings.HasSuffix(from, "/*") && !strings.HasSuffix(to, "/*"):
		return "map NAMESPACE/* to NAMESPACE/*"
	}
	return referenceFault(from, to)
}

// referenceFault lets the host's side leave out its namespace, which is then vCluster's own.
func referenceFault(from, to string) string {
	for i, reference := range []string{from, to} {
		namespace, name, _ := strings.Cut(reference, "/")
		if !isNamespace(namespace) && (namespace != "" || i > 0) || name != "" && name != "*" && !isObjectName(name) {
			return referenceForm
		}
	}
	return ""
}

func namespaceMappingFault(virtual, host string) string {
	const longestPrefix = 32
	switch {
	case strings.Contains(virtual, "*") != strings.Contains(host, "*"):
		return "use * on both sides or on neither"
	case host == "*":
		return "put a prefix before the host's *"
	}
	for _, name := range []string{virtual, host} {
		prefix, isPattern := strings.CutSuffix(name, "*")
		if isPattern && (len(prefix) > longestPrefix || !isNamespace(prefix+"a")) || !isPattern && !isNamespace(name) {
			return "use a namespace's name, or up to 32 characters of one and then *"
		}
	}
	return ""
}

func gatewayMappingFault(host, virtual string) string {
	for _, reference := range []string{host, virtual} {
		if namespace, name, _ := strings.Cut(reference, "/"); !isNamespace(namespace) || name != "*" && !isObjectName(name) {
			return referenceForm
		}
	}
	switch namespace, _, _ := strings.Cut(virtual, "/"); {
	case strings.HasSuffix(host, "/*") != strings.HasSuffix(virtual, "/*"):
		return "use * on both sides or on neither"
	case slices.Contains([]string{"kube-system", "kube-public", "kube-node-lease"}, namespace):
		return "map it to a namespace that is not Kubernetes' own"
	}
	return ""
}

func (m *checker) gateways(section field) {
	m.mappings(section, gatewayMappingFault)
	mappings := section.find(byName + ".*")
	m.unique(mappings)
	hosts, virtuals := map[string]bool{}, map[string]bool{}
	for _, mapping := range mappings {
		hosts[mapping.key()], virtuals[mapping.text()] = true, true
	}
	wildcardOf := func(reference string) string {
		namespace, _, _ := strings.Cut(reference, "/")
		return namespace + "/*"
	}
	for _, mapping := range mappings {
		if !strings.HasSuffix(mapping.key(), "/*") && (hosts[wildcardOf(mapping.key())] || virtuals[wildcardOf(mapping.text())]) {
			m.conflict(mapping, "is in a namespace that another mapping covers with *", "remove one of the two")
		}
	}
	for _, override := range section.find("allowedRoutes.overrides.*") {
		gateway := override.get("hostNamespace").text() + "/" + override.get("name").text()
		if !hosts[gateway] && !hosts[wildcardOf(gateway)] && !vcluster.IsUnfilled(gateway) {
			m.missing(override, "is for a Gateway that no mapping covers", "add it to "+section.get(byName).path.String())
		}
		for _, hostname := range override.find("allowedHostnames.*") {
			if !isObjectName(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(hostname.text())), "*.")) {
				m.invalid(hostname, "use a host name, which may start with *.")
			}
		}
	}
	for _, policy := range slices.Concat(section.find("allowedRoutes.defaultVirtualNamespacePolicy"), section.find("allowedRoutes.overrides.*.virtualNamespacePolicy")) {
		if policy.get("from").text() == "Selector" && policy.count("selector.matchLabels", "selector.matchExpressions") == 0 {
			m.missing(policy, "has no selector", "add one, or set from to All or Same")
		}
	}
}
