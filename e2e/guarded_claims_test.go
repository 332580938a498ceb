package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// vSphere's webhook refuses to delete a claim that a snapshot names, unless its volume says Retain. We keep a host
// snapshot for each of Velero's backups, where a plain cluster has none.
func TestVSphereVolumeSaysRetainUntilItsClaimHasGone(t *testing.T) {
	t.Parallel()
	w := sharedWorld(t, volumeSync)
	claim := manifest.Claim(w.namespace, "data", manifest.OfClass(""))
	volume := manifest.CSIVolume(w.unique("vsphere"), "", "csi.vsphere.vmware.com", "0c1e4b7a-9d42-4b7a-9d42-0123456789ab")
	onHost := w.syncer.HostClaim(claim)
	volume.Spec.PersistentVolumeReclaimPolicy, volume.Spec.ClaimRef = reclaimed, &corev1.ObjectReference{Namespace: onHost.Namespace, Name: onHost.Name}
	claim.Spec.VolumeName, claim.Spec.AccessModes = volume.Name, volume.Spec.AccessModes
	w.host.create(volume)
	w.tenant.create(claim)
	b := w.awaitBound(claim)

	const witness = "example.com/witness"
	w.host.edit(b.HostClaim, func() { b.HostClaim.Finalizers = append(b.HostClaim.Finalizers, witness) })
	w.tenant.remove(claim)
	w.host.awaitState(b.HostClaim, func() error { return same("it is being deleted", b.HostClaim.DeletionTimestamp != nil, true) })
	w.stays(w.host.reclaims(volume, retained))

	w.host.edit(b.HostClaim, func() { b.HostClaim.Finalizers = nil })
	w.await(w.host.reclaims(volume, reclaimed))
	w.tenant.awaitGone(claim)
}
