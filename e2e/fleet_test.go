package e2e

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// fromHost runs a command as the host's administrator, with the host as the current context and nothing else.
func (w *world) fromHost(line string, flags ...string) answer {
	w.t.Helper()
	return w.withContext(w.host.Admin, line, flags...)
}

func (w *world) withContext(current lab.Identity, line string, flags ...string) answer {
	w.t.Helper()
	cmd := w.bareCommand(w.t.Context(), line, flags...)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+current.Kubeconfig)
	return w.answerOf(cmd)
}

// publishKubeconfig puts the tenant's kubeconfig where vCluster does.
func (w *world) publishKubeconfig() *corev1.Secret {
	w.t.Helper()
	kubeconfig, err := os.ReadFile(w.syncer.TenantIdentity.Kubeconfig)
	w.must(err)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: "vc-" + w.syncer.Name}, Data: map[string][]byte{"config": kubeconfig}}
	w.host.create(secret)
	return secret
}

type tenantRow struct {
	Name, Syncer                                     string
	Claims, Stuck, Orphans, Retained, Kept, Inferred int
	Bytes                                            int64
}

func (w *world) isListedAs(want tenantRow) func(context.Context) error {
	want.Name = w.syncer.Name
	return func(context.Context) error {
		var listed struct{ Items []tenantRow }
		err := w.fromHost("tenants -o json").decode(&listed)
		return errors.Join(err, same("the tenant's rows", slices.DeleteFunc(listed.Items, func(row tenantRow) bool { return row.Name != want.Name }), []tenantRow{want}))
	}
}

func TestCommandsFindTheTenantFromTheHost(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync, theSuite.host)
	here := []string{"--host-namespace", w.syncer.HostNamespace}
	w.must(w.fromHost("recover", here...).says(1, "no virtual cluster was found", "--name"))
	w.startWith(w.keeping("{for: 1h}"), "--sidecar")
	w.must(w.fromHost("status", here...).says(1, "Secret", "--virtual-kubeconfig"))
	secret := w.publishKubeconfig()
	w.bindStatic("static", w.staticClass().Name)
	deleted, orphan := w.bindWithData("deleted"), w.bindWithData("orphan")
	stuck := w.claim("stuck", manifest.OfClass("absent"))
	w.deleteKept(deleted)
	w.stop()
	w.forget(orphan.Claim)
	w.startWith(w.keeping("{for: 1h}"), "--sidecar")
	w.await(w.isListedAs(tenantRow{Syncer: "running", Claims: 2, Bytes: 4 << 30, Stuck: 1, Orphans: 1, Kept: 1}))
	w.must(w.fromHost("tenants -o wide", here...).says(0, w.namespace+"/deleted", "kept for an undelete", "1 virtual cluster (1 running) with 2 PVCs of 4Gi"))
	w.discard(stuck)

	for line, phrases := range map[string][]string{
		"status --wait":                          {"pvc/static", "Settled", "pvc/deleted"},
		"explain pvc/static -n " + w.namespace:   {"Settled"},
		"plan":                                   {"nothing to do"},
		"recover":                                {"orphan", "--yes"},
		"prune":                                  {"orphan", "DESTROYS"},
		"adopt":                                  {"ready"},
		"release":                                {"remove volbridge's finalizer"},
		"undelete pvc/deleted -n " + w.namespace: {"--yes"},
	} {
		w.await(func(context.Context) error { return w.fromHost(line, here...).says(0, phrases...) })
	}
	w.must(w.fromHost("status", append(w.settingsFlags(""), here...)...).says(0, "differ from the syncer's", "sync.toHost.persistentVolumes.enabled", "SyncOff"))
	w.must(w.withContext(w.syncer.TenantIdentity, "status --name "+w.syncer.Name, here...).says(0, "pvc/static - Bound", "the current context is a virtual cluster"))

	w.stop()
	w.await(w.isListedAs(tenantRow{Syncer: "stopped", Claims: 2, Bytes: 4 << 30, Kept: 1, Orphans: 1}))
	w.host.remove(secret)
	w.await(w.isListedAs(tenantRow{Syncer: "departed", Claims: 2, Bytes: 4 << 30, Kept: 1, Orphans: 2}))
	w.must(w.fromHost("prune --tenant-gone --retained", here...).says(0, deleted.HostVolume.Name, orphan.HostClaim.Name))

	another := w.lease()
	another.Name += "-b"
	w.host.create(another)
	w.must(w.fromHost("plan", here...).says(1, "several virtual clusters", "--name"))
}

