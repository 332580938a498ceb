package differential

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	claimKind  = "PersistentVolumeClaim"
	volumeKind = "PersistentVolume"
	classKind  = "StorageClass"
)

// Difference is a way in which a tenant may differ from a plain cluster. docs/differences.md shows them all.
type Difference struct {
	What, Why string

	// The fields that it excuses, by their paths. A difference in behaviour has none, and no story brings it about.
	kinds, paths []string
	// only narrows it to some objects, as the plain cluster has them.
	only func(client.Object) bool
}

// Allowed is the one table of differences.
func Allowed() []Difference {
	return append(inFields(), inBehaviour()...)
}

func inFields() []Difference {
	return []Difference{{
		What:  "PVCs, and the PVs and StorageClasses that you make, have the finalizer `volbridge.io/sync`.",
		Why:   "It holds a deletion until that has reached the host.",
		kinds: []string{claimKind, volumeKind, classKind}, paths: []string{"metadata.finalizers.volbridge.io/sync"},
	}, {
		What:  "A PVC that waits has the condition `volbridge.io/Synced`.",
		Why:   "It says what the PVC waits for.",
		kinds: []string{claimKind}, paths: []string{"status.conditions.volbridge.io/Synced"},
		only: func(obj client.Object) bool {
			claim := obj.(*corev1.PersistentVolumeClaim)
			return claim.DeletionTimestamp != nil || claim.Status.Phase != corev1.ClaimBound || isGrowing(claim)
		},
	}, {
		What:  "A PVC on a PV that you made has the annotation `volbridge.io/bound`. So has a Lost or a lent one.",
		Why:   "It keeps the PVC from ever being given an empty disk.",
		kinds: []string{claimKind}, paths: []string{"metadata.annotations.volbridge.io/bound"},
		only: func(obj client.Object) bool {
			claim := obj.(*corev1.PersistentVolumeClaim)
			return claim.Status.Phase == corev1.ClaimLost || !strings.HasPrefix(claim.Spec.VolumeName, DiskOf(""))
		},
	}, {
		What:  "A PVC that is being resized has the annotation `volbridge.io/requested`.",
		Why:   "It tells a request that you lower from a restored backup.",
		kinds: []string{claimKind}, paths: []string{"metadata.annotations.volbridge.io/requested"},
		only: func(obj client.Object) bool { return isGrowing(obj.(*corev1.PersistentVolumeClaim)) },
	}, {
		What:  "A PVC may lack the annotations `volume.kubernetes.io/storage-provisioner` and its beta form.",
		Why:   "They call on a provisioner in the same cluster, and the provisioner is the host's.",
		kinds: []string{claimKind},
		paths: []string{"metadata.annotations.volume.kubernetes.io/storage-provisioner", "metadata.annotations.volume.beta.kubernetes.io/storage-provisioner"},
	}, {
		What:  "A PV has the annotations `volbridge.io/agreed`, `volbridge.io/copy` and `vcluster.loft.sh/host-pv`, and the label `vcluster.loft.sh/controlled-by`.",
		Why:   "The first tells your edits from a restored backup. The others keep vCluster from deleting the PV, now or after a hand-back.",
		kinds: []string{volumeKind},
		paths: []string{
			"metadata.annotations.volbridge.io/agreed", "metadata.annotations.volbridge.io/copy", "metadata.annotations.vcluster.loft.sh/host-pv",
			"metadata.labels.vcluster.loft.sh/controlled-by",
		},
	}, {
		What:  "A provisioned PV has an opaque handle, no attributes, Secrets or mount options, no finalizer of its provisioner's, and says `provisioned-by: volbridge.io/host`.",
		Why:   "The real ones can hold the host's credentials, and a driver in the virtual cluster would delete the disk as its own.",
		kinds: []string{volumeKind},
		paths: []string{
			"spec.csi.volumeHandle", "metadata.annotations.pv.kubernetes.io/provisioned-by",
			"metadata.finalizers.external-provisioner.volume.kubernetes.io/finalizer",
		},
		only: func(obj client.Object) bool { return strings.HasPrefix(obj.GetName(), DiskOf("")) },
	}}
}

