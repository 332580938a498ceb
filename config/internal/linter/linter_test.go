package linter_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/linter"
	"github.com/volbridge/volbridge/config/internal/target"
)

func options(t *testing.T, release string) linter.Options {
	t.Helper()
	if release == "" {
		return linter.Options{}
	}
	parsed, err := target.Parse(release)
	if err != nil {
		t.Fatal(err)
	}
	return linter.Options{For: parsed}
}

func check(t *testing.T, release, text string) linter.Report {
	t.Helper()
	o := options(t, release)
	o.Stdin = strings.NewReader(text)
	report, err := linter.Check([]string{"-"}, o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// inDir makes files in a new directory, and moves into it.
func inDir(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// wantReport compares each finding, and then each note, with the parts of a pattern between "…".
func wantReport(t *testing.T, report linter.Report, want []string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprintf("%s:%d:%d %s %s %s: %s; %s", f.File, f.Line, f.Column, f.Severity, f.Rule, f.Path, f.Message, f.Remedy))
	}
	got = append(got, report.Notes...)
	matches := len(got) == len(want)
	for i := 0; matches && i < len(want); i++ {
		rest := got[i]
		for part := range strings.SplitSeq(want[i], "…") {
			if matches {
				_, rest, matches = strings.Cut(rest, part)
			}
		}
	}
	if !matches {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

type testCase struct {
	release, text string
	want          []string
}

func run(t *testing.T, tests map[string]testCase) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { wantReport(t, check(t, test.release, test.text), test.want) })
	}
}

const (
	newVolumes = "sync:\n  toHost:\n    persistentVolumes:\n      enabled: true\n"
	oldVolumes = "sync:\n  persistentvolumes:\n    enabled: true\n"
)

func TestKeys(t *testing.T) {
	run(t, map[string]testCase{
		"new layout on an old release": {"vcluster@0.19.5", newVolumes, []string{
			":4:7 error wrong-release sync.toHost.persistentVolumes.enabled…layout came with 0.20…this release reads sync.persistentvolumes.enabled",
		}},
		"old layout on a new release": {"vcluster@0.20.0-beta.1", oldVolumes, []string{
			":3:5 error wrong-release…read by 0.15 to 0.19…reads sync.toHost.persistentVolumes.enabled",
		}},
		"each on its own": {"vcluster@v0.19", oldVolumes, nil},
		"through several moves": {"vcluster@0.36", "isolation:\n  enabled: true\n  networkPolicy: {outgoingConnections: {ipBlock: {cidr: a}}}", []string{
			"isolation.enabled…reads policies.networkPolicy.enabled, policies.resourceQuota.enabled", "reads policies.networkPolicy.workload.publicEgress.cidr",
		}},
		"a flag":        {"vcluster@0.19", "controlPlane: {proxy: {extraSANs: [a]}}", []string{"reads the flag --tls-san in syncer.extraArgs"}},
		"an opposite":   {"vcluster@0.30", "telemetry: {disabled: true}", []string{"reads telemetry.enabled, which means the opposite"}},
		"a newer key":   {"vcluster@0.22", "privateNodes: {enabled: true}", []string{"wrong-release privateNodes…read by 0.26 to 0.37"}},
		"a key of 0.37": {"vcluster@0.37.0-rc.1", "logging: {file: {enabled: true}}", nil},
		"and on 0.36":   {"vcluster@0.36", "logging: {file: {enabled: true}}", []string{"wrong-release logging.file…read by 0.37"}},
		"ignored there": {"vcluster@0.19", "telemetry: {enabled: false}", []string{"warning wrong-release…reads telemetry.disabled"}},
		"refused even as false or null": {"vcluster@0.36", "sync: {toHost: {volumeSnapshots: {enabled: false}, volumeSnapshotContents: null}}", []string{
			"error wrong-release sync.toHost.volumeSnapshots", "error wrong-release sync.toHost.volumeSnapshotContents",
		}},
		"a slip":               {"vcluster@0.30", "controlplane: {}", []string{"error unknown-key controlplane…did you mean controlPlane?"}},
		"a slip that is fatal": {"vcluster@0.19", "sync: {persistentVolumes: {enabled: true}}", []string{"refuses to start…did you mean sync.persistentvolumes?"}},
		"a slip in the other layout": {"vcluster@0.19", "sync: {toHost: {persistentVolume: {enabled: true}}}", []string{
			"unknown-key sync.toHost.persistentVolume…did you mean sync.toHost.persistentVolumes?",
		}},
		"misplaced":                  {"vcluster@0.30", "sync: {storageClasses: {}}", []string{"did you mean sync.fromHost.storageClasses or sync.toHost.storageClasses?"}},
		"an old name in a new place": {"vcluster@0.30", "sync: {fromHost: {nodes: {syncAllNodes: true}}}", []string{"did you mean sync.fromHost.nodes.selector.all?"}},
		"dots":                       {"vcluster@0.30", "sync.toHost.pods.enabled: true", []string{"as nested keys"}},
		"a list item": {"vcluster@0.30", "controlPlane: {statefulSet: {persistence: {addVolumes: [{name: a}, b]}}}", []string{
			":1:68 error wrong-type controlPlane.statefulSet.persistence.addVolumes[1]",
		}},
		"a value":                     {"vcluster@0.30", "sync: {fromHost: {storageClasses: {enabled: atuo}}}", []string{"error wrong-value…did you mean auto?"}},
		"a form that moved":           {"vcluster@0.27", "sync: {toHost: {pods: {rewriteHosts: {initContainer: {image: a}}}}}", []string{"wrong-type…that of 0.20 to 0.26"}},
		"a template in quotes":        {"vcluster@0.30", `pro: "{{ .pro }}"`, []string{"error wrong-type…render the template first"}},
		"twice":                       {"vcluster@0.30", "pro: true\npro: false", []string{":2:1 warning duplicate-key pro…line 1"}},
		"not a map":                   {"vcluster@0.30", "- a", []string{"error wrong-type"}},
		"a newer release":             {"vcluster@0.40", "future: 1\nsyncer: {replicas: 1}", []string{"warning unknown-key…the newest known release", "error wrong-release", "newer than the known"}},
		"ours without its apiVersion": {"", "naming: same", []string{`start the file with "apiVersion: volbridge/v1"`, "fits no release"}},
		"ours":                        {"vcluster@0.19", "apiVersion: volbridge/v1\npolicy: {allowedDrivers: [nfs]}\n" + newVolumes, nil},
		"ours with no effect":         {"", "apiVersion: volbridge/v1\npolicy: {allowedDrivers: [nfs]}", []string{":2:10 warning no-effect policy.allowedDrivers"}},
		"ours misspelt":               {"", "apiVersion: volbrige/v1", []string{"error wrong-value apiVersion"}},
	})
}

