package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The neighbour's claims are written by hand, as its syncer could write them.
func TestControllerDoesNotTrustASyncer(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, plain)
	w.must(controller.Start(t.Context(), "--keep-for", "1h"))
	w.startPackaged("policy: {keepDeleted: {for: 1h, upTo: 1Ti, byHost: true}}\n")
	live, kept := w.bindHeld("live"), w.bindHeld("kept", manifest.OfSize("2Gi"))
	w.deleteKept(kept)
	w.await(w.host.records(kept.HostVolume, "unstarted", false))
	w.must(w.host.Refresh(t.Context(), live.HostVolume))

	// With the tenant's own namespace and name, a claim can pass for that of any virtual cluster under `naming: same`.
	w.host.create(manifest.Namespace(w.namespace))
	forge := func(namespace, name, hostName string, undeletes types.UID, options ...manifest.ClaimOption) *corev1.PersistentVolumeClaim {
		record := fmt.Sprintf(`{"v":1,"tenant":"%s/%s","namespace":%q,"name":%q,"uid":"forged","claim":{},"undeletes":%q}`, w.syncer.HostNamespace, w.syncer.Name, w.namespace, name, undeletes)
		claim := manifest.Claim(namespace, hostName, append(options, manifest.Annotated(recordAnnotation, record), manifest.Labelled("volbridge.io/tenant", "any"))...)
		w.host.create(claim)
		return claim
	}
	order := func(claim *corev1.PersistentVolumeClaim, order string) {
		w.host.edit(claim, func() { claim.Annotations[orderAnnotation] = fmt.Sprintf(`{"v":1,"uid":%q,"is":%s}`, claim.UID, order) })
		w.host.awaitGone(claim)
	}
	thief := forge(w.namespace, "thief", "thief", kept.Claim.UID, manifest.Naming(kept.HostVolume))
	miser := forge(w.syncer.HostNamespace, "miser", w.syncer.HostClaim(manifest.Claim(w.namespace, "miser")).Name, kept.Claim.UID, manifest.Naming(kept.HostVolume), manifest.OfSize("1Mi"))
	order(forge(w.namespace, "vandal", "vandal", "", manifest.Naming(live.HostVolume)), `{"data":"delete"}`)

	hoarder := forge(w.namespace, "hoarder", "hoarder", "")
	hoard := w.host.awaitVolume(hoarder)
	order(hoarder, `{"data":"delete","keepFor":"87600h"}`)
	w.await(w.host.records(hoard, "unstarted", false))
	var until time.Time
	_, text, _ := strings.Cut(hoard.Annotations[recordAnnotation], `"until":"`)
	w.must(until.UnmarshalText([]byte(strings.Split(text, `"`)[0])))
	w.must(same("it is kept for the host's hour", time.Until(until).Round(time.Hour), time.Hour))

	w.stays(w.host.untouched(live.HostVolume), w.host.untouched(kept.HostVolume), w.host.inPhase(thief, corev1.ClaimPending), w.host.inPhase(miser, corev1.ClaimPending))
}

