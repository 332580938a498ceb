package translate

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

// Disk is one name for the storage behind a volume, whatever the options that it is mounted with.
type Disk struct {
	// Place is equal for any two volumes that can share data: one handle, one file server, or the nodes' own disks.
	Place string
	// Path is the directory within a place that has many.
	Path string

	// pathIsZone says that a name with no Path may mean this very disk.
	pathIsZone bool
	// isUnsure says that the volume may hold what others name in this place, and has nothing there itself.
	isUnsure bool
}

const onNodes = "node"

// String is equal for two names of one directory.
func (d Disk) String() string { return d.Place + " " + path.Clean("/"+d.Path) }

// Parents returns the directories that hold this one, innermost first.
func (d Disk) Parents() (parents []Disk) {
	for dir := path.Clean("/" + d.Path); dir != "/"; {
		dir = path.Dir(dir)
		parents = append(parents, Disk{Place: d.Place, Path: dir})
	}
	return parents
}

// DisksOf returns every name under which a volume reaches storage, to mount it or to delete it.
func DisksOf(volume *corev1.PersistentVolume) []Disk {
	s := storageOf(volume)
	return slices.Concat(s.mounted, s.deleted)
}

// storageOf names an in-tree source as its CSI driver would.
func storageOf(volume *corev1.PersistentVolume) storage {
	s := &volume.Spec.PersistentVolumeSource
	only := func(disks ...Disk) storage { return storage{mounted: disks} }
	migrated := func(driver, handle string) storage {
		return only(csiVolume{volume.Name, &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: handle}}.locate().mounted...)
	}
	if dir, onNode := nodePath(s); onNode {
		return only(Disk{Place: onNodes, Path: dir})
	}
	switch {
	case HasOpaqueHandle(volume):
		return only(Disk{Place: OpaqueHandleOn(volume)})
	case s.CSI != nil:
		source := csiVolume{volume.Name, s.CSI}
		located := source.locate()
		located.deleted = append(located.deleted, source.handleName())
		return located
	case s.NFS != nil:
		located := only(nfsDirectory(s.NFS.Server, s.NFS.Path)...)
		located.mustBeServer(s.NFS.Server)
		return located
	case s.CephFS != nil:
		return only(cephDirectory(s.CephFS.Path))
	case s.RBD != nil:
		return only(rbdImage(s.RBD.RBDPool, s.RBD.RBDImage))
	case s.ISCSI != nil:
		return only(iscsiDisk(s.ISCSI.IQN, fmt.Sprint(s.ISCSI.Lun)))
	case s.FC != nil:
		return only(fibreChannelDisks(s.FC)...)
	case s.VsphereVolume != nil:
		return migrated(vSphereDriver, s.VsphereVolume.VolumePath)
	case s.AWSElasticBlockStore != nil:
		return migrated(ebsDriver, path.Base(s.AWSElasticBlockStore.VolumeID))
	case s.AzureDisk != nil:
		return migrated(azureDiskDriver, s.AzureDisk.DataDiskURI)
	case s.Cinder != nil:
		return only(csiVolume{volume.Name, &corev1.CSIPersistentVolumeSource{Driver: "cinder.csi.openstack.org", VolumeHandle: s.Cinder.VolumeID}}.handleName())
	case s.GCEPersistentDisk != nil:
		return migrated(gceDiskDriver, s.GCEPersistentDisk.PDName)
	case s.PortworxVolume != nil:
		return migrated(portworxDriver, s.PortworxVolume.VolumeID)
	}
	return only(Disk{Place: withoutMountOptions(s)})
}

func fibreChannelDisks(fc *corev1.FCVolumeSource) []Disk {
	var disks []Disk
	for _, id := range fc.WWIDs {
		disks = append(disks, Disk{Place: "fc " + strings.ToLower(id)})
	}
	for _, target := range fc.TargetWWNs {
		disks = append(disks, Disk{Place: fmt.Sprint("fc ", strings.ToLower(target), " ", ptr.Deref(fc.Lun, 0))})
	}
	return disks
}

// withoutMountOptions spells a source that we know nothing more of.
func withoutMountOptions(s *corev1.PersistentVolumeSource) string {
	var kinds map[string]map[string]json.RawMessage
	if err := json.Unmarshal([]byte(encode(s)), &kinds); err != nil {
		return encode(s)
	}
	for _, fields := range kinds {
		delete(fields, "readOnly")
		delete(fields, "fsType")
	}
	return encode(kinds)
}

// SharesData reports whether two volumes reach the same files under any of their names: one disk, or one
// directory inside the other. The same path on different nodes is not the same disk.
func SharesData(a, b *corev1.PersistentVolume) bool {
	return contains(a, DisksOf(a), b) || contains(b, DisksOf(b), a)
}

// Erases reports whether deleting the storage of one volume may delete all that another holds.
func Erases(deleted, other *corev1.PersistentVolume) bool {
	s := storageOf(deleted)
	// A driver deletes only what it has provisioned. The attributes of one that we do not know may name a share that all of its volumes are on.
	if deleted.Annotations[storagevolume.AnnDynamicallyProvisioned] != "" {
		s.mounted = slices.DeleteFunc(s.mounted, func(d Disk) bool { return s.isGuess || d.isUnsure })
	}
	return contains(deleted, slices.Concat(s.mounted, s.deleted), other)
}

func contains(outer *corev1.PersistentVolume, disks []Disk, inner *corev1.PersistentVolume) bool {
	others := DisksOf(inner)
	return slices.ContainsFunc(disks, func(x Disk) bool {
		return (x.Place != onNodes || !onDifferentNodes(outer.Spec.NodeAffinity, inner.Spec.NodeAffinity)) && slices.ContainsFunc(others, x.mayHold)
	})
}

func (d Disk) mayHold(inner Disk) bool {
	return d.Place == inner.Place && !inner.isUnsure && (within(inner.Path, d.Path) || d.pathIsZone && inner.Path == "")
}

// onDifferentNodes reports whether it is certain that no node satisfies both.
func onDifferentNodes(a, b *corev1.VolumeNodeAffinity) bool {
	if a == nil || b == nil || a.Required == nil || b.Required == nil {
		return false
	}
	for _, termA := range a.Required.NodeSelectorTerms {
		for _, termB := range b.Required.NodeSelectorTerms {
			if !exclusive(termA.MatchExpressions, termB.MatchExpressions) && !exclusive(termA.MatchFields, termB.MatchFields) {
				return false
			}
		}
	}
	return true
}

func exclusive(a, b []corev1.NodeSelectorRequirement) bool {
	for _, x := range a {
		for _, y := range b {
			if x.Key == y.Key && x.Operator == corev1.NodeSelectorOpIn && y.Operator == corev1.NodeSelectorOpIn &&
				!slices.ContainsFunc(x.Values, func(value string) bool { return slices.Contains(y.Values, value) }) {
				return true
			}
		}
	}
	return false
}
