package e2e

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	retained  = corev1.PersistentVolumeReclaimRetain
	reclaimed = corev1.PersistentVolumeReclaimDelete
)

func TestTenantNeedsNoWriteOnVolumes(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, plain)
	w.must(controller.Start(t.Context(), "--leader-elect"))
	w.startPackaged(snapshotSync + "policy: {keepDeleted: {for: 1h, upTo: 1Ti, byHost: true}}\n")
	w.awaitOffered(hostClasses()...)
	scratch := manifest.Annotated(keepAnnotation, "false")
	w.each(map[string]func(*world){
		"a deletion frees the disk": func(w *world) {
			b := w.bindHeld("data", scratch)
			w.awaitHeld(b, reclaimed)
			w.must(same("the label for cost tools", b.HostClaim.Labels["volbridge.io/namespace"], w.namespace))
			w.tenant.remove(b.Claim)
			w.awaitNothingLeft(b)
		},
		"a developer undeletes": func(w *world) {
			b := w.bindHeld("data", manifest.Labelled("app", "shop"))
			w.deleteKept(b)
			developer := w.asDeveloper()
			w.await(func(context.Context) error { return developer("undelete pvc/data --yes").says(0, "Undeleted") })
			back := w.awaitUndeleted("data", b)
			w.must(errors.Join(w.hasData(back, b)(w.t.Context()), same("its label", back.Claim.Labels["app"], "shop")))
			w.await(w.host.records(back.HostVolume, `"deleted"`, false))
			w.must(w.neverWarned(back.Claim))
		},
		"a retained name is used again":  retainedNameIsUsedAgain,
		"Retain is taken back":           retainIsTakenBack,
		"a snapshot goes with its owner": heldSnapshotIsDeleted,
		"a deleted host claim is recovered in place": func(w *world) {
			b := w.bindHeld("data")
			w.host.remove(b.HostClaim)
			w.awaitProblem(b.Claim, "volbridge recover pvc/data")
			w.volbridge("recover", "pvc/data", "-n", w.namespace, "--yes")
			back := w.awaitUndeleted("data", b)
			w.must(errors.Join(same("the claim", back.Claim.UID, b.Claim.UID), w.hasData(back, b)(w.t.Context())))
		},
		"the administrator retains a held disk": func(w *world) {
			b := w.bindHeld("data", scratch)
			w.host.edit(b.HostVolume, func() { b.HostVolume.Annotations[pinAnnotation] = "true" })
			w.await(w.tenant.reclaims(b.Volume, retained))
			w.deleteKept(b)
			w.stays(w.hasData(b, b))
		},
	})
	w.wroteNoVolume()
}

func TestControllerServesASyncerWithARoleAlone(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, underRole)
	w.must(controller.Start(t.Context()))
	w.startPackaged(snapshotSync + "rbac: {clusterRole: {enabled: false}}\n")
	w.each(map[string]func(*world){
		"a retained name is used again":  retainedNameIsUsedAgain,
		"Retain is taken back":           retainIsTakenBack,
		"a snapshot goes with its owner": heldSnapshotIsDeleted,
	})
	b := w.bindHeld("data", manifest.OfClass(lab.DefaultClass))
	w.stop()
	w.host.remove(b.HostClaim)
	w.forget(b.Claim, b.Volume)
	w.startWith("")
	admin := *w.syncer
	admin.HostIdentity = w.host.Admin
	w.await(func(ctx context.Context) error {
		output, err := admin.Command(ctx, "recover", "pvc/data", "-n", w.namespace, "--yes")
		return errors.Join(err, answer{stdout: output}.says(0, "Recovered"))
	})
	w.must(w.hasData(w.awaitUndeleted("data", b), b)(t.Context()))
}

// The syncer gets no time between the Retain and the deletion.
func retainedNameIsUsedAgain(w *world) {
	first := w.bindHeld("data", manifest.OfClass(lab.DefaultClass))
	w.tenant.setReclaimPolicy(first.Volume, retained)
	w.deleteKept(first)
	second := w.bind("data", manifest.OfClass(lab.DefaultClass))
	w.must(same("it has the first one's disk", second.HostVolume.UID == first.HostVolume.UID, false))
	w.await(w.host.records(first.HostVolume, `"moving"`, false))
	w.must(w.hasData(first, first)(w.t.Context()))
}

func retainIsTakenBack(w *world) {
	b := w.bindHeld("data", manifest.OfClass(lab.DefaultClass), manifest.Annotated(keepAnnotation, "false"))
	w.tenant.setReclaimPolicy(b.Volume, retained)
	w.await(w.host.records(b.HostVolume, `"retain":true`, true))
	w.holds(w.tenant.reclaims(b.Volume, retained))
	w.tenant.setReclaimPolicy(b.Volume, reclaimed)
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)

	// The host's own Retain is not the tenant's to take back.
	b = w.bindHeld("precious", manifest.OfClass(lab.RetainClass))
	w.await(w.tenant.reclaims(b.Volume, retained))
	w.tenant.setReclaimPolicy(b.Volume, reclaimed)
	w.tenant.awaitEvent(b.Volume, corev1.EventTypeWarning, "was undone")
	w.must(w.host.records(b.HostVolume, `"moving"`, false)(w.t.Context()))
}

