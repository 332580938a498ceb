package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestVolumeComesAfterItsClaim(t *testing.T) {
	t.Parallel()
	w := idleOnSharedHost(t, volumeSync)
	w.startWith(manifest.AbsentProvisionerSettings)
	w.awaitOffered(hostClasses()...)
	w.run("volumes that fit none reword nothing", misfitsRewordNothing)
	w.each(map[string]func(*world){
		"the provisioner does not exist": claimOfAnAbsentProvisionerTakesAVolume,
		"the provisioner fails":          claimWithANodeTakesOnlyAReservedVolume,
		"another attributes class":       volumeWithAnAttributesClassDoesNotFit,
	})
}

func claimOfAnAbsentProvisionerTakesAVolume(w *world) {
	class := manifest.Class(w.unique("share"), manifest.AbsentProvisioner)
	volume := w.staticVolume("share", class.Name)
	w.tenant.create(class)
	claim := w.claim("data", manifest.Fitting(volume))
	w.awaitHostClaim(claim)

	w.tenant.create(volume)
	w.must(same("the volume", w.awaitBound(claim).Volume.Name, volume.Name))

	w.request(claim, "5Gi")
	w.await(w.hasProblem(claim, "NotSupported", "Kubernetes cannot grow", "hostPath", "3Gi"))
}

// As Kubernetes' binder, which leaves a free volume to the scheduler.
func claimWithANodeTakesOnlyAReservedVolume(w *world) {
	free, reserved := w.staticVolume("free", lab.LocalClass), w.staticVolume("reserved", lab.LocalClass)
	claim := w.claim("data", manifest.Fitting(free), manifest.OnNode(provisioner.NodeWithoutPath))
	w.awaitHostClaim(claim)
	w.tenant.create(free)
	w.awaitExported(free)
	w.holds(w.pending(claim))

	reserved.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name}
	w.tenant.create(reserved)
	w.must(same("the volume", w.awaitBound(claim).Volume.Name, reserved.Name))
}

func volumeWithAnAttributesClassDoesNotFit(w *world) {
	volume := w.staticVolume("tuned", w.unique("by-hand"))
	volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: manifest.AbsentProvisioner, VolumeHandle: volume.Name}}
	volume.Spec.VolumeAttributesClassName = new("gold")
	w.tenant.create(volume)
	w.awaitExported(volume)

	const why = `its volumeAttributesClassName is "gold", not ""`
	w.await(w.hasProblem(w.claim("named", manifest.Naming(volume)), "NoVolumeFits", why))
	w.await(w.hasProblem(w.claim("any", manifest.Fitting(volume)), "NoVolumeFits"))
	w.awaitExplained("pvc/any", why)
}

func misfitsRewordNothing(w *world) {
	class := manifest.Class(w.unique("by-hand"), manifest.NoProvisioner)
	w.tenant.create(class)
	var claims []*corev1.PersistentVolumeClaim
	for i := range 5 {
		claims = append(claims, w.claim(fmt.Sprint("large-", i), manifest.OfClass(class.Name), manifest.OfSize("10Gi")))
	}
	for _, claim := range claims {
		w.awaitProblem(claim, "No free PV fits")
	}
	before := w.awaitQuiet()

	for i := range 3 {
		volume := w.staticVolume(fmt.Sprint("small-", i), class.Name)
		w.tenant.create(volume)
		w.awaitExported(volume)
	}
	aboutClaims := slices.DeleteFunc(w.awaitQuiet().since(before), func(r lab.Request) bool { return !strings.HasPrefix(r.Name, "large-") })
	w.must(same("writes about the waiting claims", aboutClaims, nil))
}
