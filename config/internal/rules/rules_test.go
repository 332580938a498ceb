package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// valuesOf reads lines of the form "dotted.path: YAML", which may also be joined by "; ".
func valuesOf(text string) *yamltree.Node {
	values := yamltree.NewMap()
	for line := range strings.SplitSeq(text, "; ") {
		if path, value, ok := strings.Cut(line, ": "); ok {
			values = values.With(yamltree.ParsePath(path), yamltree.Literal(value))
		}
	}
	return values
}

func TestRefusals(t *testing.T) {
	const (
		private = "privateNodes.enabled: true; "
		widget  = "{widgets.example.com: {enabled: true, scope: %s}}"
		gateway = "sync.fromHost.gateways.enabled: true; sync.fromHost.gateways.mappings.byName: "
		spaces  = "sync.toHost.namespaces.enabled: true; sync.toHost.namespaces.mappings.byName: "
		secrets = "sync.fromHost.secrets.enabled: true; sync.fromHost.secrets.mappings.byName: "
		pool    = private + "privateNodes.autoNodes: [{provider: a, dynamic: [{name: a, nodeTypeSelector: [{property: a, %s}]}]}]"
		hook    = "policies.centralAdmission.validatingWebhooks: [{webhooks: [{clientConfig: {%s}}]}]"
	)
	// Each row is refused from since to until, and in no other release that has its keys.
	for _, test := range []struct {
		since, until shape.Release
		values, want string
	}{
		{20, 37, "controlPlane.backingStore.etcd: {deploy: {enabled: true}, embedded: {enabled: true}}", "conflict controlPlane.backingStore.etcd.deploy.enabled"},
		{20, 32, "controlPlane.distro: {k3s: {enabled: true}, k8s: {enabled: true}}", "conflict controlPlane.distro.k8s.enabled"},
		{20, 25, "controlPlane.distro.k0s.enabled: true; experimental.virtualClusterKubeConfig.kubeConfig: a", "conflict experimental.virtualClusterKubeConfig.kubeConfig"},
		{24, 37, "exportKubeConfig: {secret: {name: a}, additionalSecrets: [{name: b}]}", "conflict exportKubeConfig.secret"},
		{24, 37, "exportKubeConfig.additionalSecrets: [{name: a}, {server: 'https://b'}]", "missing-value exportKubeConfig.additionalSecrets[1]"},
		{29, 37, "exportKubeConfig.server: a.example.com", "wrong-value exportKubeConfig.server"},
		{31, 37, "controlPlane.advanced.podDisruptionBudget: {enabled: true, minAvailable: 1, maxUnavailable: 1}", "conflict controlPlane.advanced.podDisruptionBudget.maxUnavailable"},
		{37, 37, "logging.file.enabled: true; " + persistence + ".addVolumes: [{name: vcluster-logs}]", "conflict " + persistence + ".addVolumes[0].name"},
		{20, 37, persistence + ".binariesVolume: []", "wrong-value " + persistence + ".binariesVolume"},
		{20, 37, "experimental.deploy.host.manifests: a.yaml", "wrong-value experimental.deploy.host.manifests"},
		{15, 19, "syncer.volumeMounts: []; vcluster.image: a", "wrong-value syncer.volumeMounts"},
		{15, 16, "vcluster.volumeMounts: []", "missing-value vcluster.volumeMounts"},

		{20, 37, "sync.toHost.pods.enforceTolerations: ['*', 'a=b:NoSchedule', 'a=b=c']", "wrong-value sync.toHost.pods.enforceTolerations[2]"},
		{21, 37, "sync: {toHost: {priorityClasses: {enabled: true}}, fromHost: {priorityClasses: {enabled: true}}}", "conflict sync.fromHost.priorityClasses.enabled"},
		{23, 37, "sync.toHost.pods.patches: [{path: a}]", "missing-value sync.toHost.pods.patches[0]"},
		{23, 37, "sync.toHost.pods.patches: [{path: a, expression: b, labels: {}}]", "conflict sync.toHost.pods.patches[0]"},
		{25, 37, "sync.toHost.pods.patches: [{path: a, expression: b}, {path: a, labels: {}}]", "conflict sync.toHost.pods.patches[1].path"},
		{21, 37, "sync.toHost.pods.patches: [{expression: b}]", "missing-value sync.toHost.pods.patches[0]"},
		{26, 37, "sync.fromHost.storageClasses: {enabled: true, selector: {matchExpressions: [{key: a, operator: in, values: [b]}]}}", "wrong-value sync.fromHost.storageClasses.selector.matchExpressions[0]"},
		{25, 37, "integrations.certManager.enabled: true; sync.toHost.customResources: {issuers.cert-manager.io: {enabled: true}}", "conflict sync.toHost.customResources.issuers.cert-manager.io"},
		{31, 37, fmt.Sprintf("sync.toHost.customResources: "+widget+"; sync.fromHost.customResources: "+widget, "Namespaced", "Cluster"), "conflict sync.toHost.customResources.widgets.example.com"},
		{31, 37, fmt.Sprintf("sync.toHost.customResources: "+widget, "Namespaced") + "; " + proxyResources + ": {a.example.com/v1: {enabled: true, targetVirtualCluster: {name: a}}}", "conflict " + proxyResources + ".a.example.com/v1"},
		{31, 37, proxyResources + ": {a.b/v1: {targetVirtualCluster: {name: A}}}", "wrong-value " + proxyResources + ".a.b/v1.targetVirtualCluster.name"},
		{20, 27, genericSync + ".export: [{kind: A}]", "missing-value " + genericSync + ".export[0]"},
		{20, 27, genericSync + ".import: [{kind: A, apiVersion: v1}, {kind: A, apiVersion: v1}]", "conflict " + genericSync + ".import[1]"},
		{20, 27, genericSync + ".export: [{kind: A, apiVersion: v1, patches: [{op: rename}]}]", "wrong-value " + genericSync + ".export[0].patches[0].op"},
		{20, 27, genericSync + ".hooks.hostToVirtual: [{verbs: [read]}]", "wrong-value " + genericSync + ".hooks.hostToVirtual[0].verbs[0]"},
		{23, 27, genericSync + ".export: [{kind: A, apiVersion: v1}]; " + fmt.Sprintf("sync.toHost.customResources: "+widget, "Namespaced"), "conflict " + genericSync},

		{23, 37, "sync.fromHost.configMaps.enabled: true", "missing-value sync.fromHost.configMaps"},
		{23, 37, secrets + "{'': a, /b: a/b, c/*: c/*, d/*: d/e}", "wrong-value sync.fromHost.secrets.mappings.byName.d/*"},
		{23, 37, secrets + "{a/b: A/b}", "wrong-value sync.fromHost.secrets.mappings.byName.a/b"},
		{23, 37, fmt.Sprintf("sync.fromHost.customResources: "+widget, "Namespaced"), "missing-value sync.fromHost.customResources.widgets.example.com"},
		{26, 37, "sync.toHost.namespaces.enabled: true", "missing-value sync.toHost.namespaces"},
		{26, 37, spaces + "{a-*: '${name}-*', b-*: b}", "wrong-value sync.toHost.namespaces.mappings.byName.b-*"},
		{26, 37, spaces + "{a: c, b: c}", "conflict sync.toHost.namespaces.mappings.byName.b"},
		{35, 37, gateway + "{a/b: kube-system/b}", "wrong-value sync.fromHost.gateways.mappings.byName.a/b"},
		{35, 37, gateway + "{a/*: b/*, a/c: d/c}", "conflict sync.fromHost.gateways.mappings.byName.a/c"},
		{35, 37, gateway + "{a/*: b/*}; sync.fromHost.gateways.allowedRoutes.overrides: [{hostNamespace: a, name: b}, {hostNamespace: c, name: b}]", "missing-value sync.fromHost.gateways.allowedRoutes.overrides[1]"},

		{26, 37, "controlPlane.endpoint: a:443", "missing-value controlPlane.endpoint"},
		{26, 37, private + "controlPlane.endpoint: a", "wrong-value controlPlane.endpoint"},
		{26, 37, private + "integrations.istio.enabled: true", "conflict integrations.istio.enabled"},
		{26, 32, private + "controlPlane.distro.k3s.enabled: true", "conflict controlPlane.distro.k3s.enabled"},
		{30, 37, private + "privateNodes.autoNodes: [{provider: a, static: [{name: a}]}]", "missing-value privateNodes.autoNodes[0].static[0]"},
		{30, 37, private + "privateNodes.autoNodes: [{provider: a}, {provider: a}]", "conflict privateNodes.autoNodes[1].provider"},
		{28, 29, private + "privateNodes.autoNodes.static: [{name: a, provider: a, quantity: -1}]", "wrong-value privateNodes.autoNodes.static[0].quantity"},
		{30, 37, fmt.Sprintf(pool, "operator: Exists, value: a"), "conflict privateNodes.autoNodes[0].dynamic[0].nodeTypeSelector[0]"},
		{30, 37, private + "privateNodes.autoNodes: [{provider: a, dynamic: [{name: ''}]}]", "wrong-value privateNodes.autoNodes[0].dynamic[0].name"},
		{26, 37, private + "sync.toHost.pods.hybridScheduling.enabled: true", "scheduler-needs-nodes sync.toHost.pods.hybridScheduling.enabled"},
		{30, 37, fmt.Sprintf(pool, "operator: In"), "missing-value privateNodes.autoNodes[0].dynamic[0].nodeTypeSelector[0]"},
		{34, 37, private + "privateNodes.autoUpgrade.podSecurityContext.runAsUser: root", "wrong-value privateNodes.autoUpgrade.podSecurityContext"},
		{37, 37, private + "deploy.csi.kubeVirt.enabled: true", "missing-value deploy.csi.kubeVirt.enabled"},
		{37, 37, "deploy.csi.kubeVirt: {enabled: true, storageClass: {default: false}}", "missing-value deploy.csi.kubeVirt.enabled"},
		{37, 37, private + kubeOVN + ": {enabled: true, vpc: a}", "missing-value " + kubeOVN},

		{20, 37, fmt.Sprintf(hook, "service: {name: a}"), "missing-value policies.centralAdmission.validatingWebhooks[0].webhooks[0].clientConfig.service"},
		{20, 37, fmt.Sprintf(hook, "url: 'https://a', caBundle: YQ=="), "wrong-value policies.centralAdmission.validatingWebhooks[0].webhooks[0].clientConfig.caBundle"},
		{20, 37, fmt.Sprintf(hook, "url: 'https://a', caBundle: '?'"), "wrong-value policies.centralAdmission.validatingWebhooks[0]"},
		{20, 37, "experimental.denyProxyRequests: [{rules: [{operations: ['*', get]}]}]", "conflict experimental.denyProxyRequests[0].rules[0].operations[0]"},
		{20, 37, "networking.resolveDNS: [{service: a, target: {ip: 192.0.2.1}}]", "wrong-value networking.resolveDNS[0].service"},
		{20, 37, "networking.resolveDNS: [{hostname: a}]", "missing-value networking.resolveDNS[0].target"},
		{21, 37, "networking.resolveDNS: [{hostname: '*.a', target: {hostname: b}}]", "missing-value networking.resolveDNS[0].hostname"},

		{20, 37, persistence + ".volumeClaim.size: 10GB", "wrong-value " + persistence + ".volumeClaim.size"},
		{15, 19, "syncer.resources.limits: {cpu: 0.5, memory: 1 gb, storage: '${SIZE}'}", "wrong-value syncer.resources.limits.memory"},
		{20, 37, "policies.resourceQuota.quota: {count/pods: 20, requests.storage: 1e999999999}", "wrong-value policies.resourceQuota.quota.requests.storage"},
	} {
		values := valuesOf(test.values)
		for r := range vcluster.Known().All() {
			chart := vcluster.Chart{Release: r}
			var got, want []string
			if test.since <= r && r <= test.until {
				want = []string{test.want}
			} else if len(chart.CheckKeys(values)) > 0 {
				continue
			}
			for _, p := range Check(chart, values) {
				got = append(got, string(p.Rule)+" "+p.Path)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s on %s: got %q, want %q", test.values, r, got, want)
			}
		}
	}
}

func TestQuantityRemedy(t *testing.T) {
	for size, want := range map[string]string{"10GB": "10Gi?", "512 mb": "512Mi?", "1.5gi": "1.5Gi?", "large": "such as 10Gi"} {
		problems := Check(vcluster.Chart{Release: 19}, valuesOf("storage.size: "+size))
		if len(problems) != 1 || !strings.Contains(problems[0].Remedy, want) {
			t.Errorf("%s gave %v, want %q", size, problems, want)
		}
	}
}

func TestFitLeavesOutTheReleasesThatRefuse(t *testing.T) {
	if closest, fits := Fit(vcluster.Chart{}, valuesOf("exportKubeConfig.server: a.example.com")); !fits || closest != shape.Span(20, 28) {
		t.Errorf("got %s, %v", closest, fits)
	}
}