func TestNoFalseAlarm(t *testing.T) {
	run(t, map[string]testCase{
		"nulls":                 {"vcluster@0.19", "controlPlane:\nsync:\n  nodes: {nodeSelector: ~}\n  toHost: {pods: {enabled: ~}}\n", nil},
		"an empty file":         {"vcluster@0.30", "# nothing\n", nil},
		"free-form maps":        {"vcluster@0.30", "global: {a: [1]}\ncontrolPlane: {service: {spec: {anything: 1}}}", nil},
		"a key for anchors":     {"vcluster@0.19", "x-on: &on {enabled: true}\nsync: {nodes: *on}", nil},
		"loose old types":       {"vcluster@0.19", `{replicas: "3", headless: "false"}`, []string{"warning wrong-type replicas", "error wrong-type headless"}},
		"a variable to fill in": {"vcluster@0.30", "pro: ${PRO}", []string{"warning wrong-type"}},
		"a quoted template":     {"vcluster@0.19", `init: {manifestsTemplate: "{{ .Release.Name }}"}`, nil},
	})
}

func TestWithNoRelease(t *testing.T) {
	run(t, map[string]testCase{
		"old":    {"", oldVolumes, []string{"fits vcluster 0.15 to 0.19"}},
		"narrow": {"", "sleepMode: {enabled: true}\nprivateNodes: {enabled: true}", []string{"fits vcluster 0.26 to 0.31"}},
		"mixed": {"", oldVolumes + "  nodes: {enabled: true}\n  toHost: {pods: {enabled: true}}", []string{
			"error wrong-release sync.toHost.pods.enabled: no single release…fits vcluster 0.15 to 0.19; this release reads sync.pods.enabled", "fits no release",
		}},
		"a fault in one layout": {"", "sync: {persistentvolumes: {enabled: 5}}", []string{"error wrong-type", "closest is vcluster 0.15 to 0.19"}},
		"fatal only in some":    {"", "sync: {toHost: {volumeSnapshots: {enabled: true}}}", []string{"fits vcluster 0.20"}},
	})
}

