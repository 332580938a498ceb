package e2e

import (
	"context"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	allowedAnnotations = "policy.allowedAnnotations"
	cloneAnnotation    = "trident.netapp.io/cloneFromPVC"
	typeAnnotation     = "ebs.csi.aws.com/volumeType"
)

// The settings are the defaults, until the last step.
func TestFenceKnowsWhatDriversRead(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	w.start()
	w.each(map[string]func(*world){
		"an order on a new claim":     orderHoldsAClaimBack,
		"an order on a Bound claim":   laterOrderStaysInTheTenant,
		"an offered Secret template":  offeredTemplateNamesTheTenantsSecret,
		"a directory's name":          directoryAnnotationCannotLeaveItsParent,
		"what a class shows":          hostsClassShowsNoConnectionDetails,
		"what the host's events show": hostsEventsShowNoConnectionDetails,
	})

	w.stop()
	w.startWith(settingsFile("\npolicy: {allowedAnnotations: [" + typeAnnotation + "]}"))
	b := w.bind("allowed", manifest.Annotated(typeAnnotation, "io2"))
	w.must(same("the allowed annotation", b.HostClaim.Annotations[typeAnnotation], "io2"))
	w.awaitHeldBack("other", allowedAnnotations, manifest.Annotated("ebs.csi.aws.com/iops", "64000"))

	// To the syncer, this is a claim that an earlier release bound.
	w.stop()
	w.start()
	w.stays(w.host.untouched(b.HostClaim), w.tenant.untouched(b.Claim))
}

func (s side) annotated(object client.Object, key, value string) func(context.Context) error {
	return s.inState(object, func() error { return same(key, object.GetAnnotations()[key], value) })
}

func (w *world) offerClass(name string, parameters map[string]string, mountOptions ...string) *storagev1.StorageClass {
	w.t.Helper()
	class := manifest.Class(w.unique(name), provisioner.Name)
	class.Parameters, class.MountOptions = parameters, mountOptions
	w.host.create(class)
	w.awaitOffered(class.Name)
	return class
}

func orderHoldsAClaimBack(w *world) {
	claim := w.claim("data", manifest.Annotated(cloneAnnotation, "data-dev-0"), manifest.Annotated("example.com/owner", "shop"))
	w.await(w.hasProblem(claim, "PolicyRefused", cloneAnnotation, "spec.dataSource", allowedAnnotations))
	w.holds(w.host.absent(w.syncer.HostClaim(claim)))

	w.tenant.edit(claim, func() { delete(claim.Annotations, cloneAnnotation) })
	w.must(same("the annotation that describes", w.awaitBound(claim).HostClaim.Annotations["example.com/owner"], "shop"))
}

func laterOrderStaysInTheTenant(w *world) {
	b := w.bind("data")
	w.tenant.edit(b.Claim, func() {
		manifest.Annotated(typeAnnotation, "io2")(b.Claim)
		manifest.Annotated("example.com/owner", "shop")(b.Claim)
	})
	w.await(w.hasProblem(b.Claim, "PolicyRefused", typeAnnotation, allowedAnnotations))
	w.await(w.host.annotated(b.HostClaim, "example.com/owner", "shop"))
	w.must(same("the order on the host", b.HostClaim.Annotations[typeAnnotation], ""))

	w.request(b.Claim, "7Gi")
	w.tenant.edit(b.Claim, func() { delete(b.Claim.Annotations, typeAnnotation) })
	w.awaitCapacity(b, "7Gi")
}

func offeredTemplateNamesTheTenantsSecret(w *world) {
	const key, template = "example.com/key", "${pvc.annotations['example.com/key']}"
	class := w.offerClass("own", map[string]string{secretNamespaceParameter: "${pvc.namespace}", secretNameParameter: template})
	b := w.bind("data", manifest.OfClass(class.Name), manifest.Annotated(key, "storage"))
	w.must(errors.Join(
		same("the Secret", w.secretFor(b.HostClaim), w.hostSecret(w.namespace, "storage")),
		same("the tenant's annotation", b.Claim.Annotations[key], "storage"),
	))
	w.tenant.edit(b.Claim, func() { b.Claim.Annotations[key] = "dev-certs" })
	w.await(w.host.annotated(b.HostClaim, key, w.hostSecret(w.namespace, "dev-certs").Name))

	elsewhere := w.offerClass("elsewhere", map[string]string{secretNamespaceParameter: "kube-system", secretNameParameter: template})
	w.awaitHeldBack("other", allowedAnnotations, manifest.OfClass(elsewhere.Name), manifest.Annotated(key, "storage"))
}

