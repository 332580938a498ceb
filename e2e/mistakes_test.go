package e2e

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The steps follow one orphan, and one live claim that prune must never take for an orphan.
func TestPruneChecksWhatItIsGiven(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.startWith("", "--leader-elect")
	w.awaitOffered(hostClasses()...)
	live, orphan := w.bindWithData("live"), w.bindWithData("orphan")
	elsewhere := w.beside(sharedWorld(t, plain).tenant.Plane)
	unreachable := w.asOperator()
	unreachable.syncer.TenantIdentity.Kubeconfig = os.DevNull

	w.mentions(elsewhere.refuses(1, "prune", "--all", "--yes"), "nother control plane")
	for _, flags := range [][]string{{"--all", "--yes"}, {"--all", "--yes", "--tenant-gone"}} {
		output, err := unreachable.syncer.Command(t.Context(), append([]string{"prune"}, flags...)...)
		w.must(errors.Join(failsSaying(err, "exit status 1", "holds its lease", "runs out within a minute"), same("suggests the flag", strings.Contains(output, "give --tenant-gone"), false)))
	}

	w.stop()
	w.mentions(elsewhere.refuses(1, "prune", "--all", "--yes"), "not the control plane on record", "--tenant-gone")
	w.host.remove(w.lease())
	w.mentions(elsewhere.refuses(1, "prune", "--all", "--yes"), "not the control plane on record", "--tenant-gone")
	w.must(errors.Join(w.intact(live)(t.Context()), w.intact(orphan)(t.Context())))

	w.forget(orphan.Claim, orphan.Volume)
	w.tenant.create(manifest.HostPathVolume(orphan.HostVolume.Name, "", "/unrelated"))
	w.mentions(lineAbout(w.dryRun("prune"), orphan.HostClaim.Name), "DESTROYS")
	w.mentions(lineAbout(w.dryRun("recover"), orphan.HostClaim.Name), "BLOCKED", "a PV of its own")
	w.volbridge("prune", "--all", "--yes")
	w.host.awaitGone(orphan.HostClaim)
	w.must(w.intact(live)(t.Context()))
}

func TestLostRightChangesNothing(t *testing.T) {
	inParallel(t, []setup{plain, volumeSync}, idleOnSharedHost, func(w *world) {
		syncer, grant, err := w.syncer.AsServiceAccount(w.t.Context(), w.unique("limited"))
		w.must(err)
		w.syncer = syncer
		w.stopAtEnd(syncer)
		w.start()
		w.awaitOffered(hostClasses()...)
		bound, released := w.bindWithData("bound", manifest.OfClass(lab.RetainClass)), w.bindWithData("released", manifest.OfClass(lab.RetainClass))
		w.discard(released.Claim)
		w.tenant.awaitPhase(released.Volume, corev1.VolumeReleased)
		inTenant := []client.Object{bound.Claim, bound.Volume, released.Volume, classNamed(lab.RetainClass)}
		if w.setup.has(volumeSync) {
			class := w.staticClass()
			inTenant = append(inTenant, class, w.bindStatic("static", class.Name).Volume)
		}
		w.awaitSettled("-n", w.namespace)
		w.awaitQuiet()
		unchanged := []func(context.Context) error{w.host.untouched(bound.HostClaim)}
		for _, object := range inTenant {
			w.tenant.awaitExists(object)
			unchanged = append(unchanged, w.tenant.untouched(object))
		}

		w.stop()
		w.must(grant.Revoke(w.t.Context()))
		w.start()
		w.awaitWarned(released.Volume, "persistentvolumes")
		w.stays(unchanged...)
		meanwhile := w.bind("meanwhile", manifest.OfClass(lab.DefaultClass))

		w.must(grant.Give(w.t.Context()))
		w.tenant.awaitState(meanwhile.Volume, func() error { return same("stand-in", meanwhile.Volume.Labels[standInLabel], "") })
		w.stays(unchanged...)
	})
}

