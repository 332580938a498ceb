package readonly

import (
	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
)

// CSIDrivers describes CSIDrivers.
func CSIDrivers() *kind.Description {
	return shown[*storagev1.CSIDriver]{
		frozen: func(host *storagev1.CSIDriver) *storagev1.CSIDriver { return &storagev1.CSIDriver{Spec: host.Spec} },
	}.describe(kind.Description{
		Sides:  kind.BothOrNeither,
		Object: &storagev1.CSIDriver{}, List: &storagev1.CSIDriverList{}, Group: storagev1.GroupName, Resource: "csidrivers", Word: "csidriver", Short: "csidriver",
		Switch: func(s config.Settings) (string, config.Mode) {
			return "sync.fromHost.csiDrivers", kind.Mode(s.Sync.FromHost.CSIDrivers.Enabled)
		},
	})
}

// CSINodes describes CSINodes.
func CSINodes() *kind.Description {
	return shown[*storagev1.CSINode]{
		frozen: func(host *storagev1.CSINode) *storagev1.CSINode { return &storagev1.CSINode{Spec: host.Spec} },
	}.describe(kind.Description{
		Sides:  kind.BothOrNeither,
		Object: &storagev1.CSINode{}, List: &storagev1.CSINodeList{}, Group: storagev1.GroupName, Resource: "csinodes", Word: "csinode", Short: "csinode",
		Switch: func(s config.Settings) (string, config.Mode) {
			return "sync.fromHost.csiNodes", kind.Mode(s.Sync.FromHost.CSINodes.Enabled)
		},
	})
}