func directoryAnnotationCannotLeaveItsParent(w *world) {
	class := w.offerClass("shared", map[string]string{provisioner.PathPattern: "${namespace}/${folder}"})
	b := w.bind("data", manifest.OfClass(class.Name), manifest.Annotated("folder", "reports"))
	w.must(same("the directory is as asked", strings.HasSuffix(b.HostVolume.Spec.NFS.Path, "/reports"), true))
	w.awaitHeldBack("other", allowedAnnotations, manifest.OfClass(class.Name), manifest.Annotated("folder", "../neighbour"))
}

func hostsClassShowsNoConnectionDetails(w *world) {
	class := w.offerClass("smb", map[string]string{"type": "fast", "source": "//hidden.invalid/share", "options": "user=a,pass=hidden"})
	w.host.edit(class, func() {
		class.Annotations = map[string]string{"kapp.k14s.io/original": `{"mountOptions":["pass=hidden"]}`, "description": "For shared files"}
	})
	offer := classNamed(class.Name)
	w.await(w.tenant.annotated(offer, "description", "For shared files"))
	w.must(errors.Join(same("the type", offer.Parameters["type"], "fast"), same("shows what is hidden: "+offer.String(), hasAny(offer.String(), "hidden.invalid", "=hidden"), false)))
}

func hostsEventsShowNoConnectionDetails(w *world) {
	class := w.offerClass("smb", map[string]string{"source": "//files.invalid/share"}, "username=storage", "password=two words")
	b := w.bind("data", manifest.OfClass(class.Name))
	handle := b.HostVolume.Spec.CSI.VolumeHandle
	w.host.warnWithReason(b.HostClaim, "MountFailed", "mount -o username=storage,password=two words //files.invalid/share for "+handle+": access denied")
	event := w.tenant.awaitEvent(b.Claim, corev1.EventTypeWarning, "access denied")
	w.must(same("shows what is hidden: "+event.Message, hasAny(event.Message, "two", "words", "files.invalid", handle), false))
}

func hasAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

func TestVolumeOfAKnownDriverStaysOffItsNeighbours(t *testing.T) {
	t.Parallel()
	const efs, nfs, filestore, azure = "efs.csi.aws.com", "nfs.csi.k8s.io", "filestore.csi.storage.gke.io", "file.csi.azure.com"
	type attributes = map[string]string
	w := idleWorld(t, volumeSync, privateHost(t))
	volume := func(w *world, name, driver, handle string, with attributes) *corev1.PersistentVolume {
		made := manifest.CSIVolume(w.unique(name), w.unique("manual"), driver, handle)
		made.Spec.CSI.VolumeAttributes = with
		return made
	}
	share := attributes{"ip": "10.0.0.2", "volume": "vol1"}
	for _, theirs := range []*corev1.PersistentVolume{
		volume(w, "efs", efs, "fs-0123abcd::fsap-0000aaaa", nil), volume(w, "filestore", filestore, "modeInstance/zone/theirs/vol1", share),
	} {
		theirs.Spec.ClaimRef = &corev1.ObjectReference{Namespace: "neighbour", Name: theirs.Name}
		w.host.create(theirs)
	}
	w.startWith(manifest.VolumeSyncSettings + "  allowedDrivers: [" + strings.Join([]string{efs, nfs, filestore, azure}, ", ") + "]\n")

	refused := func(phrase, driver, handle string, with attributes) func(*world) {
		return func(w *world) { w.awaitRefused(volume(w, "disk", driver, handle, with), phrase) }
	}
	mine := attributes{"server": "files.invalid", "share": "/export", "subDir": "mine"}
	w.each(map[string]func(*world){
		"above an access point":       refused("Another PV", efs, "efs:fs-0123abcd", nil),
		"a handle above its files":    refused("policy.allowedDrivers", nfs, "files.invalid#export#", mine),
		"a neighbour's address":       refused("Another PV", filestore, "modeInstance/zone/mine/vol1", share),
		"another namespace's Secret":  refused("pvc/namespace", azure, "group#account#share", attributes{"csi.storage.k8s.io/pvc/namespace": "neighbour"}),
		"a handle that is unreadable": refused("policy.allowedDrivers", efs, "fs-0123abcd:a:b:c", nil),
		"an access point of its own": func(w *world) {
			own := volume(w, "disk", efs, "fs-0123abcd::fsap-0000bbbb", nil)
			w.tenant.create(own)
			w.bind("data", manifest.Naming(own))
		},
		"a later mount option": func(w *world) {
			own := volume(w, "disk", nfs, "files.invalid#export#mine", mine)
			own.Spec.MountOptions = []string{"hard"}
			w.tenant.create(own)
			b := w.bind("data", manifest.Naming(own))
			w.tenant.edit(b.Volume, func() { b.Volume.Spec.MountOptions = []string{"hard,addr=10.0.0.2"} })
			w.tenant.awaitEvent(b.Volume, corev1.EventTypeWarning, "addr")
			w.holds(w.host.inState(b.HostVolume, func() error { return same("mount options", b.HostVolume.Spec.MountOptions, []string{"hard"}) }))
		},
	})
}

