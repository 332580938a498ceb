package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The tenant loses its datastore, and GitOps applies the same manifests again before anyone has run recover.
func TestManifestsAppliedAgainAfterALoss(t *testing.T) {
	inPrivate(t, makingVolumes(), func(w *world) {
		all := cases{}
		for name, test := range reapplyCases() {
			all[name] = func(w *world, next func()) {
				test(w, loss{
					happen: func() { next(); w.tenant.create(manifest.Namespace(w.namespace)) },
					resume: next,
				})
			}
		}
		w.together(all,
			func() { w.stop(); w.loseDatastore() },
			func() { w.start(); w.awaitOffered(hostClasses()...) },
		)
	})
}

// loss is a case's hand on the loss that all share.
type loss struct {
	// happen leaves the case an empty namespace and a stopped syncer, and resume starts the syncer.
	happen, resume func()
}

func (l loss) pass() { l.happen(); l.resume() }

func reapplyCases() map[string]func(*world, loss) {
	all := map[string]func(*world, loss){
		"claim that fits":            fittingClaimGetsItsDisk,
		"before the syncer is back":  claimAppliedBeforeTheSyncerGetsItsDisk,
		"claim that has grown since": grownDiskIsNotShrunk,
		"clone":                      cloneGetsItsOwnDisk,
		"objects from a backup":      objectsWithStaleMarksGetTheirDisk,
		"class":                      classAdoptsItsOrphanIfEqual,
		"volume":                     volumeAdoptsItsOrphanIfEqual,
		"volume that says Delete":    reappliedDeleteDoesNotBeatRetain,
		"static pairs":               staticPairsStayAsTheHostHasThem,
		"pairs crossed by name":      pairsCrossedByNameAreRefused,
		"pairs applied at once":      pairsAppliedAtOnceNeverSwapDisks,
	}
	for name, misfit := range map[string]manifest.ClaimOption{
		"StorageClass": manifest.OfClass(lab.RetainClass),
		"size":         manifest.OfSize("2Gi"),
		"access modes": manifest.WithAccess(corev1.ReadWriteMany),
		"data source":  manifest.CloneOf("another"),
		"volumeMode":   func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) },
		"PV":           func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeName = "another" },
	} {
		all["claim of another "+name] = func(w *world, loss loss) { misfitWaits(w, loss, name, misfit) }
	}
	return all
}

func fittingClaimGetsItsDisk(w *world, loss loss) {
	before := w.bindWithData("data")
	loss.pass()
	w.claim("data")
	now := w.awaitBack(before)
	w.tenant.awaitEvent(now.Claim, corev1.EventTypeNormal, "orphan", before.HostClaim.Name)

	// It is a pair like any other now.
	w.tenant.remove(now.Claim)
	w.awaitNothingLeft(now)
}

// The tenant has no default class yet, so the claim names none.
func claimAppliedBeforeTheSyncerGetsItsDisk(w *world, loss loss) {
	before := w.bindWithData("data")
	loss.happen()
	w.claim("data")
	loss.resume()
	w.awaitBack(before)
}

func grownDiskIsNotShrunk(w *world, loss loss) {
	before := w.bindWithData("data")
	w.request(before.Claim, "3Gi")
	w.awaitCapacity(before, "3Gi")
	loss.pass()
	w.claim("data")
	now := w.awaitBack(before)
	w.awaitCapacity(now, "3Gi")
	w.must(same("the host claim's request", now.HostClaim.Spec.Resources.Requests, manifest.Storage("3Gi")))
}

func cloneGetsItsOwnDisk(w *world, loss loss) {
	w.bindWithData("source")
	before := w.bindWithData("clone", manifest.CloneOf("source"))
	loss.pass()
	// Its source has not been applied, and need not be.
	w.claim("clone", manifest.CloneOf("source"))
	w.awaitBack(before)
}

func misfitWaits(w *world, loss loss, field string, misfit manifest.ClaimOption) {
	before := w.bindWithData("data")
	loss.pass()
	claim := w.claim("data", misfit)
	w.awaitProblem(claim, "orphan")
	w.awaitProblem(claim, field)
	w.must(w.pending(claim)(w.t.Context()))

	w.discard(claim)
	w.claim("data")
	w.awaitBack(before)
}

// A backup tool creates each object as it was read, with our marks and without its UID.
func objectsWithStaleMarksGetTheirDisk(w *world, loss loss) {
	before := w.bindWithData("data")
	loss.happen()
	volume, claim := asNew(before.Volume), asNew(before.Claim)
	volume.Spec.ClaimRef.UID, volume.Spec.ClaimRef.ResourceVersion = "", ""
	delete(claim.Annotations, "pv.kubernetes.io/bind-completed")
	w.tenant.create(volume, claim)
	loss.resume()
	w.awaitBack(before)
}

