package e2e

import (
	"context"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const keepAnnotation = "volbridge.io/keep-deleted"

// awaitHeld waits until the host's volume says Retain, while the tenant's says its own policy.
func (w *world) awaitHeld(b lab.Binding, own corev1.PersistentVolumeReclaimPolicy) {
	w.t.Helper()
	w.await(w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain))
	w.await(w.tenant.reclaims(b.Volume, own))
}

// The steps build on each other.
func TestVolumesAreHeldWhileDisksAreKept(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.start()
	early := w.bindWithData("early")
	w.stop()
	w.startWith(w.keeping("{for: 1h}"))
	evicted, scratch := w.bindWithData("evicted"), w.bindWithData("scratch", manifest.Annotated(keepAnnotation, "false"))
	for _, b := range []lab.Binding{early, evicted, scratch} {
		w.awaitHeld(b, corev1.PersistentVolumeReclaimDelete)
	}
	w.awaitProblem(w.claim("misspelt", manifest.Annotated(keepAnnotation, "no")), "is ignored")

	w.tenant.remove(scratch.Claim)
	w.awaitNothingLeft(scratch)

	w.stop()
	w.host.remove(evicted.HostClaim)
	w.awaitRetainedWithoutItsClaim(evicted)

	w.start()
	w.await(w.host.reclaims(early.HostVolume, corev1.PersistentVolumeReclaimDelete))
	w.awaitHeld(evicted, corev1.PersistentVolumeReclaimRetain)
	w.stays(w.hasData(evicted, evicted), w.intact(early))
}

func TestLimitOnKeptDisksHoldsNewClaimsBack(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.startWith(w.keeping("{for: 72h, upTo: 5Gi}"))
	precious := w.bindWithData("data", manifest.OfSize("3Gi"))
	w.deleteKept(precious)
	empty := w.bindWithData("data", manifest.OfSize("3Gi"))
	w.deleteKept(empty)
	w.must(w.hasData(precious, precious)(t.Context()))

	waiting := w.claim("new")
	w.awaitWarning(waiting, "KeptOverLimit", "6Gi", "5Gi", time.Now().UTC().Add(72*time.Hour).Format("2006-"), "volbridge prune")
	w.holds(w.pending(waiting))
	w.volbridge("undelete", "pv/"+precious.Volume.Name, "--yes")
	w.must(w.hasData(w.awaitUndeleted("data", precious), precious)(t.Context()))
	w.awaitBound(waiting)

	huge := w.bindWithData("huge", manifest.OfSize("9Gi"))
	w.deleteKept(huge)
	waiting = w.claim("newer")
	w.awaitWarning(waiting, "KeptOverLimit")
	w.volbridge("prune", "pvc/huge", "-n", w.namespace, "--yes")
	w.awaitBound(waiting)

	// A size with no unit is in bytes, and no one means that.
	w.stop()
	w.must(failsSaying(w.syncer.Start(t.Context(), w.keeping(`{for: 72h, upTo: "500"}`)), "upTo", "with a unit"))
	w.must(w.hasData(empty, empty)(t.Context()))
}

func TestPromisedTimeIsNeverCutShort(t *testing.T) {
	t.Parallel()
	const period = 6 * time.Second
	w := idleWorld(t, plain, theSuite.host)
	proxy := w.proxyTenant()
	w.startWith(w.keeping("{for: " + period.String() + "}"))

	w.run("a pod holds the claim for longer than the period", func(w *world) {
		b := w.bindWithData("held")
		pod := manifest.Pod(w.syncer.HostNamespace, "database", "node-a", using(b.HostClaim))
		w.await(func(ctx context.Context) error { return w.host.Create(ctx, pod) })
		w.tenant.remove(b.Claim)
		w.host.awaitState(b.HostClaim, func() error { return same("it is Terminating", b.HostClaim.DeletionTimestamp != nil, true) })
		time.Sleep(period)
		freed := time.Now()
		w.host.remove(pod)
		w.awaitDestroyed(b)
		w.must(same("it was kept for the whole period", time.Since(freed) >= period, true))
	})
	w.run("an undelete is behind a stalled watch", func(w *world) {
		wanted, unwanted := w.bindWithData("wanted"), w.bindWithData("unwanted")
		undelete := manifest.Claim(w.namespace, "wanted", manifest.Naming(wanted.Volume), manifest.Annotated("volbridge.io/undelete", string(wanted.Claim.UID)))
		w.discard(wanted.Claim, unwanted.Claim)
		resume := sync.OnceFunc(proxy.HoldWatch("persistentvolumeclaims"))
		defer resume()
		w.tenant.create(undelete)
		w.awaitDestroyed(unwanted)
		w.holds(w.hasData(wanted, wanted))
		resume()
		w.must(w.hasData(w.awaitUndeleted("wanted", wanted), wanted)(w.t.Context()))
	})
}