func TestMeaning(t *testing.T) {
	const bothWays = "sync: {toHost: {storageClasses: {enabled: true}}, fromHost: {storageClasses: {enabled: %s}}}"
	const replicas = "controlPlane:\n  statefulSet: {highAvailability: {replicas: 3}}\n"
	const scheduler = "controlPlane: {advanced: {virtualScheduler: {enabled: true}}}\n"
	const selector = "sync: {fromHost: {nodes: {enabled: true}, storageClasses: {selector: {matchLabels: {a: b}}}}}"
	const controller = "deploy: {volumeSnapshotController: {enabled: true}}\n"
	run(t, map[string]testCase{
		"both ways":         {"vcluster@0.30", fmt.Sprintf(bothWays, "true"), []string{"error classes-both-ways"}},
		"both ways as text": {"vcluster@0.30", fmt.Sprintf(bothWays, `"true"`), []string{"error classes-both-ways"}},
		"auto yields":       {"vcluster@0.30", fmt.Sprintf(bothWays, "auto"), nil},
		"both ways for us":  {"", "apiVersion: volbridge/v1\n" + fmt.Sprintf(bothWays, "true"), nil},
		"both ways, old":    {"vcluster@0.16", "sync: {storageclasses: {enabled: on}, legacy-storageclasses: {enabled: yes}}", []string{"error classes-both-ways"}},

		"scheduler":         {"vcluster@0.20", scheduler, []string{"error scheduler-needs-nodes…set sync.fromHost.nodes.enabled"}},
		"scheduler, old":    {"vcluster@0.19", "sync: {nodes: {enableScheduler: true}}", []string{"error scheduler-needs-nodes…set sync.nodes.enabled"}},
		"hybrid scheduling": {"vcluster@0.26", "sync: {toHost: {pods: {hybridScheduling: {enabled: true}}}}", []string{"error scheduler-needs-nodes"}},
		"host classes forced on": {
			"vcluster@0.19", "sync: {nodes: {enabled: true, enableScheduler: true}, hoststorageclasses: {enabled: false}}", []string{"warning no-effect"},
		},
		"auto is off": {"vcluster@0.30", selector, []string{"warning no-effect sync.fromHost.storageClasses.selector"}},
		"auto is on":  {"vcluster@0.30", scheduler + selector, nil},

		"snapshots alone":         {"vcluster@0.21", "sync: {toHost: {volumeSnapshots: {enabled: true}}}", []string{"error snapshot-pair"}},
		"contents alone":          {"vcluster@0.35", "sync: {toHost: {volumeSnapshotContents: {enabled: true}}}", []string{"error snapshot-pair"}},
		"snapshots alone on 0.20": {"vcluster@0.20", "sync: {toHost: {volumeSnapshots: {enabled: true}}}", nil},
		"snapshot controller":     {"vcluster@0.29", controller, []string{"error snapshot-controller"}},
		"with private nodes":      {"vcluster@0.29", controller + "privateNodes: {enabled: true}", nil},

		"replicas":         {"vcluster@0.21", replicas, []string{"error embedded-database-replicas"}},
		"replicas on 0.20": {"vcluster@0.20", replicas, nil},
		"replicas on etcd": {"vcluster@0.21", replicas + "  backingStore: {etcd: {deploy: {enabled: true}}}", nil},
		"no data claim": {
			"vcluster@0.30", "controlPlane: {backingStore: {etcd: {deploy: {enabled: true}}}, statefulSet: {persistence: {volumeClaim: {size: 9Gi}}}}",
			[]string{"warning no-effect…volumeClaim.size…auto makes"},
		},
		"templates win": {
			"vcluster@0.30", "controlPlane: {statefulSet: {persistence: {volumeClaimTemplates: [{a: b}], volumeClaim: {storageClass: a, size: 5Gi, retentionPolicy: Delete}}}}",
			[]string{"warning no-effect…volumeClaim.storageClass"},
		},
	})
}

const (
	flux = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n"
	argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n"
)

