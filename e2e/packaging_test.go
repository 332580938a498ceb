package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Each way is installed with Helm, and the syncer then runs with the account and the settings of its pod.
func TestPackagedRightsAreEnough(t *testing.T) {
	t.Parallel()
	const (
		smallest = "rbac: {clusterRole: {enabled: false}}\n"
		largest  = `sync:
  toHost: {persistentVolumes: {enabled: true}, storageClasses: {enabled: true}, volumeSnapshots: {enabled: true}}
  fromHost: {csiDrivers: {enabled: true}, csiNodes: {enabled: true}, csiStorageCapacities: {enabled: true}}
`
		policy = "policy: {allowedHostPaths: [" + manifest.AllowedPath + "]}\n"
	)
	host := privateHost(t)
	checker{t}.must(host.EnableSnapshots(t.Context()))
	syncer := idleWorld(t, plain, host).syncer
	for _, test := range []struct {
		name    string
		setup   setup
		install func(w *world, values string) client.ObjectKey
		values  string
	}{
		{"chart,smallest", underRole, installChart, smallest},
		{"inject,smallest", underRole, installInjected, smallest},
		{"chart,default", plain, installChart, ""},
		{"inject,default", plain, installInjected, ""},
		{"inject,largest", volumeSync, installInjected, largest + policy},
		{"chart,largest", volumeSync | sameNames, installChart, largest + policy + "naming: same\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, test.setup, syncer)
			t.Cleanup(func() { w.report(syncer.Kill(), syncer.Log()) })
			logged := len(syncer.Log())
			w.startAsPodOf(test.install(w, test.values))

			dynamic := w.bind("data", manifest.OfClass(lab.DefaultClass))
			_, isStandIn := dynamic.Volume.Labels[standInLabel]
			w.must(same("the volume is a stand-in", isStandIn, test.setup.has(underRole)))
			w.tenant.remove(dynamic.Claim)
			w.awaitNothingLeft(dynamic)
			if test.setup.has(volumeSync) {
				class, volume, claim := w.staticManifests()
				w.tenant.create(class, volume, claim)
				static := w.awaitBound(claim)
				w.tenant.remove(claim, volume, class)
				w.host.awaitGone(static.HostClaim, static.HostVolume, classNamed(syncer.PrivateName(class.Name)))
				w.tenant.awaitGone(claim, volume, class)
			}
			w.stop()

			requests, err := w.host.Requests(syncer.HostIdentity.User)
			w.must(err)
			w.must(same("forbidden requests", slices.DeleteFunc(requests, func(r lab.Request) bool { return r.Code != http.StatusForbidden }), nil))
			w.must(same("it misses a right", strings.Contains(syncer.Log()[logged:], "an RBAC permission on the host is missing"), test.setup.has(underRole)))
		})
	}
}

func installChart(w *world, values string) client.ObjectKey {
	w.t.Helper()
	values += fmt.Sprintf("name: %s\nvirtualKubeconfig: {secretName: tenant}\n", w.syncer.Name)
	w.must(w.host.HelmInstall(w.t.Context(), "../charts/volbridge", w.syncer.HostNamespace, w.namespace, values))
	return client.ObjectKey{Namespace: w.syncer.HostNamespace, Name: w.namespace + "-volbridge"}
}

// installInjected uses a chart whose account has no rights but those that inject adds.
func installInjected(w *world, values string) client.ObjectKey {
	w.t.Helper()
	args := []string{"inject", "-", "--for", "vcluster@0.36"}
	if w.setup.has(volumeSync) {
		// vCluster's values cannot hold a policy, or classes both ways.
		args, values = append(args, w.settingsFlags("\n"+values)...), "sync: {}\n"
	}
	inject := exec.CommandContext(w.t.Context(), theSuite.binary, args...)
	inject.Stdin = strings.NewReader(values)
	injected, err := inject.Output()
	w.must(err)
	w.must(w.host.HelmInstall(w.t.Context(), "node/tenant", w.syncer.HostNamespace, w.namespace, string(injected)+"binaries: /kube\ndatastore: /data\n"))
	return client.ObjectKey{Namespace: w.syncer.HostNamespace, Name: w.namespace}
}

func (w *world) startAsPodOf(key client.ObjectKey) {
	w.t.Helper()
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	w.must(w.host.Refresh(w.t.Context(), deployment))
	pod := deployment.Spec.Template.Spec
	container := pod.Containers[slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == "volbridge" })]
	settings := container.Env[slices.IndexFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == "VOLBRIDGE_SETTINGS" })].Value

	var err error
	account := client.ObjectKey{Namespace: key.Namespace, Name: pod.ServiceAccountName}
	w.syncer.HostIdentity, err = w.host.ActAs(w.t.Context(), account, w.releaseRules())
	w.must(err)
	w.startWith(settings, "--leader-elect")
}

// releaseRules returns the rules in the roles of the test's Helm release.
func (w *world) releaseRules() (rules []rbacv1.PolicyRule) {
	w.t.Helper()
	var roles rbacv1.RoleList
	var clusterRoles rbacv1.ClusterRoleList
	w.must(errors.Join(w.host.Client.List(w.t.Context(), &roles), w.host.Client.List(w.t.Context(), &clusterRoles)))
	for _, role := range roles.Items {
		if strings.Contains(role.Name, w.namespace) {
			rules = append(rules, role.Rules...)
		}
	}
	for _, role := range clusterRoles.Items {
		if strings.Contains(role.Name, w.namespace) {
			rules = append(rules, role.Rules...)
		}
	}
	return rules
}
