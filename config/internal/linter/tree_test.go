package linter_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/internal/linter"
)

const (
	slip       = "{sync: {toHost: {persistentVolume: {enabled: true}}}}"
	slipFound  = "error unknown-key sync.toHost.persistentVolume: vcluster 0.30.0"
	etcd       = "controlPlane: {backingStore: {etcd: {deploy: {enabled: true}}}}\n"
	ownEtcd    = "controlPlane: {backingStore: {etcd: {embedded: {enabled: true}}}}\n"
	replicas   = "controlPlane: {statefulSet: {highAvailability: {replicas: 3}}}\n"
	release    = flux + "  chart: {spec: {chart: vcluster, version: 0.30.0}}\n"
	named      = "metadata: {name: dev}\n"
	argoSource = argo + "  sources:\n  - {repoURL: 'https://git.example.com/a', ref: values}\n  - chart: vcluster\n    targetRevision: 0.30.0\n    helm:\n"
)

func object(apiVersion, kind, spec string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nspec:\n  " + spec + "\n"
}

func configMap(metadata, values string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {" + metadata + "}\ndata:\n  values.yaml: |\n    " + values + "\n"
}

func TestEveryWrapper(t *testing.T) {
	const helmRelease = "{chart: {version: 0.30.0}, values: '" + slip + "'}"
	template := func(values string) string {
		return object("management.loft.sh/v1", "VirtualClusterTemplate", "template:\n    helmRelease:\n      chart: {version: 0.30.0}\n      values: |\n        "+
			strings.ReplaceAll(values, "\n", "\n        "))
	}
	applicationSet := func(helm string) string {
		return object("argoproj.io/v1alpha1", "ApplicationSet", "template: {spec: {source: {chart: vcluster, targetRevision: 0.30.0, helm: "+helm+"}}}")
	}
	found := []string{slipFound}
	run(t, map[string]testCase{
		"ApplicationSet":         {"", applicationSet("{valuesObject: " + slip + "}"), found},
		"VirtualClusterInstance": {"", object("storage.loft.sh/v1", "VirtualClusterInstance", "template: {helmRelease: "+helmRelease+"}"), found},
		"a template's versions":  {"", object("management.loft.sh/v1", "VirtualClusterTemplate", "versions: [{template: {helmRelease: "+helmRelease+"}}]"), found},
		"Cluster API":            {"", object("infrastructure.cluster.x-k8s.io/v1alpha1", "VCluster", "helmRelease: "+helmRelease), found},
		"Crossplane":             {"", object("helm.crossplane.io/v1beta1", "Release", "forProvider: {chart: {name: vcluster, version: 0.30.0}, values: "+slip+"}"), found},
		"kustomize":              {"", "helmCharts: [{name: redis}, {name: vcluster, version: 0.30.0, valuesInline: " + slip + "}]", found},
		"helmfile":               {"", "environments: {a: {}}\n---\nreleases: [{chart: loft/vcluster, version: 0.30.0, values: [" + slip + "]}]", found},
		"another helmfile":       {"", "releases: [{chart: a/redis, values: [" + slip + "]}]", []string{"has no volbridge settings"}},

		"the controller picks the version": {"", object("infrastructure.cluster.x-k8s.io/v1alpha1", "VCluster", "helmRelease: {values: 'syncer: {replicas: 1}'}"), []string{"fits vcluster 0.15 to 0.19"}},
		"values that are a variable":       {"", object("infrastructure.cluster.x-k8s.io/v1alpha1", "VCluster", "helmRelease: {chart: {version: 0.30.0}, values: '${YAML}'}"), []string{"warning unread-values"}},
		"a template is checked around its blanks": {
			"", template("pro: {{ .Values.pro }}\n{{- if .Values.a }}\nsleepMode: {}\n{{- else }}\nsleepMode: {}\n{{- end }}\n{{ .Values.key }}: 1\nsynk: {}"),
			[]string{":15:9 error unknown-key synk"},
		},
		"quotes stay quotes": {
			"", applicationSet("{valuesObject: {pro: '{{a}}', policies: {podSecurityStandard: '{{b}}'}}, parameters: [{name: telemetry.enabled, value: '{{c}}'}]}"),
			[]string{"error wrong-type pro"},
		},
	})
}

