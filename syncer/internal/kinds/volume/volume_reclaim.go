package volume

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	retain   = corev1.PersistentVolumeReclaimRetain
	deletion = corev1.PersistentVolumeReclaimDelete
)

// hostPolicy is what the host will do with the disk once its claim is gone: Delete, unless we know better.
func (in volumePair) hostPolicy() corev1.PersistentVolumeReclaimPolicy {
	switch {
	case in.Host != nil:
		return in.Host.Spec.PersistentVolumeReclaimPolicy
	case in.ClassPolicy != "":
		return in.ClassPolicy
	}
	return deletion
}

// Policy is what deleting the tenant's claim does to the disk, and so what the tenant is shown.
func (in volumePair) Policy() corev1.PersistentVolumeReclaimPolicy {
	switch {
	case in.retainNoted(), in.Lent:
		return retain
	case in.Record != nil && in.Record.Moving, in.hostPolicy() != retain:
		return deletion // Recycle, too, destroys the data, and a binder in the tenant must not act on it.
	}
	return retain
}

// retainNoted reports whether the tenant's Retain is kept on the host claim, for want of a way to set it on the volume.
func (in volumePair) retainNoted() bool {
	return in.ClaimRecord != nil && in.ClaimRecord.Retain
}

// revision changes whenever a request for a policy is served.
func (in volumePair) revision() int {
	revision := 0
	for _, record := range []*translate.Record{in.Record, in.ClaimRecord} {
		if record != nil {
			revision += record.Revision
		}
	}
	return revision
}

// askedPolicy returns the policy that the tenant has asked for and not yet got, or "".
func (in volumePair) askedPolicy() corev1.PersistentVolumeReclaimPolicy {
	switch {
	case in.Tenant == nil, in.undoesRetain(view.Tenant):
		return ""
	case in.undoesRetain(view.Host) && in.Tenant.Spec.PersistentVolumeReclaimPolicy == retain && in.Policy() != retain:
		return retain
	}
	agreed := in.Agreed
	if agreed != nil && in.Host != nil && agreed.Host != "" && agreed.Host != in.Host.UID {
		agreed = nil // It was about an earlier host volume of this name.
	}
	return agreed.Asks(in.Tenant.Spec.PersistentVolumeReclaimPolicy, in.Policy(), in.revision())
}

// deleteMustWait reports whether the tenant asks for Delete on a volume that it has freed, and that the host still
// calls Released. A provisioner deletes whatever says Released and Delete, whoever its claimRef names.
func (in volumePair) deleteMustWait() bool {
	return in.askedPolicy() == deletion && in.editable() &&
		(in.reuseAsked() || !in.Released() && in.Host.Status.Phase == corev1.VolumeReleased)
}

// forwardPolicy takes the tenant's request for a policy to the host: to the volume where we may, else to its claim's record.
func (in volumePair) forwardPolicy() plan.Plan {
	asked := in.askedPolicy()
	p := plan.Plan{Confirm: asked == deletion}
	if asked == "" && in.retainNoted() && in.PolicyEditable() {
		asked = retain // We have gained the means since it was asked for.
	}
	switch {
	case asked == "", in.Lent, in.deleteMustWait(), in.deleteHitsSharer():
	case in.PolicyEditable() && (asked != in.hostPolicy() || in.Record != nil && in.Record.Moving):
		host, record := in.edit()
		// A volume that is being freed for another claim must not be reclaimed on the way.
		beingFreed := in.reuseAsked() || !in.Released() && host.Status.Phase == corev1.VolumeReleased
		if record.Moving = asked == deletion && beingFreed; !record.Moving {
			host.Spec.PersistentVolumeReclaimPolicy = asked
		}
		record.Revision++
		in.Names.Store(host, record)
		return p.Change(view.Host, in.Host, host, "the virtual cluster asked for "+string(asked))
	case in.PolicyEditable() && in.retainNoted():
		return in.noteRetain(p, false)
	case in.ClaimRecord != nil && in.SyncsClaims() && in.retainNoted() != (asked == retain):
		return in.noteRetain(p, asked == retain)
	}
	return plan.Plan{}
}

