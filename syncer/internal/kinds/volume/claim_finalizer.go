package volume

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A Terminating claim takes no new pod, and the host's scheduler goes by the host claim. So that is deleted at once,
// and our finalizer on it keeps the disk until the tenant's claim is let go. A Retain may come until then,
// which is why this is done only where we can set one on the host's volume.

func (in claimPair) hostHasFinalizer() bool {
	return in.Record != nil && plan.HasFinalizer(in.Host)
}

// hasOurFinalizer reports whether a host claim stays until we let it go, for whichever reason.
func hasOurFinalizer(host *corev1.PersistentVolumeClaim) bool {
	return plan.HasFinalizer(host) || controllerutil.ContainsFinalizer(host, translate.RetainFinalizer)
}

// closeToPods deletes the host claim only once the finalizer is seen to be there. That cannot be taken back, so it waits
// as the deletion itself does.
func (in claimPair) closeToPods() plan.Plan {
	switch {
	case in.Host.DeletionTimestamp != nil || !in.bound() || in.Volume.Reach < disk.Edits || !in.Volume.CanHold():
		return plan.Plan{}
	case in.hostHasFinalizer():
		return plan.Confirmed().Delete(view.Host, in.Host, "the virtual cluster's PVC is being deleted, so no new pod may use it")
	}
	finalized := in.Host.DeepCopy()
	controllerutil.AddFinalizer(finalized, translate.Finalizer)
	return plan.Confirmed().Change(view.Host, in.Host, finalized, "keep the disk until the virtual cluster's PVC has gone")
}

// hasFinalizerInVain reports whether the deletion for which the host claim has our finalizer is gone, as with a lost datastore.
func (in claimPair) hasFinalizerInVain() bool {
	if !in.hostHasFinalizer() {
		return false
	}
	if in.paired() {
		return in.Claim.DeletionTimestamp == nil
	}
	return translate.OrderOn(in.Host) == nil
}

// dropHostFinalizer returns the writes that take our finalizer off and keep the data, or none if the volume cannot be retained.
// The host claim's deletion cannot be taken back, so the volume is what stays as an orphan.
func (in claimPair) dropHostFinalizer() plan.Plan {
	const why = "the deletion that its finalizer waited for is over"
	if in.Host.DeletionTimestamp == nil {
		free := in.Host.DeepCopy()
		controllerutil.RemoveFinalizer(free, translate.Finalizer)
		return plan.Confirmed().Change(view.Host, in.Host, free, why)
	}
	f := in.Stake.facts()
	f.Add(in.Host)
	f.Ownership.TakenOver = time.Time{} // Whoever had the data before was deleting it.
	return in.Stake.keeper().LetGo(in.Host, in.Stake.Disk, disk.Decide(f), nil, why)
}

func (in claimPair) terminatingOrphanVerdict() plan.Verdict {
	return plan.Orphaned.Because(plan.Orphan, "The virtual cluster's PVC is gone, and host PVC %s is Terminating. volbridge's finalizer keeps it, because its PV could not be set to Retain.", translate.IdentityOf(in.Host).Key()).
		Mend("Set Retain on host PV %q, or have the host's administrator run `volbridge prune %s`.", in.Host.Spec.VolumeName, kind.Arguments(short, in.Key))
}
