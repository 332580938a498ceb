package e2e

import (
	"context"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestOldOwnerDestroysNothingAfterAHandover(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, plain)
	b := w.bindWithData("data")
	next := w.beside(w.anotherTenant())
	next.tenant.create(manifest.Namespace(w.namespace))
	next.start()
	next.awaitProblem(next.claim("data"), toldOfARival)

	// The old syncer has just renewed its Lease, and so has the longest time before it looks again.
	operator, lease := next.asOperator(), w.lease()
	w.host.awaitExists(lease)
	before := lease.ResourceVersion
	w.host.awaitState(lease, func() error { return same("renewed", lease.ResourceVersion != before, true) })
	operator.volbridge("handover", "--yes")
	w.discard(b.Claim.DeepCopy())
	w.holds(w.intact(b))
	next.awaitBack(b)
}

func TestCopyThatTookOverUnaskedDestroysNothingOfTheOwners(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, plain)
	b := w.bindWithData("data")
	backup, err := w.tenant.BackUp(t.Context())
	w.must(err)
	restored, err := w.tenant.StartCopy(t.Context(), backup)
	w.must(err)
	t.Cleanup(func() { w.must(restored.Close()) })
	w.awaitHeartbeat()

	w.stop()
	drill := w.beside(restored)
	drill.start()
	claim := b.Claim.DeepCopy()
	drill.tenant.remove(claim)
	drill.stays(w.intact(b)) // What the copy itself makes, it may delete.
	drill.await(drill.hasProblem(claim, "TakenOver", "volbridge handover"))

	w.mentions(drill.volbridge("handover", "--yes"), "gone for good")
	drill.awaitNothingLeft(b)
}

func TestNeighboursKubeconfigIsRefused(t *testing.T) {
	t.Parallel()
	w, neighbour := privateWorld(t, plain), privateWorld(t, plain)
	b, theirs := w.bindWithData("data"), neighbour.bindWithData("theirs")
	mistaken := w.beside(neighbour.tenant.Plane)
	w.mentions(mistaken.refuses(1, "handover", "--yes"), "not the control plane on record", neighbour.syncer.Name)

	w.stop()
	neighbour.stop()
	for _, line := range []string{"handover", "recover", "release", "release --to vcluster", "adopt", "prune --all --tenant-gone"} {
		w.mentions(mistaken.refuses(1, strings.Fields(line+" --yes")...), "not the control plane on record")
	}
	// Its claims tell as much, where its syncer may write no Lease.
	neighbour.tenant.remove(neighbour.tenantLease())
	w.mentions(mistaken.refuses(1, "recover", "--yes"), "not the control plane on record", neighbour.namespace+"/theirs")
	w.must(w.intact(b)(t.Context()))
	w.must(neighbour.stillBound(theirs)(t.Context()))
}

func TestPruneSparesWhatMayBeInUse(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, plain)
	used, paused := w.bindWithData("used"), w.bindWithData("paused")
	w.stop()

	w.run("an orphan that a host pod uses", func(w *world) {
		w.forget(used.Claim, used.Volume)
		pod := manifest.Pod(w.syncer.HostNamespace, "database", "node-a", using(used.HostClaim))
		w.await(func(ctx context.Context) error { return w.host.Create(ctx, pod) })
		w.mentions(w.refuses(1, "prune", "--all", "--yes"), "pods on the host use it: database")
		w.must(w.intact(used)(w.t.Context()))
	})
	w.run("a virtual cluster that is only paused", func(w *world) {
		secret := w.publishKubeconfig()
		w.tenant.StopAPIServer()
		w.mentions(w.refuses(1, "prune", "pvc/paused", "--tenant-gone", "--yes"), secret.Name, "paused")
		w.must(w.intact(paused)(w.t.Context()))
		w.host.remove(secret)
		w.volbridge("prune", "pvc/paused", "--tenant-gone", "--yes")
		w.awaitDestroyed(paused)
	})
}

const earlierReport = `{"v":1,"version":"(devel)","settings":{"apiVersion":"volbridge/v1","naming":"vcluster","sync":{"toHost":{"persistentVolumeClaims":{"enabled":true,"selector":{}},"persistentVolumes":{"enabled":false},"storageClasses":{"enabled":false},"volumeSnapshots":{"enabled":true}},"fromHost":{"events":{"enabled":true},"storageClasses":{"enabled":"auto","selector":{},"mappings":{"byName":null},"default":""},"persistentVolumeClaims":{"enabled":false,"mappings":{"byName":null}},"volumeAttributesClasses":{"enabled":"auto"},"volumeSnapshotClasses":{"enabled":"auto"},"csiDrivers":{"enabled":false},"csiNodes":{"enabled":false},"csiStorageCapacities":{"enabled":false}}},"policy":{"allowedHostPaths":null,"allowedDrivers":null,"allowedProvisioners":null,"keepDeleted":{"for":"4m","upTo":""}}},"rights":{"Event":"read","PersistentVolume":"patch","PersistentVolumeClaim":"manage","StorageClass":"read","VolumeAttributesClass":"read","VolumeSnapshot":"manage","VolumeSnapshotClass":"read","VolumeSnapshotContent":"patch"},"server":"127.0.0.1:26493","pod":"vm","stuck":2,"orphans":1}`

// The annotations are as f64e761 wrote them. They name no post, and that must not read as a takeover.
func TestLeasesOfAnEarlierReleaseAreTakenUp(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, plain)
	b := w.bindWithData("data", manifest.OfClass(lab.DefaultClass))
	w.stop()
	onHost := w.lease()
	inTenant := w.tenantLease()
	w.host.awaitExists(onHost)
	w.tenant.awaitExists(inTenant)
	w.host.edit(onHost, func() {
		onHost.Annotations = map[string]string{"volbridge.io/owner": `{"v":1,"beat":"CMZDRHKOY7WH5ZPTKXE5S5VZ35","instance":"vm 127.0.0.1:29637"}`, "volbridge.io/report": earlierReport}
	})
	w.tenant.edit(inTenant, func() {
		inTenant.Annotations = map[string]string{"volbridge.io/beats": `{"v":1,"beats":["SSGQJ77B7FY5VHBGR4DIWHU5NU","CMZDRHKOY7WH5ZPTKXE5S5VZ35"]}`}
	})

	w.await(w.isListedAs(tenantRow{Syncer: "stopped", Claims: 1, Bytes: 1 << 30, Stuck: 2, Orphans: 1}))
	w.mentions(w.dryRun("handover", "--yes"), "already")
	w.start()
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)
}

func (w *world) tenantLease() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "volbridge-" + w.syncer.HostNamespace + "-x-" + w.syncer.Name}}
}
