package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestSourceWaitsForWhatWasAskedOfIt(t *testing.T) {
	t.Parallel()
	host := privateHost(t)
	checker{t}.must(host.EnableSnapshots(t.Context()))
	w := idleWorld(t, volumeSync, host)
	settings := settingsFile("\nsync: {toHost: {persistentVolumes: {enabled: true}, volumeSnapshots: {enabled: true}}}")
	w.startWith(settings)
	w.awaitOffered(hostClasses()...)

	w.together(cases{
		"a clone": func(w *world, next func()) {
			source := w.bindWithData("source")
			next()
			clone := w.claim("clone", manifest.CloneOf("source"))
			w.tenant.remove(source.Claim)
			next()
			w.must(w.hasData(w.awaitBound(clone), source)(w.t.Context()))
			w.awaitNothingLeft(source)
		},
		"a second volume on its handle": func(w *world, next func()) {
			first := w.bindWithData("first")
			next()
			twin := manifest.CSIVolume(w.unique("twin"), w.unique("manual"), first.Volume.Spec.CSI.Driver, first.Volume.Spec.CSI.VolumeHandle)
			w.tenant.create(twin)
			second := w.claim("second", manifest.Naming(twin))
			w.tenant.remove(first.Claim)
			next()
			w.tenant.awaitGone(first.Claim)
			w.awaitRetainedWithoutItsClaim(first)
			w.must(same("the second volume's disk", w.awaitBound(second).HostVolume.Spec.CSI.VolumeHandle, first.HostVolume.Spec.CSI.VolumeHandle))
		},
		"a claim that names its volume": func(w *world, next func()) {
			first := w.bindWithData("first")
			next()
			second := w.claim("second", manifest.Naming(first.Volume))
			w.tenant.remove(first.Claim)
			next()
			w.awaitWarning(first.Volume, "DiskInUse", w.namespace+"/second")
			w.holds(w.hasData(first, first))
			w.discard(second)
			w.awaitNothingLeft(first)
		},
	}, w.stop, func() { w.startWith(settings) })

	w.run("a restore that waits for quota", func(w *world) {
		source := w.bindWithData("data")
		s := w.take("nightly", source, lab.DefaultSnapshotClass)
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: "storage"}}
		quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePersistentVolumeClaims: manifest.Storage("0")[corev1.ResourceStorage]}
		w.host.create(quota)
		w.awaitHostRefuses("exceeded quota", manifest.OfSize("1Gi"))
		restored := w.claim("restored", manifest.RestoredFrom("nightly"))
		w.awaitProblem(restored, "exceeded quota")

		w.tenant.remove(s.snapshot)
		w.holds(w.onHost(s))
		w.awaitWarning(s.snapshot, "InUse", w.namespace+"/restored")
		w.host.remove(quota)
		w.must(w.hasData(w.awaitBound(restored), source)(w.t.Context()))
		w.awaitSnapshotGone(s)
	})
}
