package translate

import (
	"encoding/json"
	"fmt"
	"maps"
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

// DisksOf returns every name under which a volume reaches storage. A driver reads some fields and ignores others,
// and we cannot know which, so a field only ever adds a name.
func DisksOf(volume *corev1.PersistentVolume) []Disk {
	s := &volume.Spec.PersistentVolumeSource
	if dir, onNode := nodePath(s); onNode {
		return []Disk{{Place: onNodes, Path: dir}}
	}
	switch {
	case s.CSI != nil:
		return append(fileShares(s.CSI), csiDisk(s.CSI.Driver, s.CSI.VolumeHandle))
	case s.NFS != nil:
		return []Disk{fileShare("nfs", s.NFS.Server, s.NFS.Path)}
	case s.CephFS != nil:
		return []Disk{{Place: "cephfs", Path: s.CephFS.Path}}
	case s.RBD != nil:
		return []Disk{{Place: "rbd " + s.RBD.RBDPool + " " + s.RBD.RBDImage}}
	case s.ISCSI != nil:
		return []Disk{{Place: fmt.Sprint("iscsi ", s.ISCSI.IQN, " ", s.ISCSI.Lun)}}
	case s.FC != nil:
		return fibreChannelDisks(s.FC)
	case s.VsphereVolume != nil:
		return []Disk{csiDisk("csi.vsphere.vmware.com", s.VsphereVolume.VolumePath)}
	case s.AWSElasticBlockStore != nil:
		return []Disk{csiDisk("ebs.csi.aws.com", path.Base(s.AWSElasticBlockStore.VolumeID))}
	case s.AzureDisk != nil:
		return []Disk{csiDisk(azureDiskDriver, s.AzureDisk.DataDiskURI)}
	case s.Cinder != nil:
		return []Disk{csiDisk("cinder.csi.openstack.org", s.Cinder.VolumeID)}
	case s.GCEPersistentDisk != nil:
		return []Disk{csiDisk(gceDiskDriver, s.GCEPersistentDisk.PDName)}
	case s.PortworxVolume != nil:
		return []Disk{csiDisk("pxd.portworx.com", s.PortworxVolume.VolumeID)}
	}
	return []Disk{{Place: withoutMountOptions(s)}}
}

const (
	azureDiskDriver = "disk.csi.azure.com"
	gceDiskDriver   = "pd.csi.storage.gke.io"
)

func csiDisk(driver, handle string) Disk {
	zone := ""
	switch driver {
	case azureDiskDriver:
		handle = strings.ToLower(handle)
	case gceDiskDriver:
		// projects/PROJECT/zones/ZONE/disks/NAME. An in-tree source gives the name alone, which may be in any zone.
		if parts := strings.Split(handle, "/"); len(parts) == 6 && parts[3] != "UNSPECIFIED" {
			zone = parts[3]
		}
		handle = path.Base(handle)
	}
	return Disk{Place: "csi " + driver + " " + handle, Path: zone}
}

// fileShares returns the directories that a CSI volume's attributes name. The NFS and SMB drivers mount those,
// whatever the handle.
func fileShares(csi *corev1.CSIPersistentVolumeSource) []Disk {
	// Those drivers ignore the case of a key, so each spelling that is given may be the one that counts.
	values := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(csi.VolumeAttributes)) {
		values[strings.ToLower(key)] = append(values[strings.ToLower(key)], csi.VolumeAttributes[key])
	}
	subdirs := values["subdir"]
	isTemplate := func(subdir string) bool { return strings.Contains(subdir, "${") }
	if len(subdirs) == 0 || slices.ContainsFunc(subdirs, isTemplate) || !mountsSubdirectories(csi.Driver) {
		subdirs = []string{""}
	}

	var disks []Disk
	for _, subdir := range subdirs {
		for _, server := range values["server"] {
			for _, share := range values["share"] {
				disks = append(disks, fileShare("nfs", server, share+"/"+subdir))
			}
		}
		for _, source := range values["source"] {
			if server, share, found := strings.Cut(strings.TrimPrefix(source, "//"), "/"); found {
				disks = append(disks, fileShare("smb", server, strings.ToLower(share+"/"+subdir)))
			}
		}
	}
	return disks
}

func fileShare(protocol, server, dir string) Disk {
	return Disk{Place: protocol + " " + strings.ToLower(server), Path: dir}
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

// Erases reports whether deleting the storage of one volume deletes all that another holds.
func Erases(deleted, other *corev1.PersistentVolume) bool {
	disks := DisksOf(deleted)
	// A driver deletes by the handle what it has provisioned. The attributes of one that we do not know may name a share that all of its volumes are on.
	if csi := deleted.Spec.CSI; csi != nil && !mountsSubdirectories(csi.Driver) && deleted.Annotations[storagevolume.AnnDynamicallyProvisioned] != "" {
		disks = []Disk{csiDisk(csi.Driver, csi.VolumeHandle)}
	}
	return contains(deleted, disks, other)
}

func contains(outer *corev1.PersistentVolume, disks []Disk, inner *corev1.PersistentVolume) bool {
	others := DisksOf(inner)
	return slices.ContainsFunc(disks, func(x Disk) bool {
		return (x.Place != onNodes || !onDifferentNodes(outer.Spec.NodeAffinity, inner.Spec.NodeAffinity)) &&
			slices.ContainsFunc(others, func(y Disk) bool {
				return x.Place == y.Place && (within(y.Path, x.Path) || x.isZoned() && y.Path == "")
			})
	})
}

// isZoned reports whether Path is a zone. A name that gives none may then mean this very disk.
func (d Disk) isZoned() bool { return strings.HasPrefix(d.Place, "csi "+gceDiskDriver+" ") }

func mountsSubdirectories(driver string) bool {
	return driver == "nfs.csi.k8s.io" || driver == "smb.csi.k8s.io"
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
