package e2e

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// keeping returns the setup's settings with policy.keepDeleted.
func (w *world) keeping(keepDeleted string) string {
	switch text := w.setup.settings(); {
	case w.setup.has(volumeSync):
		return text + "  keepDeleted: " + keepDeleted + "\n"
	case text != "":
		return text + "policy: {keepDeleted: " + keepDeleted + "}\n"
	}
	return settingsFile("\npolicy: {keepDeleted: " + keepDeleted + "}")
}

// deleteKept deletes a claim, and waits until only its disk is left.
func (w *world) deleteKept(b lab.Binding) {
	w.t.Helper()
	w.discard(b.Claim)
	w.awaitRetainedWithoutItsClaim(b)
}

// awaitUndeleted waits until a claim is Bound to the disk that b had, under the reclaim policy that it had.
func (w *world) awaitUndeleted(name string, b lab.Binding) lab.Binding {
	w.t.Helper()
	now := w.awaitBound(manifest.Claim(b.Claim.Namespace, name))
	w.must(same("the host volume", now.HostVolume.UID, b.HostVolume.UID))
	w.await(w.tenant.reclaims(now.Volume, b.Volume.Spec.PersistentVolumeReclaimPolicy))
	return now
}

func (w *world) awaitDestroyed(b lab.Binding) {
	w.t.Helper()
	w.host.awaitGone(b.HostVolume)
	w.await(func(context.Context) error { return same("the disk exists", w.disks.Exists(b.HostVolume.Name), false) })
}

// asDeveloper returns the way to run commands as someone who has only the tenant's kubeconfig, and rights in the test's namespace.
func (w *world) asDeveloper() func(line string) answer {
	w.t.Helper()
	identity, err := w.tenant.AddServiceAccount(w.t.Context(), client.ObjectKey{Namespace: w.namespace, Name: "developer"}, []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"get", "list", "create", "patch", "delete"}},
		{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"list"}},
	})
	w.must(err)
	return func(line string) answer {
		return w.answerOf(w.bareCommand(w.t.Context(), line, "-n", w.namespace, "--kubeconfig", identity.Kubeconfig))
	}
}

func TestDeletedClaimComesBack(t *testing.T) {
	inParallel(t, []setup{plain, volumeSync | withBinder}, idleOnSharedHost, func(w *world) {
		w.startWith(w.keeping("{for: 1h}"))
		w.awaitOffered(hostClasses()...)
		tests := map[string]func(*world){
			"as it was, by a developer":            undeletedByADeveloper,
			"beside a new claim of its name":       undeletedBesideItsSuccessor,
			"with its namespace":                   undeletedWithItsNamespace,
			"with the policy Retain":               undeletedAsRetained,
			"with a Retain that was set by hand":   undeletedAfterRetain,
			"never in another namespace":           notUndeletedElsewhere,
			"not if it was a pod's, or was pruned": notKeptOrPruned,
		}
		maps.Copy(tests, accidents())
		if w.setup.has(volumeSync) {
			tests["with the volume that the tenant made"] = undeletedWithItsOwnVolume
			tests["once its pod has gone"] = func(w *world) {
				b, pod := w.deleteUnderPod()
				w.tenant.remove(pod)
				w.tenant.awaitGone(b.Claim)
				w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--yes")
				w.must(w.hasData(w.awaitUndeleted("data", b), b)(w.t.Context()))
			}
		}
		w.each(tests)
	})
}

func undeletedByADeveloper(w *world) {
	developer := w.asDeveloper()
	b := w.bindWithData("data", installed, manifest.OfSize("2Gi"))
	w.deleteKept(b)
	w.tenant.awaitGone(b.Volume)
	w.await(func(context.Context) error {
		return developer("status").says(0, "pvc/data", b.Volume.Name, "TIME LEFT", "59m")
	})
	w.must(developer("explain pvc/data").says(1, "volbridge undelete pv/"+b.Volume.Name))
	w.must(errors.Join(developer("undelete pvc/data").says(0, "--yes"), w.tenant.absent(b.Claim)(w.t.Context())))
	w.must(developer("undelete pvc/data --yes").says(0, "Undeleted"))
	back := w.awaitUndeleted("data", b)
	w.must(errors.Join(w.hasData(back, b)(w.t.Context()), isInstalled(back.Claim), same("the request", back.Claim.Annotations["volbridge.io/undelete"], "")))
	w.await(func(context.Context) error {
		return developer("undelete pvc/data").says(1, "exists and is not being deleted")
	})
	w.request(back.Claim, "3Gi")
	w.awaitCapacity(back, "3Gi")
	w.discard(back.Claim)
	w.await(func(context.Context) error { return developer("status").says(0, "pvc/data", "3Gi", "TIME LEFT") })
}

