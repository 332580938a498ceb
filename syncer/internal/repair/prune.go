package repair

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/class"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Prune deletes an orphan. One that a tenant's object could still adopt is no orphan: the syncer is only behind.
func Prune(v world.View, pair world.Pair) Step {
	switch pair.Kind {
	case world.Class:
		return pruneClass(class.Gather(v, pair.Key.Name))
	case world.Volume:
		return pruneVolume(volume.Gather(v, pair.Key.Name))
	case world.Claim:
		return pruneClaim(v, claim.Gather(v, pair.Key))
	case world.Snapshot:
		return pruneSnapshot(snapshot.Gather(v, pair.Key))
	}
	return Step{}
}

func pruneClass(in class.Input) Step {
	if in.Record == nil || in.Paired() || in.Tenant != nil && !convert.IsOffer(in.Tenant) && !refusesOrphan(class.Decide(in).Verdict) {
		return Step{}
	}
	return doing(plan.Plan{}.Delete(world.Host, in.Private, "prune the class"), in.Private, "deletes the class; no disk is touched")
}

func pruneVolume(in volume.Input) Step {
	if !in.Orphaned() || in.Tenant != nil && !refusesOrphan(volume.Decide(in).Verdict) {
		return Step{}
	}
	if in.Claim != nil {
		return blocked(in.Host, fmt.Sprintf("claim %s still uses it; recover it instead", in.ClaimRecord.Key()))
	}
	step := doing(plan.Plan{}.Delete(world.Host, in.Host, "prune the volume"), in.Host, "deletes the volume; the data stays on the storage behind it")
	retained := in.Host.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain
	if in.HostClaim == nil {
		if !retained {
			step.Effect = "may DESTROY the data: the volume's policy is " + string(in.Host.Spec.PersistentVolumeReclaimPolicy)
		}
		return step
	}
	if !retained {
		// Deleting the volume as well could keep its provisioner from deleting the disk.
		step.Writes, step.Effect = nil, "DESTROYS the data: the host reclaims the volume once its claim is pruned"
	}
	if in.HostClaim.DeletionTimestamp == nil {
		step.Needs = []world.Pair{{Kind: world.Claim, Key: in.ClaimRecord.Key()}}
	}
	return step
}

func pruneClaim(v world.View, in claim.Input) Step {
	if in.Record == nil || in.Paired() || in.Claim != nil && in.Claim.DeletionTimestamp == nil && !refusesOrphan(claim.Decide(in).Verdict) {
		return Step{}
	}
	if in.Host.DeletionTimestamp != nil {
		return Step{}
	}
	var p plan.Plan
	var effect string
	// Only the host says what becomes of the disk. Where it leaves a doubt, the effect is the worse one.
	switch disk := volume.GatherOnHost(v, in.Host); {
	case in.Host.Spec.VolumeName == "":
		effect = "deletes the claim; it has no disk"
	case !v.Rights.ReadVolumes:
		effect = "DESTROYS the data, unless the volume says Retain, which we may not read"
	case disk.Host == nil:
		effect = "deletes the claim; its volume " + disk.HostName + " is gone"
	case disk.HostClaim == nil || disk.HostClaim.UID != in.Host.UID:
		effect = "may DESTROY the data: the host has not bound volume " + disk.HostName + " to it, but may yet"
	case disk.Host.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain:
		p = disk.MarkRetained()
		effect = "keeps the data: volume " + disk.HostName + " is retained"
	default:
		effect = "DESTROYS the data: the volume's policy is " + string(disk.Host.Spec.PersistentVolumeReclaimPolicy)
	}
	return doing(p.Delete(world.Host, in.Host, "prune the claim"), in.Host, effect)
}

// PruneNow is Prune at the moment of deletion, when what had to go first must be going.
func PruneNow(v world.View, pair world.Pair) Step {
	step := Prune(v, pair)
	if len(step.Needs) > 0 {
		return blocked(step.Host, fmt.Sprintf("%s still holds it", step.Needs[0]))
	}
	return step
}
