package e2e

import (
	"context"
	"errors"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const renamedOffer = "\nsync: {fromHost: {storageClasses: {mappings: {byName: {" + lab.DefaultClass + ": gold, " + lab.LocalClass + ": nearby}}}}}"

func TestMoveWithinAVirtualCluster(t *testing.T) {
	inShared(t, []setup{plain, underRole, volumeSync | withBinder}, func(w *world) {
		tests := map[string]func(*world){
			"to another name, killed after each write": func(w *world) {
				b := w.bindWithData("data", installed, manifest.OfSize("2Gi"))
				kills := w.routeTo(w).killAfterEachWrite("move pvc/data --as orders", func() { w.must(w.isSafe(b)) })
				w.must(errors.Join(same("it was killed often", kills >= 5, true), w.isBoundTo("orders", b)))
				now := w.awaitUndeleted("orders", b)
				w.tenant.awaitGone(b.Claim)
				w.must(errors.Join(same("its labels", now.Claim.Labels, b.Claim.Labels), w.host.absent(b.HostClaim)(w.t.Context())))
				w.must(w.routeTo(w).transfer("move pvc/data --as orders --yes").says(0, "has been moved"))

				// It is a claim like any other.
				w.discard(now.Claim)
				w.awaitDestroyed(b)
			},
			"a whole namespace, with a Retain": func(w *world) {
				a, b, to := w.bindWithData("a"), w.bindWithData("b"), *w
				w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
				to.namespace = theSuite.uniqueName("new")
				r := w.routeTo(&to)
				w.must(errors.Join(r.transfer("move --all -n "+w.namespace).says(0, a.Volume.Name, "--yes"), w.stillBound(a)(w.t.Context())))
				w.must(errors.Join(r.transfer("move --all --yes -n "+w.namespace).says(0, "Moved."), to.isBoundTo("a", a), to.isBoundTo("b", b)))
				to.discard(manifest.Namespace(to.namespace))
				w.awaitDestroyed(a)
				w.awaitRetainedWithoutItsClaim(b)
			},
			"not from under a pod, or onto another PVC": func(w *world) {
				a, b := w.bindWithData("a"), w.bindWithData("b")
				w.pod("node-a", using(a.Claim))
				r := w.routeTo(w)
				r.isRefused("move pvc/a --as c", "used by pod app")
				r.isRefused("move pvc/b --as a", "the target has a PVC")
				r.isRefused("move pvc/b", "that is where it is")
				r.isRefused("move pvc/typo --as c", "has no PVC")
				w.routeTo(w.inNewNamespace()).isRefused("move pvc/a pvc/b", "Nothing was changed")
				w.must(w.stillBound(b)(w.t.Context()))
			},
		}
		if w.setup.has(volumeSync) {
			tests["with a PV that the virtual cluster made"] = func(w *world) {
				b := w.bindStatic("data", w.staticClass().Name)
				w.must(w.routeTo(w).transfer("move pvc/data --as orders --yes").says(0))
				w.must(same("the host volume", w.awaitUndeleted("orders", b).Volume.UID, b.Volume.UID))
			}
		}
		w.each(tests)
	})
}

// Both syncers have only what the chart gives by default. The steps build on each other.
func TestMoveAndCopyToAnotherVirtualCluster(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, plain)
	to := idleWorld(t, plain, w.syncer.Host)
	w.startPackaged("")
	to.startPackaged(renamedOffer + "\n")
	to.awaitOffered("gold")
	r := w.routeTo(to)

	b := w.bindWithData("data", installed)
	r.killAfterEachWrite("copy pvc/data --as twin", func() { w.must(w.intact(b)(t.Context())) })
	twin := r.hasCopyOf("twin", b)
	w.must(errors.Join(same("its labels", twin.Claim.Labels, b.Claim.Labels), same("its class", *twin.Claim.Spec.StorageClassName, "gold")))
	w.await(w.hasNoScaffolding)

	r.killAfterEachWrite("move pvc/data", func() { w.must(w.isSafe(b)) })
	moved := to.boundNow("data")
	w.must(errors.Join(to.isBoundTo("data", b), isInstalled(moved.Claim), same("its class", *moved.Claim.Spec.StorageClassName, "gold")))
	w.tenant.awaitGone(b.Claim, b.Volume)
	w.awaitHeldBack("data", "is not one that the PVC may have", manifest.Naming(b.Volume))
	to.discard(moved.Claim)
	w.awaitDestroyed(b)

	r.checkRefusals()
	r.checkCopyWithNoPod()

	// The host controller has the disk before and after.
	w.must(controller.Start(t.Context()))
	held := w.bindHeld("held")
	r.killAfterEachWrite("move pvc/held", func() { w.must(w.isSafe(held)) })
	w.await(w.host.records(held.HostVolume, `"undo"`, true))
	to.discard(to.boundNow("held").Claim)
	w.awaitDestroyed(held)
	w.wroteNoVolume()
	to.wroteNoVolume()
}

