package readonly

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/crds"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The kinds that the decisions of other kinds read.
const (
	AttributesClass view.Kind = "VolumeAttributesClass"
	SnapshotClass   view.Kind = "VolumeSnapshotClass"
)

// AttributesClassSetting offers the host's attributes classes.
const AttributesClassSetting = "sync.fromHost.volumeAttributesClasses"

// AttributesClasses describes VolumeAttributesClasses.
func AttributesClasses() *kind.Description {
	return shown(kind.Description{
		Object: &storagev1.VolumeAttributesClass{}, List: &storagev1.VolumeAttributesClassList{},
		Group: storagev1.GroupName, Resource: "volumeattributesclasses", Beta: true, Word: "attributesclass", Short: "vac",
		Switch: func(s config.Settings) (string, config.Mode) {
			return AttributesClassSetting, s.Sync.FromHost.VolumeAttributesClasses.Enabled
		},
	}, func(host *storagev1.VolumeAttributesClass) *storagev1.VolumeAttributesClass {
		return &storagev1.VolumeAttributesClass{DriverName: host.DriverName, Parameters: translate.WithoutCredentials(host.Parameters)}
	}, nil)
}

// SnapshotClasses describes VolumeSnapshotClasses.
func SnapshotClasses() *kind.Description {
	const isDefault = "snapshot.storage.kubernetes.io/is-default-class"
	return shown(kind.Description{
		Object: &snapshotv1.VolumeSnapshotClass{}, List: &snapshotv1.VolumeSnapshotClassList{}, CRD: crds.Manifest("volumesnapshotclasses"),
		Group: snapshotv1.GroupName, Resource: "volumesnapshotclasses", Word: "snapshotclass", Short: "vsclass",
		Switch: func(s config.Settings) (string, config.Mode) {
			mode := s.Sync.FromHost.VolumeSnapshotClasses.Enabled
			if mode == config.ModeAuto && !s.Sync.ToHost.VolumeSnapshots.Enabled {
				mode = config.ModeOff
			}
			return "sync.fromHost.volumeSnapshotClasses", mode
		},
	}, func(*snapshotv1.VolumeSnapshotClass) *snapshotv1.VolumeSnapshotClass {
		return &snapshotv1.VolumeSnapshotClass{}
	}, func(offer, host *snapshotv1.VolumeSnapshotClass) map[string]string {
		offer.Driver, offer.DeletionPolicy, offer.Parameters = host.Driver, host.DeletionPolicy, translate.WithoutCredentials(host.Parameters)
		if host.Annotations[isDefault] != "true" {
			return nil
		}
		return map[string]string{isDefault: "true"}
	})
}

// CSIDrivers describes CSIDrivers.
func CSIDrivers() *kind.Description {
	return shown(kind.Description{
		Object: &storagev1.CSIDriver{}, List: &storagev1.CSIDriverList{}, Group: storagev1.GroupName, Resource: "csidrivers", Word: "csidriver", Short: "csidriver",
		Switch: func(s config.Settings) (string, config.Mode) {
			return "sync.fromHost.csiDrivers", kind.Mode(s.Sync.FromHost.CSIDrivers.Enabled)
		},
	}, func(host *storagev1.CSIDriver) *storagev1.CSIDriver { return &storagev1.CSIDriver{Spec: host.Spec} }, nil)
}

// CSINodes describes CSINodes.
func CSINodes() *kind.Description {
	return shown(kind.Description{
		Object: &storagev1.CSINode{}, List: &storagev1.CSINodeList{}, Group: storagev1.GroupName, Resource: "csinodes", Word: "csinode", Short: "csinode",
		Switch: func(s config.Settings) (string, config.Mode) {
			return "sync.fromHost.csiNodes", kind.Mode(s.Sync.FromHost.CSINodes.Enabled)
		},
	}, func(host *storagev1.CSINode) *storagev1.CSINode { return &storagev1.CSINode{Spec: host.Spec} }, nil)
}
