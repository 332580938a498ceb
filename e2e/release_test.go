package e2e

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// A user tries us, goes back to vCluster, tries us again, and then uninstalls.
func TestReleaseIsAStepBack(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, volumeSync)
	ctx := t.Context()
	class := w.staticClass()
	dynamic, static, orphan := w.bindWithData("dynamic"), w.bindStatic("static", class.Name), w.bindWithData("orphan")
	hostClass := classNamed(w.syncer.PrivateName(class.Name))
	w.host.awaitExists(hostClass)
	w.stop()
	w.forget(orphan.Claim, orphan.Volume)

	w.mentions(w.dryRun("release", "--to", "vcluster"), dynamic.Claim.Name, orphan.HostClaim.Name)
	w.volbridge("release", "--to", "vcluster", "--yes")
	w.must(errors.Join(
		w.isVClusters(dynamic.HostClaim, dynamic.Claim), w.isVClusters(static.HostClaim, static.Claim),
		w.isVClusters(static.HostVolume, static.Volume), w.isVClusters(hostClass, class),
		w.host.inState(orphan.HostClaim, func() error { return isShielded(orphan.HostClaim) })(ctx),
		w.isLetGo(dynamic.Claim, dynamic.Volume, static.Claim, static.Volume, class),
		w.intact(dynamic)(ctx), w.intact(static)(ctx), w.intact(orphan)(ctx),
	))
	w.dryRun("release", "--to", "vcluster", "--yes")

	w.volbridge("adopt", "--yes")
	w.start()
	w.volbridge("recover", "--yes")
	w.awaitBack(orphan)
	w.awaitBack(dynamic)
	w.awaitBack(static)
	w.awaitSettled()
	w.stop()

	// With the syncer gone, these would hang in Terminating.
	w.tenant.remove(static.Claim, static.Volume)
	w.tenant.awaitState(static.Claim, func() error { return same("finalizers", static.Claim.Finalizers, []string{syncFinalizer}) })
	lease := w.lease()
	w.host.edit(lease, func() {
		lease.Spec = coordinationv1.LeaseSpec{HolderIdentity: new("pod-1"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro())}
	})
	w.mentions(w.dryRun("release"), dynamic.Claim.Name, static.Volume.Name, class.Name, `the syncer "pod-1" held its lease`)
	operator := w.asOperator()
	operator.volbridge("release", "--yes")
	w.tenant.awaitGone(static.Claim, static.Volume)
	w.discard(dynamic.Claim, class, manifest.Namespace(w.namespace))

	// Nothing is left to say that this volume is no longer Bound, and Kubernetes protects it until something does.
	w.tenant.remove(dynamic.Volume)
	operator.volbridge("release", "--yes")
	w.tenant.awaitGone(dynamic.Volume)
	w.must(errors.Join(
		same("writes to the host", operator.writes().host, nil),
		w.intact(dynamic)(ctx), w.intact(static)(ctx), w.intact(orphan)(ctx),
	))
}

// As its PV sync starts, vCluster notes a host name for each PV, shielded or not, and does not look again.
// Once the shield is off, it deletes a PV whose note leads to nothing.
func TestVClusterFindsEachHostVolumeAtItsStart(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, volumeSync)
	dynamic, static := w.bindWithData("dynamic"), w.bindStatic("static", w.staticClass().Name)
	released := w.bindWithData("released")
	w.tenant.edit(released.Volume, func() { released.Volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain })
	w.discard(released.Claim)
	w.awaitSettled()

	// Nothing is prepared, since a rollback gives no notice. The syncer runs on until vCluster restarts, and writes to the PV.
	w.host.edit(dynamic.HostVolume, func() { metav1.SetMetaDataLabel(&dynamic.HostVolume.ObjectMeta, "tier", "gold") })
	w.tenant.awaitState(dynamic.Volume, func() error { return same("label", dynamic.Volume.Labels["tier"], "gold") })
	w.stop()

	for _, b := range []lab.Binding{dynamic, static, released} {
		w.must(w.tenant.inState(b.Volume, func() error {
			noted := cmp.Or(b.Volume.Annotations[vclusterMark+"host-pv"], w.syncer.PrivateName(b.Volume.Name))
			return errors.Join(same("the host name that vCluster notes", noted, b.HostVolume.Name), isShielded(b.Volume))
		})(t.Context()))
	}
	w.volbridge("release", "--to", "vcluster", "--yes")
	w.must(w.isLetGo(dynamic.Volume, static.Volume, released.Volume))
}

// isVClusters checks that a host object has the marks that vCluster gives a counterpart of the tenant's, and no shield.
func (w *world) isVClusters(onHost, object client.Object) error {
	bare := onHost.DeepCopyObject().(client.Object)
	bare.SetLabels(nil)
	bare.SetAnnotations(nil)
	markAsVClusters(bare, w.syncer, object)
	return w.host.inState(onHost, func() error {
		return same("vCluster's marks", vclusterMarksOn(onHost), vclusterMarksOn(bare))
	})(w.t.Context())
}

// isLetGo checks that the tenant's objects are free of our finalizer, and of the label that hides them from vCluster.
func (w *world) isLetGo(objects ...client.Object) error {
	var errs []error
	for _, object := range objects {
		errs = append(errs, w.tenant.inState(object, func() error {
			return errors.Join(
				same("held", slices.Contains(object.GetFinalizers(), syncFinalizer), false),
				same("shield", object.GetLabels()[lab.ShieldLabel], ""),
			)
		})(w.t.Context()))
	}
	return errors.Join(errs...)
}