func (r route) checkRefusals() {
	r.world = r.inNewNamespace()
	r.bindWithData("retained", manifest.OfClass(lab.RetainClass))
	r.isRefused("move pvc/retained", `"retained", is not offered`)
	r.isRefused("copy pvc/retained", `"retained", is not offered`)

	// Each would fit alone.
	r.bindWithData("a")
	r.bindWithData("b")
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.to.syncer.HostNamespace, Name: "storage"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourceRequestsStorage: resource.MustParse("2Gi")}},
	}
	r.host.create(quota)
	r.host.awaitState(quota, func() error {
		return same("what is used", quota.Status.Used.Name(corev1.ResourceRequestsStorage, "").String(), "1Gi")
	})
	r.isRefused("move pvc/a pvc/b", "allows 2Gi of requests.storage, and this would make it 3Gi")
	r.host.remove(quota)
}

// The host's only snapshot class says Retain, the StorageClass waits for a pod, and an earlier run has left some of the snapshots.
func (r route) checkCopyWithNoPod() {
	r.world = r.inNewNamespace()
	r.host.create(manifest.Node("node-a", 10))
	claim := r.claim("local", manifest.OfClass(lab.LocalClass))
	r.tenant.schedule(claim, "node-a")
	local, other := r.awaitBound(claim), r.bindWithData("other")
	r.host.remove(snapshotClassNamed(lab.DefaultSnapshotClass))
	r.must(r.disks.HoldSnapshots(other.HostVolume.Name))
	r.must(r.answerOf(withFlags(r.command("copy --all --yes -n "+r.namespace), "--timeout=4s")).says(1, "is not ready", "run this again"))
	r.must(r.to.tenant.absent(manifest.Claim(r.to.namespace, "local"))(r.t.Context()))

	r.writeData(local)
	r.bindWithData("later")
	r.must(r.disks.ResumeSnapshots(other.HostVolume.Name))
	r.must(r.transfer("copy --all --yes -n "+r.namespace).says(0, "apart", "Copied."))
	r.hasCopyOf("other", other)
	r.must(same("its nodes", r.hasCopyOf("local", local).HostVolume.Spec.NodeAffinity, local.HostVolume.Spec.NodeAffinity))
	r.await(r.hasNoScaffolding)

	r.host.remove(&snapshotv1.VolumeSnapshotClass{ObjectMeta: metav1.ObjectMeta{Name: lab.RetainSnapshotClass}})
	r.isRefused("copy pvc/other --as again", "has no VolumeSnapshotClass")
}

