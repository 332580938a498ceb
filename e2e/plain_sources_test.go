package e2e

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Velero's file-system backup looks for a CSI volume's files in a directory that a kubelet makes for no other kind.
func TestCopyOfAnNFSVolumeDoesNotClaimToBeCSI(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		onHost := w.staticVolume("share", w.unique("manual"))
		onHost.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{Server: "files.invalid", Path: "/" + w.namespace}}
		hostClaim := w.syncer.HostClaim(manifest.Claim(w.namespace, "data"))
		onHost.Spec.ClaimRef = &corev1.ObjectReference{Namespace: hostClaim.Namespace, Name: hostClaim.Name}
		w.host.create(onHost)
		shown := w.bind("data", manifest.Naming(onHost)).Volume
		w.must(errors.Join(same("the CSI source", shown.Spec.CSI, nil), same("shows the server", strings.Contains(shown.String(), "files.invalid"), false)))

		// Its source still names the disk for a second volume.
		twin := w.staticVolume("twin", w.unique("manual"))
		twin.Spec.PersistentVolumeSource = shown.Spec.PersistentVolumeSource
		w.tenant.create(twin)
		w.must(same("the second volume's disk", w.bind("second", manifest.Naming(twin)).HostVolume.Spec.NFS, onHost.Spec.NFS))
	})
}
