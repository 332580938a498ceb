package volume

import (
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// isBeingMoved reports whether `volbridge move` has given the tenant the volume, and has not finished.
func (in volumePair) isBeingMoved() bool {
	return in.Record != nil && in.Record.Arrival != nil && in.Record.Arrival.Claim != nil
}

// isArriving reports whether that has yet to make the host claim. The volume is the command's until then.
func (in volumePair) isArriving() bool {
	return in.isBeingMoved() && in.State == disk.Reserved && !in.isReservedForTenant()
}

func (in volumePair) movingVerdict() plan.Verdict {
	return plan.Working.Because(plan.MovePending, "PV %q is being moved to PVC %s.", in.Name, in.Record.LastClaim.Key()).
		Mend("If this lasts, have the host's administrator run the same `volbridge move` again.")
}
