package sidecar

import (
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// The releases whose own snapshots can include volumes.
const (
	firstWithVolumeBackups shape.Release = 30
	lastWithVolumeBackups  shape.Release = 35
)

// emptyBackups warns of each value that asks for volumes in vCluster's own snapshots. vCluster finds the host's claims
// by a label that ours lack, and reports success when it finds none.
func emptyBackups(values *yamltree.Node, release shape.Release) (findings []finding.Finding) {
	if release < firstWithVolumeBackups || release > lastWithVolumeBackups {
		return nil
	}
	for _, path := range []string{
		"snapshots.auto.volumes.enabled", "external.platform.autoSnapshot.volumes.enabled", "rbac.enableVolumeSnapshotRules.enabled",
	} {
		if values.Get(path).IsTrue() {
			findings = append(findings, finding.AsWarning(finding.At(values, yamltree.ParsePath(path), finding.NoEffect,
				path+" has no effect beside volbridge: vCluster finds claims by its own label, so a snapshot with --include-volumes completes with no volumes",
				"remove it, and back volumes up with a tool that takes VolumeSnapshots, such as Velero")))
		}
	}
	return findings
}