// The syncer has a Role alone, so it can neither mark nor see what it leaves behind.
func TestUnmarkedRetainedDisksAreFound(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, underRole, theSuite.host)
	w.syncer.Role = append(lab.ClaimsRole(), lab.LeaseRule())
	w = w.asOperator()
	w.stopAtEnd(w.syncer)
	here := []string{"--host-namespace", w.syncer.HostNamespace}
	secret := w.publishKubeconfig()
	w.start()
	w.bind("live", manifest.OfClass(lab.DefaultClass))
	sure, doubtful := w.bindWithData("sure", manifest.OfClass(lab.RetainClass)), w.bindWithData("a-x-b", manifest.OfClass(lab.RetainClass))
	w.deleteKept(sure)
	w.deleteKept(doubtful)
	w.tenant.awaitGone(sure.Volume, doubtful.Volume)
	w.await(w.isListedAs(tenantRow{Syncer: "running", Claims: 1, Bytes: 1 << 30, Retained: 2, Inferred: 2}))

	// The administrator's wider rights do not make the syncer look behind.
	status := w.fromHost("status --wait --timeout 30s", here...)
	w.must(status.says(0, "pvc/live", "Settled"))
	w.mentions(lineAbout(status.stdout, sure.HostVolume.Name), "Orphan", "inferred")
	w.must(w.fromHost("recover", here...).says(0, sure.HostVolume.Name, "ownership is inferred", "only by name"))

	limited, err := w.host.AddServiceAccount(t.Context(), client.ObjectKey{Namespace: w.syncer.HostNamespace, Name: "team-lead"}, []rbacv1.PolicyRule{
		{APIGroups: []string{"", "coordination.k8s.io"}, Resources: []string{"persistentvolumeclaims", "leases"}, Verbs: []string{"list"}},
	})
	w.must(err)
	w.must(w.withContext(limited, "tenants", here...).says(0, w.syncer.Name+" running", "may not list persistentvolumes"))
	w.must(w.withContext(limited, "tenants").says(0, "No virtual cluster", "--host-namespace"))

	w.stop()
	w.volbridgeFromHost("recover pv/"+sure.HostVolume.Name+" --yes", here...)
	w.tenant.awaitExists(sure.Volume)
	w.host.remove(secret, w.lease())
	w.must(w.fromHost("prune --tenant-gone --all --yes", here...).says(1, "only by name"))
	w.host.awaitGone(sure.HostVolume)
	w.await(w.isListedAs(tenantRow{Syncer: "departed", Retained: 1, Inferred: 1}))
	w.volbridgeFromHost("prune --tenant-gone --yes pv/"+doubtful.HostVolume.Name, here...)
	w.host.awaitGone(doubtful.HostVolume)
	w.must(w.hasData(doubtful, doubtful)(t.Context()))
}

func (w *world) volbridgeFromHost(line string, flags ...string) {
	w.t.Helper()
	w.must(w.fromHost(line, flags...).says(0))
}

func TestSmallTenantHearsOnlyOfItsOwnVolumes(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	proxy := w.proxyHost()
	w.start()
	b := w.bindWithData("data")
	w.catchUp()
	// A watch is logged when it ends.
	wholeCollection := func(verb string) (count int) {
		requests, err := w.host.Requests(w.syncer.HostIdentity.User)
		w.must(err)
		return len(slices.DeleteFunc(requests, func(r lab.Request) bool { return r.Resource != "persistentvolumes" || r.Verb != verb || r.Selects }))
	}
	proxy.EndWatches()
	w.host.setReclaimPolicy(b.HostVolume, corev1.PersistentVolumeReclaimRetain)
	w.await(w.tenant.reclaims(b.Volume, corev1.PersistentVolumeReclaimRetain))
	// The one list is for the deletion of catchUp's claim, to see what else uses its disk.
	w.must(same("lists and watches of every volume", []int{wholeCollection("list"), wholeCollection("watch")}, []int{1, 0}))

	// A claim that no class will serve must look at them all, for as long as it waits.
	reserved := manifest.HostPathVolume(w.unique("reserved"), "", "/srv/"+w.namespace)
	static := w.claim("static", manifest.Fitting(reserved))
	w.awaitProblem(static, "No free PV fits")
	reserved.Spec.ClaimRef = &corev1.ObjectReference{Namespace: w.syncer.HostNamespace, Name: w.syncer.HostClaim(static).Name}
	w.host.create(reserved)
	w.awaitBound(static)
	w.await(func(context.Context) error {
		return same("watches of every volume that have ended", wholeCollection("watch"), 1)
	})
	w.host.setReclaimPolicy(b.HostVolume, corev1.PersistentVolumeReclaimDelete)
	w.await(w.tenant.reclaims(b.Volume, corev1.PersistentVolumeReclaimDelete))

	var many []lab.Binding
	for _, claim := range w.claims(60) {
		many = append(many, w.awaitBound(claim))
	}
	w.must(same("it watches every volume", wholeCollection("list"), 3))
	w.tenant.remove(many[0].Claim)
	w.awaitNothingLeft(many[0])
}

func TestLeaseIsCheapAndQuickToHaveBack(t *testing.T) {
	t.Parallel()
	const restFor, mostWrites = 20 * time.Second, 2
	w := idleWorld(t, plain, theSuite.host)
	proxy := w.proxyTenant()
	w.startWith("", "--leader-elect")
	w.catchUp()
	w.awaitQuiet()
	w.awaitHeartbeat()
	before := w.everyWrite().host
	time.Sleep(restFor)
	if writes := w.everyWrite().host[len(before):]; len(writes) > mostWrites {
		t.Errorf("at rest for %s, it wrote to the host: %v", restFor, writes)
	}
	w.must(same("requests that would keep a vCluster awake", proxy.Waking(), 0))

	w.must(w.syncer.Kill())
	lease, logged := w.lease(), len(w.syncer.Log())
	w.host.edit(lease, func() { lease.Spec.LeaseDurationSeconds = new(int32(3600)) })
	w.startWith("", "--leader-elect")
	w.catchUp()
	w.must(same("it waited for itself", strings.Contains(w.syncer.Log()[logged:], "msg=following"), false))
}
