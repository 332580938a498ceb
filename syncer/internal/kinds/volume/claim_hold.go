package volume

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A Terminating claim takes no new pod, and the host's scheduler goes by the host claim. So that is deleted at once,
// and our finalizer on it keeps the disk until the tenant's claim is let go. A Retain may come until then,
// which is why this is done only where we can set one on the host's volume.

func (in claimPair) isHeldOnHost() bool {
	return in.Record != nil && plan.HasFinalizer(in.Host)
}

// mayCloseToPods leaves out a claim with a snapshot under way: the host takes none of a Terminating claim.
func (in claimPair) mayCloseToPods() bool {
	return in.Host.DeletionTimestamp == nil && len(in.Snapshots) == 0 && in.bound() && in.Disk.PolicyEditable()
}

// closeToPods deletes the host claim only once the finalizer is seen to have held.
func (in claimPair) closeToPods() plan.Plan {
	if in.isHeldOnHost() {
		return plan.Confirmed().Delete(view.Host, in.Host, "the virtual cluster's PVC is being deleted, so no new pod may use it")
	}
	held := in.Host.DeepCopy()
	controllerutil.AddFinalizer(held, translate.Finalizer)
	return plan.Confirmed().Change(view.Host, in.Host, held, "keep the disk until the virtual cluster's PVC has gone")
}

// letGo adds to a plan the write that takes our finalizer off the host claim, if that has it.
func (in claimPair) letGo(p plan.Plan, why string) plan.Plan {
	free := in.Host.DeepCopy()
	controllerutil.RemoveFinalizer(free, translate.Finalizer)
	return p.Change(view.Host, in.Host, free, why)
}

// deleteOnHost adds to a plan the writes after which nothing of ours keeps the host claim.
func (in claimPair) deleteOnHost(p plan.Plan, why string) plan.Plan {
	return in.letGo(p, why).Delete(view.Host, in.Host, why)
}

func endsHostClaim(w plan.Write) bool {
	hasFinalizer := func(obj client.Object) bool { return obj != nil && plan.HasFinalizer(obj) }
	return w.Verb == plan.Delete || hasFinalizer(w.Before) && !hasFinalizer(w.After)
}

// isHeldInVain reports whether the deletion that the host claim was held for is gone, as with a lost datastore.
func (in claimPair) isHeldInVain() bool {
	return in.isHeldOnHost() && (!in.paired() || in.Claim.DeletionTimestamp == nil)
}

// abandonHold returns the next write that ends a hold and keeps the data, or none if the volume cannot be retained.
// The host claim's deletion cannot be taken back, so the volume is what stays as an orphan.
func (in claimPair) abandonHold() plan.Plan {
	const why = "the deletion that it was held for is over"
	fate := in.HeldDisk.FateWith(in.Host)
	if in.Host.DeletionTimestamp == nil || fate == kind.NoData {
		return in.letGo(plan.Confirmed(), why)
	}
	p := in.HeldDisk.MarkRetained()
	if p.Confirm = true; p.HasWrites() || fate != kind.Retained {
		return p
	}
	return in.letGo(p, why)
}

func (in claimPair) heldOrphanVerdict() plan.Verdict {
	return plan.Orphaned.Because(plan.Orphan, "The virtual cluster's PVC is gone, and host PVC %s is Terminating. volbridge's finalizer keeps it, because its PV could not be set to Retain.", translate.IdentityOf(in.Host).Key()).
		Mend("Set Retain on host PV %q, or delete the data with `volbridge prune`.", in.Host.Spec.VolumeName)
}

// releaseHold ends a hold for a command, which has one pass.
func (in claimPair) releaseHold() plan.Plan {
	if !in.isHeldOnHost() {
		return plan.Plan{}
	}
	p := in.abandonHold()
	if p.HasWrites() && !endsHostClaim(p.Writes[0]) {
		return in.letGo(p, "let the host PVC go")
	}
	return p
}
