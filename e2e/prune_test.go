package e2e

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The steps build on each other, from the narrowest prune to the widest.
func TestPruneDeletesOnlyWhatIsAskedFor(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, volumeSync)
	ctx := t.Context()
	elsewhere := w.inNewNamespace()
	live, named, far := w.bindWithData("live"), w.bindWithData("named", manifest.OfSize("7Gi")), elsewhere.bindWithData("named")
	retained := w.bindWithData("retained", manifest.OfClass(lab.RetainClass))
	class := w.staticClass()
	spare := w.staticVolume("spare", class.Name)
	w.tenant.create(spare)
	hostVolume, hostClass := w.awaitExported(spare), classNamed(w.syncer.PrivateName(class.Name))
	w.host.awaitExists(hostClass)
	foreign := manifest.Claim(w.syncer.HostNamespace, "foreign", manifest.OfClass(lab.LocalClass))
	w.host.create(foreign)
	w.stop()
	w.forget(named.Claim, named.Volume, far.Claim, far.Volume, retained.Claim, retained.Volume, spare, class)

	listing := w.dryRun("prune")
	w.mentions(lineAbout(listing, named.HostClaim.Name), "7Gi", "DESTROYS")
	w.mentions(lineAbout(listing, retained.HostClaim.Name), "keeps the data")
	w.mentions(listing, "AGE", far.HostClaim.Name, hostVolume.Name, hostClass.Name)
	w.must(same("the line about the live claim", lineAbout(listing, live.HostClaim.Name), ""))
	w.dryRun("prune", "--all")
	w.dryRun("prune", "pvc/named", "-n", w.namespace)
	w.refuses(2, "prune", "--yes")
	w.refuses(1, "prune", "pvc/live", "-n", w.namespace, "--yes")

	w.start()
	w.volbridge("prune", "pvc/named", "-n", w.namespace, "--yes")
	w.awaitNothingLeft(named)
	w.volbridge("prune", "pv/"+spare.Name, "--yes")
	w.host.awaitGone(hostVolume)
	w.must(errors.Join(w.intact(far)(ctx), w.intact(retained)(ctx), w.host.kept(hostClass)(ctx)))

	w.volbridge("prune", "--all", "--yes")
	w.awaitNothingLeft(far)
	w.host.awaitGone(retained.HostClaim, hostClass)
	w.host.awaitPhase(retained.HostVolume, corev1.VolumeReleased)
	w.must(errors.Join(w.hasData(retained, retained)(ctx), w.intact(live)(ctx)))

	// While the tenant answers, it is not gone.
	w.stop()
	w.volbridge("prune", "--all", "--tenant-gone", "--yes")
	w.must(w.intact(live)(ctx))
	w.tenant.StopAPIServer()
	w.mentions(w.refuses(1, "prune", "--all", "--yes"), "--tenant-gone")
	w.mentions(w.dryRun("prune", "--tenant-gone"), live.HostClaim.Name)
	w.volbridge("prune", "--all", "--tenant-gone", "--yes")
	w.host.awaitGone(live.HostClaim, live.HostVolume)
	w.await(func(context.Context) error {
		return same("the disk exists", w.disks.Exists(live.HostVolume.Name), false)
	})
	w.must(w.host.kept(foreign)(ctx))
}
