package volume

import (
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/translate"
)

// isOrphanInTheWay reports whether a host claim that outlived its own on purpose has the name of one that asks for a new disk.
func (in claimPair) isOrphanInTheWay() bool {
	return in.Record != nil && in.Record.Outlived && in.Claim != nil && !in.paired() && in.Claim.DeletionTimestamp == nil && in.Claim.Spec.VolumeName == ""
}

// makeRoom ends a host claim that stayed only to retain its disk, once its volume can say both Retain and whose it is.
func (in claimPair) makeRoom() (p plan.Plan, isPossible bool) {
	if !in.isOrphanInTheWay() || !in.Stake.CanHold() && !in.Stake.InCustody() {
		return plan.Plan{}, false
	}
	f := in.Stake.facts()
	f.Add(in.Host)
	f.Asked = true // Its own claim was deleted.
	decision := disk.Decide(f)
	if decision.Fate != disk.Retained || decision.Wait != disk.NoWait {
		return plan.Plan{}, false
	}
	p = in.Stake.keeper().LetGo(in.Host, in.Stake.Disk, decision, nil, "its disk is retained without it, and a new PVC needs its name")
	if in.Stake.InCustody() {
		p.Verdict = keeper.AwaitingHost("delete host PVC " + translate.IdentityOf(in.Host).Key().String() + ", and retain its disk")
	}
	return p, true
}
