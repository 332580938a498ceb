package world

import (
	"github.com/volbridge/volbridge/config"
)

// APIs says which of the optional kinds that the settings want a cluster serves.
type APIs struct {
	Kinds KindSet
	// BetaAttributes says that attributes classes are served as v1beta1 only.
	BetaAttributes bool
}

// Switch returns the setting that turns an optional kind on, and how it is set.
func (e *Env) Switch(kind Kind) (setting string, mode config.Mode) {
	from, snapshots := e.Settings.Sync.FromHost, e.Settings.Sync.ToHost.VolumeSnapshots.Enabled
	asMode := func(enabled bool) config.Mode {
		if enabled {
			return config.ModeOn
		}
		return config.ModeOff
	}
	switch kind {
	case AttributesClass:
		return "sync.fromHost.volumeAttributesClasses", from.VolumeAttributesClasses.Enabled
	case SnapshotClass:
		if mode = from.VolumeSnapshotClasses.Enabled; mode == config.ModeAuto && !snapshots {
			mode = config.ModeOff
		}
		return "sync.fromHost.volumeSnapshotClasses", mode
	case Driver:
		return "sync.fromHost.csiDrivers", asMode(from.CSIDrivers.Enabled)
	case Node:
		return "sync.fromHost.csiNodes", asMode(from.CSINodes.Enabled)
	case Capacity:
		return "sync.fromHost.csiStorageCapacities", asMode(from.CSIStorageCapacities.Enabled)
	case Snapshot, Content:
		return "sync.toHost.volumeSnapshots", asMode(snapshots)
	}
	return "", config.ModeOff
}

// Wants reports whether the settings ask for an optional kind, outright or where it can be had.
func (e *Env) Wants(kind Kind) bool {
	_, mode := e.Switch(kind)
	return mode == config.ModeOn || mode == config.ModeAuto
}

// SyncsSnapshots reports whether we may take snapshots on the host.
func (e *Env) SyncsSnapshots() bool {
	return e.Wants(Snapshot) && e.Rights.WriteSnapshots && e.TenantAPIs.Kinds.Has(Snapshot) && e.TenantAPIs.Kinds.Has(Content)
}

// watchesOptional watches the tenant's snapshots even where the host has none, to tell each why it waits.
func (e *Env) watchesOptional(c Collection) bool {
	onHost, inTenant := e.Rights.Read.Has(c.Kind), e.TenantAPIs.Kinds.Has(c.Kind)
	switch {
	case !e.Wants(c.Kind):
		return false
	case c.Kind.IsFact():
		return onHost && inTenant
	case c.Side == Host:
		return onHost
	}
	return inTenant
}