func TestOwnClassCannotGetRoundTheOfferedOnes(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync, privateHost(t))
	limited := manifest.Class("limited", provisioner.Name)
	limited.Parameters = map[string]string{"pool": "small"}
	quota := &corev1.ResourceQuota{}
	quota.Namespace, quota.Name = w.syncer.HostNamespace, "storage"
	quota.Spec.Hard = corev1.ResourceList{"limited.storageclass.storage.k8s.io/requests.storage": manifest.Storage("10Gi")[corev1.ResourceStorage]}
	w.host.create(limited, quota)
	w.awaitHostRefuses("exceeded quota: storage", func(claim *corev1.PersistentVolumeClaim) {
		manifest.OfClass(limited.Name)(claim)
		manifest.OfSize("900Gi")(claim)
	})
	w.startWith(settingsFile(`
sync:
  toHost: {storageClasses: {enabled: true}}
  fromHost: {storageClasses: {mappings: {byName: {limited: ` + lab.DefaultClass + `}}}}`))

	copyOfOffer := func(w *world, change func(*storagev1.StorageClass)) manifest.ClaimOption {
		class := classNamed(lab.DefaultClass)
		w.tenant.awaitExists(class)
		class = asNew(class)
		class.Name = w.unique("copy")
		change(class)
		w.tenant.create(class)
		return manifest.OfClass(class.Name)
	}
	refused := func(change func(*storagev1.StorageClass)) func(*world) {
		return func(w *world) { w.awaitHeldBack("data", "policy.allowedProvisioners", copyOfOffer(w, change)) }
	}
	w.each(map[string]func(*world){
		"no parameters": refused(func(class *storagev1.StorageClass) { class.Parameters = nil }),
		"mount options": refused(func(class *storagev1.StorageClass) { class.MountOptions = []string{"noatime"} }),
		"the quota counts": func(w *world) {
			w.awaitHeldBack("data", "exceeded quota", copyOfOffer(w, func(*storagev1.StorageClass) {}), manifest.OfSize("900Gi"))
		},
		"Retain": func(w *world) {
			b := w.bindWithData("data", copyOfOffer(w, func(class *storagev1.StorageClass) { class.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain) }))
			w.must(errors.Join(
				same("the host claim's class", *b.HostClaim.Spec.StorageClassName, limited.Name),
				same("the volume's class", b.Volume.Spec.StorageClassName, w.unique("copy")),
			))
			w.await(w.tenant.reclaims(b.Volume, corev1.PersistentVolumeReclaimRetain))
			w.discard(b.Claim)
			w.awaitRetainedWithoutItsClaim(b)
		},
		"another binding mode": func(w *world) {
			b := w.bind("data", copyOfOffer(w, func(class *storagev1.StorageClass) {
				class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
			}))
			w.must(same("the host claim's class", *b.HostClaim.Spec.StorageClassName, limited.Name))
			class := classNamed(w.unique("copy"))
			w.tenant.awaitExists(class)
			w.tenant.awaitEvent(class, corev1.EventTypeWarning, "volumeBindingMode")
		},
	})

	// Its private class provisions nothing, until the provisioner is allowed by name.
	byHand := manifest.Class("by-hand", provisioner.Name)
	byHand.Parameters = limited.Parameters
	w.tenant.create(byHand)
	private := classNamed(w.syncer.PrivateName(byHand.Name))
	w.host.awaitExists(private)
	w.must(same("the private class's provisioner", private.Provisioner, manifest.NoProvisioner))
	w.stop()
	w.startWith(trustedWithDrivers)
	w.must(same("the host claim's class", *w.bind("large", manifest.OfClass(byHand.Name), manifest.OfSize("900Gi")).HostClaim.Spec.StorageClassName, private.Name))
}
