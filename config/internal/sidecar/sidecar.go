// Package sidecar knows how volbridge appears in vCluster's values: where its settings are, which rights it
// needs, and what it cannot live with. inject writes that, and lint checks it.
package sidecar

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	// FirstRelease is the first that takes sidecars.
	FirstRelease shape.Release = 30
	// Containers is the list of them.
	Containers = "controlPlane.statefulSet.sidecarContainers"
	// Name is our container's.
	Name = "volbridge"
	// Volumes is the list of the pod's own volumes, and VolumeName that of our container's.
	Volumes    = "controlPlane.statefulSet.persistence.addVolumes"
	VolumeName = "volbridge-kubeconfig"
	// SettingsVariable holds our container's settings.
	SettingsVariable = "VOLBRIDGE_SETTINGS"
)

// ChartMark is the pod annotation that says that our chart runs beside this vCluster. It holds the settings that
// were taken out of the values, which would otherwise be lost.
func ChartMark(release shape.Release) yamltree.Path {
	annotations := "controlPlane.statefulSet.pods.annotations"
	if release < vcluster.NewLayout {
		annotations = "podAnnotations"
	}
	return yamltree.ParsePath(annotations).Key("volbridge.io/settings-for-chart")
}

// IndexOf returns the place in a list of the item with the given name, or -1.
func IndexOf(list *yamltree.Node, name string) int {
	return slices.IndexFunc(list.Elements(), func(item *yamltree.Node) bool { return item.Get("name").Scalar() == name })
}

// Presence is what values say of volbridge.
type Presence struct {
	// Container is our sidecar, or nil.
	Container *yamltree.Node
	// HasChart says that the values have the ChartMark.
	HasChart bool
	// Settings is the string that holds the settings, at settingsPath. It is nil if they are not inline.
	Settings     *yamltree.Node
	settingsPath yamltree.Path
}

// Any reports whether volbridge serves the vCluster in either way.
func (p Presence) Any() bool { return p.Container != nil || p.HasChart }

// Find looks for volbridge in values.
func Find(values *yamltree.Node, release shape.Release) Presence {
	var p Presence
	if mark, _ := values.Find(ChartMark(release)); mark.Value.Is(yamltree.String) {
		p = Presence{HasChart: true, Settings: mark.Value, settingsPath: ChartMark(release)}
	}
	containers := values.Get(Containers)
	i := IndexOf(containers, Name)
	if i < 0 {
		return p
	}
	p.Container, p.Settings = containers.Items[i], nil
	env := p.Container.Get("env")
	if j := IndexOf(env, SettingsVariable); j >= 0 {
		p.Settings = env.Items[j].Get("value")
		p.settingsPath = yamltree.ParsePath(Containers).Item(i).Key("env").Item(j).Key("value")
	}
	return p
}

// Escape keeps the kubelet from expanding $(NAME) in a variable's value.
func Escape(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// Unescape returns what the kubelet makes of a value that names no other variable.
func Unescape(text string) string { return strings.ReplaceAll(text, "$$", "$") }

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
	for list, name := range map[string]string{Containers: Name, Volumes: VolumeName} {
		if i := IndexOf(values.Get(list), name); i >= 0 {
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
