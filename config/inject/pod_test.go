package inject_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/inject"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/linter"
)

func withStatefulSet(keys string) string { return "controlPlane: {statefulSet: {" + keys + "}}\n" }

const (
	podAsRoot  = "security: {podSecurityContext: {runAsUser: 0}}"
	cpuLimit   = "resources: {limits: {cpu: 2}}"
	quotaAlone = "policies: {resourceQuota: {enabled: true}, limitRange: {enabled: false}}\n"
)

func TestTheSidecarStartsWhereVClusterDoes(t *testing.T) {
	const unread = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec: {chart: {spec: {chart: vcluster, version: 0.36.1}}, valuesFrom: [{kind: Secret, name: a}]}"
	for name, test := range map[string]struct {
		values     string
		has, lacks []string
	}{
		"by default":        {"", []string{"requests: cpu: 40m memory: 64Mi limits: memory: 512Mi"}, []string{"runAs"}},
		"a pod run as root": {withStatefulSet(podAsRoot), []string{"runAsUser: 65532"}, nil},
		"a restricted namespace": {
			withStatefulSet("security: {containerSecurityContext: {runAsNonRoot: true, runAsUser: 1001, runAsGroup: 1002}}"),
			[]string{"RuntimeDefault runAsUser: 1001 runAsGroup: 1002 runAsNonRoot: true"}, nil,
		},
		"a quota on CPU limits":     {withStatefulSet(cpuLimit) + quotaAlone, []string{"requests: cpu: 50m", "cpu: 500m"}, nil},
		"a lower limit":             {withStatefulSet("resources: {limits: {cpu: 300m}}"), []string{"cpu: 120m", "memory: 512Mi cpu: 300m"}, nil},
		"values that were not read": {unread, []string{"cpu: 500m"}, nil},
		"the chart's LimitRange": {
			"policies: {limitRange: {enabled: true, min: {memory: 128Mi}, max: {memory: 256Mi}}}", []string{"cpu: 40m memory: 128Mi limits: memory: 256Mi"}, nil,
		},
		"the API on the webhook's port": {"controlPlane: {proxy: {port: 9443}}", []string{"]:9444", "localhost:9443"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			options := forRelease(t, "0.36")
			result := string(injected(t, test.values, options).Data)
			wantText(t, result, test.has, test.lacks)
			for _, f := range findings(t, result, options) {
				if f.Rule == finding.SidecarPod {
					t.Errorf("lint says %s", f)
				}
			}
		})
	}
}

func TestLintFindsALaterLayerThatStopsThePod(t *testing.T) {
	base, err := os.ReadFile("testdata/injected-by-first-release.yaml")
	must(t, err)
	for name, test := range map[string]struct {
		overlay, want string
		isMended      bool
	}{
		"a pod run as root":      {withStatefulSet(podAsRoot), "error…kubelet does not start it", true},
		"the chart's quota":      {withStatefulSet(cpuLimit) + quotaAlone, "error…limits.cpu", true},
		"a quota of the host's":  {withStatefulSet(cpuLimit), "warning…limits.cpu", true},
		"the chart's LimitRange": {"policies: {limitRange: {enabled: true, min: {cpu: 20m}}}", "error…outside policies.limitRange", true},
		"other volumes":          {withStatefulSet("persistence: {addVolumes: [{name: a}]}"), "error…lacks the volume", true},
		"other sidecars":         {withStatefulSet("sidecarContainers: [{name: a}]"), "error…lacks volbridge's container", true},
		"a Secret that must be there": {
			withStatefulSet("persistence: {addVolumes: [{name: volbridge-kubeconfig, secret: {secretName: vc-a}}]}"), "error…only once it runs", false,
		},
		"the API on the webhook's port": {"controlPlane: {proxy: {port: 9443}}", "error…takes the port", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(t, os.WriteFile(".volbridge.yaml", []byte("paths: [{match: prod.yaml, release: vcluster@0.36, merge: [base.yaml]}]"), 0o600))
			must(t, os.WriteFile("base.yaml", base, 0o600))
			aboutThePod := func(overlay []byte) (text string) {
				must(t, os.WriteFile("prod.yaml", overlay, 0o600))
				report, err := linter.Check([]string{"."}, linter.Options{})
				must(t, err)
				for _, f := range report.Findings {
					if f.Rule == finding.SidecarPod {
						text += fmt.Sprintln(f.Severity, f.Message)
					}
				}
				return text
			}
			wantText(t, aboutThePod([]byte(test.overlay)), strings.Split(test.want, "…"), nil)
			result, err := inject.Inject("prod.yaml", []byte(test.overlay), inject.Options{})
			if (err == nil) != test.isMended || err == nil && aboutThePod(result.Data) != "" {
				t.Errorf("inject gave %v and\n%s", err, result.Data)
			}
		})
	}
}
