package rules

import (
	"crypto/x509"
	"encoding/base64"
	"net/url"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func policyRules() []rule {
	const denyRules = "experimental.denyProxyRequests.*.rules.*"
	return []rule{
		{since: 20, at: "policies.centralAdmission.*.*.webhooks.*", check: (*checker).webhook},
		{since: 20, at: "policies.centralAdmission.validatingWebhooks.*", check: decodesAs[admissionv1.ValidatingWebhookConfiguration]},
		{since: 20, at: "policies.centralAdmission.mutatingWebhooks.*", check: decodesAs[admissionv1.MutatingWebhookConfiguration]},
		{since: 20, at: "networking.resolveDNS.*", check: (*checker).dnsRule},
		{since: 20, at: "experimental.denyProxyRequests.*.namespaces.*", check: func(m *checker, f field) {
			if !isNamespace(f.text()) {
				m.invalid(f, "use a namespace's name")
			}
		}},
		{since: 20, at: denyRules + ".operations.*", check: oneOf("create", "get", "update", "patch", "delete", "*")},
		{since: 20, at: denyRules + ".scope", check: oneOf("Cluster", "Namespaced", "*")},
		{since: 20, at: denyRules + ".operations", check: (*checker).loneWildcard},
		{since: 20, at: denyRules + ".apiGroups", check: (*checker).loneWildcard},
		{since: 20, at: denyRules + ".apiVersions", check: (*checker).loneWildcard},
	}
}

func (m *checker) loneWildcard(list field) {
	for _, item := range list.children() {
		if item.text() == "*" && len(list.value.Items) > 1 {
			m.conflict(item, "is * among other items", "keep either * or the others")
		}
	}
}

func (m *checker) webhook(hook field) {
	client := hook.get("clientConfig")
	if client.count("service", "url") == 0 && hook.value.Is(yamltree.Map) {
		m.missing(hook, "has neither clientConfig.service nor clientConfig.url", "add one")
	}
	needs("name", "namespace")(m, client.get("service"))
	if _, err := url.Parse(client.get("url").text()); err != nil {
		m.invalid(client.get("url"), "use a URL")
	}
	if bundle := client.get("caBundle"); bundle.text() != "" {
		if certificates, err := base64.StdEncoding.DecodeString(bundle.text()); err == nil && !x509.NewCertPool().AppendCertsFromPEM(certificates) {
			m.invalid(bundle, "use PEM certificates, encoded as base64")
		}
	}
}

func (m *checker) dnsRule(rule field) {
	if !rule.value.Is(yamltree.Map) {
		return
	}
	target := rule.get("target")
	for _, side := range []struct {
		field
		keys []string
	}{{rule, []string{"hostname", "service", "namespace"}}, {target, []string{"hostname", "ip", "hostService", "hostNamespace", "vClusterService"}}} {
		if keys, count := strings.Join(side.keys, ", "), side.count(side.keys...); count == 0 {
			m.missing(side.field, "has none of "+keys, "add one")
		} else if count > 1 {
			m.conflict(side.field, "has more than one of "+keys, "keep one")
		}
	}
	for _, name := range []struct{ key, form string }{
		{"service", "NAMESPACE/NAME"}, {"target.hostService", "NAMESPACE/NAME"}, {"target.vClusterService", "HOST-NAMESPACE/VCLUSTER/NAMESPACE/NAME"},
	} {
		if f := rule.get(name.key); f.text() != "" && strings.Count(f.text(), "/") != strings.Count(name.form, "/") {
			m.invalid(f, "write "+name.form)
		}
	}
	if rule.has("namespace") != target.has("hostNamespace") {
		m.missing(rule, "has only one of namespace and target.hostNamespace", "set both, or neither")
	}
	if m.Release >= 21 {
		m.dnsWildcards(rule.get("hostname"), target.get("hostname"))
	}
}

func (m *checker) dnsWildcards(from, to field) {
	for _, name := range []field{from, to} {
		if strings.Count(name.text(), "*") > 1 || strings.Contains(strings.Trim(name.text(), "*"), "*") {
			m.invalid(name, "use one *, at the start or the end")
		}
	}
	if strings.Contains(from.text(), "*") && !strings.Contains(to.text(), "*") && !vcluster.IsUnfilled(to.text()) {
		m.missing(from, "has a * that target.hostname lacks", "give the target a host name with a * too")
	}
}
