package e2e

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestTenantSeesTheRealVolume(t *testing.T) {
	inShared(t, append(seeingVolumes(), volumeSync), func(w *world) {
		b := w.bind("data", manifest.OfClass(lab.RetainClass), manifest.OfSize("100Mi"))
		w.must(errors.Join(
			same("the volume's capacity", b.Volume.Spec.Capacity, manifest.Storage("1Gi")),
			same("the claim's capacity", b.Claim.Status.Capacity, manifest.Storage("1Gi")),
			same("reclaim policy", b.Volume.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain),
			same("class", b.Volume.Spec.StorageClassName, lab.RetainClass),
			same("stand-in label", b.Volume.Labels[standInLabel], ""),
			// With either of these, the same driver running in the tenant could delete the disk.
			same("provisioner", b.Volume.Annotations[provisionedBy], copyProvisioner),
			same("shows the real handle", strings.Contains(b.Volume.String(), b.HostVolume.Spec.CSI.VolumeHandle), false),
		))
	})
}

func TestEditThatCannotReachTheHostIsUndoneOrWarnedOf(t *testing.T) {
	inShared(t, []setup{plain, underRole}, func(w *world) {
		volume := w.bind("data").Volume
		was := volume.Spec.DeepCopy()
		w.tenant.edit(volume, func() {
			volume.Spec.Capacity, volume.Spec.AccessModes = manifest.Storage("9Gi"), []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
		})
		w.tenant.awaitState(volume, func() error { return same("the spec", &volume.Spec, was) })

		w.tenant.edit(volume, func() { volume.Spec.MountOptions = []string{"noatime"} })
		w.tenant.awaitEvent(volume, corev1.EventTypeWarning, "spec.mountOptions")
		w.tenant.edit(volume, func() { volume.Spec.MountOptions, volume.Spec.NodeAffinity = nil, provisioner.NodeAffinity("node-a") })
		w.tenant.awaitEvent(volume, corev1.EventTypeWarning, "spec.nodeAffinity")
	})
}

func TestUnreadableVolumeHasAStandIn(t *testing.T) {
	inShared(t, []setup{underRole}, func(w *world) {
		b := w.bind("data", manifest.OfSize("100Mi"))
		w.must(errors.Join(
			same("stand-in label", b.Volume.Labels[standInLabel], "true"),
			same("capacity", b.Volume.Spec.Capacity, manifest.Storage("1Gi")),
			same("reclaim policy", b.Volume.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			same("provisioner", b.Volume.Annotations[provisionedBy], copyProvisioner),
		))
	})
}

func TestClaimBindsTheVolumeSetAsideForIt(t *testing.T) {
	inShared(t, core(volumeSync), func(w *world) {
		for _, class := range []string{"", lab.RetainClass} {
			name := "of-" + cmp.Or(class, "no-class")
			volume := w.staticVolume(name, class)
			hostClaim := w.syncer.HostClaim(manifest.Claim(w.namespace, name))
			volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: hostClaim.Namespace, Name: hostClaim.Name}
			w.host.create(volume)
			w.host.awaitPhase(volume, corev1.VolumeAvailable)

			b := w.bind(name, manifest.Naming(volume))
			w.must(same("the host volume", b.HostVolume.UID, volume.UID))
		}
	})
}

func TestDeletingACopyLeavesTheHostVolume(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		b := w.bindWithData("data", manifest.OfClass(lab.RetainClass))
		w.tenant.remove(b.Claim)
		w.tenant.awaitPhase(b.Volume, corev1.VolumeReleased)

		w.tenant.remove(b.Volume)
		w.stays(w.host.kept(b.HostVolume), w.hasData(b, b))
	})
}