func undeletedBesideItsSuccessor(w *world) {
	first := w.bindWithData("data")
	w.deleteKept(first)
	second := w.bindWithData("data")
	w.must(errors.Join(same("the new claim has the old disk", second.HostVolume.UID == first.HostVolume.UID, false), w.hasData(first, first)(w.t.Context())))
	w.mentions(w.refuses(1, "undelete", "pvc/data", "-n", w.namespace, "--yes"), "--as")
	w.deleteKept(second)
	w.mentions(w.refuses(1, "undelete", "pvc/data", "-n", w.namespace, "--yes"), "several disks", "pv/"+second.Volume.Name+" (1Gi, deleted", "pv/"+first.Volume.Name)
	w.volbridge("undelete", "pv/"+first.Volume.Name, "--as", "old", "--yes")
	w.must(w.hasData(w.awaitUndeleted("old", first), first)(w.t.Context()))
}

func undeletedWithItsNamespace(w *world) {
	b := w.bindWithData("data")
	w.discard(manifest.Namespace(w.namespace))
	w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--yes")
	w.must(w.hasData(w.awaitUndeleted("data", b), b)(w.t.Context()))
}

func undeletedAsRetained(w *world) {
	b := w.bindWithData("data", manifest.OfClass(lab.RetainClass))
	w.deleteKept(b)
	w.tenant.awaitPhase(b.Volume, corev1.VolumeReleased)
	w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--yes")
	w.must(w.hasData(w.awaitUndeleted("data", b), b)(w.t.Context()))
}

func undeletedAfterRetain(w *world) {
	b := w.bindWithData("data")
	w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
	w.deleteKept(b)
	w.discard(w.bind("data", manifest.Annotated(keepAnnotation, "false")).Claim) // Its name is free.
	w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--yes")
	w.must(w.hasData(w.awaitUndeleted("data", b), b)(w.t.Context()))
}

func undeletedWithItsOwnVolume(w *world) {
	volume := w.staticVolume("data", w.staticClass().Name)
	volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	w.tenant.create(volume)
	b := w.bind("data", manifest.Naming(volume))
	w.discard(b.Claim, volume)
	w.holds(w.host.kept(b.HostVolume.DeepCopy()))
	w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--yes")
	w.awaitUndeleted("data", b)
}

func notUndeletedElsewhere(w *world) {
	b, other := w.bindWithData("data"), w.inNewNamespace()
	w.deleteKept(b)
	w.tenant.awaitGone(b.Volume)
	w.mentions(w.refuses(1, "undelete", "pvc/data", "-n", other.namespace, "--yes"), "no disk is kept")
	other.awaitHeldBack("data", "only so that it can be undeleted", manifest.Naming(b.Volume), manifest.Annotated("volbridge.io/undelete", string(b.Claim.UID)))
	w.awaitHeldBack("data", "only so that it can be undeleted", manifest.Naming(b.Volume))
	w.must(w.hasData(b, b)(w.t.Context()))
}

func notKeptOrPruned(w *world) {
	pod := w.pod("node-a", corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{
		VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: manifest.Claim("", "").Spec},
	}})
	ephemeral := w.awaitBound(manifest.Claim(w.namespace, pod.Name+"-"+pod.Spec.Volumes[0].Name))
	w.tenant.remove(pod)
	w.awaitNothingLeft(ephemeral)

	b := w.bindWithData("data")
	w.deleteKept(b)
	w.mentions(w.volbridge("prune", "--all", "-n", w.namespace, "--yes"), "no orphans", "kept for an undelete")
	w.mentions(w.dryRun("prune", "pvc/data", "-n", w.namespace), "DESTROYS")
	w.must(w.hasData(b, b)(w.t.Context()))
	w.volbridge("prune", "pvc/data", "-n", w.namespace, "--yes")
	w.awaitDestroyed(b)
}

