package provisioner

import (
	"os"
	"path/filepath"
)

// Files on a disk that steer its snapshots. The driver is another process.
const (
	snapshotHoldFile    = ".hold-snapshots"
	snapshotFailureFile = ".fail-snapshots"
)

// SnapshotPath is the directory, and the handle, of the host's VolumeSnapshotContent with that name.
func (d Disks) SnapshotPath(content string) string { return filepath.Join(d.Dir, "snapshots", content) }

// SnapshotExists says whether the content's copy of a disk is there.
func (d Disks) SnapshotExists(content string) bool {
	return content != "" && exists(d.SnapshotPath(content))
}

// HoldSnapshots keeps the volume's snapshots "still being taken" until ResumeSnapshots.
func (d Disks) HoldSnapshots(volume string) error { return d.WriteFile(volume, snapshotHoldFile, "") }

// FailSnapshots fails the volume's snapshots with the given words until ResumeSnapshots.
func (d Disks) FailSnapshots(volume, words string) error {
	return d.WriteFile(volume, snapshotFailureFile, words)
}

// ResumeSnapshots ends a hold or a failure.
func (d Disks) ResumeSnapshots(volume string) error {
	for _, name := range []string{snapshotHoldFile, snapshotFailureFile} {
		if err := os.RemoveAll(filepath.Join(d.Path(volume), name)); err != nil {
			return err
		}
	}
	return nil
}

func (d Disks) removeSnapshot(content string) error { return os.RemoveAll(d.SnapshotPath(content)) }
