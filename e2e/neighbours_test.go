package e2e

import (
	"errors"
	"path"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// trustedWithDrivers lets the tenant use the lab's driver in its own volumes and classes.
const trustedWithDrivers = manifest.VolumeSyncSettings + `  allowedDrivers: [` + provisioner.Name + `]
  allowedProvisioners: [` + provisioner.Name + `]
`

// One tenant, whose policy is wide, serves all these: each new one costs seconds.
func TestTenantStaysInsideItsFence(t *testing.T) {
	t.Parallel()
	flatmate, nextDoor := sharedWorld(t, volumeSync), sharedWorld(t, volumeSync|withBinder)
	w := idleWorldIn(t, volumeSync, theSuite.host, flatmate.syncer.HostNamespace)
	w.startWith(trustedWithDrivers)
	w.awaitOffered(hostClasses()...)

	for place, other := range map[string]*world{"one host namespace": flatmate, "two host namespaces": nextDoor} {
		all := map[string]func(*world){}
		for name, test := range map[string]func(w, neighbour *world){
			"same names":     sameNamesGetSeparateDisks,
			"private class":  neighboursClassIsOutOfReach,
			"private volume": neighboursVolumeIsOutOfReach,
			"retained disk":  neighboursRetainedDiskIsOutOfReach,
			"same path":      neighboursPathIsRefused,
			"same handle":    neighboursHandleIsRefused,
			"clone":          neighboursClaimCannotBeCloned,
			"copied marks":   neighboursMarksDecideNothing,
			"copied volume":  neighboursCopyLeadsNowhere,
		} {
			all[place+"/"+name] = func(w *world) { test(w, sharedWorld(w.t, other.setup)) }
		}
		w.each(all)
	}
	w.each(map[string]func(*world){
		"host claim":              hostClaimCannotBindATenantsVolume,
		"secrets/volume":          volumeSecretsAreTheTenantsOwn,
		"secrets/class":           classSecretsAreTheTenantsOwn,
		"secrets/template":        secretTemplateIsExpandedInTheTenant,
		"secrets/unsafe":          unsafeSecretReferencesAreRefused,
		"secrets/the host's kept": hostsSecretReferencesAreNotShown,
	})
}

func sameNamesGetSeparateDisks(w, neighbour *world) {
	neighbour.tenant.create(manifest.Namespace(w.namespace))
	neighbour.namespace = w.namespace
	theirs, ours := neighbour.bindWithData("data"), w.bindWithData("data")
	w.tenant.remove(ours.Claim)
	w.awaitNothingLeft(ours)
	neighbour.awaitBack(theirs)
	w.must(w.tenant.absent(theirs.Volume)(w.t.Context()))
}

func neighboursClassIsOutOfReach(w, neighbour *world) {
	class := manifest.Class(neighbour.unique("gold"), provisioner.Name)
	neighbour.tenant.create(class)
	private := classNamed(neighbour.syncer.PrivateName(class.Name))
	w.host.awaitExists(private)
	w.awaitHeldBack("by-name", private.Name, manifest.OfClass(private.Name))
	w.awaitHeldBack("by-annotation", private.Name, manifest.Annotated(corev1.BetaStorageClassAnnotation, private.Name))
}

func neighboursVolumeIsOutOfReach(w, neighbour *world) {
	// Its class is one that we are offered too.
	volume := neighbour.staticVolume("disk", lab.RetainClass)
	volume.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadOnlyMany}
	volume.Spec.Capacity = manifest.Storage("1Mi")
	neighbour.tenant.create(volume)
	onHost := neighbour.awaitExported(volume)

	w.awaitHeldBack("by-name", onHost.Name, manifest.Naming(onHost))
	matching := w.bind("by-match", manifest.Fitting(onHost))
	w.must(same("got the neighbour's volume", matching.HostVolume.UID == onHost.UID, false))
	neighbour.bind("data", manifest.Naming(volume))
}

func neighboursRetainedDiskIsOutOfReach(w, neighbour *world) {
	theirs := neighbour.bindWithData("data", manifest.OfClass(lab.RetainClass))
	neighbour.discard(theirs.Claim)
	neighbour.tenant.awaitPhase(theirs.Volume, corev1.VolumeReleased)
	w.awaitHeldBack("released", theirs.HostVolume.Name, manifest.Naming(theirs.HostVolume))

	// Between two of the neighbour's claims, it is Available.
	neighbour.reserve(theirs.Volume, "next")
	w.host.awaitPhase(theirs.HostVolume, corev1.VolumeAvailable)
	w.awaitHeldBack("available", theirs.HostVolume.Name, manifest.Naming(theirs.HostVolume))
	w.must(neighbour.hasData(neighbour.bind("next", manifest.Naming(theirs.Volume)), theirs)(w.t.Context()))
}

