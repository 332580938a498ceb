package volume

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// givenUp is for a prune, or the deletion of a volume: the owner's word that the data may go, which ends any promise.
func givenUp(f disk.Facts) disk.Facts {
	f.Asked, f.Promised = true, false
	return f
}

// Prune implements kind.Gathered.
func (in claimPair) Prune(v view.View) kind.Step {
	if in.Record == nil || in.paired() || in.Claim != nil && in.Claim.DeletionTimestamp == nil && !kind.RefusesOrphan(in.Decide().Verdict) ||
		in.Host.DeletionTimestamp != nil && !hasOurFinalizer(in.Host) {
		return kind.Step{}
	}
	stake := gatherStake(v, in.Host, nil)
	in.gatherCopies(v, in.Record.TenantClaim(in.Host))
	stake.gatherEvidence(v)
	pods, knowsPods := v.HostPods(client.ObjectKeyFromObject(in.Host))
	f := givenUp(stake.facts())
	f.Add(in.Host)
	f.Copies, f.InUse = in.Copies, len(pods) > 0

	decision := disk.Decide(f)
	switch {
	case decision.Wait == disk.ForUsers:
		return kind.Blocked(in.Host, "pods on the host use it: "+kind.Listed(pods))
	case decision.Wait != disk.NoWait:
		return kind.Blocked(in.Host, keeper.Obstacle(decision))
	case decision.Fate == disk.Orphaned:
		why := "Retain was asked for"
		if len(decision.Others) > 0 {
			why = keeper.Needers(decision)
		}
		return kind.Blocked(in.Host, fmt.Sprintf("%s, and only this PVC keeps it: set Retain on host PV %s, or prune with permission to patch persistentvolumes", why, stake.HostName))
	}
	step := kind.Doing(stake.keeper().LetGo(in.Host, stake.Disk, decision, nil, "prune the PVC"), in.Host, stake.pruneEffect(decision))
	if !knowsPods && decision.Fate.Destroys() {
		step.Doubt = "these credentials may not list the host's pods, to see whether one uses it"
	}
	return step
}

func (in volumePair) pruneEffect(decision disk.Decision) string {
	switch {
	case decision.Fate == disk.NoData:
		return "deletes the PVC; it has no disk"
	case decision.Fate == disk.LeftToHost:
		return "DESTROYS the data, unless the PV says Retain, which cannot be told from here"
	case decision.Fate == disk.Destroyed:
		return "DESTROYS the data: the PV's policy is Delete"
	case decision.Fate == disk.Deferred:
		return "keeps the data for as long as " + keeper.Needers(decision) + ", and then DESTROYS it"
	case len(decision.Others) > 0:
		return "keeps the data: PV " + in.HostName + " is retained, because " + keeper.Needers(decision)
	}
	return "keeps the data: PV " + in.HostName + " is retained"
}

// Prune implements kind.Gathered.
func (in volumePair) Prune(v view.View) kind.Step {
	isOrphan := in.orphaned() && (in.Tenant == nil || kind.RefusesOrphan(in.Decide().Verdict))
	if !in.IsDoomed() && !isOrphan && !in.isInferredOrphan() {
		return kind.Step{}
	}
	in.gatherEvidence(v)
	switch decision := disk.Decide(givenUp(in.facts())); {
	case in.IsDoomed():
		return in.pruneDoomed(decision)
	case in.isInferredOrphan():
		return in.asInferred(in.pruneOrphan(decision))
	default:
		return in.pruneOrphan(decision)
	}
}

func (in volumePair) pruneDoomed(decision disk.Decision) kind.Step {
	const why = "prune the kept disk"
	var step kind.Step
	switch {
	case decision.Wait != disk.NoWait:
		step = kind.Blocked(in.Host, keeper.Obstacle(decision))
	case in.Undeleting:
		step = kind.Blocked(in.Host, "PVC "+in.Record.LastClaim.Key().String()+" is undeleting it")
	case decision.IsAskedFor, decision.Fate == disk.Deferred && in.Hold == disk.ForOthers:
		step = kind.Blocked(in.Host, keeper.Needers(decision))
	case decision.Fate == disk.Destroyed && in.Hold == disk.ForUndelete:
		step = kind.Doing(in.keeper().CarryOut(in.Disk, decision, why), in.Host, "DESTROYS the data, which was kept for an undelete")
	default:
		step = kind.Doing(in.keeper().CarryOut(in.Disk, decision, why), in.Host, in.pruneEffect(decision))
	}
	if in.Hold == disk.ForUndelete {
		step.Effect += "; it is that of deleted PVC " + in.Record.Deleted.Key().String()
		step.Alias = view.Pair{Kind: view.Claim, Key: in.Record.Deleted.Key()}
	}
	step.Retained = true
	return step
}

func (in volumePair) pruneOrphan(decision disk.Decision) kind.Step {
	switch {
	case in.Claim != nil:
		return kind.Blocked(in.Host, fmt.Sprintf("PVC %s still uses it; recover it instead", in.ClaimRecord.Key()))
	case decision.Wait != disk.NoWait:
		return kind.Blocked(in.Host, keeper.Obstacle(decision))
	case in.Hold == disk.Unasked && decision.Fate == disk.Destroyed:
		return kind.Doing(in.keeper().CarryOut(in.Disk, decision, "prune the disk"), in.Host, "DESTROYS the data: the PV was only held at Retain, and its own policy is Delete")
	}
	step := kind.Doing(in.keeper().DeleteVolume(in.Disk, decision, "prune the PV"), in.Host, "deletes the PV; the data stays on the storage behind it")
	switch {
	case in.HostClaim != nil && decision.Fate != disk.Retained:
		// Deleting the volume as well could keep its provisioner from deleting the disk.
		step.Writes, step.Effect = nil, "once its PVC is pruned, "+in.pruneEffect(decision)
	case decision.Fate.Destroys() && in.HostPolicy() != disk.Retain:
		step.Effect = "may DESTROY the data: the PV's policy is " + string(in.HostPolicy())
	}
	if in.HostClaim != nil && in.HostClaim.DeletionTimestamp == nil {
		step.Needs = []view.Pair{{Kind: view.Claim, Key: in.ClaimRecord.Key()}}
	}
	return step
}
