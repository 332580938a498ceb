package convert

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Disk says what storage a volume's source names, whatever the options that it is mounted with.
type Disk struct {
	// Place is equal for any two volumes that can share data: one handle, one file server, or the nodes' own disks.
	Place string
	// Path is the directory within a place that has many.
	Path string
}

const onNodes = "node"

// DiskOf returns the storage that a volume names.
func DiskOf(volume *corev1.PersistentVolume) Disk {
	s := &volume.Spec.PersistentVolumeSource
	if dir, onNode := nodePath(s); onNode {
		return Disk{Place: onNodes, Path: dir}
	}
	switch {
	case s.CSI != nil:
		// The NFS and SMB drivers mount what these attributes say, whatever the handle.
		attributes := lowerKeys(s.CSI.VolumeAttributes)
		if server, share := attributes["server"], attributes["share"]; server != "" && share != "" {
			return Disk{Place: "nfs " + strings.ToLower(server), Path: share + "/" + attributes["subdir"]}
		}
		if server, share, found := strings.Cut(strings.TrimPrefix(attributes["source"], "//"), "/"); found {
			return Disk{Place: "smb " + strings.ToLower(server), Path: share + "/" + attributes["subdir"]}
		}
		return Disk{Place: "csi " + s.CSI.Driver + " " + s.CSI.VolumeHandle}
	case s.NFS != nil:
		return Disk{Place: "nfs " + strings.ToLower(s.NFS.Server), Path: s.NFS.Path}
	case s.CephFS != nil:
		return Disk{Place: "cephfs", Path: s.CephFS.Path}
	case s.RBD != nil:
		return Disk{Place: "rbd " + s.RBD.RBDPool + " " + s.RBD.RBDImage}
	case s.ISCSI != nil:
		return Disk{Place: fmt.Sprint("iscsi ", s.ISCSI.IQN, " ", s.ISCSI.Lun)}
	case s.AWSElasticBlockStore != nil:
		id := s.AWSElasticBlockStore.VolumeID
		return Disk{Place: "csi ebs.csi.aws.com " + id[strings.LastIndex(id, "/")+1:]}
	case s.AzureDisk != nil:
		return Disk{Place: "csi disk.csi.azure.com " + s.AzureDisk.DataDiskURI}
	case s.Cinder != nil:
		return Disk{Place: "csi cinder.csi.openstack.org " + s.Cinder.VolumeID}
	case s.GCEPersistentDisk != nil:
		return Disk{Place: "gce " + s.GCEPersistentDisk.PDName}
	}
	return Disk{Place: encode(s)}
}

func lowerKeys(m map[string]string) map[string]string {
	lower := make(map[string]string, len(m))
	for key, value := range m {
		lower[strings.ToLower(key)] = value
	}
	return lower
}

// SharesData reports whether two volumes reach the same files: one disk, or one directory inside the other.
// The same path on different nodes is not the same disk.
func SharesData(a, b *corev1.PersistentVolume) bool {
	diskA, diskB := DiskOf(a), DiskOf(b)
	if diskA.Place != diskB.Place || !within(diskA.Path, diskB.Path) && !within(diskB.Path, diskA.Path) {
		return false
	}
	return diskA.Place != onNodes || !onDifferentNodes(a.Spec.NodeAffinity, b.Spec.NodeAffinity)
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

// SameDisk reports whether two volumes name the very same disk or directory.
func SameDisk(a, b *corev1.PersistentVolume) bool {
	pathA, pathB := DiskOf(a).Path, DiskOf(b).Path
	return SharesData(a, b) && within(pathA, pathB) && within(pathB, pathA)
}
