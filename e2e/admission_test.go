package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// A tenant from 1.30 has validating policies, and one from 1.36 mutating ones, which need no webhook. On a release
// between the two, a restart with the latter's beta lets one plane serve for both.
func TestWinsAgainstVClustersFakeVolumes(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync, theSuite.host)
	fakes := w.startBesideFakes()
	volume := w.checkVolumesSurvive(fakes)

	// A volume that is replaced by its manifest would lose the label.
	w.await(func(ctx context.Context) error { return w.tenant.Edit(ctx, volume, func() { volume.Labels = nil }) })
	w.must(same("the label after an edit", volume.Labels[lab.ShieldLabel], "volbridge"))

	// The policy comes into force apart from the webhook.
	w.await(w.refusesFakes)
	ghost := w.staticVolume("ghost", "")
	claim := w.claim("early", manifest.Naming(ghost))
	w.await(func(context.Context) error { return same("a fake was denied", fakes.Denied.Load() > 0, true) })
	w.createThroughWebhook(ghost)
	w.awaitBound(claim)
	w.must(same("fakes made", fakes.Made.Load(), 0))

	// vCluster's controller manager gives each policy a status, which is no cause to write it again.
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: metav1.ObjectMeta{Name: "volbridge"}}
	w.tenant.editStatus(policy, func() { policy.Status.ObservedGeneration = policy.Generation })
	w.stays(func(context.Context) error {
		writes, _, err := w.syncer.Writes()
		writes = slices.DeleteFunc(writes, func(r lab.Request) bool { return r.Resource != "validatingadmissionpolicies" })
		return errors.Join(err, same("writes to the policy", len(writes), 1))
	})

	if w.tenant.minor() < 36 {
		hook := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "volbridge"}}
		w.tenant.remove(hook)
		w.tenant.awaitExists(hook)

		w.stop()
		w.await(w.refusesVolumes("Give it the label " + lab.ShieldLabel))
		w.tenant.create(w.labelledByHand())

		w.must(w.tenant.ServeMutatingPolicies(t.Context()))
		w.startWithAdmission()
	}
	w.stop()
	w.await(w.labelsVolumes)

	w.checkRelease(fakes)
}

func TestLong_AnOldTenantIsToldWhyByTheWebhooksName(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync|oldTenant, theSuite.host)
	fakes := w.startBesideFakes()
	w.checkVolumesSurvive(fakes)

	// Only the webhook denies a fake, so one is made while the syncer is down. It must not pass for a disk.
	w.await(w.refusesFakes)
	claim := w.claim("early", manifest.Naming(w.staticVolume("ghost", "")))
	w.await(func(context.Context) error { return same("a fake was denied", fakes.Denied.Load() > 0, true) })
	w.stop()
	w.tenant.awaitExists(volumeNamed(claim.Spec.VolumeName))
	w.startWithAdmission()
	w.stays(w.pending(claim))

	w.stop()
	w.await(w.refusesVolumes("vcluster-deletes-new-volumes-unless-volbridge-runs"))
	w.tenant.create(w.labelledByHand())
	w.checkRelease(fakes)
}

func (w *world) startWithAdmission() {
	w.t.Helper()
	w.startWith(w.setup.settings(), "--admission-addr", "[127.0.0.1]:0")
	w.await(w.labelsVolumes)
}

func (w *world) startBesideFakes() *lab.FakeVolumes {
	w.t.Helper()
	w.startWithAdmission()
	w.awaitOffered(hostClasses()...)
	return lab.StartFakeVolumes(w.t.Context(), w.tenant.Plane)
}

// checkVolumesSurvive returns a volume that the tenant made and that no claim names.
func (w *world) checkVolumesSurvive(fakes *lab.FakeVolumes) *corev1.PersistentVolume {
	w.t.Helper()
	free := w.staticVolume("free", "")
	w.createThroughWebhook(free)
	for i := range 5 {
		copied := w.bind(fmt.Sprint("data", i)).Volume
		w.must(same("the fake label", copied.Labels[lab.FakeVolumeLabel], ""))
	}
	seen := fakes.Rounds.Load()
	w.await(func(context.Context) error { return same("it has looked again", fakes.Rounds.Load() > seen+1, true) })
	w.must(errors.Join(w.tenant.kept(free)(w.t.Context()), same("volumes deleted", fakes.Deleted.Load(), 0)))
	return free
}

// checkRelease also shows that the controller does delete a volume that nothing shields.
func (w *world) checkRelease(fakes *lab.FakeVolumes) {
	w.t.Helper()
	w.volbridge("release", "--yes")
	bare := w.staticVolume("bare", "")
	w.tenant.create(bare)
	w.tenant.awaitGone(bare)
	w.await(func(context.Context) error { return same("it has deleted a volume", fakes.Deleted.Load() > 0, true) })
	w.must(same("what is left to release", strings.TrimSpace(w.volbridge("release")), "There is nothing to release."))
}

// createThroughWebhook tries again after a refusal: the API server gives the webhook only a few seconds.
func (w *world) createThroughWebhook(volume *corev1.PersistentVolume) {
	w.t.Helper()
	w.await(func(ctx context.Context) error { return w.tenant.Create(ctx, volume) })
}

func (w *world) labelledByHand() *corev1.PersistentVolume {
	volume := w.staticVolume("by-hand", "")
	volume.Labels = map[string]string{lab.ShieldLabel: "volbridge"}
	return volume
}

func (w *world) labelsVolumes(ctx context.Context) error {
	named, unnamed := w.staticVolume("tried", ""), w.staticVolume("tried", "")
	unnamed.Name, unnamed.GenerateName = "", "pv-"
	err := errors.Join(w.tenant.Client.Create(ctx, named, client.DryRunAll), w.tenant.Client.Create(ctx, unnamed, client.DryRunAll))
	return errors.Join(err, same("their labels", []string{named.Labels[lab.ShieldLabel], unnamed.Labels[lab.ShieldLabel]}, []string{"volbridge", "volbridge"}))
}

func (w *world) refusesVolumes(phrase string) func(context.Context) error {
	return func(ctx context.Context) error {
		return failsSaying(w.tenant.Client.Create(ctx, w.staticVolume("tried", ""), client.DryRunAll), phrase)
	}
}

func (w *world) refusesFakes(ctx context.Context) error {
	volume := w.staticVolume("tried", "")
	volume.Labels = map[string]string{lab.FakeVolumeLabel: "true"}
	return failsSaying(w.tenant.Client.Create(ctx, volume, client.DryRunAll), "fake PVs")
}

// admitsClaims tries a claim in a dry run, which must pass, and looks for our finalizer on it.
func (w *world) admitsClaims(withFinalizer bool, options ...manifest.ClaimOption) func(context.Context) error {
	return func(ctx context.Context) error {
		claim := manifest.Claim(w.namespace, "probe", options...)
		err := w.tenant.Client.Create(ctx, claim, client.DryRunAll)
		return errors.Join(err, same("it has our finalizer", slices.Contains(claim.Finalizers, "volbridge.io/sync"), withFinalizer))
	}
}
