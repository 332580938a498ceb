package e2e

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestClaimIsLostWithItsHostClaim(t *testing.T) {
	inShared(t, core(volumeSync), func(w *world) {
		b := w.bind("data")
		claim := b.Claim

		w.host.remove(b.HostClaim)
		isLost := w.tenant.inState(claim, func() error { return same("phase", claim.Status.Phase, corev1.ClaimLost) })
		w.await(isLost)
		w.awaitProblem(claim, "host")
		w.host.awaitGone(b.HostClaim)
		w.stays(isLost, w.host.absent(b.HostClaim))

		w.tenant.remove(claim)
		w.awaitNothingLeft(b)
	})
}

func TestEmptyTenantDatastoreCostsNoData(t *testing.T) {
	inPrivate(t, core(), func(w *world) {
		var survive []func(context.Context) error
		bindWithData := func(name string) {
			b := w.bind(name)
			w.writeData(b)
			survive = append(survive, w.host.kept(b.HostClaim, b.HostVolume), w.hasData(b, b))
		}
		wipe := func() {
			w.must(w.tenant.Wipe(w.t.Context()))
			w.tenant.create(manifest.Namespace(w.namespace))
		}
		bindWithData("first")

		w.stop()
		wipe()
		w.start()
		bindWithData("second")
		w.stays(survive...)

		// Now under the running syncer, whose caches are ahead of the new datastore's revisions.
		wipe()
		bindWithData("third")
		w.awaitOffered(hostClasses()...)
		w.stays(survive...)
	})
}
