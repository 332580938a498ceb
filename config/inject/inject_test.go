package inject_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/inject"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/linter"
	"github.com/volbridge/volbridge/config/internal/target"
)

var update = flag.Bool("update", false, "rewrite testdata/injected.yaml")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func forRelease(t *testing.T, release string) (options inject.Options) {
	t.Helper()
	if release != "" {
		var err error
		options.For, err = catalog.ParseTarget("vcluster@" + release)
		must(t, err)
	}
	return options
}

func settingsFile(t *testing.T, text string) []string {
	name := filepath.Join(t.TempDir(), "settings.yaml")
	must(t, os.WriteFile(name, []byte("apiVersion: volbridge/v1\n"+text), 0o600))
	return []string{name}
}

func findings(t *testing.T, values string, options inject.Options) []finding.Finding {
	t.Helper()
	report, err := linter.Check([]string{"-"}, linter.Options{For: target.Of(options.For), Stdin: strings.NewReader(values)})
	must(t, err)
	return report.Findings
}

// injected also checks what holds for every result: lint finds no error, and a second run changes nothing.
func injected(t *testing.T, values string, options inject.Options) inject.Result {
	t.Helper()
	first, err := inject.Inject("-", []byte(values), options)
	must(t, err)
	for _, f := range findings(t, string(first.Data), options) {
		if f.Severity == "error" || f.Rule == "claims-unserved" || f.Rule == "sidecar-rights" {
			t.Errorf("lint says %s of:\n%s", f, first.Data)
		}
	}
	for _, files := range [][]string{options.SettingsFiles, nil} {
		options.SettingsFiles = files
		second, err := inject.Inject("-", first.Data, options)
		must(t, err)
		if diff := cmp.Diff(string(first.Data)+first.ChartCommand, string(second.Data)+second.ChartCommand); diff != "" {
			t.Errorf("a second run differs (-first +second):\n%s", diff)
		}
	}
	return first
}

