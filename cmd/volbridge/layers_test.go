package main

import "testing"

const (
	oldIngresses     = "sync: {ingresses: {enabled: true}}\n"
	oldNodes         = "sync: {nodes: {enabled: true}}\n"
	oldEmbeddedEtcd  = "pro: true\nembeddedEtcd: {enabled: true}\n"
	overlaysOnBase   = "paths: [{match: 'envs/*.yaml', release: vcluster@0.19.5, merge: [base.yaml]}]\n"
	oldHelmRelease   = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: vc}\nspec:\n  chart: {spec: {chart: vcluster-k8s, version: 0.19.5}}\n"
	helmReleasePatch = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: vc}\nspec:\n"
)

// wantUnchanged fails unless each file still has its text.
func wantUnchanged(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if got := textOf(t, name); got != text {
			t.Errorf("%s is now\n%s", name, got)
		}
	}
}

// wantDatastore checks the datastore that 0.20 gives some layers, and that they pass lint.
func wantDatastore(t *testing.T, files, datastore string) {
	t.Helper()
	step{line: "migrate --merge --from vcluster@0.20 --to vcluster@0.20 " + files, stderr: "Datastore " + datastore + " Data claim"}.run(t)
	step{line: "lint --merge --for vcluster@0.20 " + files}.run(t)
}

func TestABaseComesOutTheSameWithEachOverlay(t *testing.T) {
	for name, flags := range map[string]string{"the distro is given": " --distro k8s", "only the overlays tell it": ""} {
		t.Run(name, func(t *testing.T) {
			const image = "api: {extraArgs: [--v=2]}\n"
			inDir(t, map[string]string{"a.yaml": oldIngresses, "b.yaml": oldIngresses, "dev.yaml": oldNodes + image, "prod.yaml": oldEmbeddedEtcd + image})
			for _, pair := range []string{"a.yaml dev.yaml", "b.yaml prod.yaml"} {
				step{line: "migrate --from vcluster@0.19.5 --to vcluster@0.20.0 --write --strict --merge " + pair + flags}.run(t)
			}
			wantValues(t, "the base", textOf(t, "a.yaml"), textOf(t, "b.yaml"))
			wantDatastore(t, "b.yaml dev.yaml", "deployed etcd")
			wantDatastore(t, "a.yaml prod.yaml", "embedded etcd")
		})
	}
}

func TestMigrateConvertsAllWhoShareALayerOrNone(t *testing.T) {
	files := map[string]string{
		".volbridge.yaml": overlaysOnBase, "base.yaml": "etcd: {storage: {size: 20Gi}}\n", "envs/dev.yaml": oldNodes, "envs/prod.yaml": oldEmbeddedEtcd,
		"envs/redis.yaml": "auth: {password: a}\n",
	}
	inDir(t, files)
	const migrate = "migrate --to vcluster@0.20.0 --write "
	for names, missing := range map[string]string{
		"base.yaml": "envs/dev.yaml", "envs/prod.yaml": "base.yaml", "base.yaml envs/dev.yaml": "envs/prod.yaml", "--merge base.yaml envs/dev.yaml": "envs/prod.yaml",
	} {
		step{line: migrate + names, code: exitFailure, stderr: "nothing was written…" + missing + " is a layer of the same vCluster, and has to change too"}.run(t)
		wantUnchanged(t, files)
	}
	step{line: migrate + "--strict base.yaml envs/dev.yaml envs/prod.yaml", stderr: "set its release in .volbridge.yaml…envs/dev.yaml: from vcluster 0.19.5…envs/prod.yaml: from"}.run(t)
	wantDatastore(t, "base.yaml envs/dev.yaml", "deployed etcd")
	wantDatastore(t, "base.yaml envs/prod.yaml", "embedded etcd")
}

func TestMigrateRefusesALayerThatCannotServeAll(t *testing.T) {
	files := map[string]string{
		".volbridge.yaml": overlaysOnBase, "base.yaml": "isolation: {podSecurityStandard: restricted}\n", "envs/a.yaml": oldNodes, "envs/b.yaml": "isolation: {enabled: true}\n",
	}
	inDir(t, files)
	step{
		line: "migrate --to vcluster@0.20 --write --force base.yaml envs/a.yaml envs/b.yaml",
		code: exitFailure, stderr: "share the values at base.yaml:1…policies.podSecurityStandard",
	}.run(t)
	wantUnchanged(t, files)
}

