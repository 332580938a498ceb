package volume

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// forcedPolicy returns the override of a volume's reclaim policy, for as long as the volume says what was forced on it.
func forcedPolicy(v view.View, side view.Side, volume *corev1.PersistentVolume) view.Override {
	if volume != nil {
		for _, o := range v.Overrides(view.RefTo(side, volume)) {
			if o.Path == "spec.persistentVolumeReclaimPolicy" && o.Sent != strconv.Quote(string(volume.Spec.PersistentVolumeReclaimPolicy)) {
				return o
			}
		}
	}
	return view.Override{}
}

// undoesRetain reports whether a side took a Retain of ours back. What its volume says is then no one's wish.
func (in volumePair) undoesRetain(side view.Side) bool {
	return in.Forced[side].Sent == strconv.Quote(string(disk.Retain))
}

// policies returns the policy that the tenant's volume is to say, and the one to note as agreed.
func (in volumePair) policies() (shown, agreed corev1.PersistentVolumeReclaimPolicy) {
	says := in.Tenant.Spec.PersistentVolumeReclaimPolicy
	switch {
	case in.undoesRetain(view.Tenant):
		return says, says // Otherwise it would read as a request, once we have forgotten where it came from.
	case in.undoesRetain(view.Host) && says == disk.Retain:
		return disk.Retain, in.Policy() // The request stands until there is a host claim to note it on.
	}
	return in.Policy(), in.Policy()
}

func (in volumePair) forcedVerdict() plan.Verdict {
	switch {
	case in.undoesRetain(view.Tenant) && in.Policy() == disk.Retain:
		return plan.Undone(view.Tenant, word, in.Forced[view.Tenant])
	case in.undoesRetain(view.Host) && in.Tenant.Spec.PersistentVolumeReclaimPolicy == disk.Retain:
		verdict := plan.Undone(view.Host, word, in.Forced[view.Host])
		verdict.Message += " To keep the disk, its host PVC stays as an orphan when the PVC is deleted."
		return verdict
	case in.UndoesRetain && in.KeepFor > 0 && in.State == disk.Bound:
		verdict := plan.Undone(view.Host, word, in.Forced[view.Host])
		verdict.Message += " So policy.keepDeleted cannot hold the disk, and its host PVC stays as an orphan when the PVC is deleted."
		return verdict
	}
	return plan.Verdict{}
}

const word = string(volumeRole)
