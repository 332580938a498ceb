package e2e

import (
	"context"
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// These tests replay what vCluster's own commands do.

// `kubectl delete ns`, and then `vcluster restore`, which puts the datastore back with its UIDs.
func TestRestoredClaimsBindToTheirKeptDisks(t *testing.T) {
	inParallel(t, []setup{plain, volumeSync | withBinder}, idleOnSharedHost, func(w *world) {
		w.startWith(w.keeping("{for: 1h}"))
		a, b := w.bindWithData("a"), w.bindWithData("b")
		w.awaitSettled()
		backup, err := w.tenant.BackUp(w.t.Context())
		w.must(err)
		w.discard(manifest.Namespace(w.namespace))
		w.awaitRetainedWithoutItsClaim(a)
		w.awaitRetainedWithoutItsClaim(b)
		w.stop()

		// The time is up, and that must not count against a claim that is back.
		w.backdateDeletion(b.HostVolume.DeepCopy())
		w.must(w.tenant.Restore(w.t.Context(), backup))
		w.startWith(w.keeping("{for: 1h}"))
		for _, before := range []lab.Binding{a, b} {
			// The restored claim says Bound from the start.
			w.await(func(context.Context) error { return w.isBoundTo(before.Claim.Name, before) })
			now := w.awaitUndeleted(before.Claim.Name, before)
			w.must(errors.Join(same("its UID", now.Claim.UID, before.Claim.UID), w.hasData(now, before)(w.t.Context())))
		}
		w.awaitSettled()
	})
}

// `vcluster pause` scales the control plane to zero.
func TestPausedIsNoCrash(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	address, err := theSuite.lab.FreeAddress()
	w.must(err)
	w.startWith("", "--metrics-addr", address)
	b := w.bindWithData("data")
	w.stop()
	w.tenant.StopAPIServer()
	w.must(w.inspect("status").says(1, "virtual cluster"))

	labels := map[string]string{"app": "vcluster", "release": w.syncer.Name}
	w.host.create(&corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: w.syncer.Name, Labels: labels},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 443}}},
	}, &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: w.syncer.Name, Labels: labels},
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "syncer", Image: "vcluster"}}}},
		},
	})
	asAdmin := func(line string) answer {
		return w.answerOf(w.bareCommand(t.Context(), line, "--host-kubeconfig", w.host.Admin.Kubeconfig, "--virtual-kubeconfig", w.tenant.Admin.Kubeconfig,
			"--host-namespace", w.syncer.HostNamespace, "--name", w.syncer.Name))
	}
	said := asAdmin("status")
	w.must(errors.Join(said.says(0, "pvc/data", "Paused", "vcluster resume "+w.syncer.Name), hidesIn(said.stdout, "Orphan")))
	w.must(asAdmin("prune --all --yes").says(1, "paused"))
	w.mentions(lineAbout(w.tenantsOfHost("").stdout, w.syncer.HostNamespace+" "), "paused")

	// A syncer in a pod of its own runs on.
	w.syncer.HostIdentity = w.host.Admin
	w.must(w.syncer.Launch("", "--metrics-addr", address))
	w.await(serves("http://"+address+"/metrics", "volbridge_paused 1"))
	w.must(w.tenant.StartAPIServer(t.Context()))
	w.await(serves("http://"+address+"/metrics", "volbridge_paused 0"))
	w.awaitBack(b)
}

// `helm rollback` takes the sidecar away with no notice, and turns vCluster's own syncers on.
func TestRollbackLeavesVClusterWorking(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	fakes := w.startBesideFakes()
	b := w.bindWithData("data")
	w.await(w.refusesFakes)
	w.await(w.admitsClaims(true))
	w.must(w.admitsClaims(false, manifest.OfClass("the-tenants-own"))(t.Context()))
	w.must(w.syncer.Kill())
	w.must(w.admitsClaims(false)(t.Context()))
	w.host.create(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: "vc-config-" + w.syncer.Name},
		StringData: map[string]string{"config.yaml": "sync: {toHost: {persistentVolumeClaims: {enabled: true}}}"},
	})

	// vCluster names the host's volume in a new claim, and makes a fake of it or, with its PV sync, a copy.
	fake, copied := volumeNamed("pvc-0b1d6c3e-5f0a-4c57-9d52-3a7e1f6b8c90"), w.staticVolume("copied", "")
	w.claim("new", func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeName = fake.Name })
	w.tenant.awaitExists(fake)
	copied.Annotations = map[string]string{vclusterMark + "host-pv": copied.Name}
	w.must(w.tenant.Client.Create(t.Context(), copied, client.DryRunAll))
	w.must(errors.Join(same("the copy's shield", copied.Labels[lab.ShieldLabel], ""), same("fakes denied", fakes.Denied.Load(), 0)))

	// Our finalizer must remain, since we may be back.
	w.tenant.remove(b.Claim)
	admin := []string{"--host-kubeconfig", w.host.Admin.Kubeconfig}
	w.await(func(context.Context) error {
		return w.inspect("explain pvc/data -n "+w.namespace, admin...).says(0, "volbridge release --to vcluster")
	})
	w.must(w.inspect("release --to vcluster --yes", admin...).says(0))
	w.tenant.awaitGone(b.Claim)
}

// `vcluster snapshot create --include-volumes`, from 0.30 to 0.35, lists the host's claims like this.
func TestVClustersSnapshotFindsOurClaims(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		b := w.bind("data")
		var claims corev1.PersistentVolumeClaimList
		w.must(w.host.Client.List(w.t.Context(), &claims, client.InNamespace(w.syncer.HostNamespace),
			client.MatchingLabels{vclusterMark + "managed-by": w.syncer.Name}, client.MatchingFields{"metadata.name": b.HostClaim.Name}))
		w.must(same("claims found", len(claims.Items), 1))
	})
}

func TestHostIsNeverTakenForAVirtualCluster(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	w.startWith("", "--leader-elect")
	w.bind("data")
	onHost := func(line string) answer {
		cmd := w.bareCommand(t.Context(), line)
		cmd.Env = append(cmd.Env, "KUBECONFIG="+w.host.Admin.Kubeconfig)
		return w.answerOf(cmd)
	}
	w.must(onHost("status --wait --host-namespace "+w.syncer.HostNamespace+"x").says(1, "the nearest is "+w.syncer.Name, "--host-namespace "+w.syncer.HostNamespace))
	for _, line := range []string{"status --wait", "explain", "undelete --all", "prune pvc/data"} {
		w.must(onHost(line).says(1, "leads to a host cluster", w.syncer.HostNamespace))
	}
}