func TestMigrateKnowsWhoElseReadsAFile(t *testing.T) {
	const helmfile = "releases: [{name: a, chart: loft/vcluster-k8s, version: 0.19.5, values: [values.yaml]}]\n"
	for name, test := range map[string]struct{ other, text string }{
		"an overlay by its name": {"values-prod.yaml", oldNodes},
		"a wrapper":              {"helmfile.yaml", helmfile},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"values.yaml": oldIngresses, test.other: test.text}
			inDir(t, files)
			const line = "migrate --to vcluster@0.20 --write values.yaml "
			step{line: line, code: exitFailure, stderr: test.other + " is a layer of the same vCluster"}.run(t)
			wantUnchanged(t, files)
			step{line: line + test.other}.run(t)
			step{line: "lint --strict --for vcluster@0.20", stdout: "2 files checked"}.run(t)
		})
	}
}

func TestAWrapperOverrulesTheGuessByName(t *testing.T) {
	inDir(t, map[string]string{
		"values.yaml": oldIngresses, "values-prod.yaml": oldNodes, "helmfile.yaml": "releases: [{chart: loft/vcluster, version: 0.19.5, values: [values-prod.yaml]}]",
	})
	step{line: "migrate --to vcluster@0.20 --write values.yaml"}.run(t)
}

func TestMigrateFollowsKustomizePatches(t *testing.T) {
	const overlay = "resources: [../base]\npatches: [{path: patch.yaml}]\n"
	files := map[string]string{
		"base/kustomization.yaml": "resources: [release.yaml]\n", "base/release.yaml": oldHelmRelease + "  values:\n    " + oldIngresses,
		"dev/kustomization.yaml": overlay, "dev/patch.yaml": helmReleasePatch + "  values:\n    " + oldNodes,
		"prod/kustomization.yaml": overlay, "prod/patch.yaml": helmReleasePatch + "  values: {pro: true, embeddedEtcd: {enabled: true}}\n",
	}
	const line = "migrate --to vcluster@0.20 --root . --write --strict base/release.yaml dev/patch.yaml "
	inDir(t, files)
	step{line: line, code: exitFailure, stderr: "prod/patch.yaml is a layer of the same vCluster"}.run(t)
	wantUnchanged(t, files)
	step{line: line + "prod/patch.yaml", stderr: "dev/kustomization.yaml: from…Datastore deployed etcd Data…prod/kustomization.yaml: from…Datastore embedded etcd Data"}.run(t)
	step{line: "lint --strict", stdout: "for vcluster 0.20.6"}.run(t)

	files["prod/kustomization.yaml"] = "resources: [../base]\npatches: [{target: {kind: HelmRelease}, patch: '[{op: add, path: /spec/values/storage, value: {size: 1Gi}}]'}]\n"
	inDir(t, files)
	step{line: line, code: exitFailure, stderr: "prod/kustomization.yaml is a layer of the same vCluster"}.run(t)
	wantUnchanged(t, files)
}

func TestUnreadValuesStopAStrictMigrate(t *testing.T) {
	files := map[string]string{"a.yaml": oldHelmRelease + "  valuesFrom: [{kind: Secret, name: db}]\n"}
	inDir(t, files)
	step{line: "migrate a.yaml --to vcluster@0.20 --write --strict -o json", code: exitFailure, stdout: `"unread"…"line": 6`, stderr: "nothing was written…not read…Secret"}.run(t)
	wantUnchanged(t, files)
}

const (
	shipper     = "controlPlane: {statefulSet: {sidecarContainers: [{name: shipper, image: a}], persistence: {addVolumes: [{name: audit, emptyDir: {}}]}}}\n"
	jobRule     = "rbac: {role: {extraRules: [{apiGroups: [batch], resources: [jobs], verbs: [get]}]}}\n"
	volumeSync  = "sync: {toHost: {persistentVolumes: {enabled: true}}}\n"
	noTelemetry = "telemetry: {enabled: false}\n"
	injectOnNew = "inject --write --image x/y:1 --for vcluster@0.36 "
)

