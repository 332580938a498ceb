package inject_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/inject"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/linter"
)

const withPolicy = "policies: {networkPolicy: {enabled: true}}\n"

func hasFinding(findings []finding.Finding, rule finding.Rule) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == rule })
}

func TestMetrics(t *testing.T) {
	options := forRelease(t, "0.36")
	byHand := strings.Replace(string(injected(t, "", options).Data), "- --leader-elect", "- --metrics-addr=:8080", 1)
	options.Metrics = true
	wantText(t, string(injected(t, "", options).Data), []string{"--metrics-addr=:9464", "name: volbridge containerPort: 9464"}, []string{"ingress"})
	wantText(t, string(injected(t, withPolicy, options).Data), []string{"ingress", "port: 9464"}, nil)
	wantText(t, string(injected(t, byHand, options).Data), []string{"containerPort: 8080"}, []string{"9464"})
}

func TestChartGetsPastTheNetworkPolicy(t *testing.T) {
	for _, test := range []struct {
		release, values string
		has, lacks      []string
	}{
		{"0.19", "isolation: {enabled: true}", []string{"webhookPort: 8443"}, []string{"ingress"}},
		{"0.19", "isolation: {enabled: true, networkPolicy: {enabled: false}}", nil, []string{"webhookPort"}},
		{"0.30", withPolicy, []string{"webhookPort: 8443"}, []string{"ingress"}},
		{"0.31", withPolicy, []string{"webhookPort: 8443", "ingress", "app.kubernetes.io/name: volbridge"}, nil},
		{"0.36", "", nil, []string{"webhookPort", "ingress"}},
	} {
		options := forRelease(t, test.release)
		options.Chart = true
		result := injected(t, test.values, options)
		wantText(t, string(result.Data)+result.ChartCommand, test.has, test.lacks)
	}
}

func TestAnOuterChartDoesNotFillInItsOwnName(t *testing.T) {
	t.Chdir(t.TempDir())
	const file = "apps/templates/tenants/dev.yaml"
	must(t, os.MkdirAll("apps/templates/tenants", 0o700))
	must(t, os.WriteFile("apps/Chart.yaml", []byte("{apiVersion: v2, name: apps, version: 1.0.0}"), 0o600))
	application := func(name, helm string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + "}\nspec:\n  source: " + strings.Replace(argoSource, "%s", helm, 1)
	}
	const flux = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: dev}\nspec:\n  targetNamespace: a\n  chart: {spec: {chart: vcluster, version: 0.36.1}}\n"
	fromElsewhere := string(injected(t, application("dev", ""), inject.Options{}).Data)
	for wrapper, want := range map[string][]string{
		application("dev", ""):                  {"secretName: vc-dev"},
		application("app", "releaseName: dev"):  {"secretName: vc-dev"},
		flux:                                    {"secretName: vc-a-dev"},
		application(`"{{ .Values.name }}"`, ""): {"vc-{{`{{ .Release.Name }}`}}", "does not tell the vCluster's name"},
		fromElsewhere:                           {"secretName: vc-dev"},
	} {
		result, err := inject.Inject(file, []byte(wrapper), inject.Options{})
		must(t, err)
		wantText(t, string(result.Data)+strings.Join(result.Notes, " "), want, []string{"never comes"})
	}

	must(t, os.WriteFile(file, []byte(fromElsewhere), 0o600))
	report, err := linter.Check([]string{file}, linter.Options{})
	must(t, err)
	renamed := strings.Replace(string(injected(t, application("app", "releaseName: dev"), inject.Options{}).Data), "releaseName: dev", "releaseName: prod", 1)
	if !hasFinding(report.Findings, finding.SidecarSecret) || !hasFinding(findings(t, renamed, inject.Options{}), finding.SidecarSecret) {
		t.Errorf("lint does not tell of a Secret that never comes: %v", report.Findings)
	}
}

func TestSchedulerThatIsTurnedOnLater(t *testing.T) {
	const scheduler = "sync: {fromHost: {nodes: {enabled: true}}}\ncontrolPlane: {distro: {k8s: {scheduler: {enabled: true}}}}\n"
	options := forRelease(t, "0.36")
	if got := findings(t, string(injected(t, scheduler, options).Data), options); hasFinding(got, finding.SidecarScheduler) {
		t.Errorf("with the scheduler on from the start: %v", got)
	}
	if got := findings(t, string(injected(t, "", options).Data)+"---\n"+scheduler, options); !hasFinding(got, finding.SidecarScheduler) {
		t.Errorf("with the scheduler on later: %v", got)
	}
}

func TestInjectedValuesLoadAsTheirSettings(t *testing.T) {
	for _, release := range []string{"0.19", "0.29", "0.36"} {
		options := forRelease(t, release)
		options.SettingsFiles = settingsFile(t, "sync: {toHost: {persistentVolumes: {enabled: true}}}\npolicy: {allowedHostPaths: [/$a]}")
		values := settingsFile(t, "")[0]
		must(t, os.WriteFile(values, injected(t, "", options).Data, 0o600))
		got, _, err := config.Load(values)
		must(t, err)
		if to := got.Sync.ToHost; !to.PersistentVolumeClaims.Enabled || !to.PersistentVolumes.Enabled || !slices.Equal(got.Policy.AllowedHostPaths, []string{"/$a"}) {
			t.Errorf("%s: got %+v", release, got)
		}
	}
}