func TestAdmissionKeepsASyncerToItsOwnObjects(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, volumeSync)
	w.must(controller.Start(t.Context()))
	w.startPackaged(strings.Replace(manifest.VolumeSyncSettings, "  toHost:\n", "  toHost:\n    volumeSnapshots: {enabled: true}\n", 1))
	config, err := w.syncer.HostIdentity.RESTConfig()
	w.must(err)
	syncer, err := client.New(config, client.Options{Scheme: w.host.Client.Scheme()})
	w.must(err)
	asSyncer := client.NewDryRunClient(syncer)

	elsewhere := w.unique("elsewhere")
	w.host.create(manifest.Namespace(elsewhere))
	theirs := w.host.awaitVolume(w.bindOnHost(manifest.Claim(elsewhere, "data")))
	free := manifest.HostPathVolume(w.unique("free"), "manual", "/mnt/free")
	w.host.create(free)
	touch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"persistentVolumeReclaimPolicy":"Delete"}}`))
	// A policy takes a moment to come into force.
	w.await(func(ctx context.Context) error {
		return failsSaying(asSyncer.Patch(ctx, theirs.DeepCopy(), touch), "only its own persistentvolumes")
	})

	class := manifest.StaticClass(w.unique("a-class-with-a-name-so-long-that-the-host-has-it-shortened"))
	class.VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
	w.tenant.create(class)
	own, dynamic := w.bindStatic("static", class.Name), w.bindHeld("dynamic")
	snapshot := w.take("nightly", dynamic, lab.RetainSnapshotClass)
	private := classNamed(w.syncer.PrivateName(class.Name))
	w.host.awaitExists(private)

	patch := func(object client.Object, text string) error {
		return asSyncer.Patch(t.Context(), object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, []byte(text)))
	}
	takeIt := fmt.Sprintf(`{"spec":{"claimRef":{"namespace":%q,"name":"mine","uid":null}}}`, w.syncer.HostNamespace)
	likeVCluster := manifest.HostPathVolume("vcluster-made", "manual", "/mnt/made")
	likeVCluster.Labels = map[string]string{"vcluster.loft.sh/managed-by": w.syncer.HostNamespace + "-x-other"}
	w.must(errors.Join(
		failsSaying(asSyncer.Delete(t.Context(), theirs), "only its own"),
		failsSaying(patch(theirs, takeIt), "only its own"),
		failsSaying(patch(free, takeIt), "only its own"),
		failsSaying(patch(own.HostVolume, `{"spec":{"claimRef":{"namespace":"`+elsewhere+`"}}}`), "another namespace"),
		failsSaying(asSyncer.Create(t.Context(), manifest.HostPathVolume("bait", lab.DefaultClass, "/mnt/bait")), "only its own"),
		failsSaying(asSyncer.Delete(t.Context(), classNamed(lab.DefaultClass)), "only its own storageclasses"),
		failsSaying(patch(private, `{"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":"true"}}}`), "default"),
		failsSaying(patch(snapshot.hostContent, `{"spec":{"volumeSnapshotRef":{"namespace":"`+elsewhere+`"}}}`), "only its own volumesnapshotcontents"),
		patch(snapshot.hostContent, `{"metadata":{"labels":{"any":"value"}}}`),
		asSyncer.Create(t.Context(), likeVCluster),
	))

	use := func(namespace string, option manifest.ClaimOption) func(context.Context) error {
		return func(ctx context.Context) error {
			return w.host.Client.Create(ctx, manifest.Claim(namespace, "trial", option), client.DryRunAll)
		}
	}
	w.await(func(ctx context.Context) error {
		return failsSaying(use(elsewhere, manifest.OfClass(private.Name))(ctx), "belongs to a virtual cluster")
	})
	w.must(errors.Join(
		failsSaying(use(elsewhere, manifest.Annotated(corev1.BetaStorageClassAnnotation, private.Name))(t.Context()), "belongs to a virtual cluster"),
		use(w.syncer.HostNamespace, manifest.OfClass(private.Name))(t.Context()),
		use(elsewhere, manifest.OfClass(lab.DefaultClass))(t.Context()),
	))

	// All that a syncer does with its own goes on working, and it leaves the holding to the controller.
	moved := w.moveHeld(dynamic, "moved")
	w.tenant.remove(moved.Claim, own.Claim, own.Volume, class)
	w.awaitNothingLeft(moved)
	w.host.awaitGone(own.HostVolume, private)
}

// moveHeld is move for a disk that stays at Retain.
func (w *world) moveHeld(from lab.Binding, name string) lab.Binding {
	w.t.Helper()
	w.reserve(from.Volume, name)
	claim := w.claim(name, manifest.Naming(from.Volume))
	w.discard(from.Claim)
	to := w.awaitBound(claim)
	w.must(w.hasData(to, from)(w.t.Context()))
	w.awaitHeld(to, reclaimed)
	return to
}
