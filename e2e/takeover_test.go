package e2e

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Each case calls next twice: for adopt and the start of the syncer, and for the uninstall of vCluster's release.
func TestTakesOverFromVClusterInPlace(t *testing.T) {
	inParallel(t, []setup{volumeSync, underRole}, idleOnSharedHost, func(w *world) {
		service := w.installVCluster()
		tests := map[string]func(vcluster, func()){
			"fake":               fakeIsReplaced,
			"fake that is held":  heldFakeIsReportedOnItsClaim,
			"fake over Retain":   fakeDoesNotTurnRetainIntoDelete,
			"orphan":             vclustersOrphanIsKept,
			"another vCluster's": anotherVClustersClaimIsLeftAlone,
		}
		if w.setup.has(volumeSync) {
			tests["copy"] = vclustersCopyIsTolerated
			tests["volume outside the policy"] = inheritedVolumeKeepsWorking
			tests["class outside the policy"] = inheritedClassKeepsWorking
		}
		all := cases{}
		for name, test := range tests {
			all[name] = func(w *world, next func()) { test(vcluster{w, service}, next) }
		}
		w.together(all,
			func() {
				w.adopt()
				w.start()
				w.awaitOffered(hostClasses()...)
			},
			func() { w.uninstall(service) },
		)
	})
}

// adopt runs the command, which must shield every volume of the tenant, and only with --yes.
func (w *world) adopt() {
	w.t.Helper()
	own := w.staticVolume("unused", w.unique("manual"))
	w.tenant.create(own)
	w.must(w.syncer.Configure(w.setup.settings()))
	w.mentions(w.dryRun("adopt"), own.Name)

	w.volbridge("adopt", "--yes")
	w.must(errors.Join(w.tenant.inState(own, func() error { return isShielded(own) })(w.t.Context()), same("host writes", w.writes().host, nil)))
}

// uninstall deletes vCluster's Service, and waits until the host has collected what it owned.
func (w *world) uninstall(service *corev1.Service) {
	w.t.Helper()
	w.must(w.host.Client.Delete(w.t.Context(), service, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	w.host.awaitGone(service)
}

// takenOver lets both events pass. The claim must be Bound on both sides throughout, on the same host objects.
func (v vcluster) takenOver(b lab.Binding, next func()) {
	v.t.Helper()
	history := v.tenant.recordClaims(v.namespace)
	v.tenant.edit(b.Claim, func() { manifest.Labelled("watched", "true")(b.Claim) })
	before := len(history.through(b.Claim))
	next()
	v.awaitUnowned(b.HostClaim)
	v.tenant.awaitState(b.Claim, func() error { return same("held", slices.Contains(b.Claim.Finalizers, syncFinalizer), true) })
	next()

	if b.Volume.Spec.FlexVolume != nil {
		v.awaitTrueCopy(b)
	}
	now := v.awaitBack(b)
	v.must(v.tenant.kept(b.Claim)(v.t.Context()))
	for _, version := range history.through(now.Claim)[before:] {
		v.must(same("the claim's phase along the way", version.Status.Phase, corev1.ClaimBound))
	}
}

func (v vcluster) awaitUnowned(hostClaim *corev1.PersistentVolumeClaim) {
	v.t.Helper()
	now := hostClaim.DeepCopy()
	v.host.awaitState(now, func() error { return same("owners", now.OwnerReferences, nil) })
}

func fakeIsReplaced(v vcluster, next func()) {
	b := v.bindWithFake(manifest.OfClass(lab.DefaultClass))
	v.takenOver(b, next)
	v.request(b.Claim, "2Gi")
	v.awaitCapacity(b, "2Gi")
	v.tenant.remove(b.Claim)
	v.awaitNothingLeft(b)
}

func fakeDoesNotTurnRetainIntoDelete(v vcluster, next func()) {
	b := v.bindWithFake(manifest.OfClass(lab.RetainClass))
	v.takenOver(b, next)
	v.discard(b.Claim)
	v.host.awaitPhase(b.HostVolume, corev1.VolumeReleased)
	v.stays(v.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain), v.hasData(b, b))
}

func vclustersCopyIsTolerated(v vcluster, next func()) {
	b := v.bindWithCopy("data", manifest.OfClass(lab.DefaultClass))
	v.takenOver(b, next)
	v.must(v.host.absent(volumeNamed(v.syncer.PrivateName(b.Volume.Name)))(v.t.Context()))
	v.tenant.remove(b.Claim)
	v.awaitNothingLeft(b)
}

func vclustersOrphanIsKept(v vcluster, next func()) {
	b := v.sendClaim(v.claim("data", manifest.OfClass(lab.DefaultClass)))
	v.discard(b.Claim)
	next()
	v.awaitUnowned(b.HostClaim)
	next()
	v.volbridge("recover", "-n", v.namespace, "--yes")
	v.awaitBack(b)
}

func anotherVClustersClaimIsLeftAlone(v vcluster, next func()) {
	other := &lab.Syncer{SyncerOptions: lab.SyncerOptions{Name: "other", HostNamespace: v.syncer.HostNamespace}}
	claim := manifest.Claim(v.namespace, "data", manifest.OfClass(lab.DefaultClass))
	theirs := other.HostClaim(claim)
	theirs.Spec = claim.Spec
	markAsVClusters(theirs, other, claim)
	v.bindOnHost(theirs)
	next()
	v.bind("data")
	v.stays(v.host.untouched(theirs))
}

func inheritedVolumeKeepsWorking(v vcluster, next func()) {
	volume := manifest.HostPathVolume(v.unique("disk"), v.unique("manual"), "/srv/"+v.namespace)
	onHost := volume.DeepCopy()
	onHost.Spec.StorageClassName = v.syncer.PrivateName(volume.Spec.StorageClassName)
	v.tenant.create(volume)
	v.send(volume, onHost)
	b := v.sendClaim(v.claim("data", manifest.Naming(volume)), manifest.Naming(onHost))
	b.Volume = volume
	v.showBound(b)
	v.takenOver(b, next)

	v.move(b, "next")
	v.awaitRefused(manifest.HostPathVolume(v.unique("new"), v.unique("manual"), "/srv/new-"+v.namespace), "policy.allowedHostPaths")
}

func inheritedClassKeepsWorking(v vcluster, next func()) {
	class := manifest.Class(v.unique("gold"), provisioner.Name)
	class.Parameters = map[string]string{"replicas": "3"}
	onHost := class.DeepCopy()
	v.tenant.create(class)
	v.send(class, onHost)
	next()
	b := v.bind("data", manifest.OfClass(class.Name))
	v.must(errors.Join(same("the host claim's class", b.HostClaim.Spec.StorageClassName, &onHost.Name), v.host.kept(onHost)(v.t.Context())))
}
