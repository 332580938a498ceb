package charts_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	hostValues   = "virtualKubeconfig: {secretName: ''}\n"
	hostMonitors = "serviceMonitor: {enabled: true}\nprometheusRule: {enabled: true}\n"
)

func TestHostControllersObjects(t *testing.T) {
	always := []string{"ClusterRole", "ClusterRoleBinding", "Deployment", "Role", "RoleBinding", "ServiceAccount"}
	for host, more := range map[string][]string{
		"{enabled: true, fence: {enabled: true}}":                               {"ConfigMap", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"},
		"{enabled: true, fence: {enabled: false}, dashboard: {enabled: false}}": nil,
	} {
		_, err := helm(t, hostValues+"host: "+host, "lint", "--strict")
		must(t, err)
		r := render(t, hostValues+"host: "+host)
		delete(r.byKind, "")
		if diff := cmp.Diff(slices.Sorted(slices.Values(slices.Concat(always, more))), slices.Sorted(maps.Keys(r.byKind))); diff != "" {
			t.Errorf("%s: the kinds (-want +got):\n%s", host, diff)
		}
	}
}

func TestHostControllersPodHasNoWayIntoATenant(t *testing.T) {
	pod := render(t, hostValues+"host: {enabled: true, keepFor: 48h}").pod().Spec
	args := pod.Containers[0].Args
	if args[0] != "host" || !slices.Contains(args, "--keep-for=48h") || !slices.Contains(args, "--leader-elect") || len(pod.Volumes) > 0 {
		t.Errorf("got the arguments %v and the volumes %v", args, pod.Volumes)
	}
}

func TestByHostLeavesOutTheRightToPatchVolumes(t *testing.T) {
	for byHost, want := range map[string]bool{"false": true, "true": false} {
		patches := false
		for _, rule := range render(t, "policy: {keepDeleted: {for: 72h, byHost: "+byHost+"}}").rules("ClusterRole") {
			patches = patches || slices.Contains(rule.Resources, "persistentvolumes") && slices.Contains(rule.Verbs, "patch")
		}
		if patches != want {
			t.Errorf("with byHost: %s, the syncer may patch PVs: %t", byHost, patches)
		}
	}
}

func TestBadHostValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		hostValues + "host: {enabled: true, keepFor: 7d}":              "keepFor",
		hostValues + "host: {enabled: true, keepfor: 1h}":              "keepfor",
		"host: {enabled: true}\nvirtualKubeconfig: {secretName: vc-a}": "host.enabled",
	} {
		if _, err := helm(t, values, "template", "storage"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want an error that says %q, got: %v", values, want, err)
		}
	}
}
