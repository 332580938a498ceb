package charts_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/inject"
)

// helm gives values on standard input, and the one required value unless they have it.
func helm(t *testing.T, values string, args ...string) (string, error) {
	t.Helper()
	dir := os.Getenv("HELM_BIN")
	if dir == "" {
		t.Fatal("HELM_BIN is not set: go through make, or run: export HELM_BIN=$(e2e/tools/install.sh helm)")
	}
	if !strings.Contains(values, "secretName") {
		args = append(args, "--set", "virtualKubeconfig.secretName=vc-dev")
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "helm"), append(args, "volbridge", "--namespace", "team-a", "--values", "-")...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(values), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s%s", err, out, &stderr)
	}
	return string(out), nil
}

// rendered is the chart's objects, by kind.
type rendered struct {
	t      *testing.T
	byKind map[string][]byte
}

func render(t *testing.T, values string) rendered {
	t.Helper()
	out, err := helm(t, values, "template", "storage")
	must(t, err)
	r := rendered{t, map[string][]byte{}}
	for text := range strings.SplitSeq(out, "\n---\n") {
		r.byKind[parse[metav1.TypeMeta](t, []byte(text)).Kind] = []byte(text)
	}
	return r
}

func (r rendered) pod() corev1.PodTemplateSpec {
	var deployment appsv1.Deployment
	must(r.t, yaml.UnmarshalStrict(r.byKind["Deployment"], &deployment))
	return deployment.Spec.Template
}