// The steps build on each other.
func TestKeptDiskOutlivesEverythingButItsTime(t *testing.T) {
	t.Parallel()
	const period = 6 * time.Second
	w := idleWorld(t, plain, theSuite.host)
	address, err := theSuite.lab.FreeAddress()
	w.must(err)
	metrics, flags := "http://"+address+"/metrics", []string{"--metrics-addr", address}
	w.startWith(w.keeping("{for: 1h}"), flags...)
	older, kept, orphan := w.bindWithData("older"), w.bindWithData("kept"), w.bindWithData("orphan")
	w.deleteKept(older)
	w.deleteKept(kept)
	w.await(serves(metrics, "volbridge_kept_disks 2", "volbridge_kept_bytes 2.147483648e+09"))

	w.must(w.syncer.Kill())
	w.loseDatastore()
	w.startWith("", flags...)
	w.await(serves(metrics, "volbridge_kept_disks 2"))
	w.mentions(w.volbridge("status"), "pvc/older", "pvc/kept", "no end")
	w.tenant.create(manifest.Namespace(w.namespace))
	developer := w.asDeveloper()
	w.await(func(context.Context) error { return developer("status").says(0, "pvc/orphan", "Orphan", "pvc/kept") })
	w.must(developer("explain").says(0, "volbridge recover -n "+w.namespace))
	w.must(developer("undelete pvc/kept --yes").says(0))
	w.awaitUndeleted("kept", kept)

	// A shorter period does not cut short what was promised, and each deletion gets all of it, however late it is seen.
	w.stop()
	w.startWith(w.keeping("{for: " + period.String() + "}"))
	late := w.bindWithData("late")
	w.stop()
	w.tenant.remove(late.Claim)
	time.Sleep(period)
	started := time.Now()
	w.startWith(w.keeping("{for: " + period.String() + "}"))
	w.awaitDestroyed(late)
	w.must(same("it was kept for the whole period", time.Since(started) >= period, true))
	w.stays(w.hasData(older, older), w.intact(orphan))
}

func TestUndeleteThatIsAskedInTimeOutlastsADowntime(t *testing.T) {
	t.Parallel()
	const period = 5 * time.Second
	w := idleWorld(t, plain, theSuite.host)
	w.startWith(w.keeping("{for: 1h}"))
	wanted, unwanted := w.bindWithData("wanted"), w.bindWithData("unwanted")
	w.deleteKept(wanted)
	w.deleteKept(unwanted)
	w.stop()
	// Only the host's record can make a promise of an hour end within a test.
	for _, b := range []lab.Binding{wanted, unwanted} {
		w.backdateDeletion(b.HostVolume.DeepCopy())
	}
	w.mentions(w.volbridge("undelete", "pvc/wanted", "-n", w.namespace, "--wait=false", "--yes"), "Asked for")
	w.startWith(w.keeping("{for: " + period.String() + "}"))
	w.awaitDestroyed(unwanted)
	w.must(w.hasData(w.awaitUndeleted("wanted", wanted), wanted)(t.Context()))
}

// The host's older datastore says that the claim was deleted long ago, and knows nothing of the undelete.
func TestUndeletedDiskOutlivesARollbackOfTheHost(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	w.startWith(w.keeping("{for: 1h}"))
	b := w.bindWithData("data")
	w.deleteKept(b)
	backup, err := w.host.BackUp(t.Context())
	w.must(err)
	w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--yes")
	back := w.awaitUndeleted("data", b)
	w.stop()
	w.must(w.host.Restore(t.Context(), backup))
	w.backdateDeletion(b.HostVolume.DeepCopy())
	w.startWith(w.keeping("{for: 1s}"))
	w.awaitProblem(back.Claim, "volbridge undelete")
	w.holds(w.hasData(b, b))
	w.volbridge("undelete", "pvc/data", "-n", w.namespace, "--as", "again", "--yes")
	again := w.awaitUndeleted("again", b)
	w.discard(back.Claim)
	w.holds(w.hasData(again, b))
}

// backdateDeletion moves every time in a kept volume's record to the year 2000.
func (w *world) backdateDeletion(volume *corev1.PersistentVolume) {
	w.t.Helper()
	w.must(w.host.Refresh(w.t.Context(), volume))
	w.host.edit(volume, func() {
		const key = "volbridge.io/record"
		volume.Annotations[key] = regexp.MustCompile(`"\d{4}-\d\d-\d\dT`).ReplaceAllString(volume.Annotations[key], `"2000-01-01T`)
	})
}

func TestWithoutTheRightADeletedClaimIsKeptAsAnOrphan(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, underRole, theSuite.host)
	w.startWith(w.keeping("{for: 1s}"))
	w.must(same("the log warns", strings.Contains(w.syncer.Log(), "cannot be undeleted"), true))
	b := w.bindWithData("data", manifest.OfClass(lab.DefaultClass))
	w.discard(b.Claim)
	w.awaitWarning(b.Claim, "KeptOnHost", "policy.keepDeleted.for", "patch persistentvolumes")
	w.holds(w.intact(b))
	w.mentions(w.refuses(1, "undelete", "pvc/data", "-n", w.namespace, "--yes"), "volbridge recover")
	w.volbridge("recover", "--yes")
	w.awaitBack(b)
}
