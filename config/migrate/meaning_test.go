package migrate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/migrate"
)

func between(t *testing.T, from, to string) migrate.Options {
	return migrate.Options{From: parseTarget(t, from), To: parseTarget(t, to)}
}

const (
	endpoint = "vcluster:\n  env:\n  - name: K3S_DATASTORE_ENDPOINT\n    "
	onK3s    = "controlPlane:\n  distro: {k3s: {enabled: true}}\n"
	database = "  backingStore: {database: {external: {enabled: true, dataSource: 'mysql://a', caFile: /ca}}}\n"
)

func TestHazards(t *testing.T) {
	for name, test := range map[string]struct{ from, to, input, want string }{
		"k3s moves to k8s":                {"0.19", "0.36", "{}", ""},
		"k0s does not":                    {"0.25", "0.26", "controlPlane: {distro: {k0s: {enabled: true}}}", "k8s does not take over the data of k0s"},
		"etcd that never ran":             {"0.19", "0.20", "embeddedEtcd: {enabled: true}", "embedded etcd in place of embedded database"},
		"etcd that did":                   {"0.19", "0.20", "embeddedEtcd: {enabled: true}\npro: true", ""},
		"no embedded etcd there":          {"0.19", "0.16", "embeddedEtcd: {enabled: true}\npro: true", "embedded database in place of embedded etcd"},
		"a Secret stays with k3s":         {"0.19", "0.32", endpoint + "valueFrom: {secretKeyRef: {name: a, key: b}}", ""},
		"and is lost without it":          {"0.19", "0.33", endpoint + "valueFrom: {secretKeyRef: {name: a, key: b}}", "embedded database in place of external database"},
		"the kubelet's variable":          {"0.19", "0.33", endpoint + "value: mysql://a:$(PASSWORD)@b", "in place of external database"},
		"the old k8s chart has only etcd": {"0.30", "0.19", "controlPlane:\n" + database, "deployed etcd in place of external database"},
		"a Deployment has no claim":       {"0.17", "0.16", "enableHA: true", `lose the claim "data"`},
		"a variable picks the store":      {"0.19", "0.20", "etcd: {replicas: 1}\npro: true\nembeddedEtcd:\n  enabled: ${A}", "if ${A}, else embedded database in place of embedded etcd if ${A}, else deployed etcd"},
		"and goes on doing so":            {"0.19", "0.20", "pro: true\nembeddedEtcd:\n  enabled: ${A}", ""},
		"a variable cannot be inverted":   {"0.19", "0.20", "telemetry:\n  disabled: ${A}", "lose telemetry.disabled"},
		"or split":                        {"0.19", "0.20", "vcluster:\n  image: ${IMAGE:=a/b:c}", "lose vcluster.image"},
		"but can be a tag":                {"0.19", "0.20", "vcluster:\n  image: rancher/k3s:${TAG:=v1}", ""},
		"or switch a section":             {"0.31", "0.32", "sleepMode:\n  enabled: ${A}", "lose sleepMode.enabled"},
	} {
		t.Run(name, func(t *testing.T) {
			hazards := strings.Join(checkPromises(t, []byte(test.input), between(t, test.from, test.to)).Report.Hazards, "\n")
			if !strings.Contains(hazards, test.want) || test.want == "" && hazards != "" {
				t.Errorf("got %q, want %q", hazards, test.want)
			}
		})
	}
}

