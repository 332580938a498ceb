package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
)

func TestVolumePolicyKeepsTheNodeOutOfReach(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		const paths, drivers = "policy.allowedHostPaths", "policy.allowedDrivers"
		refused := func(phrase string, source corev1.PersistentVolumeSource) func(*world) {
			return func(w *world) {
				volume := w.staticVolume("disk", w.unique("manual"))
				volume.Spec.PersistentVolumeSource, volume.Spec.NodeAffinity = source, provisioner.NodeAffinity("node-a")
				w.awaitRefused(volume, phrase)
			}
		}
		atPath := func(path string) corev1.PersistentVolumeSource {
			return corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}}
		}
		w.each(map[string]func(*world){
			"the root":          refused(paths, atPath("/")),
			"the parent":        refused(paths, atPath("/opt")),
			"a relative path":   refused(paths, atPath("opt/data/disk")),
			"a local volume":    refused(paths, corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/var/lib"}}),
			"an in-tree driver": refused(drivers, corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{Server: "nfs.invalid", Path: "/"}}),
			"a CSI driver":      refused(drivers, corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "other.example.com", VolumeHandle: "disk"}}),
			"Recycle": func(w *world) {
				volume := w.staticVolume("disk", w.unique("manual"))
				volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRecycle
				w.awaitRefused(volume, "Recycle")
			},
			"Recycle by a later edit": func(w *world) {
				b := w.bindStatic("disk", w.unique("manual"))
				w.tenant.setReclaimPolicy(b.Volume, corev1.PersistentVolumeReclaimRecycle)
				w.tenant.awaitEvent(b.Volume, corev1.EventTypeWarning, "Recycle")
				w.holds(w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimRetain))
			},
		})
	})
}