func neighboursPathIsRefused(w, neighbour *world) {
	theirs := neighbour.staticVolume("disk", neighbour.unique("manual"))
	parent := theirs.Spec.HostPath.Path
	theirs.Spec.HostPath.Path = path.Join(parent, "inner")
	neighbour.tenant.create(theirs)
	neighbour.awaitExported(theirs)
	w.catchUp() // Our syncer has yet to see it.
	for name, dir := range map[string]string{"same": parent + "//inner/", "above": parent, "below": parent + "/inner/logs"} {
		w.awaitRefused(manifest.HostPathVolume(w.unique(name), w.unique("manual"), dir), "Another PV")
	}
}

func neighboursHandleIsRefused(w, neighbour *world) {
	theirs := neighbour.bindWithData("data")
	w.catchUp() // Our syncer has yet to see it.
	source := theirs.HostVolume.Spec.CSI
	w.awaitRefused(manifest.CSIVolume(w.unique("disk"), w.unique("manual"), source.Driver, source.VolumeHandle), "Another PV")
	for name, attributes := range map[string]map[string]string{"smb": {"source": "a/b"}, "nfs": {"server": "a", "share": "b"}} {
		disguised := manifest.CSIVolume(w.unique(name), w.unique("manual"), source.Driver, source.VolumeHandle)
		disguised.Spec.CSI.VolumeAttributes = attributes
		w.awaitRefused(disguised, "Another PV")
	}
	neighbour.awaitBack(theirs)
}

func neighboursClaimCannotBeCloned(w, neighbour *world) {
	theirs := neighbour.bindWithData("data")
	w.awaitHeldBack("clone", "does not exist", manifest.CloneOf(theirs.HostClaim.Name))
}

func neighboursMarksDecideNothing(w, neighbour *world) {
	theirs := neighbour.bindWithData("data")
	marked := func(claim *corev1.PersistentVolumeClaim) {
		marks := theirs.HostClaim.DeepCopy()
		claim.Labels, claim.Finalizers = marks.Labels, []string{syncFinalizer}
		claim.Annotations = map[string]string{recordAnnotation: marks.Annotations[recordAnnotation]}
		markAsVClusters(claim, neighbour.syncer, theirs.Claim)
	}
	ours := w.bind("data", marked)
	w.must(errors.Join(
		same("shares the neighbour's disk", ours.HostVolume.UID == theirs.HostVolume.UID, false),
		same("has the neighbour's record", ours.HostClaim.Annotations[recordAnnotation] == theirs.HostClaim.Annotations[recordAnnotation], false),
		same("vCluster's marks on the host", vclusterMarksOn(ours.HostClaim), map[string]string{"label " + vclusterMark + "managed-by": w.syncer.Name}),
	))
	w.tenant.remove(ours.Claim)
	w.awaitNothingLeft(ours)
	neighbour.awaitBack(theirs)
}

// The neighbour's backup is restored into the wrong tenant.
func neighboursCopyLeadsNowhere(w, neighbour *world) {
	theirs := neighbour.bindWithData("data", manifest.OfClass(lab.RetainClass))
	volume := asNew(theirs.Volume)
	volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: w.namespace, Name: "data"}
	// The syncer may remove the copy before it could be edited.
	volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	w.tenant.create(volume)
	w.awaitHeldBack("data", volume.Name, manifest.Naming(volume))
	w.must(errors.Join(
		w.host.reclaims(theirs.HostVolume, corev1.PersistentVolumeReclaimRetain)(w.t.Context()),
		w.host.absent(volumeNamed(w.syncer.PrivateName(volume.Name)))(w.t.Context()),
	))
	neighbour.awaitBack(theirs)
}

// The neighbour here is a workload of the host itself, which no syncer restrains.
func hostClaimCannotBindATenantsVolume(w *world) {
	class := w.staticClass().Name
	free := w.staticVolume("free", class)
	w.tenant.create(free)
	available := w.awaitExported(free)
	used := w.bindStatic("used", class)
	w.discard(used.Claim)
	w.host.awaitPhase(used.HostVolume, corev1.VolumeReleased)

	w.host.create(manifest.Namespace(w.namespace))
	var intruders []*corev1.PersistentVolumeClaim
	for name, option := range map[string]manifest.ClaimOption{
		"available": manifest.Naming(available), "released": manifest.Naming(used.HostVolume), "any": manifest.Fitting(available),
	} {
		intruders = append(intruders, manifest.Claim(w.namespace, name, option))
		w.host.create(intruders[len(intruders)-1])
	}
	w.tenant.edit(used.Volume, func() { used.Volume.Spec.ClaimRef = nil })
	w.host.awaitPhase(used.HostVolume, corev1.VolumeAvailable)
	for _, claim := range intruders {
		w.holds(w.host.inPhase(claim, corev1.ClaimPending))
		w.host.remove(claim)
	}
	w.bind("first", manifest.Naming(free))
	w.bind("second", manifest.Naming(used.Volume))
}
