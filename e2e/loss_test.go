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
		isLost := w.tenant.inPhase(claim, corev1.ClaimLost)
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
		addSurvivor := func(name string) {
			b := w.bindWithData(name)
			survive = append(survive, w.host.kept(b.HostClaim, b.HostVolume), w.hasData(b, b))
		}
		wipe := func() {
			w.loseDatastore()
			w.tenant.create(manifest.Namespace(w.namespace))
		}
		addSurvivor("first")

		w.stop()
		wipe()
		w.start()
		addSurvivor("second")
		w.stays(survive...)

		// Now under the running syncer, whose caches are ahead of the new datastore's revisions.
		wipe()
		addSurvivor("third")
		w.awaitOffered(hostClasses()...)
		w.stays(survive...)
	})
}
