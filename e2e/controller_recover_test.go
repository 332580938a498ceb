package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestDeletedVirtualClusterComesBack(t *testing.T) {
	t.Parallel()
	settings := strings.Replace(manifest.VolumeSyncSettings, "  toHost:\n", "  toHost:\n    volumeSnapshots: {enabled: true}\n", 1)
	w, controller := controlledWorld(t, volumeSync|withBinder)
	w.must(controller.Start(t.Context()))
	w.startWith(settings)
	w.await(w.tenant.ServesSnapshots)
	w.awaitOffered(hostClasses()...)

	claim := manifest.Claim(w.namespace, "db", manifest.OfSize("2Gi"))
	installed(claim)
	w.tenant.create(claim)
	db := w.awaitBound(claim)
	w.writeData(db)
	precious, replaced, busy := w.bindHeld("precious", manifest.OfClass(lab.RetainClass)), w.bindHeld("replaced"), w.bindHeld("busy")
	static := w.bindStatic("static", w.staticClass().Name)
	nightly := w.take("nightly", db, lab.DefaultSnapshotClass)
	w.awaitHeldContents(nightly)
	w.must(w.syncer.AwaitHeld(t.Context(), patience))
	// The syncer's finalizer on a claim that waits for its pod must not hold the namespace up.
	w.pod("node-a", using(busy.Claim))
	w.tenant.remove(busy.Claim)
	w.host.awaitState(busy.HostClaim, func() error { return same("it is Terminating", busy.HostClaim.DeletionTimestamp != nil, true) })

	w.must(w.syncer.DeleteVirtualCluster(t.Context()))
	ofTenant := fmt.Sprintf(`host_namespace=%q,state="kept",tenant=%q}`, w.syncer.HostNamespace, w.syncer.Name)
	w.await(serves("http://"+controller.MetricsAddress+"/metrics",
		`volbridge_tenant_bytes{class="standard",`+ofTenant+" 4.294967296e+09", `volbridge_tenant_claims{class="standard",`+ofTenant+" 3", "volbridge_tenant_snapshots{"+ofTenant+" 1"))
	w.must(w.tenantsOfHost("-o wide").says(0, "departed", w.namespace+"/db", "deleted on the host, until"))

	w.startWith(settings)
	w.tenant.create(manifest.Namespace(w.namespace))
	w.await(w.tenant.ServesSnapshots)
	fresh := w.bind("replaced")
	w.must(same("a new PVC has an old disk", fresh.HostVolume.UID == replaced.HostVolume.UID, false))
	w.dashboardShowsAll(controller)

	output, err := w.syncer.Command(t.Context(), "recover", "--yes")
	w.must(errors.Join(failsSaying(err, "1 of"), answer{stdout: output}.says(0, "volbridge undelete pv/"+replaced.Volume.Name+" --as")))
	w.volbridge("undelete", "pv/"+replaced.Volume.Name, "--as", "earlier", "--yes")
	for name, b := range map[string]lab.Binding{"db": db, "precious": precious, "busy": busy, "earlier": replaced} {
		w.must(w.hasData(w.awaitUndeleted(name, b), b)(t.Context()))
	}
	w.awaitUndeleted("static", static)
	w.must(isInstalled(w.awaitUndeleted("db", db).Claim))

	again := w.awaitTaken(manifest.Snapshot(w.namespace, "nightly", "db"))
	w.must(same("the handle that backups know", again.content.Status.SnapshotHandle, nightly.content.Status.SnapshotHandle))
	w.host.awaitGone(nightly.hostContent)
	w.restores("restored", db, manifest.RestoredFrom("nightly"))
	w.awaitSettled()
	w.mentions(w.volbridge("recover"), "nothing to recover")

	w.must(same("its policy", again.content.Spec.DeletionPolicy, snapshotv1.VolumeSnapshotContentDelete))
	w.tenant.remove(again.snapshot)
	w.host.awaitGone(again.hostContent)
	w.must(same("the snapshot's copy exists", w.disks.SnapshotExists(nightly.hostContent.Name), false))
	w.tenant.remove(db.Claim)
	w.awaitNothingLeft(db)
}

// dashboardShowsAll has a real Prometheus scrape the controller, and wants data for each of the dashboard's queries.
func (w *world) dashboardShowsAll(controller *lab.Controller) {
	w.t.Helper()
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	text, err := os.ReadFile("../charts/volbridge/dashboards/fleet.json")
	w.must(errors.Join(err, json.Unmarshal(text, &dashboard), same("it has panels", len(dashboard.Panels) > 0, true)))
	prometheus, stop, err := theSuite.lab.StartPrometheus(w.t.Context(), controller.MetricsAddress)
	w.must(err)
	defer stop()
	for _, panel := range dashboard.Panels {
		query := url.QueryEscape(strings.ReplaceAll(panel.Targets[0].Expr, "$host_namespace", w.syncer.HostNamespace))
		w.await(func(ctx context.Context) error {
			result, err := scrape(ctx, prometheus+"/api/v1/query?query="+query)
			return errors.Join(err, same(panel.Title+" has data in "+result, strings.Contains(result, `"value"`), true))
		})
	}
	w.await(servesWhatAlertsName("http://"+controller.MetricsAddress+"/metrics", "_alerts-host.tpl"))
}

func TestTenantsListsVClustersWithoutVolbridge(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	home := w.unique("home")
	w.host.create(manifest.Namespace(home), &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: "legacy", Labels: map[string]string{"app": "vcluster", "release": "legacy"}},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
	})
	w.await(func(context.Context) error {
		return w.tenantsOfHost("-n "+home).says(0, home+" legacy absent", "1 absent")
	})
}
