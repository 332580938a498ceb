package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// isUndeletable reports whether the disk of a claim that is being deleted is to be kept. An undelete costs no data, whatever the settings.
func (in claimPair) isUndeletable() bool {
	hasHadData := in.Host.Status.Phase == corev1.ClaimBound || in.Volume != nil && in.Volume.Record != nil && in.Volume.Record.Deleted != nil
	return hasHadData && (!in.Record.Ephemeral && isToBeKept(in.Env, in.Claim) || translate.Heir(in.Claim) != "")
}

func isToBeKept(env *view.Env, claim *corev1.PersistentVolumeClaim) bool {
	return env.KeepFor > 0 && !translate.IsEphemeral(claim) && !translate.OptsOutOfKeeping(claim)
}

// undeleteNote returns what lets the claim be undeleted, or nil. A retained disk gets one too, since that is the simplest way back.
func (in claimPair) undeleteNote(decision disk.Decision) *translate.DeletedClaim {
	if !in.isUndeletable() || decision.Fate != disk.Kept && decision.Fate != disk.Retained {
		return nil
	}
	note, heir := translate.NewDeletedClaim(in.Claim, in.Host, in.Now, in.KeepFor), translate.Heir(in.Claim)
	if heir != in.Claim.UID {
		note.ReplacedBy = heir
	}
	return note
}

// optOutVerdict warns of an annotation that does not do what it seems to.
func (in claimPair) optOutVerdict() plan.Verdict {
	if value, found := in.Claim.Annotations[translate.KeepAnnotation]; found && value != "true" && value != "false" {
		return plan.Stuck.Because(plan.NotSupported, "The annotation %s is %q, which is neither \"true\" nor \"false\", so it is ignored.", translate.KeepAnnotation, value).
			Mend("Set it to \"false\" if the disk is not to be kept when the PVC is deleted.")
	}
	return plan.Verdict{}
}

// undelete gives the claim the disk that was kept for it. claim is in.Claim with our finalizer.
func (in claimPair) undelete(claim *corev1.PersistentVolumeClaim) plan.Plan {
	back := in.Named.undelete(in.Claim)
	if !back.Verdict.OK() {
		return back
	}
	p := plan.Plan{}.Change(view.Tenant, in.Claim, claim, "add the finalizer")
	p.Writes = append(p.Writes, back.Writes...)
	p = in.create(p, claim, in.Named.placement())
	p.Confirm = true
	return p
}

// asksItsDiskBack reports whether a claim that has lost its host claim asks for its kept disk.
func (in claimPair) asksItsDiskBack() bool {
	return in.Host == nil && in.Named != nil && in.Named.isAskedBackBy(in.Claim)
}

// isBackFromBackup reports whether the very claim that a disk is kept for is there again, as after a restore of the datastore.
func (in claimPair) isBackFromBackup() bool {
	named := in.Named
	return in.Host == nil && named != nil && named.IsUndeletable() && named.Record.Deleted.UID == in.Claim.UID && !named.isLoss()
}

func (in claimPair) askItsDiskBack() plan.Plan {
	again := in.Claim.DeepCopy()
	translate.AskBack(again, in.Claim.UID)
	return plan.Confirmed().Change(view.Tenant, in.Claim, again, "the deleted PVC is back, so it asks for its kept disk")
}

// awaitsKeptDisk reports whether the host claim was made for an undelete, and is not Bound yet.
func (in claimPair) awaitsKeptDisk() bool {
	return in.Record != nil && in.Record.Undeletes != "" && in.Host.Status.Phase == corev1.ClaimPending && (isUndeleting(in.Claim) || !in.wasBound())
}

// keptDisk returns the disk that the host claim waits for, as long as that is kept for it.
func (in claimPair) keptDisk() *volumePair {
	kept := cmp.Or(in.Volume, in.Named)
	if kept == nil || !in.awaitsKeptDisk() || !kept.IsUndeletable() || !keeper.MayGiveBack(kept.Disk, in.Host, in.Record) {
		return nil
	}
	return kept
}

// isGivenKeptDisk reports whether only the host's binder is left to wait for, or there is no volume to speak of.
func (in claimPair) isGivenKeptDisk() bool {
	kept := cmp.Or(in.Volume, in.Named)
	return kept == nil || kept.HostClaim != nil && kept.HostClaim.UID == in.Host.UID
}

// keptDiskVerdict takes an undelete to have failed, unless its disk is seen to be coming.
func (in claimPair) keptDiskVerdict() plan.Verdict {
	kept, awaiting := cmp.Or(in.Volume, in.Named), keeper.AwaitingHost("give the PVC its kept disk")
	switch {
	case kept.HostClaim != nil || kept.Claimant != nil && kept.Claimant.UID != in.Claim.UID:
		return plan.Stuck.Because(plan.VolumeUnavailable, "Another PVC has undeleted PV %q first.", kept.Name).Mend("Delete this PVC, which has no disk.")
	case kept.State == disk.Unseen:
		awaiting.Message += " The syncer may not read the host's PVs, so it cannot tell whether that disk is still kept."
		return awaiting
	case in.keptDisk() != nil:
		return awaiting
	}
	return plan.Stuck.Because(plan.VolumeUnavailable, "An undelete had reserved the PVC's name for PV %q, which is no longer kept.", kept.Name).
		Mend("Delete this PVC, which has no disk. The next one of its name gets a new disk.")
}

// custodyVerdict warns where the host does not do what policy.keepDeleted says.
func (in claimPair) custodyVerdict() plan.Verdict {
	switch custody := in.Volume.Custody; {
	case !isToBeKept(in.Env, in.Claim):
	case custody == nil && in.Settings.Policy.KeepDeleted.ByHost:
		return keeper.AwaitingHost("hold the PVC's disk, as policy.keepDeleted.byHost expects")
	case custody != nil && custody.KeepFor.Duration < in.KeepFor:
		return plan.Stuck.Because(plan.PolicyRefused, "policy.keepDeleted.for is %s, but the host keeps a deleted PVC's disk for at most %s.", in.KeepFor, custody.KeepFor.Duration).
			Mend("Lower it, or have the host's administrator raise --keep-for of the host controller.")
	}
	return plan.Verdict{}
}

// whyOrphaned says why the host claim outlives the tenant's.
func (in claimPair) whyOrphaned() string {
	if in.isUndeletable() && !in.Record.Retain {
		return "policy.keepDeleted.for is set, but the syncer cannot set Retain on the host's PV, for which it needs permission to patch persistentvolumes."
	}
	return "The disk was to be kept, and Retain could not be set on the host's PV, for which the syncer needs permission to patch persistentvolumes."
}

// Leftover implements kind.Gathered.
func (in claimPair) Leftover() *kind.Leftover {
	if in.Claim != nil || in.Record == nil || in.Host.DeletionTimestamp != nil {
		return nil
	}
	if in.Volume != nil && in.Record.Undeletes != "" {
		return &kind.Leftover{Claim: in.awaitedClaim(), Bytes: in.Host.Spec.Resources.Requests.Storage().Value(), Policy: in.Volume.Policy(), Awaited: true}
	}
	was := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: in.Key.Namespace, Name: in.Key.Name, UID: in.Record.UID}}
	return &kind.Leftover{Claim: was, Bytes: in.Host.Status.Capacity.Storage().Value()}
}