func TestWhatIsCarried(t *testing.T) {
	const claim = "  statefulSet: {persistence: {volumeClaim: {enabled: true}}}\n"
	for name, test := range map[string]struct{ from, to, input, want string }{
		"a database, past k3s's end": {
			"0.32", "0.33", "controlPlane: {distro: {k3s: {enabled: true, env: [{name: K3S_DATASTORE_ENDPOINT, value: 'mysql://a'}], extraArgs: [--datastore-cafile=/ca]}}}",
			"controlPlane:\n" + database + claim,
		},
		"a database, down": {"0.30", "0.19", onK3s + database, "vcluster: {env: [{name: K3S_DATASTORE_ENDPOINT, value: 'mysql://a'}, {name: K3S_DATASTORE_CAFILE, value: /ca}]}"},
		"two containers' resources": {
			"0.16", "0.17", "vcluster: {resources: {limits: {memory: 2Gi, cpu: 1}}}\nsyncer: {resources: {limits: {memory: 512Mi}}}", "syncer: {resources: {limits: {memory: 2560Mi, cpu: 1}}}",
		},
		"the data mount, down": {"0.17", "0.16", "vcluster: {volumeMounts: [{name: a, mountPath: /a}]}", "vcluster: {volumeMounts: [{name: a, mountPath: /a}, {name: data, mountPath: /data}]}"},
		"the data mount, up":   {"0.16", "0.17", "vcluster: {volumeMounts: [{name: data, mountPath: /data}]}", "vcluster: {volumeMounts: []}"},
		"the mark for our chart": {
			"0.25", "0.19", "controlPlane: {statefulSet: {pods: {annotations: {volbridge.io/settings-for-chart: 'apiVersion: volbridge/v1'}}}}\nsync: {toHost: {persistentVolumeClaims: {enabled: false}}}",
			"podAnnotations: {volbridge.io/settings-for-chart: 'apiVersion: volbridge/v1'}\nsync: {persistentvolumeclaims: {enabled: false}}",
		},
		"replicas whose store may be elsewhere": {"0.30", "0.30", "controlPlane: {statefulSet: {highAvailability: {replicas: 3}}}", "controlPlane: {statefulSet: {highAvailability: {replicas: 3}}}"},
		"what a variable implies": {
			"0.20", "0.21", "sync:\n  ingresses:\n    enabled: ${A}\n  volumesnapshots:\n    enabled: ${B}",
			"sync: {toHost: {ingresses: &a {enabled: '${A}'}, volumeSnapshots: &b {enabled: '${B}'}, volumeSnapshotContents: *b}, fromHost: {ingressClasses: *a, volumeSnapshotClasses: *b}}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := checkPromises(t, []byte(test.input), between(t, test.from, test.to))
			if diff := cmp.Diff(plain(t, test.want), plain(t, string(result.Data))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if strings.Contains(string(result.Data), `"${`) {
				t.Errorf("a variable got quotes, and is now a string:\n%s", result.Data)
			}
		})
	}
}

