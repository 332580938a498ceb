package rules

import (
	"encoding/json"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/config/internal/vcluster"
)

const (
	privateNodes = "privateNodes.enabled"
	kubeOVN      = "controlPlane.advanced.cloudControllerManager.kubeOvn"
)

func privateNodeRules() []rule {
	rules := []rule{
		{since: 26, at: "controlPlane.endpoint", check: (*checker).needsPrivateNodes},
		{since: 37, at: "deploy.csi.kubeVirt.enabled", check: (*checker).needsPrivateNodes},
		{since: 37, at: kubeOVN + ".enabled", check: (*checker).needsPrivateNodes},
		{since: 37, at: "deploy.csi.kubeVirt", check: whenEnabled((*checker).twoDefaultClasses)},
	}
	withPrivateNodes := []rule{
		{since: 26, at: "controlPlane.endpoint", check: func(m *checker, f field) {
			if _, _, err := net.SplitHostPort(f.text()); err != nil && f.text() != "" {
				m.invalid(f, "write HOST:PORT")
			}
		}},
		{since: 28, until: 29, at: autoNodes + ".*.*", check: (*checker).nodePool},
		{since: 30, at: autoNodes + ".*.static.*", check: (*checker).nodePool},
		{since: 30, at: autoNodes + ".*.dynamic.*", check: (*checker).nodePool},
		{since: 30, at: autoNodes, check: func(m *checker, f field) {
			m.notEmpty(f.find("*.provider"))
			m.unique(f.find("*.provider"))
			m.unique(slices.Concat(f.find("*.static.*.name"), f.find("*.dynamic.*.name")))
		}},
		{since: 34, at: "privateNodes.autoUpgrade.podSecurityContext", check: decodesAs[corev1.PodSecurityContext]},
		{since: 34, at: "privateNodes.autoUpgrade.containerSecurityContext", check: decodesAs[corev1.SecurityContext]},
		{since: 37, at: kubeOVN, check: whenEnabled(func(m *checker, f field) {
			needs("vpc", "loadBalancers.externalSubnet")(m, f)
			if f.isOn("podRoutes.enabled") {
				needs("loadBalancers.backendSubnet")(m, f)
			}
		})},
	}
	for _, path := range []string{
		"integrations.metricsServer.enabled", "integrations.certManager.enabled", "integrations.externalSecrets.enabled",
		"integrations.istio.enabled", "integrations.kubeVirt.enabled", "controlPlane.coredns.embedded", "controlPlane.hostPathMapper.enabled",
		"sync.toHost.namespaces.enabled", "experimental.isolatedControlPlane.enabled", "controlPlane.distro.k3s.enabled",
	} {
		withPrivateNodes = append(withPrivateNodes, rule{since: 26, at: path, check: func(m *checker, f field) {
			if f.value.IsTrue() {
				m.conflict(f, "is on beside "+privateNodes, "turn one of the two off")
			}
		}})
	}
	for _, r := range withPrivateNodes {
		rules = append(rules, rule{r.since, r.until, r.at, func(m *checker, f field) {
			if m.Get(privateNodes).IsTrue() {
				r.check(m, f)
			}
		}})
	}
	return rules
}

func (m *checker) needsPrivateNodes(f field) {
	// A standalone control plane, in Docker or not, turns private nodes on by itself.
	mayHaveThem := !m.isOff(privateNodes) || !m.isOff("controlPlane.standalone.enabled") || m.Get("experimental.docker") != nil
	if f.text() != "" && f.text() != "false" && !vcluster.IsVariable(f.value) && !mayHaveThem {
		m.missing(f, "is set without private nodes", "set "+privateNodes+" to true, or remove it")
	}
}

func (m *checker) twoDefaultClasses(driver field) {
	isOn := func(path string) bool { return m.Get(path) == nil || m.Get(path).IsTrue() }
	if class := driver.path.String() + ".storageClass"; isOn(class+".enabled") && isOn(class+".default") && isOn("deploy.localPathProvisioner.enabled") {
		m.missing(driver.get("enabled"), "adds a default StorageClass beside that of deploy.localPathProvisioner",
			"set "+class+".default or deploy.localPathProvisioner.enabled to false")
	}
}

func (m *checker) nodePool(pool field) {
	m.notEmpty(slices.Concat(pool.find("name"), pool.find("provider"), pool.find("requirements.*.property"), pool.find("nodeTypeSelector.*.property")))
	if quantity := pool.get("quantity"); strings.HasPrefix(quantity.text(), "-") {
		m.invalid(quantity, "use 0 or more")
	}
	for _, requirement := range slices.Concat(pool.find("requirements.*"), pool.find("nodeTypeSelector.*")) {
		operator, values := requirement.get("operator"), requirement.count("value", "values")
		takesNone := operator.text() == "Exists" || operator.text() == "DoesNotExist"
		oneOf("", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")(m, operator)
		switch {
		case takesNone && values > 0:
			m.conflict(requirement, "has a value for the operator "+operator.text(), "remove the value")
		case values > 1:
			m.conflict(requirement, "has both value and values", "keep one")
		case values == 0 && !takesNone && !vcluster.IsVariable(operator.value):
			m.missing(requirement, "has neither value nor values", "add one")
		}
	}
}

func (m *checker) notEmpty(fields []field) {
	for _, f := range fields {
		if f.text() == "" {
			m.invalid(f, "give it a value")
		}
	}
}

func decodesAs[T any](m *checker, f field) {
	data, _ := json.Marshal(f.value.Plain()) // Plain values always encode.
	if err := json.Unmarshal(data, new(T)); err != nil && !vcluster.HoldsVariable(f.value) {
		m.malformed(f, "has a value of the wrong form", strings.TrimPrefix(err.Error(), "json: "))
	}
}
