package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Each case calls next twice: for the loss, and for a recover of all that is left. The syncer runs throughout.
func TestRecoverMakesTheTenantAgain(t *testing.T) {
	inPrivate(t, append(makingVolumes(), underRole), func(w *world) {
		all := cases{
			"claims and their metadata": claimsComeBackWithTheirMetadata,
			"by name":                   recoverTakesOnlyWhatIsNamed,
			"by namespace":              recoverTakesOnlyOneNamespace,
			"grown claim and clone":     grownClaimAndCloneComeBack,
			"resize under way":          resizeUnderWayComesBack,
			"claim with no disk yet":    waitingClaimComesBack,
		}
		if w.setup.has(volumeSync) {
			all["class and static pair"] = classAndStaticPairComeBack
			all["later changes"] = changedClassAndVolumeComeBack
			all["volumes with no claim"] = volumesWithNoClaimComeBack
		}
		w.together(all,
			func() {
				w.loseDatastore()
				w.awaitOffered(hostClasses()...)
				w.mentions(w.dryRun("recover"), "--yes")
			},
			func() { w.volbridge("recover", "--yes") },
		)
		w.mentions(w.volbridge("recover", "--yes"), "nothing to recover")
	})
}

func claimsComeBackWithTheirMetadata(w *world, next func()) {
	b := w.bindWithData("data", installed)
	placed := w.bindWithData("placed", manifest.OfClass(lab.LocalClass), manifest.OnNode("node-a"))
	next()
	next()
	now := w.awaitBack(b)
	w.must(errors.Join(isInstalled(now.Claim), same("the claim's spec", now.Claim.Spec, b.Claim.Spec)))
	w.must(same("node affinity", w.awaitBack(placed).Volume.Spec.NodeAffinity, placed.Volume.Spec.NodeAffinity))

	w.tenant.remove(now.Claim)
	w.awaitNothingLeft(now)
}

func recoverTakesOnlyWhatIsNamed(w *world, next func()) {
	named, other := w.bindWithData("named"), w.bindWithData("other")
	next()
	w.volbridge("recover", "pvc/named", "-n", w.namespace, "--yes")
	w.awaitBack(named)
	w.must(w.tenant.absent(other.Claim)(w.t.Context()))
	// What is left is what an interrupted run leaves.
	next()
	w.awaitBack(other)
}

func recoverTakesOnlyOneNamespace(w *world, next func()) {
	elsewhere := w.inNewNamespace()
	here, there := w.bindWithData("data"), elsewhere.bindWithData("data")
	next()
	w.mentions(w.volbridge("recover", "-n", w.namespace, "--yes"), here.HostClaim.Name)
	w.awaitBack(here)
	w.must(w.tenant.absent(manifest.Namespace(elsewhere.namespace))(w.t.Context()))
	next()
	w.awaitBack(there)
}

func grownClaimAndCloneComeBack(w *world, next func()) {
	source := w.bindWithData("source", manifest.OfClass(lab.DefaultClass))
	clone := w.bindWithData("clone", manifest.CloneOf("source"))
	w.tenant.remove(source.Claim)
	w.awaitNothingLeft(source)
	w.request(clone.Claim, "3Gi")
	w.awaitCapacity(clone, "3Gi")
	next()
	next()
	now := w.awaitBack(clone)
	w.must(errors.Join(
		same("request", now.Claim.Spec.Resources.Requests, manifest.Storage("3Gi")),
		w.tenant.absent(source.Claim)(w.t.Context()),
	))
}

func resizeUnderWayComesBack(w *world, next func()) {
	b := w.bindWithData("data", manifest.OfClass(lab.DefaultClass))
	w.request(b.Claim, "200Gi")
	w.awaitProblem(b.Claim, provisioner.TooLargeMessage)
	next()
	next()
	w.awaitProblem(b.Claim, provisioner.TooLargeMessage)
	w.must(same("request", b.Claim.Spec.Resources.Requests, manifest.Storage("200Gi")))
	w.request(b.Claim, "2Gi")
	w.awaitCapacity(b, "2Gi")
}

