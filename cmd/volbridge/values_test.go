package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/config/migrate"
)

// inCopyOfValues moves into a copy of testdata/values.
func inCopyOfValues(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/values")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func textOf(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantValues(t *testing.T, name, got, want string) {
	t.Helper()
	var values [2]any
	for i, text := range []string{want, got} {
		if err := yaml.Unmarshal([]byte(text), &values[i]); err != nil {
			t.Fatalf("%s: %v in\n%s", name, err, text)
		}
	}
	if diff := cmp.Diff(values[0], values[1]); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestLintReadsValuesWherePeopleKeepThem(t *testing.T) {
	inCopyOfValues(t)
	const slip, onNewest = "error: vcluster 0.36.1 has no key sync.toHost.persistentVolume [unknown-key]…1 file checked, for vcluster 0.36.1", " --for vcluster@0.36.1"
	for _, s := range []step{
		{line: "lint --strict helmfile", stdout: "1 file checked, for vcluster 0.36.1"},
		{line: "lint --strict helmfile/helmfile.yaml", stdout: "1 file checked, for vcluster 0.36.1"},
		{line: "lint --strict flux-valuesfrom.yaml", stdout: "1 file checked"},
		{line: "lint --strict argo-parameters.yaml", stdout: "1 file checked, for vcluster 0.19.10"},
		{line: "lint --strict migrate-overlay-replicas", stdout: "2 files checked"},
		{line: "lint argo-valuefiles", code: exitFailure, stdout: "values.yaml:4:7: error: vcluster 0.19.10 does not read…[wrong-release]…2 files checked"},
		{line: "lint --merge argo-valuefiles/app.yaml argo-valuefiles/values.yaml", code: exitFailure, stdout: "[wrong-release]…1 error…2 files checked"},
		{line: "lint flux-chartref", code: exitFailure, stdout: "error: vcluster 0.36.1 does not read…[wrong-release]"},
		{line: "lint --strict terraform", code: exitFailure, stdout: "main.tf:3:3: warning…Terraform is not supported"},
		{line: "lint terraform/main.tf", stdout: "Terraform is not supported…0 files checked"},
		{line: "lint skip-applicationset.yaml", code: exitFailure, stdout: slip},
		{line: "lint skip-platform-instance.yaml", code: exitFailure, stdout: slip},
		{line: "lint skip-capi.yaml", code: exitFailure, stdout: slip},
		{line: "lint skip-crossplane.yaml", code: exitFailure, stdout: slip},
		{line: "lint skip-kustomize", code: exitFailure, stdout: slip},
		{line: "lint --strict silent-empty", stdout: "0 files checked"},
		{line: "lint silent-empty -o json", stdout: `"filesChecked": 0`, stderr: "0 files checked"},
		{line: "lint miss-two-stores.yaml" + onNewest, code: exitFailure, stdout: "[conflict]"},
		{line: "lint --strict miss-helm-get-header.yaml" + onNewest, code: exitFailure, stdout: ":1:1: warning…USER-SUPPLIED VALUES"},
		{line: "lint miss-required.yaml" + onNewest, code: exitFailure, stdout: "has no quantity [missing-value]"},
		{line: "lint miss-quantity.yaml" + onNewest, code: exitFailure, stdout: "[wrong-value]…did you mean 10Gi?"},
		{line: "lint --strict release-037.yaml", stdout: "fits vcluster 0.37"},
		{line: "schema --for vcluster@0.37", stdout: `"kubeOvn"`},
	} {
		s.run(t)
	}
}

func TestMigrateKeepsTheMeaning(t *testing.T) {
	inCopyOfValues(t)
	const (
		ordered = "scheduling: {podManagementPolicy: OrderedReady}"
		k3s     = "distro: {k3s: {enabled: true}}"
		k8s     = "distro: {k8s: {enabled: true}}"
		store   = "backingStore: {database: {external: {enabled: true, dataSource: 'postgres://db.example.com/dev'}}}, " +
			"statefulSet: {highAvailability: {replicas: 2}, persistence: {volumeClaim: {enabled: false}}, " + ordered + "}"
	)
	for _, test := range []struct{ line, values, stdout, stderr string }{
		{
			line:   "migrate-overlay-replicas/values-prod.yaml --from vcluster@0.30 --to vcluster@0.31 --strict",
			values: "controlPlane: {statefulSet: {highAvailability: {replicas: 3}}}", stderr: "on top of values.yaml…Datastore deployed etcd Data claim",
		},
		{line: "migrate-external-datastore.yaml --from vcluster@0.19.10 --to vcluster@0.36.1 --strict", values: "controlPlane: {" + k8s + ", " + store + "}"},
		{line: "migrate-external-datastore.yaml --from vcluster@0.19.10 --to vcluster@0.30.4 --strict", values: "controlPlane: {" + k3s + ", " + store + "}"},
		{line: "migrate-down-embedded-etcd.yaml --from vcluster@0.30.4 --to vcluster@0.19.10 --strict", values: "{embeddedEtcd: {enabled: true}, pro: true}"},
		{
			line:   "migrate-down-datastore.yaml --from vcluster@0.30.4 --to vcluster@0.19.10",
			values: "etcd: {storage: {size: 20Gi, className: fast}}", stderr: "embedded database -> deployed etcd…warning…would start on another datastore",
		},
		{
			line:   "migrate-flux-variable.yaml --from vcluster@0.19.10 --to vcluster@0.30.4 --strict",
			stdout: "enabled: ${ISOLATE} …enabled: ${ISOLATE} …enabled: ${ISOLATE} ", stderr: "holds even where the variable is false",
			values: "policies: {podSecurityStandard: restricted, networkPolicy: &on {enabled: '${ISOLATE}'}, resourceQuota: *on, limitRange: *on}\n" +
				"controlPlane: {" + k3s + ", statefulSet: {" + ordered + "}}",
		},
		{line: "migrate-version-variable.yaml --to vcluster@0.30", stdout: `version: "${VCLUSTER_VERSION}"…size: 1Gi`, stderr: "stays ${VCLUSTER_VERSION}: make that 0.30.5"},
		{
			line:   "migrate-k3s-resources.yaml --from vcluster@0.16.4 --to vcluster@0.30.4",
			values: "controlPlane: {" + k3s + ", statefulSet: {resources: {limits: {memory: 8Gi}}, " + ordered + "}}",
		},
		{
			line:   "migrate-k8s-jump.yaml --from vcluster@0.16.4 --to vcluster@0.30.4",
			stderr: "k3s 1.28 -> k3s 1.34…vcluster -> ghcr.io/loft-sh/vcluster-pro…Go through 0.17.1, 0.18.1,…0.29.3 (…one minor version at a time",
		},
		{
			line: "migrate-down-sidecar.yaml --from vcluster@0.36 --to vcluster@0.29 --strict", stderr: "volbridge inject on the result, with --image x/y:1",
			values: "telemetry: {enabled: false}\nsync: {toHost: {persistentVolumeClaims: {enabled: false}}}\n" +
				`controlPlane: {statefulSet: {pods: {annotations: {volbridge.io/settings-for-chart: "apiVersion: volbridge/v1\n"}}}}`,
		},
		{line: "argo-parameters.yaml --to vcluster@0.36 --strict", stdout: "targetRevision: 0.36.1…name: controlPlane.statefulSet.persistence.volumeClaim.size value: 20Gi"},
		{line: "helmfile/helmfile.yaml --to vcluster@0.19 --distro k3s", stdout: "chart: loft/vcluster version: 0.19.10 values: - sync: persistentvolumes: enabled: true"},
		{line: "miss-helm-get-header.yaml --from vcluster@0.30 --to vcluster@0.36.1", values: "telemetry: {enabled: false}", stderr: "is removed"},
		{line: "null-switch.yaml --from vcluster@0.30 --to vcluster@0.31", stderr: "Data claim none Workload Deployment"},
		{line: "release-037.yaml --to vcluster@0.37 --strict", values: "logging: {file: {enabled: true}}"},
		{line: "message-phantom-k3s.yaml --to vcluster@0.36 --strict", stderr: "k3s 1.29 -> k8s 1.36…at 0.32.3, change the distro"},
		{line: "message-snapshots.yaml --from vcluster@0.35 --to vcluster@0.36.1", values: "{}", stderr: "Snapshot sync vCluster -> off…ends with 0.35…volbridge inject"},
		{line: "migrate-down-mounts.yaml --from vcluster@0.19.10 --to vcluster@0.16.4", values: "{}"},
	} {
		stdout, _ := step{line: "migrate " + test.line, stdout: test.stdout, stderr: test.stderr}.run(t)
		if test.values != "" {
			wantValues(t, test.line, stdout, test.values)
		}
	}
}

func TestMigrateWritesEachKeyToItsOwnFile(t *testing.T) {
	inCopyOfValues(t)
	const pair = " migrate-overlay-distro/base.yaml migrate-overlay-distro/prod.yaml"
	step{line: "migrate --to vcluster@0.30.4" + pair, code: exitUsage, stderr: "--merge"}.run(t)
	step{line: "migrate --merge --to vcluster@0.30.4" + pair, stdout: `# File: "migrate-overlay-distro/base.yaml" controlPlane:…--- # File:…sync:`}.run(t)
	step{line: "migrate --merge --write --to vcluster@0.30.4" + pair}.run(t)
	wantValues(t, "prod", textOf(t, "migrate-overlay-distro/prod.yaml"), "sync: {toHost: {persistentVolumes: {enabled: true}}}")
	wantValues(t, "base", textOf(t, "migrate-overlay-distro/base.yaml"), "controlPlane: {distro: {k8s: {enabled: true}}, statefulSet: {scheduling: {podManagementPolicy: OrderedReady}}, "+
		"backingStore: {etcd: {deploy: {enabled: true, statefulSet: {highAvailability: {replicas: 3}}}}}}")

	step{line: "migrate argo-valuefiles/app.yaml --to vcluster@0.19.10", code: exitFailure, stderr: "values.yaml have to change too…--merge"}.run(t)
	step{line: "migrate --merge -w argo-valuefiles/app.yaml argo-valuefiles/values.yaml --to vcluster@0.19.10"}.run(t)
	step{line: "lint --strict argo-valuefiles"}.run(t)

	step{line: "migrate flux-chartref/release.yaml --to vcluster@0.35", stderr: "point the chart's source at version 0.35.3"}.run(t)
	step{line: "migrate --merge -w flux-chartref/release.yaml flux-chartref/source.yaml --to vcluster@0.35"}.run(t)
	step{line: "lint --strict flux-chartref", stdout: "for vcluster 0.35.3"}.run(t)
}

func TestMigrateRefusesToWriteAWrongResult(t *testing.T) {
	inCopyOfValues(t)
	const down, snapshots = " --from vcluster@0.30.4 --to vcluster@0.19.10", " --from vcluster@0.35 --to vcluster@0.36"
	for _, test := range []struct{ file, flags, refusal, remedy string }{
		{"migrate-foreign.yaml", " --to vcluster@0.36 --force", "none of its keys is vCluster's", ""},
		{"argo-parameters.yaml", " --to vcluster@0.36 --root nowhere", "nowhere is no directory", ""},
		{"terraform/main.tf", " --to vcluster@0.36", "is not YAML", ""},
		{"migrate-down-datastore.yaml", down, "nothing was written…another datastore…--force", down + " --force"},
		{"message-snapshots.yaml", snapshots + " --strict", "nothing was written: --strict", snapshots},
	} {
		before, line := textOf(t, test.file), "migrate --write "+test.file
		step{line: line + test.flags, code: exitFailure, stderr: test.refusal}.run(t)
		if textOf(t, test.file) != before {
			t.Errorf("%s was written", test.file)
		}
		if test.remedy == "" {
			continue
		}
		step{line: line + test.remedy}.run(t)
		if textOf(t, test.file) == before {
			t.Errorf("%s was not written with%s", test.file, test.remedy)
		}
	}
}

func TestMigrateReportsAsJSON(t *testing.T) {
	const values = "fullnameOverride: a\nvcluster: {extraArgs: ['--datastore-endpoint=mysql://me:s3cret@tcp(db:3306)/a?p=s3cret']}\n"
	stdout, stderr := step{line: "migrate - --from vcluster@0.19.10 --to vcluster@0.21 -o json", stdin: values}.run(t)
	var got struct {
		migrate.Report
		Files []struct{ Content string }
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || stderr != "" || len(got.Files) != 1 || !strings.Contains(got.Files[0].Content, "dataSource") {
		t.Fatalf("got %v\n%s%s", err, stdout, stderr)
	}
	before := migrate.ControlPlane{
		Datastore: "external database", DatastoreAddress: "mysql://tcp(db:3306)/a", Claim: &migrate.Claim{Name: "data", Size: "5Gi"}, Workload: "StatefulSet", Replicas: "1",
		Distro: "k3s", Kubernetes: "1.29", Image: "ghcr.io/loft-sh/vcluster", StorageSync: []string{"claims"}, SnapshotSync: "off",
	}
	after := before
	after.Kubernetes, after.Image = "1.31", "ghcr.io/loft-sh/vcluster-pro"
	want := migrate.Report{
		Upgrades: []migrate.Upgrade{{
			File: "<stdin>", From: "0.19.10", To: "0.21", Before: before, After: after,
			Through: []migrate.Stop{{Version: "0.20.6", Reason: "the values change to the new layout"}},
			Cautions: []string{
				"Kubernetes goes from 1.29 to 1.31, and can only go up, one minor version at a time: pin the distro's image tag to take it in steps",
				"the image becomes vcluster-pro; for the open-source build, set controlPlane.statefulSet.image.repository to loft-sh/vcluster-oss",
			},
		}},
		Dropped: []migrate.Key{{File: "<stdin>", Line: 1, Path: "fullnameOverride", Reason: "it was removed in 0.20"}},
	}
	if diff := cmp.Diff(want, got.Report); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestInjectWritesWhereTheValuesAre(t *testing.T) {
	inCopyOfValues(t)
	step{line: "inject -w --image x/y:1 flux-valuesfrom.yaml"}.run(t)
	configMap, _, _ := strings.Cut(textOf(t, "flux-valuesfrom.yaml"), "\n---\n")
	if !holdsInOrder(configMap, "name: shipper…name: volbridge…VOLBRIDGE_SETTINGS…persistentVolumes: enabled: true…persistentVolumes: enabled: false") {
		t.Errorf("the ConfigMap is now\n%s", configMap)
	}
	step{line: "lint --strict flux-valuesfrom.yaml"}.run(t)

	for _, name := range []string{
		"skip-applicationset.yaml", "skip-platform-instance.yaml", "skip-capi.yaml", "skip-crossplane.yaml", "skip-kustomize/kustomization.yaml", "helmfile/helmfile.yaml",
	} {
		mended := strings.ReplaceAll(textOf(t, name), "persistentVolume:", "persistentVolumes:")
		injected, _ := step{line: "inject - --image x/y:1", stdin: mended, stdout: "name: volbridge"}.run(t)
		step{line: "lint - --strict", stdin: injected}.run(t)
		older, _ := step{line: "migrate - --strict --to vcluster@0.29", stdin: injected, stdout: "0.29.3…settings-for-chart"}.run(t)
		step{line: "lint - --strict", stdin: older, stdout: "for vcluster 0.29.3"}.run(t)
	}
	step{
		line: "inject - --for vcluster@0.36", stdin: "sync:\n  toHost:\n    persistentVolumeClaims:\n      enabled: ${CLAIMS}\n",
		code: exitFailure, stderr: "is a variable",
	}.run(t)
}
