package migrate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/migrate"
)

func plain(t *testing.T, text string) any {
	t.Helper()
	file, err := yamltree.Parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return yamltree.Merge(file.Documents...).Plain()
}

// Rows that are not about changed defaults start from 0.20 or later, so that none are added.
func TestValues(t *testing.T) {
	const ordered = "statefulSet: {scheduling: {podManagementPolicy: OrderedReady}}"
	for name, test := range map[string]struct{ from, to, input, want, note string }{
		"the distro is written out": {
			"", "0.20", "sync: {persistentvolumes: {enabled: true}}",
			"sync: {toHost: {persistentVolumes: {enabled: true}}}\ncontrolPlane: {distro: {k3s: {enabled: true}}, " + ordered + "}", "changed the default distro",
		},
		"k8s keeps its etcd": {
			"", "0.25", "api: {image: 'registry.k8s.io/kube-apiserver:v1.29.0'}",
			"controlPlane: {distro: {k8s: {enabled: true, image: {tag: v1.29.0}}}, backingStore: {etcd: {deploy: {enabled: true}}}, " + ordered + "}", "another repository",
		},
		"k3s ends":           {"0.19", "0.33", "{}", "controlPlane: {distro: {k8s: {enabled: true}}, " + ordered + "}", "the k3s distro ended with 0.32"},
		"a file that fits":   {"", "0.30", "serviceCIDR: a", "serviceCIDR: a", ""},
		"down":               {"", "0.19.5", "sync: {fromHost: {storageClasses: {enabled: true}, csiNodes: {enabled: auto}}}", "sync: {hoststorageclasses: {enabled: true}}", "auto came with 0.20"},
		"the old key wins":   {"0.20", "0.20", "storage: {size: 1Gi}\nsyncer: {storage: {size: 2Gi}}", "controlPlane: {statefulSet: {persistence: {volumeClaim: {size: 1Gi}}}}", "syncer.storage.size is left"},
		"the target's wins":  {"0.20", "0.20", "sync: {pods: {enabled: true}, toHost: {pods: {enabled: false}}}", "sync: {toHost: {pods: {enabled: false}}}", "already has another value"},
		"lists are appended": {"0.20", "0.20", "volumes: [{a: 1}]\nsyncer: {volumes: [{b: 2}]}", "controlPlane: {statefulSet: {persistence: {addVolumes: [{a: 1}, {b: 2}]}}}", ""},
		"a policy that never deleted does not start to": {"0.20", "0.20", "etcd: {autoDeletePersistentVolumeClaims: true}", "{}", "never had an effect"},
		"an empty value stays out of a spec":            {"0.20", "0.20", `service: {type: ClusterIP, loadBalancerClass: ""}`, "controlPlane: {service: {spec: {type: ClusterIP}}}", "asks for nothing"},
		"retention":                                     {"0.20", "0.20", "autoDeletePersistentVolumeClaims: true", "controlPlane: {statefulSet: {persistence: {volumeClaim: {retentionPolicy: Delete}}}}", ""},
		"flags": {
			"0.20", "0.20", "syncer: {extraArgs: [--tls-san, 'a,b', --node-selector=k=v, --disable-fake-kubelets, --lease-duration=30, --what]}",
			"controlPlane: {proxy: {extraSANs: [a, b]}, statefulSet: {highAvailability: {leaseDuration: 30}}}\n" +
				"sync: {fromHost: {nodes: {enabled: true, selector: {labels: {k: v}}}}}\nnetworking: {advanced: {proxyKubelets: {byHostname: false, byIP: false}}}",
			"syncer.extraArgs[5] is left",
		},
		"flags, down":       {"", "0.19", "controlPlane: {proxy: {extraSANs: [a, b]}}\nexportKubeConfig: {additionalSecrets: [{name: s}]}", "syncer: {extraArgs: [--tls-san=a, --tls-san=b, --out-kube-config-secret=s]}", ""},
		"isolation on":      {"0.20", "0.20", "isolation: {enabled: true, limitRange: {enabled: false}}", "policies: {networkPolicy: {enabled: true}, resourceQuota: {enabled: true}, limitRange: {enabled: false}, podSecurityStandard: baseline}", ""},
		"isolation off":     {"0.20", "0.20", "isolation: {networkPolicy: {enabled: true}}", "{}", "isolation.enabled is not true"},
		"isolation, down":   {"", "0.19", "policies: {networkPolicy: {enabled: true}}", "isolation: {enabled: true, networkPolicy: {enabled: true}, resourceQuota: {enabled: false}, limitRange: {enabled: false}, podSecurityStandard: privileged}", ""},
		"sleep stays off":   {"", "0.32", "sleepMode: {enabled: false, autoSleep: {schedule: a}}", "{}", "sleepMode.enabled is not true"},
		"sleep, down":       {"", "0.24", "sleep: {auto: {afterInactivity: 1h}}", "sleepMode: {enabled: true, autoSleep: {afterInactivity: 1h}}", ""},
		"seconds":           {"", "0.32", "external: {platform: {autoDelete: {afterInactivity: 60}}}", "deletion: {auto: {afterInactivity: 60s}}", ""},
		"metrics":           {"0.20", "0.20", "proxy: {metricsServer: {pods: {enabled: true}}}", "integrations: {metricsServer: {enabled: true, pods: true, nodes: false}}", ""},
		"inverted":          {"0.20", "0.20", `telemetry: {disabled: "true"}`, "telemetry: {enabled: false}", ""},
		"a secret's name":   {"0.32", "0.32", "proLicenseSecret: ns/name", "platform: {apiKey: {secretName: name, namespace: ns}}", ""},
		"in free-form keys": {"0.20", "0.20", "proLicenseSecret: name", "external: {platform: {apiKey: {secretName: name}}}", ""},
		"and back":          {"", "0.19", "platform: {apiKey: {secretName: name, namespace: ns}}", "proLicenseSecret: ns/name", ""},
		"an image, down":    {"", "0.19", "controlPlane: {distro: {k3s: {image: {tag: v1}}}}", "vcluster: {image: 'rancher/k3s:v1'}", ""},
		"text to keys":      {"0.20", "0.20", `sync: {generic: {config: "version: v1beta1"}}`, "experimental: {genericSync: {version: v1beta1}}", ""},
		"keys to text":      {"", "0.19", "experimental: {genericSync: {version: v1, export: [{kind: A}]}}", `sync: {generic: {config: "version: v1\nexport:\n  - kind: A\n"}}`, ""},
		"loose types":       {"0.20", "0.20", `{replicas: "1", labels: {a: 1}}`, `controlPlane: {statefulSet: {highAvailability: {replicas: 1}, labels: {a: "1"}}}`, "is now written as"},
		"pools":             {"", "0.30", "privateNodes: {autoNodes: {static: [{name: a, provider: p}], dynamic: [{name: b, provider: p}]}}", "privateNodes: {autoNodes: [{provider: p, static: [{name: a}], dynamic: [{name: b}]}]}", ""},
		"pools, down":       {"", "0.29", "privateNodes: {autoNodes: [{provider: p, static: [{name: a}]}]}", "privateNodes: {autoNodes: {static: [{name: a, provider: p}]}}", ""},
		"snapshots split":   {"", "0.21", "sync: {toHost: {volumeSnapshots: {enabled: true}}}", "sync: {toHost: {volumeSnapshots: {enabled: true}, volumeSnapshotContents: {enabled: true}}, fromHost: {volumeSnapshotClasses: {enabled: true}}}", "each have a switch"},
		"several documents": {"0.20", "0.20", "sync: {ingresses: {enabled: true}}\n---\nsync: {ingressclasses: {enabled: false}}", "sync: {toHost: {ingresses: {enabled: true}}, fromHost: {ingressClasses: {enabled: false}}}", ""},
		"to ours":           {"", "volbridge/v1", "sync: {storageclasses: {enabled: true}, hoststorageclasses: {enabled: true}, pods: {enabled: true}}", "apiVersion: volbridge/v1\nsync: {toHost: {storageClasses: {enabled: true}}, fromHost: {storageClasses: {enabled: true}}}", "sync.pods is left"},
		"from ours":         {"", "0.19", "apiVersion: volbridge/v1\nnaming: same\nsync: {toHost: {storageClasses: {enabled: true}}, fromHost: {storageClasses: {enabled: true}}}", "sync: {storageclasses: {enabled: true}}", "synced both ways"},
	} {
		t.Run(name, func(t *testing.T) {
			options := migrate.Options{To: parseTarget(t, test.to)}
			if test.from != "" {
				options.From = parseTarget(t, test.from)
			}
			result := checkPromises(t, []byte(test.input), options)
			if diff := cmp.Diff(plain(t, test.want), plain(t, string(result.Data))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if notes := strings.Join(result.Notes, "\n"); !strings.Contains(notes, test.note) {
				t.Errorf("the notes lack %q:\n%s", test.note, notes)
			}
		})
	}
}

func TestText(t *testing.T) {
	const before = `# Team A

sync:
  # for static volumes
  toHost:
    persistentVolumes:
      enabled: yes # reviewed
  fromHost:
    secrets: {enabled: true}

serviceCIDR: "10.0.0.0/16"
`
	const after = `# Team A

sync:
  # for static volumes
  persistentvolumes:
    enabled: yes # reviewed

serviceCIDR: "10.0.0.0/16"
# Not carried to vcluster@0.19.5: this release has no equivalent
# sync.fromHost.secrets: {enabled: true}
`
	for name, wrap := range map[string]func(version, values string) string{
		"bare": func(_, values string) string { return values }, "Flux": helmRelease, "Argo CD": application,
	} {
		got := checkPromises(t, []byte(wrap("0.19.0", before)), migrate.Options{To: parseTarget(t, "vcluster@0.19.5")})
		if diff := cmp.Diff(wrap("0.19.5", after), string(got.Data)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWrapperFollowsAcrossTheLayouts(t *testing.T) {
	old := strings.Replace(helmRelease("0.19.5", "etcd: {replicas: 3}\n"), "chart: vcluster", "chart: vcluster-k8s", 1)
	up := checkPromises(t, []byte(old), migrate.Options{To: parseTarget(t, "vcluster@0.22")})
	down := checkPromises(t, up.Data, migrate.Options{To: parseTarget(t, "vcluster@0.19.5")})
	if !strings.Contains(string(up.Data), "chart: vcluster\n      version: 0.22.6\n") {
		t.Errorf("up gave\n%s", up.Data)
	}
	if diff := cmp.Diff(plain(t, old), plain(t, string(down.Data))); diff != "" {
		t.Errorf("there and back (-want +got):\n%s", diff)
	}
}

func TestParentChart(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("dependencies: [{name: vcluster, alias: tenant, version: 0.25.0}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	input := "own: 1\ntenant:\n  sleepMode: {enabled: true, timeZone: UTC}\n"
	result, err := convertOne(filepath.Join(dir, "values.yaml"), []byte(input), migrate.Options{To: parseTarget(t, "vcluster@0.32.1")})
	if err != nil || !strings.HasPrefix(string(result.Data), "own: 1\ntenant:\n  sleep:\n    auto:\n      timezone: UTC\n") ||
		!strings.Contains(result.Notes[0], "Chart.yaml to 0.32.1") {
		t.Errorf("got %v %q\n%s", err, result.Notes, result.Data)
	}
}

func TestAGuessedParentIsNotEmptied(t *testing.T) {
	_, err := convertOne("-", []byte("vcluster: {sync: {other: 1}}"), migrate.Options{To: parseTarget(t, "vcluster@0.30")})
	if err == nil || !strings.Contains(err.Error(), "Chart.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for input, want := range map[string]string{
		"a:\n\tb: 1":                          "<stdin>:2:1: a tab",
		"|+\n":                                "values must be a map",
		"- a":                                 "values must be a map",
		"apiVersion: v1\nkind: Pod":           "has no volbridge settings",
		application("0.19.5", "a: {{ b }}\n"): "<stdin>:9:12: {{ }}",
		helmRelease("0.19.5", "{}\n") + "---\n" + helmRelease("0.19.5", "{}\n"): "2 installations",
	} {
		if _, err := convertOne("-", []byte(input), migrate.Options{To: parseTarget(t, "volbridge/v1")}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", input, err, want)
		}
	}
}

// converted is the result for a single file.
type converted struct {
	migrate.Result
	Data []byte
}

func convertOne(name string, data []byte, options migrate.Options) (converted, error) {
	result, err := migrate.Convert([]migrate.File{{Name: name, Data: data}}, options)
	if err != nil {
		return converted{}, err
	}
	return converted{result, result.Files[0].Data}, nil
}