func TestWrongNamesAreBlamedAndLoseNothing(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, volumeSync)
	class := w.staticClass()
	dynamic, static, released := w.bindWithData("data"), w.bindStatic("static", class.Name), w.bindWithData("released", manifest.OfClass(lab.RetainClass))
	w.discard(released.Claim)
	w.tenant.awaitPhase(released.Volume, corev1.VolumeReleased)
	w.stop()

	for _, mistake := range []struct {
		settings, blamed string
		flags            []string
	}{
		{settings: "naming: same\n", blamed: "naming: vcluster"},
		{flags: []string{"--name", "misspelt"}, blamed: "--name " + w.syncer.Name},
		{flags: []string{"--host-namespace", metav1.NamespaceDefault}, blamed: "--host-namespace " + w.syncer.HostNamespace},
	} {
		before := w.writes()
		w.startWith(w.setup.settings()+mistake.settings, mistake.flags...)
		for _, b := range []lab.Binding{dynamic, static} {
			w.awaitProblem(b.Claim, mistake.blamed)
			told := condition(b.Claim, syncedCondition).Message
			w.mentions(told, b.HostClaim.Name)
			w.must(errors.Join(same("the phase", b.Claim.Status.Phase, corev1.ClaimBound), same("advises deleting", strings.Contains(strings.ToLower(told), "delete"), false)))
		}
		w.holds(w.tenant.kept(dynamic.Volume, static.Volume, released.Volume))
		w.stop()
		w.must(same("writes to the host", w.writes().host[len(before.host):], nil))
	}
	w.start()
	w.awaitBack(dynamic)
	w.awaitBack(static)
}

// Each case calls next twice: for the syncer's stop, and for its start.
func TestWhatHappensBehindTheSyncersBack(t *testing.T) {
	inPrivate(t, []setup{volumeSync, withBinder, underRole}, func(w *world) {
		w.together(cases{
			"host claim made again":   hostClaimMadeAgainIsLostUntilRecovered,
			"claim removed by force":  claimRemovedByForceIsAdoptedWithAWarning,
			"volume removed by force": volumeRemovedByForceComesBackAsRetain,
		}, w.stop, w.start)
	})
}

// A backup tool on the host restores the claim with its metadata, and the host gives it a new volume.
func hostClaimMadeAgainIsLostUntilRecovered(w *world, next func()) {
	first, second := w.bindWithData("first"), w.bindWithData("second", manifest.OfClass(lab.RetainClass))
	next()
	restored := map[string]*corev1.PersistentVolume{}
	for _, b := range []lab.Binding{first, second} {
		again := asNew(b.HostClaim)
		again.Spec.VolumeName, again.Annotations = "", map[string]string{recordAnnotation: again.Annotations[recordAnnotation]}
		w.host.remove(b.HostClaim)
		w.host.awaitGone(b.HostClaim)
		w.host.create(again)
		restored[b.Claim.Name] = w.host.awaitVolume(again)
	}
	next()
	for _, b := range []lab.Binding{first, second} {
		w.await(w.tenant.inPhase(b.Claim, corev1.ClaimLost))
		w.awaitProblem(b.Claim, "volbridge recover")
	}

	w.mentions(w.volbridge("recover", "-n", w.namespace, "--yes"), restored["first"].Name, restored["second"].Name)
	for _, b := range []lab.Binding{first, second} {
		w.tenant.awaitVolume(b.Claim.DeepCopy())
		w.must(w.tenant.kept(b.Claim)(w.t.Context()))
		b.HostVolume = restored[b.Claim.Name]
		w.request(b.Claim, "2Gi")
		w.tenant.awaitState(b.Claim, func() error { return same("capacity", b.Claim.Status.Capacity, manifest.Storage("2Gi")) })
	}
	w.discard(first.Claim, second.Claim)
	w.host.awaitGone(restored["first"])
	w.tenant.awaitGone(first.Volume)
	w.host.awaitPhase(restored["second"], corev1.VolumeReleased)
}

func claimRemovedByForceIsAdoptedWithAWarning(w *world, next func()) {
	before := w.bindWithData("data")
	next()
	w.forget(before.Claim)
	claim := w.claim("data")
	next()
	w.awaitWarned(claim, "earlier PVC")
	w.awaitBack(before)
}

// On a plain cluster, the disk of a volume that is removed by force stays, whatever happens to its claim.
func volumeRemovedByForceComesBackAsRetain(w *world, next func()) {
	b := w.bindWithData("data")
	next()
	w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRetain)
	w.forget(b.Volume)
	next()
	w.await(w.tenant.reclaims(b.Volume, corev1.PersistentVolumeReclaimRetain))
	w.discard(b.Claim)
	w.stays(w.host.kept(b.HostVolume), w.hasData(b, b))
}
