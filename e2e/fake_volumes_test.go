package e2e

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	replacingAnnotation = "volbridge.io/replacing"
	guardPolicy         = "volbridge-replacing"
)

// A binder would call the claim Lost while it has no volume, and vCluster would make another fake.
func TestFakeVolumeIsReplacedThoughTheSyncerIsKilled(t *testing.T) {
	t.Parallel()
	w := idleOnSharedHost(t, withBinder)
	v := vcluster{w, w.installVCluster()}
	b := v.bindWithFake(manifest.OfClass(lab.DefaultClass))
	w.tenant.edit(b.Volume, func() { b.Volume.Labels["team"] = "shop" })
	history, fakes := w.tenant.recordClaims(w.namespace), lab.StartFakeVolumes(t.Context(), w.tenant.Plane)
	w.tenant.edit(b.Claim, func() { manifest.Labelled("watched", "true")(b.Claim) })
	before := len(history.through(b.Claim))

	isNoted := func(write *unstructured.Unstructured) bool { return write.GetAnnotations()[replacingAnnotation] != "" }
	isVolume := func(write *unstructured.Unstructured) bool { return write.GetKind() == "PersistentVolume" }
	var refused atomic.Pointer[func(*unstructured.Unstructured) bool]
	var reached atomic.Bool
	w.mutateWrites(w.tenant, func(write *unstructured.Unstructured) error {
		if matches := refused.Load(); matches == nil || !(*matches)(write) {
			return nil
		}
		reached.Store(true)
		return errors.New("the syncer dies before this write")
	})
	for _, next := range []func(*unstructured.Unstructured) bool{
		isNoted,
		func(write *unstructured.Unstructured) bool {
			return isVolume(write) && write.GetDeletionTimestamp() != nil
		},
		func(write *unstructured.Unstructured) bool {
			return isVolume(write) && write.GetDeletionTimestamp() == nil
		},
		func(write *unstructured.Unstructured) bool { return !isVolume(write) && !isNoted(write) },
	} {
		reached.Store(false)
		refused.Store(&next)
		w.start()
		w.await(func(context.Context) error { return same("the write was reached", reached.Load(), true) })
		w.must(w.syncer.Kill())
		w.holds(w.tenant.inPhase(b.Claim, corev1.ClaimBound))
	}
	w.mentions(w.dryRun("release"), guardPolicy)
	refused.Store(nil)
	w.start()

	w.awaitTrueCopy(b)
	w.tenant.awaitGone(&admissionv1.ValidatingAdmissionPolicy{ObjectMeta: metav1.ObjectMeta{Name: guardPolicy}})
	now := w.awaitBack(b)
	for _, version := range history.through(now.Claim)[before:] {
		w.must(same("the claim's phase along the way", version.Status.Phase, corev1.ClaimBound))
	}
	w.must(errors.Join(
		same("fakes made", fakes.Made.Load(), 0),
		same("the user's label", now.Volume.Labels["team"], "shop"),
		same("the reclaim policy", now.Volume.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
		w.host.untouched(b.HostVolume)(t.Context()),
	))
}

func TestLong_AnOldTenantIsWarnedOfFakeVolumes(t *testing.T) {
	t.Parallel()
	w := idleOnSharedHost(t, oldTenant)
	b := vcluster{w, w.installVCluster()}.bindWithFake(manifest.OfClass(lab.DefaultClass))
	w.start()
	w.awaitProblem(b.Claim, "Kubernetes 1.30")
	w.stays(w.tenant.kept(b.Volume), w.stillBound(b))
}

func heldFakeIsReportedOnItsClaim(v vcluster, next func()) {
	const finalizer = "example.com/keep"
	b := v.bindWithFake(manifest.OfClass(lab.DefaultClass))
	v.tenant.edit(b.Volume, func() { b.Volume.Finalizers = append(b.Volume.Finalizers, finalizer) })
	next()
	v.awaitProblem(b.Claim, "skip this PVC. It is not replaced while it has these finalizers: "+finalizer)
	v.must(v.tenant.kept(b.Volume)(v.t.Context()))
	v.tenant.edit(b.Volume, func() { controllerutil.RemoveFinalizer(b.Volume, finalizer) })
	v.awaitTrueCopy(b)
}

// awaitTrueCopy waits until a fake volume has given way to one with a CSI source, and its claim has no note of that.
func (w *world) awaitTrueCopy(b lab.Binding) {
	w.t.Helper()
	w.tenant.awaitState(b.Volume, func() error {
		return errors.Join(
			same("has a CSI source", b.Volume.Spec.CSI != nil, true),
			same("vCluster's label", b.Volume.Labels[lab.FakeVolumeLabel], ""),
			same("phase", b.Volume.Status.Phase, corev1.VolumeBound),
		)
	})
	w.tenant.awaitState(b.Claim, func() error { return same("the note", b.Claim.Annotations[replacingAnnotation], "") })
	if !w.setup.has(underRole) {
		w.must(same("the driver", b.Volume.Spec.CSI.Driver, b.HostVolume.Spec.CSI.Driver))
	}
}