func (r rendered) variable(name string) string {
	for _, variable := range r.pod().Spec.Containers[0].Env {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

func (r rendered) rules(kind string) []rbacv1.PolicyRule {
	return parse[rbacv1.Role](r.t, r.byKind[kind]).Rules
}

const everything = `
replicas: 2
image: {repository: registry.example.com/volbridge, tag: "1", digest: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
imagePullSecrets: [{name: pull}]
extraEnv: [{name: GOMAXPROCS, value: "2"}]
podLabels: {team: a, app.kubernetes.io/name: other}
podAnnotations: {note: "yes"}
nodeSelector: {pool: system}
tolerations: [{operator: Exists}]
affinity: {nodeAffinity: {}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
priorityClassName: high
podDisruptionBudget: {enabled: true, maxUnavailable: 50%}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
prometheusRule: {enabled: true, labels: {release: monitoring}}
`

func TestHelmLint(t *testing.T) {
	for _, values := range []string{"", everything} {
		_, err := helm(t, values, "lint", "--strict")
		must(t, err)
	}
}

func TestDeploymentValuesReachThePod(t *testing.T) {
	r := render(t, everything)
	pod := r.pod()
	got := []any{
		pod.Labels["team"], pod.Labels["app.kubernetes.io/name"], pod.Annotations["note"], pod.Spec.NodeSelector["pool"], pod.Spec.PriorityClassName,
		len(pod.Spec.ImagePullSecrets), len(pod.Spec.Tolerations), len(pod.Spec.TopologySpreadConstraints), pod.Spec.Affinity != nil,
		r.variable("GOMAXPROCS"), pod.Spec.Containers[0].Image,
	}
	want := []any{"a", "volbridge", "yes", "system", "high", 1, 1, 1, true, "2", "registry.example.com/volbridge:1@sha256:" + strings.Repeat("0", 64)}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the pod (-want +got):\n%s", diff)
	}
	for _, kind := range []string{"PodDisruptionBudget", "Service", "ServiceMonitor", "PrometheusRule"} {
		if r.byKind[kind] == nil {
			t.Errorf("there is no %s", kind)
		}
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		`virtualKubeconfig: {secretName: ""}`:                                 "virtualKubeconfig.secretName is required",
		`sync: {toHost: {persistentVolume: {enabled: true}}}`:                 "persistentVolume",
		`sync: {persistentvolumes: {enabled: true}}`:                          "persistentvolumes",
		`sync: {fromHost: {storageClasses: {enabled: maybe}}}`:                "storageClasses",
		`sync: {fromHost: {events: null}}`:                                    "sync.fromHost.events.enabled must not be null",
		`replica: 2`:                                                          "replica",
		`naming: same`:                                                        "cannot serve a vCluster",
		`prometheusRule: {enabled: true}`:                                     "needs serviceMonitor.enabled",
		`serviceAccount: {create: false}`:                                     "serviceAccount.name is required",
		`{vcluster: {enabled: true}, virtualKubeconfig: {secretName: admin}}`: "name is required",
		`{rbac: {clusterRole: {enabled: false}}, sync: {toHost: {storageClasses: {enabled: true}}}}`: "sync.toHost.storageClasses.enabled needs rights on storageclasses",
	} {
		if _, err := helm(t, values, "template", "storage"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want an error that says %q, got: %v", values, want, err)
		}
	}
}

func TestTheSecretsNameTellsAVCluster(t *testing.T) {
	for values, want := range map[string][]any{
		`virtualKubeconfig: {secretName: vc-dev}`:                               {"dev", "https://dev.team-a", true},
		`virtualKubeconfig: {secretName: vc-dev, server: "https://other"}`:      {"dev", "https://other", true},
		`virtualKubeconfig: {secretName: admin}`:                                {"storage", "", false},
		`{virtualKubeconfig: {secretName: vc-dev}, vcluster: {enabled: false}}`: {"storage", "", false},
	} {
		r := render(t, values)
		hasAdmission := strings.Contains(strings.Join(r.pod().Spec.Containers[0].Args, " "), "--admission-addr")
		if diff := cmp.Diff(want, []any{r.variable("VOLBRIDGE_NAME"), r.variable("VOLBRIDGE_VIRTUAL_SERVER"), hasAdmission}); diff != "" {
			t.Errorf("%s: name, server and admission (-want +got):\n%s", values, diff)
		}
	}
}

// Settings that are in the pod's template roll it when they change.
func TestSettingsAreInThePodAsText(t *testing.T) {
	got := render(t, `policy: {allowedHostPaths: ["/data/$(POD_IP)/{{ .Release.Name }}"]}`).variable("VOLBRIDGE_SETTINGS")
	if want := "/data/$$(POD_IP)/{{ .Release.Name }}"; !strings.Contains(got, want) {
		t.Errorf("want %s in:\n%s", want, got)
	}
}

func TestSmallestSettingsNeedARoleAlone(t *testing.T) {
	for _, values := range []string{`sync: {fromHost: {storageClasses: {enabled: false}}}`, `rbac: {clusterRole: {enabled: false}}`} {
		if r := render(t, values); r.byKind["ClusterRole"] != nil || r.byKind["ClusterRoleBinding"] != nil || len(r.rules("Role")) == 0 {
			t.Errorf("%s gives %v and %v", values, r.rules("Role"), r.rules("ClusterRole"))
		}
	}
	if bytes.Contains(read(t, "volbridge/rights.yaml"), []byte("*")) {
		t.Error("the rights have a wildcard")
	}
}

// Both read one table. This holds their two readers together, for each switch that the table names.
func TestChartAndInjectGrantTheSameRights(t *testing.T) {
	cases := map[string]bool{"": true}
	type row struct {
		Setting  string
		IsPeriod bool
	}
	for _, row := range parse[[]row](t, read(t, "volbridge/rights.yaml")) {
		values := []string{"true", "false"}
		if row.IsPeriod {
			values = []string{"72h", "0h0m"}
		}
		for _, value := range values {
			if keys := strings.Split(row.Setting, "."); row.Setting != "" {
				cases[strings.Join(keys, ": {")+": "+value+strings.Repeat("}", len(keys)-1)] = true
			}
		}
	}
	cases["sync: {toHost: {persistentVolumeClaims: {enabled: false}, persistentVolumes: {enabled: true}}}"] = true
	release, err := catalog.ParseTarget("vcluster@0.36")
	must(t, err)
	for settings := range cases {
		for _, mode := range []string{"auto", "true", "false"} {
			t.Run(settings+","+mode, func(t *testing.T) {
				t.Parallel()
				file, rbac := filepath.Join(t.TempDir(), "settings.yaml"), "rbac: {clusterRole: {enabled: "+mode+"}}"
				must(t, os.WriteFile(file, []byte("apiVersion: volbridge/v1\n"+settings), 0o600))
				injected, injectErr := inject.Inject("-", []byte(rbac), inject.Options{For: release, SettingsFiles: []string{file}})
				values := settings + "\n" + rbac + "\nvcluster: {enabled: false}" // That adds a rule which no sidecar needs.
				if injectErr != nil {
					if _, err := helm(t, values, "template", "storage"); err == nil || mode != "false" {
						t.Fatalf("inject says %v, and the chart %v", injectErr, err)
					}
					return
				}
				type role struct{ ExtraRules []rbacv1.PolicyRule }
				got := parse[struct {
					RBAC struct{ Role, ClusterRole role }
				}](t, injected.Data).RBAC
				r := render(t, values)
				if diff := cmp.Diff([]role{{r.rules("Role")}, {r.rules("ClusterRole")}}, []role{got.Role, got.ClusterRole}, cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("the Role and the ClusterRole (-chart +inject):\n%s", diff)
				}
			})
		}
	}
}

func TestTheChartTakesWhatInjectPrintsForAnOldRelease(t *testing.T) {
	release, err := catalog.ParseTarget("vcluster@0.19.5")
	must(t, err)
	result, err := inject.Inject("-", []byte("sync: {persistentvolumes: {enabled: true}}"), inject.Options{For: release, Image: "registry.example.com:5000/volbridge:1"})
	must(t, err)
	_, values, _ := strings.Cut(strings.TrimSuffix(result.ChartCommand, "EOF\n"), "<<'EOF'\n")
	r := render(t, values)
	settings := parse[config.Settings](t, []byte(r.variable("VOLBRIDGE_SETTINGS")))
	if image := r.pod().Spec.Containers[0].Image; image != "registry.example.com:5000/volbridge:1" || !settings.Sync.ToHost.PersistentVolumes.Enabled {
		t.Errorf("got the image %s and %+v", image, settings)
	}
}

func TestSidecarMonitorRunsNoSyncer(t *testing.T) {
	r := render(t, `{virtualKubeconfig: {secretName: ""}, sidecarMonitor: {enabled: true}, prometheusRule: {enabled: true}}`)
	if diff := cmp.Diff([]string{"PodMonitor", "PrometheusRule"}, slices.Sorted(maps.Keys(r.byKind))); diff != "" {
		t.Errorf("the kinds (-want +got):\n%s", diff)
	}
	// The Prometheus Operator names a PodMonitor's job after it.
	rules := string(r.byKind["PrometheusRule"])
	if alerts := strings.Count(rules, "alert:"); alerts < 5 || strings.Count(rules, "by (namespace, tenant") != alerts || !strings.Contains(rules, `job="team-a/storage-volbridge"`) {
		t.Errorf("the alerts are not by tenant:\n%s", rules)
	}
	parse[metav1.PartialObjectMetadata](t, r.byKind["PodMonitor"])
}

func TestWebhookPort(t *testing.T) {
	if args := render(t, "vcluster: {webhookPort: 8443}").pod().Spec.Containers[0].Args; !slices.Contains(args, "--admission-addr=[$(POD_IP)]:8443") {
		t.Errorf("got %v", args)
	}
}