func classAdoptsItsOrphanIfEqual(w *world, loss loss) {
	original := manifest.Class(w.unique("gold"), provisioner.Name)
	w.tenant.create(original.DeepCopy())
	before := w.bindWithData("data", manifest.OfClass(original.Name))
	onHost := classNamed(w.syncer.PrivateName(original.Name))
	w.host.awaitExists(onHost)
	loss.pass()

	other := manifest.StaticClass(original.Name)
	w.tenant.create(other)
	w.tenant.awaitEvent(other, corev1.EventTypeWarning, "orphan")
	w.discard(other)

	w.tenant.create(original)
	w.claim("data", manifest.OfClass(original.Name))
	w.awaitBack(before)
	w.bind("later", manifest.OfClass(original.Name))
	w.must(w.host.kept(onHost)(w.t.Context()))
}

func volumeAdoptsItsOrphanIfEqual(w *world, loss loss) {
	class := w.unique("manual")
	before := w.bindStatic("disk", class)
	loss.pass()

	other := w.staticVolume("disk", class)
	other.Spec.HostPath.Path += "-elsewhere"
	w.tenant.create(other)
	w.tenant.awaitEvent(other, corev1.EventTypeWarning, "orphan", "source")
	w.discard(other)

	w.bindStatic("disk", class)
	w.awaitBack(before)
}

func reappliedDeleteDoesNotBeatRetain(w *world, loss loss) {
	const retain = corev1.PersistentVolumeReclaimRetain
	before := w.bindStatic("disk", w.unique("manual"))
	loss.pass()

	volume := w.staticVolume("disk", w.unique("manual"))
	volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	w.tenant.create(volume)
	w.claim("disk", manifest.Naming(volume))
	w.awaitBack(before)
	w.await(w.tenant.reclaims(volume, retain))
	w.must(w.host.reclaims(before.HostVolume, retain)(w.t.Context()))
}

// twins are two pairs of claims and volumes, whose manifests let either claim have either volume.
type twins struct {
	*world
	left, right lab.Binding
}

func (w *world) bindTwins() twins {
	w.t.Helper()
	t := twins{world: w}
	t.left = w.awaitBound(t.apply("left", t.applyVolume("left")))
	t.right = w.awaitBound(t.apply("right", t.applyVolume("right")))
	return t
}

func (t twins) applyVolume(name string) *corev1.PersistentVolume {
	t.t.Helper()
	// No class object delays the binding, so a binder in the tenant pairs at once.
	volume := t.staticVolume(name, t.unique("manual"))
	t.tenant.create(volume)
	return volume
}

func (t twins) apply(name string, like *corev1.PersistentVolume) *corev1.PersistentVolumeClaim {
	t.t.Helper()
	return t.claim(name, manifest.Fitting(like))
}

// awaitReserved waits until no binder can give the volume to the other claim.
func (t twins) awaitReserved(volume *corev1.PersistentVolume, claim string) {
	t.t.Helper()
	t.tenant.awaitState(volume, func() error {
		return same("reserved for", ptr.Deref(volume.Spec.ClaimRef, corev1.ObjectReference{}).Name, claim)
	})
}

func staticPairsStayAsTheHostHasThem(w *world, loss loss) {
	twins := w.bindTwins()
	loss.pass()

	right := twins.applyVolume("right")
	w.tenant.awaitEvent(right, corev1.EventTypeNormal, "in use again")
	twins.awaitReserved(right, "right")
	left := twins.apply("left", right)
	w.stays(w.pending(left))

	twins.applyVolume("left")
	twins.apply("right", right)
	w.awaitBack(twins.left)
	w.awaitBack(twins.right)
}

func pairsCrossedByNameAreRefused(w *world, loss loss) {
	twins := w.bindTwins()
	loss.pass()

	left, right := twins.applyVolume("left"), twins.applyVolume("right")
	crossed := w.claim("left", manifest.Naming(right))
	w.awaitProblem(crossed, left.Name)
	w.discard(crossed)
	w.stays(w.intact(twins.left), w.intact(twins.right))

	twins.awaitReserved(left, "left")
	twins.awaitReserved(right, "right")
	twins.apply("left", left)
	twins.apply("right", right)
	w.awaitBack(twins.left)
	w.awaitBack(twins.right)
}

// The order is the worst: each claim arrives beside the other's volume, while the syncer is down.
func pairsAppliedAtOnceNeverSwapDisks(w *world, loss loss) {
	twins := w.bindTwins()
	loss.happen()
	var volumes []client.Object
	var claims []*corev1.PersistentVolumeClaim
	for _, names := range [][2]string{{"left", "right"}, {"right", "left"}} {
		volume := twins.applyVolume(names[0])
		claim := twins.apply(names[1], volume)
		if w.setup.has(withBinder) {
			w.await(w.tenant.inPhase(claim, corev1.ClaimBound))
		}
		volumes, claims = append(volumes, volume), append(claims, claim)
	}
	loss.resume()

	if w.setup.has(withBinder) {
		for _, claim := range claims {
			w.awaitProblem(claim, "recover")
		}
		w.discard(claims[0], claims[1])
		w.discard(volumes...)
		w.must(errors.Join(w.intact(twins.left)(w.t.Context()), w.intact(twins.right)(w.t.Context())))
		w.volbridge("recover", "-n", w.namespace, "--yes")
	}
	w.awaitBack(twins.left)
	w.awaitBack(twins.right)
}
