package volume

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// isUndeletable reports whether policy.keepDeleted applies to a claim that is being deleted.
func (in claimPair) isUndeletable() bool {
	hasHadData := in.Host.Status.Phase == corev1.ClaimBound || in.Disk != nil && in.Disk.Record != nil && in.Disk.Record.Deleted != nil
	return in.KeepFor > 0 && hasHadData && !in.Record.Ephemeral && !translate.IsEphemeral(in.Claim)
}

// undelete gives the claim the disk that was kept for it. claim is in.Claim with our finalizer.
func (in claimPair) undelete(claim *corev1.PersistentVolumeClaim) plan.Plan {
	back := in.Named.undelete(in.Claim)
	if !back.Verdict.OK() {
		return back
	}
	p := plan.Plan{}.Change(view.Tenant, in.Claim, claim, "add the finalizer")
	p.Writes = append(p.Writes, back.Writes...)
	p = in.create(p, claim, translate.Placement{Class: new(storagevolume.GetPersistentVolumeClass(in.Named.Host)), Volume: in.Named.HostName})
	p.Confirm = true
	return p
}

// tooLargeNotice warns of a disk that policy.keepDeleted would have kept, but for its size.
func (in claimPair) tooLargeNotice() plan.Verdict {
	if !in.isUndeletable() || in.Disk == nil || !in.Disk.boundOnHost() || in.Disk.FateWith(in.Host) == kind.Retained || !in.Disk.IsTooLargeToKeep() {
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.NotKept, "The disk is not kept for an undelete, because it is larger than policy.keepDeleted.upTo (%s).", in.Settings.Policy.KeepDeleted.UpTo)
}

// whyKept says why the host claim outlives the tenant's.
func (in claimPair) whyKept() string {
	if in.isUndeletable() && !in.Record.Retain {
		return "policy.keepDeleted.for is set, but the syncer cannot set Retain on the host's PV, for which it needs permission to patch persistentvolumes."
	}
	return "The disk was to be kept, and Retain could not be set on the host's PV (sync.toHost.persistentVolumes)."
}

// Leftover implements kind.Gathered.
func (in claimPair) Leftover() *kind.Leftover {
	if in.Claim != nil || in.Record == nil || in.Host.DeletionTimestamp != nil {
		return nil
	}
	was := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: in.Key.Namespace, Name: in.Key.Name, UID: in.Record.UID}}
	return &kind.Leftover{Claim: was, Bytes: in.Host.Status.Capacity.Storage().Value()}
}