func TestInjectKeepsWhatLiesBeneath(t *testing.T) {
	for name, project := range map[string]string{"by name": "", "declared": "paths: [{match: values-prod.yaml, merge: [values.yaml]}]"} {
		t.Run(name, func(t *testing.T) {
			base := map[string]string{"values.yaml": shipper + jobRule + "sync: {toHost: {persistentVolumes: {enabled: true}}, fromHost: {storageClasses: {enabled: true, selector: {matchLabels: {a: b}}}}}"}
			inDir(t, map[string]string{".volbridge.yaml": project, "values.yaml": base["values.yaml"], "values-prod.yaml": noTelemetry})
			step{line: injectOnNew + "values-prod.yaml"}.run(t)
			wantUnchanged(t, base)
			const want = "persistentVolumes: enabled: false…name: shipper…name: volbridge…persistentVolumes: enabled: true…a: b…name: audit…name: volbridge-kubeconfig…jobs…leases"
			if got := textOf(t, "values-prod.yaml"); !holdsInOrder(got, want) {
				t.Errorf("the overlay is now\n%s", got)
			}
			step{line: "lint --strict --for vcluster@0.36"}.run(t)
		})
	}
}

func TestInjectKnowsWhatWouldHideIt(t *testing.T) {
	for name, test := range map[string]struct{ overlay, harm string }{
		"the container": {shipper, "hides volbridge"},
		"the rules":     {jobRule, "lacks rights"},
		"a switch":      {volumeSync, "would fight"},
		"a selector":    {"sync: {fromHost: {storageClasses: {selector: {matchLabels: {a: b}}}}}\n", "storage settings are different"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"values.yaml": "exportKubeConfig: {context: a}\n", "values-prod.yaml": test.overlay}
			inDir(t, files)
			step{line: injectOnNew + "values.yaml", code: exitFailure, stderr: "also a layer of values-prod.yaml…" + test.harm}.run(t)
			wantUnchanged(t, files)
			step{line: injectOnNew + "values-prod.yaml"}.run(t)
			step{line: injectOnNew + "values.yaml", stderr: "is also a layer of values-prod.yaml"}.run(t)
			step{line: "lint --strict --for vcluster@0.36"}.run(t)
		})
	}
}

func TestInjectFindsTheLayerOfAnOverlay(t *testing.T) {
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    path: umbrella\n    helm:\n"
	inDir(t, map[string]string{
		"umbrella/Chart.yaml": "apiVersion: v2\ndependencies: [{name: vcluster, version: 0.36.1}]", "umbrella/values.yaml": "vcluster:\n  " + shipper,
		"apps/a.yaml":             application + "      parameters: [{name: vcluster.exportKubeConfig.context, value: a}]",
		"apps/b.yaml":             application + "      valuesObject:\n        vcluster:\n          " + noTelemetry,
		"base/release.yaml":       helmReleasePatch + "  chart: {spec: {chart: vcluster, version: 0.36.1}}\n  values:\n    " + shipper,
		"prod/kustomization.yaml": "resources: [../base/release.yaml]\npatches: [{path: patch.yaml}]", "prod/patch.yaml": helmReleasePatch + "  values:\n    " + noTelemetry,
	})
	const line = "inject --root . --image x/y:1 "
	step{line: line + "apps/a.yaml", code: exitFailure, stderr: "inject into umbrella/values.yaml"}.run(t)
	step{line: line + "apps/b.yaml", stdout: "vcluster:…name: shipper…name: volbridge"}.run(t)
	step{line: line + "prod/patch.yaml", stdout: "values: telemetry…name: shipper…name: volbridge"}.run(t)
}

func TestLintWarnsOfADocumentThatHelm3Ignores(t *testing.T) {
	for _, values := range []string{volumeSync + "---\n" + noTelemetry, "---\n---\n" + noTelemetry} {
		step{line: "lint --strict -", stdin: values, code: exitFailure, stdout: ":3:1: warning…[later-document]"}.run(t)
	}
	step{line: "lint --strict -", stdin: "# a\n---\n" + volumeSync + "---\n"}.run(t)
}