func TestWrappers(t *testing.T) {
	const values = "  values:\n    sync: {toHost: {pods: {enabled: true}}}\n"
	run(t, map[string]testCase{
		"Flux, with a range": {"", flux + "  chart: {spec: {chart: vcluster, version: '>=0.18 <0.20'}}\n" + values, []string{
			":6:28 error wrong-release sync.toHost.pods.enabled: vcluster 0.19.10",
		}},
		"a parent chart, by its keys": {"vcluster@0.30", "own: 1\nvcluster: {pro: 1}", []string{"error wrong-type pro", "taken for a parent chart's"}},
		"or a slip of indentation":    {"vcluster@0.19", oldVolumes + "vcluster: {pro: true}", []string{"error unknown-key vcluster.pro"}},
		"Flux, with no version":       {"", flux + "  chart: {spec: {chart: vcluster}}\n" + values, nil},
		"Flux, with --for":            {"vcluster@0.30", flux + "  chart: {spec: {chart: vcluster, version: 0.19.5}}\n" + values, []string{"names vcluster 0.19.5, but is checked for 0.30"}},
		"Flux, another chart":         {"", flux + "  chart: {spec: {chart: redis}}\n" + values, []string{"has no volbridge settings"}},
		"Flux, too old":               {"", flux + "  chart: {spec: {chart: vcluster, version: 0.12.0}}\n" + values, []string{"warning unknown-release"}},
		"Flux, by reference": {
			"", flux + "  chartRef: {kind: OCIRepository, name: a}\n" + values +
				"---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: a}\nspec: {url: 'oci://example.com/vcluster-k8s', ref: {tag: 0.18.1}}",
			[]string{"error wrong-release…vcluster 0.18.1"},
		},
		"unread values may hold the missing key": {
			"", flux + "  chart: {spec: {chart: vcluster, version: 0.19.5}}\n  valuesFrom: [{name: a}]\n  values: {sync: {nodes: {enableScheduler: true}}}",
			[]string{":5:16 warning unread-values", "warning scheduler-needs-nodes"},
		},
		"Argo CD, text": {
			"", argo + "  source:\n    chart: vcluster\n    targetRevision: 0.30.0\n    helm:\n      valueFiles: [a]\n      parameters: [{name: a}]\n      values: |\n        sync:\n          nodes: {enabled: true}\n",
			[]string{"warning unread-values…valueFiles", ":9:27 error unknown-key a", ":12:19 error wrong-release sync.nodes.enabled"},
		},
		"Argo CD, broken text": {
			"", argo + "  source:\n    chart: vcluster\n    helm:\n      values: |\n        a: 1\n        b: {{ x }}\n", []string{":9:12 error syntax…template"},
		},
		"Argo CD, sources": {
			"", argo + "  sources:\n  - {chart: redis, helm: {values: 'a: 1'}}\n  - chart: vcluster\n    targetRevision: 0.30.0\n    helm:\n      values: 'b: 1'\n      valuesObject: {c: 1}\n",
			[]string{":9:7 warning no-effect", ":10:22 error unknown-key c"},
		},
	})
}

func TestDirectory(t *testing.T) {
	inDir(t, map[string]string{
		"parent/Chart.yaml":       "apiVersion: v2\nname: a\ndependencies:\n- {name: vcluster, alias: tenant, version: 0.19.5, condition: tenant.enabled}\n",
		"parent/values.yaml":      "own: 1\ntenant:\n  enabled: true\n  global: {}\n  pro: [1]\n",
		"parent/values-dev.yaml":  "own: 2\n",
		"parent/templates/a.yaml": "sync:\n  toHost: [\n",
		"ours.json":               `{"apiVersion": "volbridge/v1", "naming": "other"}`,
		"values.yml":              oldVolumes,
		"broken.yaml":             "sync:\n  toHost:\n\tpods: {}\n",
		"other/values.yaml":       "ingress: {enabled: true}\nservice: {type: a}\nsync: {interval: 5}\n",
		"other/broken.yaml":       "a: [\n",
		"other/manifest.yaml":     "apiVersion: v1\nkind: ConfigMap\n",
		"other/empty.yaml":        "",
		"other/README.md":         oldVolumes,
		".git/values.yaml":        oldVolumes,
	})
	report, err := linter.Check([]string{".", "missing.yaml"}, linter.Options{})
	if err == nil || !strings.Contains(err.Error(), "missing.yaml") || report.Files != 4 {
		t.Errorf("got %v and %d files", err, report.Files)
	}
	wantReport(t, report, []string{
		"broken.yaml:3:1 error syntax", "ours.json:1:32 error wrong-value naming", "templates/a.yaml:2:3 warning unread-values", "values.yaml:5:3 error wrong-type pro", "values.yml: fits",
	})
}

