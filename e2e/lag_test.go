package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Nothing orders one watch against another, so either half of a binding can be seen long before the other.
func TestClaimBindsWhicheverWatchLags(t *testing.T) {
	t.Parallel()
	// Without volume sync each volume is listed by name first, which no watch can hold up.
	w := idleWorld(t, volumeSync, theSuite.host)
	proxy := w.proxyHost()
	w.start()

	for _, lag := range []struct{ resource, told string }{
		{"persistentvolumes", "Bound on the host, and waits for PV"},
		{"persistentvolumeclaims", "The host cluster has not taken up the PVC yet"},
	} {
		resume := proxy.HoldWatch(lag.resource)
		claim := w.claim("late-"+lag.resource, manifest.OfClass(lab.DefaultClass))
		w.tenant.awaitEvent(claim, corev1.EventTypeWarning, lag.told)
		resume()
		w.awaitBound(claim)
	}
}

func TestClaimIsNotRefusedOverALateViewOfItsVolume(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync|withBinder, theSuite.host)
	proxy := w.proxyTenant()
	w.start()
	helper := w.bind("prime", manifest.OfClass(lab.DefaultClass))
	populated := w.claim("populated", manifest.OfClass(lab.DefaultClass), fromImage)
	class, volume, static := w.staticManifests()
	static.Spec.VolumeName = volume.Name

	resume := proxy.HoldWatch("persistentvolumes")
	w.tenant.create(class, volume, static)
	w.tenant.edit(helper.Volume, func() {
		helper.Volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: populated.Namespace, Name: populated.Name, UID: populated.UID}
	})
	for claim, name := range map[*corev1.PersistentVolumeClaim]string{static: volume.Name, populated: helper.Volume.Name} {
		w.tenant.awaitEvent(claim, corev1.EventTypeWarning, fmt.Sprintf("PV %q", name))
	}
	w.must(w.notRefused(static, populated)(t.Context()))
	resume()

	w.tenant.remove(helper.Claim)
	w.awaitBound(static)
	w.host.awaitVolume(w.awaitHostClaim(populated))
	w.awaitBound(populated)
}

func TestCapacityIsShownIfItsClassComesLater(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	w.host.create(capacity("node-a", "late", "1Gi"))
	w.startWith(settingsFile("\nsync: {fromHost: {csiStorageCapacities: {enabled: true}}}"))
	w.bind("data", manifest.OfClass(lab.DefaultClass))
	w.awaitCapacities()

	w.host.create(manifest.Class("late", provisioner.Name))
	w.awaitCapacities("late node-a 1Gi")
}