func (in volumePair) noteRetain(p plan.Plan, noted bool) plan.Plan {
	record := *in.ClaimRecord
	record.Retain = noted
	record.Revision++
	return p.Change(view.Host, in.HostClaim, in.WithRecord(in.HostClaim, record), "note whether the virtual cluster wants the disk retained")
}

// policyVerdict warns for as long as only we, and not the host, know that the disk is to be retained.
func (in volumePair) policyVerdict() plan.Verdict {
	if !in.retainNoted() || in.hostPolicy() == retain {
		return plan.Verdict{}
	}
	off := volumeSyncOff(in.Env)
	return plan.Stuck.Because(plan.RetainNotApplied,
		"Retain could not be set on the host's PV. To keep the disk, its host PVC stays as an orphan when the PVC is deleted, and `volbridge recover` brings it back. %s",
		off.Message).Mend("%s", off.Remedy)
}

// BeforeRelease returns what must reach the host before HostClaim is deleted, or a verdict on why it must wait. If that cannot be done,
// and the disk would be lost against the tenant's wish, it reports that the host claim must be kept instead.
// undeletable says that policy.keepDeleted applies to the claim.
func (in volumePair) BeforeRelease(undeletable bool) (p plan.Plan, keep bool) {
	// In a real cluster, a volume that is gone, or no longer names its claim, is not reclaimed when that claim goes.
	parted := in.boundOnHost() && in.Claim.Spec.VolumeName == in.Name && !in.isBoundTo(in.Claim)
	if in.unreadable() != "" {
		return in.beforeBlindRelease(parted, undeletable)
	}
	if p := in.forwardPolicy(); p.HasWrites() {
		return p, false
	}
	mayKeep := in.mayMark() && !in.undoesRetain(view.Host)
	switch destroys := in.Policy() != retain && !parted; {
	case destroys && !in.isShared() && (!undeletable || in.IsTooLargeToKeep()):
		return p, false
	case destroys && !in.isShared() && !mayKeep:
		return p, true
	case destroys && !in.isShared():
		return in.markDeleted(true), false
	case destroys && in.awaitsSharer():
		return plan.Say(in.sharerVerdict()), false
	case in.hostPolicy() != retain && !in.PolicyEditable(), in.Record != nil && in.Record.Deleted != nil && in.Record.Moving && !in.mayMark():
		return p, true
	case undeletable && mayKeep && !destroys && !parted:
		return in.markDeleted(false), false
	case destroys:
		return in.MarkRetained().Noting(in.sharedNotice()), false
	}
	return in.MarkRetained(), false
}

// MarkRetained returns the write that lets a volume outlive HostClaim as the tenant's: once that claim is gone,
// nothing else says whose it is. A volume that does not say Retain is made to, until it has passed to another claim.
func (in volumePair) MarkRetained() plan.Plan {
	if in.Host == nil || !in.Access[view.Volume].Patch || !in.Ours() || in.Lent {
		return plan.Plan{}
	}
	host, record := in.edit()
	record.Deleted = nil // The disk is now to stay.
	if in.hostPolicy() != retain {
		host.Spec.PersistentVolumeReclaimPolicy = retain
		record.Moving = true
	}
	in.Names.Store(host, record)
	return plan.Plan{}.Change(view.Host, in.Host, host, "mark the disk as the virtual cluster's, to be kept when its PVC goes")
}

// FateWith returns what the host does with the disk when a host claim that names it is deleted. Where the host
// leaves a doubt, that is Unknown, which is told as the worse outcome.
func (in volumePair) FateWith(hostClaim *corev1.PersistentVolumeClaim) kind.Fate {
	switch {
	case hostClaim.Spec.VolumeName == "", in.Host == nil && in.Access[view.Volume].Read:
		return kind.NoData
	case in.Host == nil, in.HostClaim == nil, in.HostClaim.UID != hostClaim.UID:
		return kind.Unknown
	}
	return kind.FateUnder(in.hostPolicy())
}
