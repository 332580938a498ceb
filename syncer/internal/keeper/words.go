package keeper

import (
	"time"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// Waiting returns the plan of a deletion that a decision holds up for the Lease, or for copies. Any other gets the zero Plan.
// what is the object that is being deleted.
func Waiting(decision disk.Decision, what string, now time.Time) plan.Plan {
	p := plan.Plan{Due: now.Add(recheckAfter)}
	switch decision.Wait {
	case disk.ForLease:
		return p.Saying(plan.Stuck.Because(plan.OtherControlPlane, "The %s is not deleted on the host, because this control plane no longer holds the Lease on its data.", what).
			Mend("If the data was handed to another control plane, the %s goes from here within a minute, and its data stays.", what))
	case disk.ForHandover:
		return p.Saying(plan.Stuck.Because(plan.TakenOver, "The %s is not deleted on the host, because its data is from before this control plane took over from another, which may only be down.", what).
			Mend("Have the host's administrator run `volbridge handover` with the kubeconfig of the control plane that is to own the data. If that is this one, the deletion goes ahead."))
	case disk.ForCopies:
		return plan.Say(plan.Working.Because(plan.InUse, "The %s is not deleted while copies of it are being made: %s.", what, kind.Listed(decision.Copies)).
			Mend("See their events. Wait for them, or delete one that is no longer wanted."))
	}
	return plan.Plan{}
}

// Obstacle says in a phrase why a command cannot carry out a decision, or "".
func Obstacle(decision disk.Decision) string {
	switch decision.Wait {
	case disk.ForLease:
		return "another control plane owns the data"
	case disk.ForHandover:
		return "it is from before this control plane took over from another, which may only be down; if that one is gone for good, run `volbridge handover` first"
	case disk.ForCopies:
		return "copies of it are being made: " + kind.Listed(decision.Copies)
	}
	return ""
}

// Needers says, in a clause, who keeps data against its own policy.
func Needers(decision disk.Decision) string {
	return "its data is needed by " + kind.Listed(decision.Others)
}
