package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// verdicts returns the severity, rule and path of each problem.
func verdicts(chart vcluster.Chart, values *yamltree.Node) string {
	var got []string
	for _, p := range Check(chart, values) {
		got = append(got, fmt.Sprint(p.Severity, " ", p.Rule, " ", p.Path))
	}
	return strings.Join(got, "; ")
}

func TestNulls(t *testing.T) {
	for _, test := range []struct {
		release      shape.Release
		values, want string
	}{
		{36, "sync.fromHost: null", "error null-value sync.fromHost"},
		{19, "sync.nodes: null", "error null-value sync.nodes"},
		{30, persistence + ".volumeClaim.enabled: null", "warning null-value " + persistence + ".volumeClaim.enabled"},
		{36, "controlPlane.service.spec.type: null", "error null-value controlPlane.service.spec.type"},
		{19, "sync.csinodes: null", "error null-value sync.csinodes"},
		{19, "ingress: {enabled: true, annotations: null}", "error null-value ingress.annotations"},
		{19, "ingress: {annotations: null}", ""},
		{36, "pro: null", "error null-value pro"},
		{36, "controlPlane.service.labels.a: null", "error null-value controlPlane.service.labels.a"},
		{36, "controlPlane.proxy.extraSANs: [null]", "error null-value controlPlane.proxy.extraSANs[0]"},
		{36, "syncer: null", "error wrong-release syncer"},
		{36, "other: null", "error unknown-key other"},

		{19, "controlPlane: null", ""},
		{19, "etcd: null; vcluster.image: a", ""},
		{36, "controlPlane.service.labels: null", ""},
		{36, "controlPlane.statefulSet.resources.limits.memory: null", ""},
		{36, "controlPlane.statefulSet.security.containerSecurityContext: {runAsUser: null, other: null}", ""},
	} {
		values := yamltree.NewMap()
		for line := range strings.SplitSeq(test.values, "; ") {
			path, text, _ := strings.Cut(line, ": ")
			values = values.With(yamltree.ParsePath(path), yamltree.Literal("a: " + text).Entries[0].Value)
		}
		if got := verdicts(vcluster.Chart{Release: test.release}, values); got != test.want {
			t.Errorf("%s on %s: got %q, want %q", test.values, test.release, got, test.want)
		}
	}
}
