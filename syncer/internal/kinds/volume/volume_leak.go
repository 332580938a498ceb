package volume

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// No watch tells of a provisioner that fails, so its events are read: first when a deletion is no longer quick, then less and less often.
const (
	firstLookAfter = 5 * time.Second
	lookAtMostIn   = 5 * time.Minute
)

func (in *volumePair) gatherReclaiming(v view.View) {
	if in.isKeepers() && in.CanHold() {
		in.gatherHostSharers(v)
	}
	if in.isLeftToHost() && in.Host.Status.Phase == corev1.VolumeReleased && in.Now.Sub(in.ReclaimingSince()) >= firstLookAfter {
		in.Failure = v.DeleteFailure(in.Host.UID)
	}
}

// isLeftToHost reports whether a disk that was the tenant's is now the host's to erase.
func (in volumePair) isLeftToHost() bool {
	isLeft := in.State == disk.Reclaiming || in.Released() && in.HostPolicy() != disk.Retain
	return isLeft && !in.Aliased && (in.Ours || in.isAsAgreed() && !in.boundOutside() || in.isInferred())
}

// leak says how the host has failed to erase a disk, or "".
func (in volumePair) leak() string {
	if !in.isLeftToHost() || !in.IsLeaked(in.Failure, in.Now) {
		return ""
	}
	if in.IsCommand {
		return in.Leak(in.Failure) // Whoever runs one can read the host.
	}
	return translate.Redact(in.Leak(in.Failure), nil, in.Host)
}

// whileReclaiming follows a disk until the host has erased it. It has no writes.
func (in volumePair) whileReclaiming() plan.Plan {
	if !in.isLeftToHost() {
		return plan.Plan{}
	}
	age := in.Now.Sub(in.ReclaimingSince())
	state, wait := plan.Idle, min(max(age, firstLookAfter), lookAtMostIn)
	switch {
	case in.ReclaimingSince().IsZero():
		state, wait = plan.Working, time.Minute
	case age < disk.ReclaimPatience:
		wait = min(wait, disk.ReclaimPatience-age)
	}
	p := plan.Plan{Due: in.Now.Add(wait)}
	if leftover := in.Leftover(); leftover != nil && leftover.IsLeaked() {
		return p.Saying(leftover.Verdict())
	}
	return p.Saying(state.Because(plan.Reclaiming, "The host cluster is deleting the disk of PV %q.", in.Name).
		Mend("If this lasts, ask the host's administrator to look at the events of PV %q.", in.HostName))
}