func TestParameters(t *testing.T) {
	with := func(helm string) string { return argoSource + "      " + helm }
	run(t, map[string]testCase{
		"they win":        {"", with("valuesObject: {pro: 1}\n      parameters: [{name: pro, value: 'TRUE'}]"), nil},
		"yes is a string": {"", with("parameters: [{name: pro, value: 'yes'}]"), []string{":9:27 error wrong-type pro"}},
		"forceString":     {"", with("parameters: [{name: pro, value: 'true', forceString: true}]"), []string{"error wrong-type pro"}},
		"dots and lists":  {"", with(`parameters: [{name: 'controlPlane.service.labels.a\.b/c', value: d}, {name: controlPlane.proxy.extraSANs, value: '{a,b}'}]`), nil},
		"an index changes one item": {
			"", with("valuesObject: {sync: {toHost: {pods: {patches: [{path: a}]}}}}\n      parameters: [{name: 'sync.toHost.pods.patches[0].expression', value: b}]"), nil,
		},
		"a name that Helm refuses": {"", with("parameters: [{name: 'a[x', value: b}, {name: 'a[99999999]', value: b}]"), []string{"unread-values", "unread-values"}},
	})
}

type treeCase struct {
	files map[string]string
	// path is "." if it is empty.
	path, root string
	checked    int
	want       []string
}

func runInTree(t *testing.T, tests map[string]treeCase) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			inDir(t, test.files)
			report, err := linter.Check([]string{filepath.Join(".", test.path)}, linter.Options{Root: test.root})
			if err != nil || report.Files != test.checked {
				t.Errorf("got %v and %d files, want %d", err, report.Files, test.checked)
			}
			wantReport(t, report, test.want)
		})
	}
}

