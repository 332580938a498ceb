package rules

import (
	"testing"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func TestSettingsOfAPartThatIsOff(t *testing.T) {
	const k3sMemory = "controlPlane.distro.k3s.resources.limits.memory"
	for _, test := range []struct {
		release      shape.Release
		values, want string
	}{
		{32, "controlPlane: {distro: {k3s: {resources: {limits: {memory: 1Gi, cpu: 1}}}}}", k3sMemory},
		{32, "controlPlane: {distro: {k3s: {enabled: true}, k8s: {version: v1}}}", "controlPlane.distro.k8s.version"},
		{36, "controlPlane: {service: {enabled: false, labels: {a: b}}}", "controlPlane.service.labels.a"},
		{36, "controlPlane: {backingStore: {database: {external: {dataSource: a}}}}", backingStore + ".database.external.dataSource"},
		{19, "isolation: {podSecurityStandard: restricted}", "isolation.podSecurityStandard"},

		{32, "controlPlane: {distro: {k3s: {enabled: true, env: [{name: a}]}}}", ""},
		{36, "controlPlane: {distro: {k8s: {version: v1}}}", ""},
		{36, "controlPlane: {ingress: {host: a, pathType: ImplementationSpecific}}", ""},
		{36, "sync: {fromHost: {nodes: {selector: {labels: {a: b}}}}}", ""},
		{36, "policies: {resourceQuota: {quota: {pods: 1}}, limitRange: {enabled: true}}", ""},
		{36, "controlPlane: {backingStore: {etcd: {embedded: {enabled: true, migrateFromDeployedEtcd: true}, deploy: {statefulSet: {labels: {a: b}}}}}}", ""},
	} {
		if test.want != "" {
			test.want = "warning no-effect " + test.want
		}
		if got := verdicts(vcluster.Chart{Release: test.release}, yamltree.Literal(test.values)); got != test.want {
			t.Errorf("%s on %s: got %q, want %q", test.values, test.release, got, test.want)
		}
	}
}

func TestAPartThatAnotherLayerMayTurnOnOrOff(t *testing.T) {
	layer := func(text string) *yamltree.Node {
		file, err := yamltree.Parse(text, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return file.Documents[0]
	}
	base := layer("controlPlane: {ingress: {labels: {a: b}}}")
	if got := verdicts(vcluster.Chart{Release: 36}, yamltree.Merge(base, layer("controlPlane: {ingress: {enabled: false}}"))); got != "" {
		t.Errorf("an overlay that turns it off gives %s", got)
	}
	if got := verdicts(vcluster.Chart{Release: 36, HasOtherValues: true}, base); got != "" {
		t.Errorf("unread values give %s", got)
	}
}
