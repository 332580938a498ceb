package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The host's classes name directories after the claim, or after its namespace and an annotation.
const byName, byAnnotation = "by-name", "by-annotation"

func TestDirectoryIsNotErasedUnderAnotherClaim(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	for name, pattern := range map[string]string{byName: "${namespace}/${name}", byAnnotation: "${namespace}/${directory}"} {
		class := manifest.Class(name, provisioner.Name)
		class.Parameters = map[string]string{provisioner.PathPattern: pattern}
		w.host.create(class)
	}
	w.start()
	w.awaitOffered(byName, byAnnotation)
	w.each(map[string]func(*world){"one annotation in two namespaces": directoryGoesWithItsLastClaim, "a volume of the host's own": directoryStaysForTheHostsVolume})

	w.stop()
	w.startWith(w.keeping("{for: 1h}"))
	w.each(map[string]func(*world){
		"the kept disk expires": func(w *world) {
			kept, live := w.keptBesideItsSuccessor()
			w.backdateDeletion(kept.HostVolume.DeepCopy())
			w.awaitBound(live.Claim) // Its Warning ends with the time for an undelete.
			w.await(w.prints("explain pv/"+kept.Volume.Name, nil, "DiskInUse", w.namespace+"/data"))
			w.stays(w.hasData(live, live))
		},
		"the kept disk is pruned": func(w *world) {
			kept, live := w.keptBesideItsSuccessor()
			w.mentions(w.volbridge("prune", "pv/"+kept.Volume.Name, "--yes"), "keeps the data", w.namespace+"/data")
			w.stays(w.hasData(live, live))
		},
		"an undeleted copy is deleted": func(w *world) {
			kept, live := w.keptBesideItsSuccessor()
			w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--as", "old", "--yes")
			old := manifest.Claim(w.namespace, "old")
			w.tenant.awaitVolume(old)
			w.tenant.edit(old, func() { manifest.Annotated(keepAnnotation, "false")(old) })
			w.discard(old)
			w.stays(w.hasData(live, live))

			w.tenant.edit(live.Claim, func() { manifest.Annotated(keepAnnotation, "false")(live.Claim) })
			w.discard(live.Claim)
			w.awaitDestroyed(live)
			w.awaitDestroyed(kept)
		},
	})
}

// bindShared waits for a claim whose directory another volume has too, which it must be told.
func (w *world) bindShared(name string, mate lab.Binding, options ...manifest.ClaimOption) lab.Binding {
	w.t.Helper()
	claim := w.claim(name, options...)
	b := lab.Binding{Claim: claim, Volume: w.tenant.awaitVolume(claim), HostClaim: w.awaitHostClaim(claim)}
	b.HostVolume = w.host.awaitVolume(b.HostClaim)
	w.writeData(b)
	w.await(w.hasProblem(claim, "DiskInUse", "same directory", mate.Volume.Name))
	return b
}

func (w *world) keptBesideItsSuccessor() (kept, live lab.Binding) {
	w.t.Helper()
	kept = w.bindWithData("data", manifest.OfClass(byName))
	w.deleteKept(kept)
	return kept, w.bindShared("data", kept, manifest.OfClass(byName))
}

func directoryGoesWithItsLastClaim(w *world) {
	options := []manifest.ClaimOption{manifest.OfClass(byAnnotation), manifest.Annotated("directory", w.unique("db"))}
	staging := w.bind("db", options...)
	prod := w.inNewNamespace().bindShared("db", staging, options...)
	w.await(w.hasProblem(staging.Claim, "DiskInUse", prod.Claim.Namespace+"/db"))

	w.discard(staging.Claim)
	w.awaitWarning(staging.Volume, "DiskInUse", prod.Claim.Namespace+"/db")
	w.stays(w.hasData(prod, prod))
	w.awaitBound(prod.Claim)

	w.discard(prod.Claim)
	w.awaitDestroyed(prod)
	w.awaitDestroyed(staging)
}

func directoryStaysForTheHostsVolume(w *world) {
	b := w.bindWithData("data", manifest.OfClass(byName))
	reports := manifest.HostPathVolume(w.unique("reports"), w.unique("manual"), "")
	reports.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{Server: b.HostVolume.Spec.NFS.Server, Path: b.HostVolume.Spec.NFS.Path + "/reports"}}
	w.host.create(reports)
	w.discard(b.Claim)
	w.awaitRetainedWithoutItsClaim(b)
	warning := w.awaitWarning(b.Claim, "DiskInUse", "another PV on the host")
	w.must(hides(&warning, reports.Name))
}