func inBehaviour() []Difference {
	return []Difference{{
		What: "A PV, StorageClass, Secret or annotation that [could reach beyond the virtual cluster](security.md) is refused.",
		Why:  "It could reach a node's files or a neighbour's data.",
	}, {
		What: "A provisioned PV that is not a CSI PV, such as an NFS or local one, has a `flexVolume` source.",
		Why:  "Its real source is the host's, and backup tools must not take it for a CSI PV.",
	}, {
		What: "The host's classes show [only some parameters and annotations](security.md#what-is-shown-of-the-host).",
		Why:  "The others can hold the host's addresses and credentials.",
	}, {
		What: "A StorageClass that [repeats an offered one](security.md#a-virtual-clusters-own-storageclasses) binds when that one does, retains if either does, and has no CSIStorageCapacities.",
		Why:  "Its PVCs go to the offered StorageClass, so that the host's quotas count them.",
	}, {
		What: "A change to a provisioned PV's capacity or access modes is undone. One to its mount options or node affinity gets a Warning, and has no effect.",
		Why:  "The host owns those fields.",
	}, {
		What: "A disk whose PV says Delete [stays](deletion.md#a-disk-stays) while another PV uses its data, or another PVC names its PV. A PVC stays Terminating until its clones are made.",
		Why:  "A plain cluster would erase data that is still needed.",
	}, {
		What: "When a Bound PV is pointed at another PVC, that PVC is Bound only once the first is deleted.",
		Why:  "Until then, pods on the host can mount the disk through the first PVC.",
	}, {
		What: "Deleting a provisioned PV that says Retain leaves it on the host, as an orphan.",
		Why:  "After a crash, the syncer could not tell its own deletion of that object from yours.",
	}, {
		What: "A static WaitForFirstConsumer PVC is matched before its pod exists if the StorageClass is not the virtual cluster's own and synced, or repeats an offered one, if the PV was provisioned and then freed, or if the PVC selects by a label that [stays in the virtual cluster](sync.md#which-cluster-owns-each-field).",
		Why:  "The host's scheduler could not see that PV, or not without the neighbours seeing it too.",
	}, {
		What: "With `sync.toHost.persistentVolumes` off, a Terminating PVC takes new pods from the host's scheduler.",
		Why:  "To delete the host PVC at once would make a late Retain impossible.",
	}, {
		What: "With that setting off, you cannot create PVs, pass one to another PVC, or use a volume populator. Unless the syncer may patch PVs, Retain keeps the host PVC as an orphan.",
		Why:  "Each needs a write to a host PV.",
	}, {
		What: "A PVC cannot be filled from a PVC or snapshot in another namespace.",
		Why:  "ReferenceGrants are not read.",
	}, {
		What: "Under `naming: same`, an object that has `volbridge.io/sync` also has a finalizer `syncer.volbridge.io/…`, and one that shows the host's has the annotation `volbridge.io/syncer`.",
		Why:  "[Several syncers](guides/admiralty.md#several-targets) may serve one virtual cluster.",
	}, {
		What: "Where one node [stands for the whole host](sync.md#node-affinity), a provisioned PV is tied to that node.",
		Why:  "The virtual cluster's scheduler knows none of the host's nodes.",
	}, {
		What: "A VolumeGroupSnapshot gets a Warning, and is never taken.",
		Why:  "Group snapshots are not synced.",
	}}
}

func isAllowed(kind string, onPlain client.Object, path string) bool {
	return slices.ContainsFunc(inFields(), func(d Difference) bool {
		covers := func(allowed string) bool { return path == allowed || strings.HasPrefix(path, allowed+".") }
		return slices.Contains(d.kinds, kind) && slices.ContainsFunc(d.paths, covers) && (d.only == nil || d.only(onPlain))
	})
}