func heldSnapshotIsDeleted(w *world) {
	b := w.bindHeld("data", manifest.OfClass(lab.DefaultClass))
	gone, backup := w.take("gone", b, lab.DefaultSnapshotClass), w.take("backup", b, lab.DefaultSnapshotClass)
	w.awaitHeldContents(gone, backup)
	w.holds(w.tenant.inState(gone.content, func() error {
		return same("the policy that the tenant sees", gone.content.Spec.DeletionPolicy, snapshotv1.VolumeSnapshotContentDelete)
	}))
	w.tenant.edit(backup.content, func() { backup.content.Spec.DeletionPolicy = snapshotv1.VolumeSnapshotContentRetain })
	w.discard(gone.snapshot, backup.snapshot)
	w.await(func(context.Context) error {
		return same("the copy exists", w.disks.SnapshotExists(gone.hostContent.Name), false)
	})
	w.awaitSnapshotGone(gone)
	w.holds(w.onHost(backup))

	w.tenant.edit(backup.content, func() { backup.content.Spec.DeletionPolicy = snapshotv1.VolumeSnapshotContentDelete })
	w.tenant.remove(backup.content)
	w.host.awaitGone(backup.hostContent)
	w.awaitSnapshotGone(backup)
}

func (w *world) neverWarned(claim *corev1.PersistentVolumeClaim) error {
	events, err := w.tenant.Events(w.t.Context(), claim)
	return errors.Join(err, same("its warnings", slices.DeleteFunc(events, func(e corev1.Event) bool { return e.Type != corev1.EventTypeWarning }), nil))
}

// The steps build on each other.
func TestControllerMayBeLateDownOrUninstalled(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, plain)
	w.startPackaged(snapshotSync)
	early, doomed, precious := w.bindWithData("early"), w.bindWithData("doomed"), w.bindWithData("precious")
	nightly, weekly := w.take("nightly", early, lab.DefaultSnapshotClass), w.take("weekly", early, lab.DefaultSnapshotClass)
	w.mentions(w.volbridge("status"), "Unprotected", w.namespace+"/early")
	w.must(w.tenantsOfHost("-o wide").says(0, "3 unprotected PVCs", w.namespace+"/early", "standard=3Gi"))

	w.must(controller.Start(t.Context()))
	w.awaitHeldContents(nightly, weekly)
	w.must(errors.Join(w.syncer.AwaitHeld(t.Context(), patience), hidesIn(w.volbridge("status")+w.tenantsOfHost("").stdout, "nprotected")))
	_, err := controller.Release(t.Context(), "--yes")
	w.must(failsSaying(err, "Uninstall it first"))

	w.must(controller.Kill())
	late := w.bindWithData("late")
	w.tenant.setReclaimPolicy(precious.Volume, retained)
	w.tenant.remove(doomed.Claim, precious.Claim)
	w.awaitProblem(doomed.Claim, "host controller has yet to delete")
	w.awaitProblem(precious.Claim, "volbridge host release")
	w.must(errors.Join(w.intact(doomed)(t.Context()), w.intact(precious)(t.Context())))

	w.must(controller.Start(t.Context()))
	w.awaitNothingLeft(doomed)
	w.awaitRetainedWithoutItsClaim(precious)
	w.awaitHeld(late, reclaimed)

	w.must(controller.Stop(t.Context()))
	w.tenant.remove(late.Claim, weekly.snapshot)
	w.awaitProblem(late.Claim, "host controller has yet to delete")
	w.awaitWarned(weekly.snapshot, "host controller has yet to delete")
	output, err := controller.Release(t.Context(), "--yes")
	w.must(errors.Join(err, answer{stdout: output}.says(0, "its own policy, Delete, back", "Released.")))
	w.awaitNothingLeft(late)
	w.awaitSnapshotGone(weekly)
	w.must(errors.Join(w.host.reclaims(early.HostVolume, reclaimed)(t.Context()), w.host.reclaims(precious.HostVolume, retained)(t.Context())))
	w.tenant.remove(nightly.snapshot)
	w.awaitSnapshotGone(nightly)
	w.tenant.remove(early.Claim)
	w.awaitNothingLeft(early)
	output, err = controller.Release(t.Context())
	w.must(errors.Join(err, answer{stdout: output}.says(0, "holds nothing"), w.hasData(precious, precious)(t.Context())))
}

func TestKeptDataOfADepartedTenantExpires(t *testing.T) {
	t.Parallel()
	const period = 8 * time.Second
	w, controller := controlledWorld(t, plain)
	w.must(controller.Start(t.Context(), "--keep-for", period.String()))
	w.startWith(settingsFile("\n" + snapshotSync + "policy: {keepDeleted: {for: 1h}}"))
	w.await(w.tenant.ServesSnapshots)
	greedy := w.claim("greedy")
	w.awaitProblem(greedy, "at most "+period.String())
	deleted, err := w.syncer.ReadBinding(t.Context(), greedy)
	w.must(err)
	scratch := manifest.Annotated(keepAnnotation, "false")
	lost, precious, pinned := w.bindHeld("lost", scratch), w.bindHeld("precious", scratch, manifest.OfClass(lab.RetainClass)), w.bindHeld("pinned", scratch)
	nightly := w.take("nightly", lost, lab.DefaultSnapshotClass)
	w.awaitHeldContents(nightly)
	w.host.edit(pinned.HostVolume, func() { pinned.HostVolume.Annotations[pinAnnotation] = "true" })
	w.discard(greedy)

	departed := time.Now()
	w.must(w.host.Client.Delete(t.Context(), manifest.Namespace(w.syncer.HostNamespace)))
	w.must(w.syncer.Kill())
	w.awaitDestroyed(deleted)
	w.awaitDestroyed(lost)
	w.must(same("it was kept for the whole period", time.Since(departed) >= period, true))
	w.host.awaitGone(nightly.hostContent, manifest.Namespace(w.syncer.HostNamespace))
	w.must(same("the snapshot's copy exists", w.disks.SnapshotExists(nightly.hostContent.Name), false))
	w.holds(func(ctx context.Context) error {
		return errors.Join(w.hasData(precious, precious)(ctx), w.hasData(pinned, pinned)(ctx))
	})
}