// `vcluster create NEW --restore SNAPSHOT` clones a virtual cluster, or renames it.
func TestRestoredVirtualClusterGetsItsDisksInPlace(t *testing.T) {
	inParallel(t, []setup{plain, withBinder}, func(t *testing.T, setup setup) *world { w, _ := controlledWorld(t, setup); return w }, func(w *world) {
		w.startWith(w.keeping("{for: 1h}"))
		a, b, early := w.bindWithData("a"), w.bindWithData("b"), w.bindWithData("early")
		w.deleteKept(w.bindWithData("junk"))
		w.await(func(context.Context) error { return w.inTenant("status").says(0, "pvc/junk") })
		w.awaitSettled()
		hasOwn := func(restored *world, origin lab.Binding) lab.Binding {
			now := restored.boundNow(origin.Claim.Name)
			w.must(errors.Join(same("the PVC", now.Claim.UID, origin.Claim.UID), w.hasData(now, origin)(w.t.Context())))
			return now
		}

		clone := w.restoredAs(theSuite.uniqueName("clone"))
		clone.start()
		clone.awaitProblem(a.Claim.DeepCopy(), "move or copy")
		asAdmin := []string{"--host-kubeconfig", w.host.Admin.Kubeconfig}
		w.await(clone.prints("explain pvc/a -n "+w.namespace, asAdmin, "volbridge copy --all --host-namespace "+w.syncer.HostNamespace, "volbridge move --all"))
		w.must(hidesIn(clone.inTenant("explain pvc/a -n "+w.namespace).stdout, w.syncer.Name))
		w.must(w.routeTo(clone).transfer("copy --all --yes").says(0, "exists and has no disk"))
		copied := hasOwn(clone, a)
		hasOwn(clone, b)
		clone.awaitSettled()
		w.await(func(context.Context) error { return hidesIn(clone.inTenant("status").stdout, "pvc/junk") })
		clone.discard(copied.Claim)
		w.awaitDestroyed(copied)
		w.must(w.intact(a)(w.t.Context()))
		clone.stop()

		w.checkMoveBeforeTheControllersRun(early)

		// The name stays this time, and the source is gone.
		renamed := w.restoredAs(w.syncer.Name)
		w.stop()
		renamed.start()
		r := w.routeTo(renamed)
		r.inSource = lab.Identity{}
		w.await(func(context.Context) error { return r.transfer("move --all").says(0, "paused or gone") })
		w.must(r.transfer("move --all --yes").says(0, "Moved."))
		for _, origin := range []lab.Binding{a, b} {
			w.must(same("the host volume", hasOwn(renamed, origin).HostVolume.UID, origin.HostVolume.UID))
			renamed.awaitUndeleted(origin.Claim.Name, origin)
		}
		renamed.awaitSettled()
	})
}

// The Lost claim's old PV cannot finish deleting meanwhile.
func (w *world) checkMoveBeforeTheControllersRun(b lab.Binding) {
	restored := w.restoredAs(theSuite.uniqueName("early"))
	thaw, err := restored.tenant.FreezeControllers()
	w.must(err)
	restored.start()
	old := b.Volume.DeepCopy()
	restored.tenant.awaitState(old, func() error { return same("it is Terminating", old.DeletionTimestamp != nil, true) })
	moved := make(chan answer, 1)
	go func() { moved <- w.routeTo(restored).transfer("move pvc/" + b.Claim.Name + " --yes") }()
	restored.awaitExplained("pv/"+old.Name, "once it has finished deleting")
	w.must(errors.Join(thaw(), (<-moved).says(0), restored.isBoundTo(b.Claim.Name, b)))
	w.must(restored.tenant.kept(restored.boundNow(b.Claim.Name).Volume)(w.t.Context()))
	restored.stop()
	w.tenant.awaitGone(b.Claim)
}

// `vcluster delete` comes before anyone thinks of the data.
func TestDisksOfADeletedVirtualClusterCanBeMoved(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, plain)
	to := idleWorld(t, plain, w.syncer.Host)
	w.must(controller.Start(t.Context()))
	w.start()
	to.start()
	b := w.bindHeld("data", installed)
	w.stop()
	w.host.remove(manifest.Namespace(w.syncer.HostNamespace))
	w.awaitRetainedWithoutItsClaim(b)
	w.host.awaitGone(manifest.Namespace(w.syncer.HostNamespace))

	r := w.routeTo(to)
	r.inSource = lab.Identity{}
	w.must(errors.Join(r.transfer("move pvc/data --yes").says(0, "Moved."), to.isBoundTo("data", b)))
	moved := to.boundNow("data")
	w.must(errors.Join(isInstalled(moved.Claim), same("its policy", moved.Volume.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimDelete)))
}
