package keeper

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Retain makes Retain a disk's own policy: on the volume where we may, and else on its claim, which a finalizer then holds.
func (k Keeper) Retain(d disk.Disk) plan.Plan {
	const why = "set the Retain that the virtual cluster asked for"
	switch {
	case d.CanHold() && !k.asksHost(d) && !d.DeleteIsNoted(): // An older request must be taken off the claim.
		return k.change(plan.Plan{}, d, why, retain, k.countRequest)
	case d.ClaimRecord != nil && !d.Lent:
		return k.note(plan.Plan{}, d, disk.Retain, why)
	}
	return plan.Plan{}
}

// Unretain makes Delete a disk's own policy. That is only recorded: Reconcile decides when the volume may say it.
// givesUp says that the owner has no further claim in mind for a disk that has none.
func (k Keeper) Unretain(d disk.Disk, givesUp bool) plan.Plan {
	const why = "the virtual cluster asked for Delete"
	switch {
	case k.asksHost(d):
		if d.HostClaim.DeletionTimestamp == nil && (d.Custody.Revocable || d.Custody.Policy != disk.Retain) {
			return k.note(plan.Confirmed(), d, disk.Delete, why)
		}
	case d.RetainIsNoted():
		// A Terminating claim would go with its finalizer, so the Retain stands.
		if d.Lent || d.HostClaim.DeletionTimestamp != nil && !plan.HasFinalizer(d.HostClaim) {
			return plan.Plan{}
		}
		return k.note(plan.Confirmed(), d, "", why)
	case d.Reach == disk.Edits, d.Reach == disk.Holds && d.Record != nil && d.Record.Retain:
		return k.change(plan.Confirmed(), d, why, k.countRequest, func(host *corev1.PersistentVolume, record *translate.Record) {
			record.Held, record.Retain = true, false
			if givesUp && record.Deleted == nil {
				k.discard(host, record)
			}
		})
	}
	return plan.Plan{}
}

// asksHost reports whether requests for a policy go through the claim to the host controller. Two ways at once could overtake each other.
func (k Keeper) asksHost(d disk.Disk) bool {
	return d.Custody != nil && (d.Reach < disk.Edits || d.RetainIsNoted() || d.DeleteIsNoted())
}

// countRequest counts nothing in the host controller: the syncer did when it passed the request on.
func (k Keeper) countRequest(_ *corev1.PersistentVolume, record *translate.Record) {
	if !k.IsHost {
		record.Revision++
	}
}

// serveNote moves a Retain from the claim to its volume once that can be done. Until then, the claim has the finalizer.
func (k Keeper) serveNote(d disk.Disk, decision disk.Decision) plan.Plan {
	switch isRetained := d.Host != nil && d.HostPolicy() == disk.Retain; {
	case isRetained && !d.IsHeld() && d.HostClaim.DeletionTimestamp == nil:
		return k.note(plan.Confirmed(), d, "", "the PV says Retain")
	case isRetained && !d.IsHeld() && decision.Wait == disk.NoWait:
		return k.note(plan.Plan{}, d, "", "the PV says Retain").Permitted(decision.Permit)
	case isRetained && !d.IsHeld():
		return plan.Plan{Due: k.Now.Add(recheckAfter)}
	case d.CanHold():
		return k.Retain(d)
	}
	return k.note(plan.Plan{}, d, disk.Retain, "keep the PVC until its PV says Retain")
}

// note leaves a request for a policy on the claim or, given "", none.
func (k Keeper) note(p plan.Plan, d disk.Disk, policy corev1.PersistentVolumeReclaimPolicy, why string) plan.Plan {
	if !k.EditsClaims {
		return plan.Plan{}
	}
	claim, record := d.HostClaim.DeepCopy(), *d.ClaimRecord
	retains := policy == disk.Retain
	if record.Retain != retains || d.DeleteIsNoted() != (policy == disk.Delete) {
		if record.Retain, record.PendingPolicy = retains, ""; policy == disk.Delete {
			record.PendingPolicy = snapshotv1.VolumeSnapshotContentDelete
		}
		k.countRequest(nil, &record)
		k.Names.Store(claim, record)
	}
	switch {
	case !retains:
		controllerutil.RemoveFinalizer(claim, translate.RetainFinalizer)
	case claim.DeletionTimestamp == nil:
		controllerutil.AddFinalizer(claim, translate.RetainFinalizer)
	}
	return p.Change(view.Host, d.HostClaim, claim, why)
}
