// Package sidecar knows how volbridge appears in vCluster's values: where its settings are, which rights it
// needs, and what it cannot live with. inject writes that, and lint checks it.
package sidecar

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	// FirstRelease is the first that takes sidecars.
	FirstRelease shape.Release = 30
	// Volumes is the list of the pod's own volumes, and VolumeName that of our container's.
	Volumes    = "controlPlane.statefulSet.persistence.addVolumes"
	VolumeName = "volbridge-kubeconfig"
)

// ClaimSyncer returns the switch of vCluster's syncer for claims, the only rival that is on by default.
func ClaimSyncer(release shape.Release) string {
	if release < vcluster.NewLayout {
		return "sync.persistentvolumeclaims.enabled"
	}
	return "sync.toHost.persistentVolumeClaims.enabled"
}

// RivalSyncers returns the switches of vCluster's syncers that fight ours.
func RivalSyncers(release shape.Release) []string {
	if release < vcluster.NewLayout {
		return []string{
			ClaimSyncer(release), "sync.persistentvolumes.enabled", "sync.storageclasses.enabled",
			"sync.hoststorageclasses.enabled", "sync.legacy-storageclasses.enabled", "sync.volumesnapshots.enabled",
			"sync.csidrivers.enabled", "sync.csinodes.enabled", "sync.csistoragecapacities.enabled",
		}
	}
	return []string{
		ClaimSyncer(release), "sync.toHost.persistentVolumes.enabled", "sync.toHost.storageClasses.enabled",
		"sync.toHost.volumeSnapshots.enabled", "sync.toHost.volumeSnapshotContents.enabled",
		"sync.fromHost.storageClasses.enabled", "sync.fromHost.volumeSnapshotClasses.enabled",
		"sync.fromHost.csiDrivers.enabled", "sync.fromHost.csiNodes.enabled", "sync.fromHost.csiStorageCapacities.enabled",
	}
}

// Parts returns the paths of all that inject adds to values for a sidecar.
func Parts(values *yamltree.Node) []yamltree.Path {
	var parts []yamltree.Path
	for list, name := range map[string]string{vcluster.Sidecars: vcluster.SidecarName, Volumes: VolumeName} {
		if i := vcluster.IndexOf(values.Get(list), name); i >= 0 {
			parts = append(parts, yamltree.ParsePath(list).Item(i))
		}
	}
	for _, role := range []string{"role", "clusterRole"} {
		path := rulesPath(values, role)
		for i, rule := range values.Get(path.String()).Elements() {
			if IsOurs(rule) {
				parts = append(parts, path.Item(i))
			}
		}
	}
	return parts
}

// Lists returns the lists that inject adds items to.
func Lists() []string {
	return []string{
		vcluster.Sidecars, Volumes, "rbac.role.extraRules", "rbac.role.overwriteRules", "rbac.clusterRole.extraRules", "rbac.clusterRole.overwriteRules",
	}
}

// OthersItems returns the items of one of the Lists that are not volbridge's.
func OthersItems(values *yamltree.Node, list string) []*yamltree.Node {
	return slices.DeleteFunc(slices.Clone(values.Get(list).Elements()), func(item *yamltree.Node) bool {
		name := item.Get("name").Scalar()
		return name == vcluster.SidecarName || name == VolumeName || IsOurs(item)
	})
}
