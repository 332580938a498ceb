package disk

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// FailedDeleteReason is that of a provisioner's event on a volume. It is the only sign that one gives: none sets the phase Failed.
const FailedDeleteReason = "VolumeFailedDelete"

// ReclaimPatience is longer than a disk takes to be detached and deleted.
const ReclaimPatience = 3 * time.Minute

// ReclaimingSince returns when the host was told to erase a disk, or the zero time where that is not known, as before Kubernetes 1.29.
func (s Sight) ReclaimingSince() (since time.Time) {
	if changed := s.Host.Status.LastPhaseTransitionTime; changed != nil {
		since = changed.Time
	}
	if s.Record != nil && s.Record.Discarded.After(since) {
		return s.Record.Discarded
	}
	return since
}

// IsLeaked reports whether the host was to erase a disk, and has not. failure is the provisioner's last word on it, or "".
func (d Disk) IsLeaked(failure string, now time.Time) bool {
	switch {
	case d.Released() && d.Host.Status.Phase == corev1.VolumeFailed:
		return d.HostPolicy() != Retain
	case d.State != Reclaiming:
		return false
	case failure != "":
		return true
	}
	since := d.ReclaimingSince()
	return d.Host.Status.Phase == corev1.VolumeReleased && !since.IsZero() && now.Sub(since) >= ReclaimPatience
}

// Leak says what is known of why a disk has leaked.
func (d Disk) Leak(failure string) string {
	if d.Host.Status.Phase == corev1.VolumeFailed {
		return cmp.Or(d.Host.Status.Message, "it is Failed")
	}
	return cmp.Or(failure, "it has been Released since "+d.ReclaimingSince().UTC().Format(time.RFC3339))
}