func wantText(t *testing.T, text string, has, lacks []string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range has {
		if !strings.Contains(flat, phrase) {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
	for _, phrase := range lacks {
		if strings.Contains(flat, phrase) {
			t.Errorf("want no %q in:\n%s", phrase, text)
		}
	}
}

func TestWholeResult(t *testing.T) {
	values, err := os.ReadFile("testdata/values.yaml")
	must(t, err)
	options := forRelease(t, "0.36")
	options.Image = "registry.example.com/volbridge:v1"
	got := injected(t, string(values), options).Data
	if *update {
		must(t, os.WriteFile("testdata/injected.yaml", got, 0o644))
	}
	want, err := os.ReadFile("testdata/injected.yaml")
	must(t, err)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestSidecarOfTheFirstReleaseIsOnlyAddedTo(t *testing.T) {
	before, err := os.ReadFile("testdata/injected-by-first-release.yaml")
	must(t, err)
	after := strings.Split(string(injected(t, string(before), forRelease(t, "0.36")).Data), "\n")
	added := slices.IndexFunc(after, func(line string) bool { return strings.Contains(line, "VOLBRIDGE_SIDECAR") })
	if added < 0 {
		t.Fatal("the sidecar would still exit on settings that are not valid")
	}
	if diff := cmp.Diff(string(before), strings.Join(slices.Delete(after, added, added+2), "\n")); diff != "" {
		t.Errorf("-before +after:\n%s", diff)
	}
}

func TestWhatIsWritten(t *testing.T) {
	const flux = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  chart: {spec: {chart: vcluster, version: 0.31.0}}\n"
	const argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    chart: vcluster\n    targetRevision: 0.33.0\n" +
		"    helm:\n      values: |\n        # inner\n        sync: {toHost: {storageClasses: {enabled: true}}}\n"
	for name, test := range map[string]struct {
		release, values, settings string
		has, lacks                []string
	}{
		"an empty file":   {release: "0.30", has: []string{"name: volbridge", "persistentVolumeClaims: enabled: false"}, lacks: []string{"Probe", "runAsUser"}},
		"JSON":            {release: "0.36", values: `{"telemetry": {"enabled": false}}`, has: []string{`"name": "volbridge"`}},
		"a HelmRelease":   {values: flux, has: []string{"values: sync:", "name: volbridge"}},
		"an Application":  {values: argo, has: []string{"# inner", "name: volbridge", "storageClasses: enabled: true"}},
		"a newer release": {release: "0.40", has: []string{"name: volbridge"}},
		"the first document, which every Helm reads": {
			release: "0.36", values: "sync: {toHost: {persistentVolumeClaims: {enabled: true}}}\n---\nexportKubeConfig: {context: dev}\n",
			has: []string{"persistentVolumeClaims: enabled: false", "name: volbridge", "- watch --- exportKubeConfig: {context: dev}"},
		},
		"an anchor that others use": {
			release: "0.36", values: "sync:\n  toHost:\n    persistentVolumes: &on {enabled: true}\n    ingresses: *on\n",
			has: []string{"ingresses: enabled: true", "persistentVolumes: enabled: false"},
		},
		"claim sync already off": {
			release: "0.36", values: "sync: {toHost: {persistentVolumeClaims: {enabled: false}}}",
			has: []string{"persistentvolumeclaims"},
		},
		"classes both ways, which vCluster refuses": {
			release: "0.36", values: "sync: {toHost: {storageClasses: {enabled: true}}, fromHost: {storageClasses: {enabled: true}}}",
			has: []string{"toHost: storageClasses: enabled: true fromHost: storageClasses: enabled: true"},
		},
		"no ClusterRole": {release: "0.36", values: "rbac: {clusterRole: {enabled: false}}", lacks: []string{"storageclasses", "- persistentvolumes"}},
		"overwritten rules": {
			release: "0.36", values: "rbac: {role: {overwriteRules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}}",
			has: []string{"- leases"}, lacks: []string{"role: extraRules"},
		},
		"another port": {release: "0.36", values: "controlPlane: {proxy: {port: 9000}}", has: []string{"https://localhost:9000"}},
		"text that the kubelet would expand": {
			release: "0.36", settings: "sync: {toHost: {persistentVolumes: {enabled: true}}}\npolicy: {allowedHostPaths: [/a/$(POD_IP)]}",
			has: []string{"/a/$$(POD_IP)"},
		},
		"a selector that --config replaces": {
			release: "0.36", values: "sync: {fromHost: {storageClasses: {enabled: true, selector: {matchLabels: {tier: gold}}}}}", settings: "naming: vcluster",
			has: []string{"tier: gold"},
		},
		"empty settings for the chart": {
			release: "0.19", values: `podAnnotations: {volbridge.io/settings-for-chart: "# none"}`, has: []string{"helm upgrade --install"},
		},
		"settings for the chart in two documents": {
			release: "0.19", values: `podAnnotations: {volbridge.io/settings-for-chart: "apiVersion: volbridge/v1\n---\nsync: {toHost: {storageClasses: {enabled: true}}}"}`,
			has: []string{"<<'EOF' apiVersion: volbridge/v1 sync: toHost: storageClasses: enabled: true EOF"},
		},
		"0.19": {
			release: "0.19.5", values: "sync: {persistentvolumes: {enabled: true}, hoststorageclasses: {enabled: true}}",
			has:   []string{"persistentvolumeclaims: enabled: false", "hoststorageclasses: enabled: false", "helm upgrade --install", "persistentVolumes: enabled: true"},
			lacks: []string{"sidecarContainers", "extraRules"},
		},
		"0.29": {release: "0.29", has: []string{"persistentVolumeClaims: enabled: false", "helm upgrade --install"}, lacks: []string{"sidecarContainers"}},
	} {
		t.Run(name, func(t *testing.T) {
			options := forRelease(t, test.release)
			if test.settings != "" {
				options.SettingsFiles = settingsFile(t, test.settings)
			}
			result := injected(t, test.values, options)
			wantText(t, string(result.Data)+result.ChartCommand, test.has, test.lacks)
		})
	}
}

func TestRefusalsNameTheKey(t *testing.T) {
	for _, test := range []struct{ release, values, settings, want string }{
		{"0.36", "sync: {toHost: {namespaces: {enabled: true}}}", "", ":1:30: sync.toHost.namespaces.enabled"},
		{"0.25", "experimental: {multiNamespaceMode: {enabled: true}}", "", "experimental.multiNamespaceMode.enabled"},
		{"0.19", "multiNamespaceMode: {enabled: true}", "", "multiNamespaceMode.enabled"},
		{"0.36", "privateNodes: {enabled: true}", "", "privateNodes.enabled"},
		{"0.36", "sync: {toHost: {persistentVolumeClaims: {patches: [{path: a}]}}}", "", "sync.toHost.persistentVolumeClaims.patches"},
		{"0.22", "experimental: {syncSettings: {targetNamespace: b}}", "", "targetNamespace"},
		{"0.19", "syncer: {extraArgs: ['--sync=nodes,persistentvolumes']}", "", "syncer.extraArgs"},
		{"0.36", "exportKubeConfig: {serviceAccount: {name: viewer, clusterRole: view}}", "", "exportKubeConfig.serviceAccount"},
		{"0.36", "rbac: {clusterRole: {enabled: false}}\nsync: {toHost: {persistentVolumes: {enabled: true}}}", "", "rbac.clusterRole.enabled is false"},
		{"0.36", "controlPlane: {statefulSet: {sidecarContainers: text}}", "", "sidecarContainers"},
		{"0.36", "controlPlane: {statefulSet: {sidecarContainers: [{name: volbridge}]}}", "", "--config"},
		{"0.19.5", "sync: {toHost: {persistentVolumes: {enabled: true}}}", "", "sync.persistentvolumes.enabled"},
		{"0.36", "", "naming: same", "settings.yaml:2:1: naming: same"},
		{"0.36", "", "sync: {toHost: {persistentVolume: {}}}", "persistentVolumes"},
		{"0.36", "apiVersion: volbridge/v1", "", "--config"},
		{"0.36", "sync: {toHost: {persistentVolumeClaims: {enabled: false}}}\n---\nsync: {toHost: {persistentVolumeClaims: {enabled: true}}}", "", "join its documents"},
		{"0.36", "---\n---\ntelemetry: {enabled: false}", "", "join its documents"},
		{"0.36", "[a]", "", "must be a map"},
		{"0.36", "a: [", "", "broken YAML"},
		{"", "sync: {}", "", "--for"},
		{"0.36", "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec: {chart: {spec: {chart: vcluster, version: 0.29.0}}}", "", "installs vcluster 0.29.0"},
	} {
		options := forRelease(t, test.release)
		if test.settings != "" {
			options.SettingsFiles = settingsFile(t, test.settings)
		}
		if _, err := inject.Inject("-", []byte(test.values), options); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s%s: want an error that says %q, got: %v", test.values, test.settings, test.want, err)
		}
	}
}

func TestNewSettingsChangeTheRightsAndKeepTheUsersEdits(t *testing.T) {
	options := forRelease(t, "0.36")
	options.Image = "mine:1"
	before := string(injected(t, "sync: {toHost: {persistentVolumes: {enabled: true}}}\nrbac: {clusterRole: {extraRules: [{resources: [nodes]}]}}", options).Data)
	before = strings.NewReplacer("memory: 512Mi", "memory: 1Gi # measured", "- run\n", "- run\n          - --metrics-addr=:8080\n").Replace(before)

	options.Image, options.SettingsFiles = "", settingsFile(t, "sync: {fromHost: {storageClasses: {enabled: false}}}")
	wantText(t, string(injected(t, before, options).Data),
		[]string{"memory: 1Gi # measured", "--metrics-addr=:8080", "mine:1", "nodes"}, []string{"- persistentvolumes", "storageclasses"})
}

func TestSettingsSurviveAMoveBetweenChartAndSidecar(t *testing.T) {
	chart, sidecar := forRelease(t, "0.36"), forRelease(t, "0.36")
	chart.Chart, chart.Image = true, "mine:1"
	beside := injected(t, "sync: {toHost: {storageClasses: {enabled: true}}}", chart)
	inside := string(injected(t, string(beside.Data), sidecar).Data)
	wantText(t, inside, []string{"name: volbridge", "storageClasses: enabled: true"}, []string{"settings-for-chart"})

	back := injected(t, inside, chart)
	wantText(t, string(back.Data), nil, []string{"sidecarContainers", "addVolumes", "extraRules"})
	if back.ChartCommand != beside.ChartCommand {
		t.Errorf("the chart's command was\n%s\nand is now\n%s", beside.ChartCommand, back.ChartCommand)
	}
}

func TestLintChecksWhatIsEditedAfterwards(t *testing.T) {
	options := forRelease(t, "0.36")
	data, err := os.ReadFile("testdata/injected.yaml")
	must(t, err)
	good := string(data)
	for _, test := range []struct{ old, edited, rule, line string }{
		{"matchLabels:", "matchLabel:", "unknown-key", "matchLabel:"},
		{"apiVersion: volbridge/v1", "naming: vcluster", "wrong-value", "naming: vcluster"},
		{"enabled: false # for", "enabled: true # for", "sidecar-conflict", "# for the databases"},
		{"- leases", "- other", "sidecar-rights", "extraRules:"},
		{"name: volbridge\n", "name: other\n", "claims-unserved", "enabled: false"},
	} {
		edited := strings.Replace(good, test.old, test.edited, 1)
		got := findings(t, edited, options)
		if len(got) != 1 || string(got[0].Rule) != test.rule || !strings.Contains(strings.Split(edited, "\n")[got[0].Line-1], test.line) {
			t.Errorf("with %q: want one %s at %q, got %v", test.edited, test.rule, test.line, got)
		}
	}
}