func TestReferences(t *testing.T) {
	const from = "  valuesFrom: [{kind: ConfigMap, name: a}]\n"
	apart := map[string]string{"apps/a.yaml": argoSource + "      valueFiles: [$values/env/a.yaml]", "env/a.yaml": slip}
	runInTree(t, map[string]treeCase{
		"valueFiles from the repository's root": {files: apart, checked: 2, want: []string{"env/a.yaml:1:18 " + slipFound}},
		"not outside the tree":                  {files: apart, path: "apps", checked: 1, want: []string{"warning unread-values…--root"}},
		"a file, with a root":                   {files: apart, path: "apps/a.yaml", root: ".", checked: 2, want: []string{slipFound}},
		"a root above the tree": {
			files: map[string]string{"x/app.yaml": argoSource + "      valueFiles: [$values/x/a.yaml]", "x/a.yaml": slip}, path: "x", checked: 2, want: []string{slipFound},
		},
		"a layer is not judged alone": {
			files: map[string]string{"a.yaml": replicas, "b.yaml": etcd, "c.yaml": argoSource + "      valueFiles: [$values/b.yaml, $values/a.yaml]"}, checked: 3,
		},
		"a broken layer": {files: map[string]string{"a.yaml": "a: [", "c.yaml": argoSource + "      valueFiles: [$values/a.yaml]"}, checked: 2, want: []string{"a.yaml:1:1 error syntax"}},
		"a parent chart that Argo CD installs": {
			files: map[string]string{
				"c/Chart.yaml": "apiVersion: v2\ndependencies: [{name: vcluster, version: 0.30.0}]", "c/values.yaml": "vcluster:\n  " + replicas, "env.yaml": "vcluster:\n  " + etcd,
				"app.yaml": argo + "  source: {path: c, helm: {valueFiles: [../env.yaml], parameters: [{name: vcluster.pro, value: '1'}]}}",
			},
			checked: 3, want: []string{"app.yaml:4:75 error wrong-type pro"},
		},

		"inline values beat a ConfigMap": {files: map[string]string{"a.yaml": release + from + "  values: {pro: true}", "b.yaml": configMap("name: a", "pro: 1")}, checked: 2},
		"a targetPath beats them": {
			files:   map[string]string{"a.yaml": release + "  valuesFrom: [{kind: Secret, name: a, valuesKey: k, targetPath: pro}]\n  values: {pro: 1}", "b.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {k: dHJ1ZQ==}"},
			checked: 1,
		},
		"the nearest of a name": {
			files:   map[string]string{"x/a.yaml": release + from, "x/b.yaml": configMap("name: a", slip), "y/b.yaml": configMap("name: a", "pro: 1")},
			checked: 2, want: []string{"x/b.yaml:6:22 " + slipFound},
		},
		"two as near":       {files: map[string]string{"a.yaml": release + from, "x/b.yaml": configMap("name: a", slip), "y/b.yaml": configMap("name: a", slip)}, checked: 1, want: []string{"unread-values…both"}},
		"another namespace": {files: map[string]string{"a.yaml": release + from + "metadata: {namespace: x}", "b.yaml": configMap("name: a, namespace: y", slip)}, checked: 1, want: []string{"unread-values"}},
		"another chart's":   {files: map[string]string{"x/a.yaml": release + from, "y/b.yaml": configMap("name: a", "auth: {}")}, checked: 1, want: []string{"unread-values…another chart"}},
		"a chartRef in another file": {
			files: map[string]string{
				"x/a.yaml": flux + "  chartRef: {kind: HelmChart, name: a}\n  values: " + slip,
				"y/b.yaml": object("source.toolkit.fluxcd.io/v1", "HelmChart", "{chart: vcluster, version: 0.30.0}") + "metadata: {name: a}",
			},
			checked: 2, want: []string{slipFound},
		},
		"Crossplane": {
			files: map[string]string{
				"a.yaml": object("helm.crossplane.io/v1beta1", "Release", "forProvider: {chart: {name: vcluster, version: 0.30.0}, valuesFrom: [{configMapKeyRef: {name: a}}], set: [{name: pro, value: x}]}"),
				"b.yaml": configMap("name: a", slip),
			},
			checked: 2, want: []string{"wrong-type pro", slipFound},
		},
		"kustomize's order": {
			files: map[string]string{
				"kustomization.yaml": "helmCharts:\n- {name: vcluster, version: 0.30.0, valuesFile: a.yaml, valuesInline: {pro: true}}\n" +
					"- {name: vcluster, version: 0.30.0, valuesFile: b.yaml, valuesInline: {pro: true}, valuesMerge: merge}",
				"a.yaml": "pro: 1", "b.yaml": "pro: 2",
			},
			checked: 3, want: []string{"b.yaml:1:1 error wrong-type"},
		},
		"helmfile": {
			files: map[string]string{"x/helmfile.yaml": "releases: [{chart: loft/vcluster, version: 0.30.0, values: [a.yaml, ../b.yaml, c.yaml.gotmpl]}]", "x/a.yaml": slip, "b.yaml": "pro: 1"},
			path:  "x", checked: 2, want: []string{slipFound, "unread-values…outside", "unread-values…template"},
		},
	})
}