func TestOnlyKeysThatWereWrittenAreDropped(t *testing.T) {
	report := checkPromises(t, []byte("k3sToken: a\nsync: {volumesnapshots: {enabled: true}}\nreplicas: many"), between(t, "0.19", "0.36")).Report
	var got []string
	for _, key := range report.Dropped {
		got = append(got, fmt.Sprint(key.Line, " ", key.Path))
	}
	if want := []string{"1 k3sToken", "2 sync.volumesnapshots.enabled", "3 replicas"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParameters(t *testing.T) {
	const head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    chart: vcluster\n    targetRevision: 0.20.0\n    helm:\n      parameters:\n"
	const before = `        # for the logs
        - name: storage.size
          value: 20Gi # measured
        - name: nameOverride
          value: a
        - name: telemetry.disabled
          value: "true"
        - name: labels.a\.b/c
          value: "1"
        - name: syncer.extraArgs[0]
          value: --tls-san=a
`
	const after = `        # for the logs
        - name: controlPlane.statefulSet.persistence.volumeClaim.size
          value: 20Gi # measured
        - name: telemetry.enabled
          value: "false"
        - name: "controlPlane.statefulSet.labels.a\\.b/c"
          value: "1"
          forceString: true
        - name: controlPlane.proxy.extraSANs[0]
          value: a
      # Not carried to vcluster@0.20: it was removed in 0.20
      # nameOverride: a
`
	result := checkPromises(t, []byte(head+before), migrate.Options{To: parseTarget(t, "0.20")})
	if diff := cmp.Diff(head+after, string(result.Data)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnApplicationSetKeepsItsTemplates(t *testing.T) {
	const input = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
spec:
  template:
    spec:
      source:
        chart: vcluster
        targetRevision: '{{version}}'
        helm:
          values: |
            pro: '{{pro}}'
          parameters:
            - name: isolation.enabled
              value: '{{isolate}}'
            - name: syncer.extraArgs[0]
              value: --tls-san={{host}}
`
	got := string(checkPromises(t, []byte(input), between(t, "0.19", "0.20")).Data)
	for _, want := range []string{"targetRevision: '{{version}}'", "policies.networkPolicy.enabled value: '{{isolate}}'", `extraSANs[0] value: "{{host}}"`} {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) || strings.Contains(got, "{{ }}") {
			t.Errorf("want %q, and no empty template, in\n%s", want, got)
		}
	}
}

func convertLayers(t fataler, options migrate.Options, layers ...string) (results []string) {
	var files []migrate.File
	for i, text := range layers {
		files = append(files, migrate.File{Name: fmt.Sprint(i, ".yaml"), Data: []byte(text)})
	}
	options.Merge = true
	result, err := migrate.Convert(files, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, strings.Join(layers, "---\n"))
	}
	for _, file := range result.Files {
		results = append(results, string(file.Data))
	}
	return results
}

func TestLayers(t *testing.T) {
	const ingresses = "sync: {toHost: {ingresses: {enabled: %t}}, fromHost: {ingressClasses: {enabled: %[1]t}}}"
	const volumes = "controlPlane: {statefulSet: {persistence: {addVolumes: %s}}}"
	for name, test := range map[string]struct{ base, overlay, wantBase, wantOverlay string }{
		"what a key implies stays in its layer": {
			"isolation: {enabled: false}", "isolation: {enabled: true, limitRange: {enabled: false}}",
			"{}", "policies: {networkPolicy: {enabled: true}, resourceQuota: {enabled: true}, limitRange: {enabled: false}, podSecurityStandard: baseline}",
		},
		"two lists become one": {"volumes: [{name: a}]", "syncer: {volumes: [{name: b}]}", fmt.Sprintf(volumes, "[{name: a}]"), fmt.Sprintf(volumes, "[{name: a}, {name: b}]")},
		"one list becomes two keys": {
			"syncer: {extraArgs: [--tls-san=a]}", "syncer: {extraArgs: [--kube-config-context-name=b]}",
			"controlPlane: {proxy: {extraSANs: [a]}}", "{exportKubeConfig: {context: b}, controlPlane: {proxy: {extraSANs: []}}}",
		},
		"a base keeps what it implies, if the overlay implies it too": {
			"sync: {ingresses: {enabled: true}}", "sync: {ingresses: {enabled: true}}", fmt.Sprintf(ingresses, true), fmt.Sprintf(ingresses, true),
		},
		"or no longer does": {
			"sync: {ingresses: {enabled: true}}", "sync: {ingresses: {enabled: false}}", fmt.Sprintf(ingresses, true), fmt.Sprintf(ingresses, false),
		},
	} {
		got := convertLayers(t, between(t, "0.20", "0.20"), test.base, test.overlay)
		if diff := cmp.Diff([]any{plain(t, test.wantBase), plain(t, test.wantOverlay)}, []any{plain(t, got[0]), plain(t, got[1])}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestLayersGiveTheControlPlaneOfTheirMerge(t *testing.T) {
	release := rapid.Map(rapid.IntRange(15, int(vcluster.Newest)), func(r int) shape.Release { return shape.Release(r) })
	rapid.Check(t, func(t *rapid.T) {
		from, to := release.Draw(t, "from"), release.Draw(t, "to")
		base, overlay := drawValues(t, vcluster.Keys(), from), drawValues(t, vcluster.Keys(), from)
		options := migrate.Options{From: parseTarget(t, from.String()), To: parseTarget(t, to.String())}
		describe := func(texts []string) vcluster.ControlPlane {
			file, err := yamltree.Parse("", []byte(strings.Join(texts, "---\n")))
			if err != nil {
				t.Fatal(err)
			}
			return vcluster.Chart{Release: to, Distro: vcluster.K3s}.Describe(yamltree.Merge(file.Documents...))
		}
		apart := convertLayers(t, options, yamltree.Format(base), yamltree.Format(overlay))
		whole := convertLayers(t, options, yamltree.Format(yamltree.Merge(base, overlay)))
		if diff := cmp.Diff(describe(whole), describe(apart)); diff != "" {
			t.Fatalf("(-whole +layers):\n%s\n%s", diff, strings.Join(apart, "---\n"))
		}
	})
}