func changedClassAndVolumeComeBack(w *world, next func()) {
	class, volume := manifest.Class(w.unique("gold"), provisioner.Name), w.staticVolume("disk", w.unique("manual"))
	w.tenant.create(class, volume)
	hostVolume, hostClass := w.awaitExported(volume), classNamed(w.syncer.PrivateName(class.Name))
	w.host.awaitExists(hostClass)
	w.tenant.edit(class, func() {
		installed(class)
		class.AllowVolumeExpansion, class.MountOptions = new(!ptr.Deref(class.AllowVolumeExpansion, false)), []string{"noatime"}
		class.AllowedTopologies = []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: "zone", Values: []string{"a"}}}}}
	})
	w.tenant.edit(volume, func() {
		spec := &volume.Spec
		spec.Capacity, spec.AccessModes = manifest.Storage("7Gi"), []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		spec.StorageClassName, spec.NodeAffinity = w.unique("other"), provisioner.NodeAffinity("node-a")
		spec.ClaimRef, spec.PersistentVolumeReclaimPolicy = &corev1.ObjectReference{Namespace: w.namespace, Name: "later"}, corev1.PersistentVolumeReclaimDelete
	})
	w.await(w.host.reclaims(hostVolume, corev1.PersistentVolumeReclaimDelete))
	w.host.awaitState(hostClass, func() error { return same("mount options", hostClass.MountOptions, class.MountOptions) })
	next()
	next()
	classNow, volumeNow := classNamed(class.Name), volumeNamed(volume.Name)
	w.tenant.awaitExists(classNow)
	w.tenant.awaitExists(volumeNow)
	w.must(isInstalled(classNow))
	classNow.ObjectMeta = class.ObjectMeta
	w.must(errors.Join(same("the class", classNow, class), same("the volume", volumeNow.Spec, volume.Spec)))
}

func waitingClaimComesBack(w *world, next func()) {
	claim := w.claim("data", manifest.OfClass(lab.LocalClass))
	hostClaim := w.awaitHostClaim(claim)
	next()
	next()
	w.tenant.edit(claim, func() { manifest.OnNode("node-a")(claim) })
	w.must(same("the host claim", w.awaitBound(claim).HostClaim.UID, hostClaim.UID))
}

func classAndStaticPairComeBack(w *world, next func()) {
	class, volume := manifest.Class(w.unique("gold"), provisioner.Name), w.staticVolume("disk", w.unique("manual"))
	installed(class)
	installed(volume)
	w.tenant.create(class, volume)
	dynamic, static := w.bindWithData("dynamic", manifest.OfClass(class.Name)), w.bind("static", manifest.Fitting(volume))
	next()
	next()
	w.awaitBack(dynamic)
	now, classNow := w.awaitBack(static), classNamed(class.Name)
	w.tenant.awaitExists(classNow)
	w.must(errors.Join(
		isInstalled(classNow), isInstalled(now.Volume),
		same("the provisioner", classNow.Provisioner, class.Provisioner),
		same("the volume's source", now.Volume.Spec.PersistentVolumeSource, volume.Spec.PersistentVolumeSource),
		same("the volume's class", now.Volume.Spec.StorageClassName, volume.Spec.StorageClassName),
	))
}

func volumesWithNoClaimComeBack(w *world, next func()) {
	spare := w.staticVolume("spare", w.unique("manual"))
	w.tenant.create(spare)
	onHost := w.awaitExported(spare)
	retained := w.bindWithData("retained", manifest.OfClass(lab.RetainClass))
	w.discard(retained.Claim)
	w.tenant.awaitPhase(retained.Volume, corev1.VolumeReleased)
	next()
	next()
	w.tenant.create(manifest.Namespace(w.namespace))
	w.must(same("the host volume", w.bind("static", manifest.Naming(spare)).HostVolume.UID, onHost.UID))

	claim := w.claim("next", manifest.Naming(retained.Volume))
	w.awaitProblem(claim, "claimRef")
	w.reserve(retained.Volume, claim.Name)
	w.must(w.hasData(w.awaitBound(claim), retained)(w.t.Context()))
}