func TestALinkDoesNotLeadOutOfTheTree(t *testing.T) {
	inDir(t, map[string]string{"x/helmfile.yaml": "releases: [{chart: loft/vcluster, values: [link.yaml, dir/secret.yaml]}]", "secret.yaml": slip})
	for link, target := range map[string]string{"x/link.yaml": "../secret.yaml", "x/dir": ".."} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	report, err := linter.Check([]string{"x"}, linter.Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantReport(t, report, []string{"unread-values…outside", "unread-values…outside", "link.yaml: is not checked"})
}

func TestOverlays(t *testing.T) {
	const base = "resources: [release.yaml]"
	patch := func(values string) string { return flux + "  values:\n    " + values + named }
	runInTree(t, map[string]treeCase{
		"by name":                {files: map[string]string{"values.yaml": etcd, "values-prod.yaml": replicas}, checked: 2, want: []string{"fits", "on top of values.yaml", "fits"}},
		"a guess makes no error": {files: map[string]string{"values.yaml": ownEtcd, "values-b.yaml": etcd}, path: "values-b.yaml", checked: 2, want: []string{"warning conflict", "fits no release", "on top of"}},
		"in a parent chart": {
			files:   map[string]string{"Chart.yaml": "apiVersion: v2\ndependencies: [{name: vcluster, version: 0.30.0}]", "values.yaml": "vcluster:\n  " + ownEtcd, "prod.yaml": "vcluster:\n  " + etcd},
			checked: 2, want: []string{"prod.yaml…error conflict"},
		},
		"kustomize patches": {
			files: map[string]string{
				"base/kustomization.yaml": base, "base/release.yaml": release + "  values:\n    " + replicas + named,
				"a/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]", "a/patch.yaml": patch(etcd),
				"b/kustomization.yaml": "resources: [../base, ../b]\npatches:\n- target: {kind: HelmRelease, name: d.*}\n  patch: |\n" +
					"    - {op: remove, path: /spec/values/controlPlane}\n    - {op: replace, path: /spec/chart/spec/version, value: 0.19.5}\n    - {op: add, path: /spec/values/logging, value: {encoding: json}}",
			},
			checked: 4, want: []string{"b/kustomization.yaml:7:…error wrong-release logging: vcluster 0.19.5"},
		},
		"each overlay generates its own values": {
			files: map[string]string{
				"base/kustomization.yaml": base, "base/release.yaml": release + "  valuesFrom: [{kind: ConfigMap, name: v}]\n" + named,
				"a/kustomization.yaml": "resources: [../base]\nconfigMapGenerator: [{name: v, files: [values.yaml=own.yaml]}]", "a/own.yaml": slip,
				"b/kustomization.yaml": "resources: [../base]\nconfigMapGenerator: [{name: v, files: [values.yaml]}]", "b/values.yaml": "pro: 1",
			},
			checked: 5, want: []string{"a/own.yaml:1:18 " + slipFound, "b/values.yaml:1:1 error wrong-type"},
		},
	})
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	const terraform = "resource \"helm_release\" \"a\" {\n  chart = \"vcluster\"\n}\n"
	runInTree(t, map[string]treeCase{
		"Terraform":        {files: map[string]string{"main.tf": terraform}, want: []string{"main.tf:2:3 warning unread-values…Terraform is not supported"}},
		"Terraform, named": {files: map[string]string{"main.tf": terraform}, path: "main.tf", want: []string{"Terraform is not supported"}},
		"a chart's template": {
			files: map[string]string{"Chart.yaml": "apiVersion: v2", "templates/app.yaml": argo + "  source:\n    chart: vcluster\n    targetRevision: {{ .Values.v }}"},
			want:  []string{"app.yaml:5:5 warning unread-values"},
		},
		"an unknown wrapper":        {files: map[string]string{"a.yaml": object("example.com/v1", "A", "chart:\n    repository: a\n    name: vcluster")}, want: []string{"a.yaml:4:3 warning unread-values"}},
		"another key for the chart": {files: map[string]string{"a.yaml": object("example.com/v1", "A", "helmCharts: [{chartName: loft/vcluster}]"), "b.yml": "- chart_ref: vcluster"}, want: []string{"a.yaml:4:3 warning unread-values", "b.yml:1:1 warning unread-values"}},
		"any language": {
			files: map[string]string{"Makefile": "CHART ?= loft/vcluster", "a.ts": "new Release('a', {chart: 'vcluster'})", "b.sh": "set -e\nhelm upgrade a vcluster \\\n --repo $REPO", "c.sh": "helm install a \\\n loft/vcluster-k8s"},
			want:  []string{"Makefile:1:1 warning unread-values", "a.ts:1:1 warning", "b.sh:2:1 warning", "c.sh:1:1 warning"},
		},
		"prose, and other commands": {files: map[string]string{"README.md": "helm install a loft/vcluster", "a.sh": "helm install a a/redis -n vcluster\nhelm install b loft/vcluster-platform"}},
		"an object in a template":   {files: map[string]string{"a.yaml": "kind: VCluster\nname: {{ .Values.name }}"}, want: []string{"a.yaml:1:1 warning unread-values"}},
		"values in a template":      {files: map[string]string{"a.yaml.j2": newVolumes + "pro: {{ pro }}"}, want: []string{"a.yaml.j2:2:3 warning unread-values…seems to hold"}},
		"a patch that none lists":   {files: map[string]string{"a.yaml": flux + "  values: " + slip}, want: []string{"a.yaml:4:3 warning unread-values"}},
		"beside a known wrapper": {
			files: map[string]string{"a.yaml": release + "---\n" + object("example.com/v1", "A", "chart: vcluster")}, checked: 1, want: []string{"a.yaml:9:3 warning unread-values"},
		},
		"a patch that hits nothing": {
			files: map[string]string{"kustomization.yaml": "resources: ['https://git.example.com/a']\npatches:\n" +
				"- {target: {kind: HelmRelease}, patch: '[{op: add, path: /spec/values/sync/toHost, value: {}}]'}\n- {target: {kind: HelmRelease}, patch: '[{op: add, path: /spec/values/auth, value: {}}]'}"},
			want: []string{"kustomization.yaml:3:3 warning unread-values…for no wrapper"},
		},
		"a patch that cannot be applied": {
			files:   map[string]string{"a.yaml": release, "kustomization.yaml": "resources: [a.yaml]\npatches:\n- path: none.yaml\n- {target: {kind: HelmRelease}, patch: '[{op: move}]'}"},
			checked: 2, want: []string{"unread-values…cannot be read", "unread-values…move and copy"},
		},
		"other charts":        {files: map[string]string{"a.tf": "chart = \"vcluster-platform\"\n# chart = \"vcluster\"", "a.yaml": "kind: A\nchart: vcluster-0.19.5"}},
		"saved from helm get": {files: map[string]string{"a.yaml": "USER-SUPPLIED VALUES:\n" + newVolumes}, checked: 1, want: []string{"a.yaml:1:1 warning unknown-key…remove the line", "fits"}},
	})
}

func TestWhatTellsTheLayersAndTheRelease(t *testing.T) {
	const parent = "apiVersion: v2\ndependencies: [{name: vcluster, version: 0.30.0}]"
	fluxPatch := object("kustomize.toolkit.fluxcd.io/v1", "Kustomization",
		"{path: ./base, patches: [{target: {kind: HelmRelease}, patch: '[{op: add, path: /spec/values/pro, value: 1}]'}]}")
	runInTree(t, map[string]treeCase{
		"a patch of Flux": {
			files: map[string]string{"sync.yaml": fluxPatch, "base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": release}, checked: 2, want: []string{"sync.yaml:4…error wrong-type pro"},
		},
		"with no kustomization": {files: map[string]string{"sync.yaml": fluxPatch, "base/x/a.yaml": release}, checked: 2, want: []string{"sync.yaml:4…error wrong-type pro"}},
		"a variable's default": {
			files: map[string]string{"a.yaml": flux + "  chart: {spec: {chart: vcluster, version: '${V:-0.30.0}'}}\n  values: " + slip}, checked: 1, want: []string{slipFound, "taken at its default"},
		},
		"a chart in chartHome": {
			files: map[string]string{
				"app/kustomization.yaml":     "helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: vcluster, valuesInline: " + slip + "}]",
				"charts/vcluster/Chart.yaml": "apiVersion: v2\nname: vcluster\nversion: 0.30.0",
			},
			checked: 1, want: []string{slipFound},
		},
		"keys that a parent chart ignores": {
			files:   map[string]string{"c/Chart.yaml": parent, "app.yaml": argo + "  source: {path: c, helm: {valuesObject: " + slip + "}}"},
			checked: 1, want: []string{`app.yaml:4…warning no-effect sync…below "vcluster:"`},
		},
		"keys that it reads itself": {
			files: map[string]string{"Chart.yaml": parent, "values.yaml": newVolumes + "vcluster: {pro: true}", "templates/a.yaml": "a: {{ .Values.sync }}"}, checked: 1,
		},
		"values for Docker alone": {files: map[string]string{"a.yaml": "experimental: {docker: {nodes: [{name: a, prots: []}]}}"}, checked: 1, want: []string{"unknown-key…prots", "fits no release"}},
	})
}

func TestProjectFile(t *testing.T) {
	const project = ".volbridge.yaml"
	runInTree(t, map[string]treeCase{
		"the last release wins, but not over a wrapper": {
			files: map[string]string{
				project:      "paths:\n- {match: ., release: vcluster@0.30}\n- {match: '**/old/*.yaml', release: vcluster@0.19.5}",
				"a/b.yaml":   oldVolumes,
				"other.yaml": "auth: {}", "a/old/b.yaml": "logging: {encoding: json}", "old/c.yaml": release + "  values: " + slip,
			},
			checked: 3, want: []string{"a/b.yaml…vcluster 0.30 does not read", "a/old/b.yaml…vcluster 0.19.5 does not read", slipFound},
		},
		"a merge order": {
			files:   map[string]string{project: "paths: [{match: 'env/*', release: vcluster@0.30, merge: [base.yaml]}]", "base.yaml": replicas + "pro: 1", "env/a.yaml": etcd + "pro: true", "env/b.yaml": "pro: true"},
			checked: 3, want: []string{"base.yaml:1:49 error embedded-database-replicas"},
		},
		"a base outside the tree": {
			files: map[string]string{project: "paths: [{match: env, release: vcluster@0.30, merge: [base.yaml]}]", "base.yaml": "pro: 1", "env/a.yaml": etcd},
			path:  "env", checked: 1, want: []string{".volbridge.yaml:1:54 warning unread-values…outside"},
		},
		"rules to ignore": {
			files: map[string]string{
				project:  "ignore: [duplicate-key]\npaths: [{match: a.yaml, ignore: [wrong-type]}]",
				"a.yaml": release + "  values: {pro: 1, pro: 1}", "b.yaml": release + "  values: {pro: 1, pro: 1}",
			},
			checked: 2, want: []string{"b.yaml…wrong-type"},
		},
		"its own faults": {files: map[string]string{project: "ignore: [no-efect]\npath: []"}, want: []string{"did you mean no-effect?", "did you mean paths?"}},
		"bad values":     {files: map[string]string{project: "paths: [{release: vcluster@0.9}, {match: '[a'}]"}, want: []string{"match must be", "no known release", "match must be"}},
	})
}

func TestACommentIgnoresARuleOnOneLine(t *testing.T) {
	run(t, map[string]testCase{
		"behind it":    {"vcluster@0.30", "a: 1 # volbridge:ignore wrong-type, unknown-key because of tpl\nb: 1", []string{"unknown-key b"}},
		"above it":     {"vcluster@0.30", "# volbridge:ignore unknown-key\na: 1\nb: 1", []string{"unknown-key b"}},
		"another rule": {"vcluster@0.30", "a: 1 # volbridge:ignore wrong-type", []string{"unknown-key a"}},
		"inside text":  {"", argoSource + "      values: |\n        a: 1 # volbridge:ignore unknown-key\n", nil},
	})
}

func TestReportNamesTheReleases(t *testing.T) {
	inDir(t, map[string]string{"a.yaml": release, "b.yaml": release, "c.yaml": oldVolumes, "d.yaml": "apiVersion: volbridge/v1"})
	report, err := linter.Check([]string{"."}, linter.Options{})
	if want := []string{"vcluster 0.15 to 0.19", "vcluster 0.30.0", "volbridge/v1"}; err != nil || !slices.Equal(report.Formats, want) {
		t.Errorf("got %v and %q, want %q", err, report.Formats, want)
	}
}
