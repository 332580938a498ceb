// Package kinds lists the kinds, and has the one way to evaluate a pair: for the engine, the commands and the model.
package kinds

import (
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/kinds/volume"
)

// HostTable returns the host controller's kinds.
func HostTable() kind.Table { return append(volume.HostKinds(), snapshot.HostKinds()...) }

// Table returns every kind, each after those that it depends on.
func Table() kind.Table {
	return kind.Table{
		class.Description(),
		readonly.AttributesClasses(),
		readonly.SnapshotClasses(),
		readonly.CSIDrivers(),
		readonly.CSINodes(),
		readonly.Capacities(),
		volume.Volumes(),
		volume.Claims(),
		snapshot.Description(),
		snapshot.Contents(),
		snapshot.Groups(),
		volume.HostEvents(),
	}
}