func TestMerge(t *testing.T) {
	inDir(t, map[string]string{
		"base.yaml":    "pro: 1\nsync: {toHost: {storageClasses: {enabled: true}}}",
		"prod.yaml":    "pro: true\nsync: {fromHost: {storageClasses: {enabled: true}}}",
		"ours.yaml":    "apiVersion: volbridge/v1\npolicy: {allowedDrivers: [nfs]}",
		"overlay.yaml": newVolumes,
	})
	o := options(t, "vcluster@0.30")
	o.Merge = true
	report, err := linter.Check([]string{"base.yaml", "prod.yaml"}, o)
	wantReport(t, report, []string{"prod.yaml:2:36 error classes-both-ways"})
	ours, oursErr := linter.Check([]string{"ours.yaml", "overlay.yaml"}, o)
	wantReport(t, ours, nil)
	if err != nil || oursErr != nil {
		t.Error(err, oursErr)
	}
}

func TestMergeNamesEveryFileOnce(t *testing.T) {
	inDir(t, map[string]string{"base-values.yaml": "pro: true", "values.yaml": "pro: false"})
	report, err := linter.Check([]string{"base-values.yaml", "values.yaml", "values.yaml"}, linter.Options{Merge: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Notes) != 1 || !strings.HasPrefix(report.Notes[0], "base-values.yaml + values.yaml: fits") {
		t.Errorf("got the notes %q", report.Notes)
	}
}

func TestFindingsAtOnePlaceKeepTheirOrder(t *testing.T) {
	const values = `sync: {toHost: {persistentVolumeClaims: {enabled: false}}}
controlPlane: {statefulSet: {sidecarContainers: [{name: volbridge, resources: {limits: {cpu: 1, memory: 1Gi}},
  env: [{name: VOLBRIDGE_SETTINGS, value: "apiVersion: volbridge/v1"}]}]}}`
	for range 100 {
		wantReport(t, check(t, "vcluster@0.36", values), []string{":1:1 warning sidecar-rights rbac.role", ":1:1 warning sidecar-rights rbac.clusterRole"})
	}
}

func TestFormsOfInputGiveTheSameFindings(t *testing.T) {
	const clean = "sync:\n  toHost:\n    storageClasses: {enabled: true}\n  fromHost:\n    storageClasses: {enabled: true}\n  nodes: {enabled: true}\n"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, bom).NewEncoder().String(clean)
		return text
	}
	summary := func(text string) (lines []string) {
		for _, f := range check(t, "vcluster@0.30", text).Findings {
			lines = append(lines, fmt.Sprint(f.Path, f.Rule, f.Severity, f.Message, f.Remedy))
		}
		// A finding in an aliased value is at its anchor, so the order may differ.
		slices.Sort(lines)
		return lines
	}
	want := summary(clean)
	if len(want) != 2 {
		t.Fatalf("the clean file gave %q", want)
	}
	for name, text := range map[string]string{
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":                "\ufeff" + clean,
		"UTF-16":             utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16, big-endian": utf16(unicode.BigEndian, unicode.UseBOM),
		"JSON":               "{\n\t\"sync\": {\"toHost\": {\"storageClasses\": {\"enabled\": true}},\n\t\t\"fromHost\": {\"storageClasses\": {\"enabled\":true}}, \"nodes\": {\"enabled\": true}}\n}",
		"markers":            "%YAML 1.1\n---\n" + clean + "...\n---\n",
		"anchors":            "sync:\n  toHost: &both\n    storageClasses: &on {enabled: true}\n  fromHost: {<<: *both}\n  nodes: {<<: *on}\n",
		"yes":                strings.ReplaceAll(clean, "true", "yes"),
		"nulls":              clean + "plugins:\nexportKubeConfig: {context: ~}\n",
		"helm get values":    "USER-SUPPLIED VALUES:\n" + clean,
	} {
		if diff := cmp.Diff(want, summary(text)); diff != "" {
			t.Errorf("%s (-clean +got):\n%s", name, diff)
		}
	}
}

func TestDocumentsAreMergedAsHelm4Does(t *testing.T) {
	const values = "sync: {toHost: {storageClasses: {enabled: true}}}\n---\napiVersion: v1\nkind: Namespace\n---\nsync: {fromHost: {storageClasses: {enabled: true}}}"
	wantReport(t, check(t, "vcluster@0.30", values), []string{":6:1 warning later-document", "error classes-both-ways"})
}

func TestFindingsAreLimitedWithErrorsFirst(t *testing.T) {
	var text bytes.Buffer
	for i := range 1100 {
		fmt.Fprintf(&text, "unset%d:\n", i)
	}
	report := check(t, "vcluster@0.19", text.String()+"pro: 1\n")
	if errs, warnings := finding.Count(report.Findings); errs != 1 || warnings != 999 || len(report.Notes) != 1 {
		t.Errorf("got %d errors, %d warnings and the notes %q", errs, warnings, report.Notes)
	}
}
