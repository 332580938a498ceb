package volume

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// deletion takes the deletion of the tenant's claim to the host. Our finalizer stays until the host claim has gone,
// so that a new claim of the same name finds the name free.
func (in claimPair) deletion() plan.Plan {
	if in.Heir != nil && in.Host == nil && in.SyncsClaims() && plan.HasFinalizer(in.Claim) {
		return in.makeRoomForHeir()
	}
	if p, isAnswered := in.deletionWithoutHost(); isAnswered {
		return p
	}
	if p := in.Stake.forwardPolicy(); p.HasWrites() {
		return p
	}
	decision := disk.Decide(in.facts())
	switch {
	case in.isTakenBack() && decision.Wait != disk.ForLease:
		return in.leaveHostClaim()
	case decision.Wait == disk.ForUsers:
		return in.closeToPods().Then(in.waiting())
	case decision.Wait != disk.NoWait:
		return keeper.Waiting(decision, "PVC", in.Now)
	case in.Stake.unreadable() != "" && in.Settings.Sync.ToHost.PersistentVolumes.Enabled:
		// The settings call for the right, and without it there is no telling what another volume of the tenant's shares.
		return plan.Say(plan.Unreadable(in.Stake.unreadable()).About(volumeRole, in.Stake.Name))
	case decision.Fate == disk.Orphaned && in.Settings.Policy.KeepDeleted.ByHost:
		return plan.Say(keeper.AwaitingHost("hold the PVC's disk, which is to outlive it"))
	case decision.Fate == disk.Orphaned && (in.Host.DeletionTimestamp == nil || hasOurFinalizer(in.Host)):
		record := *in.Record
		record.Outlived = true
		return plan.Confirmed().Change(view.Host, in.Host, in.WithRecord(in.Host, record), "keep the PVC as an orphan, to retain the disk").Noting(sharedNotice(decision))
	}
	p := in.Stake.keeper().LetGo(in.Host, in.Stake.Disk, decision, in.undeleteNote(decision), "the virtual cluster deleted its PVC").Noting(sharedNotice(decision))
	if in.Stake.InCustody() && (in.Host.DeletionTimestamp == nil || hasOurFinalizer(in.Host)) {
		return p.Saying(keeper.AwaitingHost("delete host PVC " + translate.IdentityOf(in.Host).Key().String()))
	}
	if translate.Heir(in.Claim) != "" && len(in.Pods) > 0 && !p.HasWrites() {
		return p.Then(in.awaitPods())
	}
	return p.Saying(plan.Working.Because(plan.HostTerminating, "Host PVC %s is being deleted, and waits for its finalizers %v.", translate.IdentityOf(in.Host).Key(), in.Host.Finalizers).
		Mend("A pod on the host may still use it. If this lasts, ask the host's administrator."))
}

// deletionWithoutHost answers a deletion that leaves the host as it is.
func (in claimPair) deletionWithoutHost() (p plan.Plan, isAnswered bool) {
	p = plan.Confirmed()
	switch {
	case !in.paired() && !plan.HasFinalizer(in.Claim):
		if len(in.Claim.Finalizers) == 0 || !in.isLoan() && (!in.SyncsClaims() || !in.Selects(in.Claim)) {
			return plan.Plan{}, true
		}
		return in.waiting(), true
	case !in.Settings.Sync.ToHost.PersistentVolumeClaims.Enabled:
		return p.RemoveFinalizer(in.Claim, "PVC sync is off, so the host's PVC stays").Noting(in.orphanNotice("PVC sync is off (sync.toHost.persistentVolumeClaims.enabled).")), true
	case !in.SyncsClaims():
		return plan.Say(in.off()), true
	case in.Misnamed != nil:
		return p.RemoveFinalizer(in.Claim, "its host PVC has other names, so it stays").Noting(plan.Misnamed(in.Env, "PVC", in.Misnamed)), true
	case !in.paired():
		if in.Named != nil {
			p.Writes = in.Named.takeBack().Writes
		}
		return p.RemoveFinalizer(in.Claim, "nothing on the host is its own"), true
	case !plan.HasFinalizer(in.Claim) && (in.crossed() || in.isReplaced() || in.Record.Outlived):
		return in.waiting(), true
	case in.crossed(), in.isReplaced():
		return p.RemoveFinalizer(in.Claim, "the host's PVC holds another disk, so it stays").Noting(in.orphanNotice("It holds another PV than this PVC named.")), true
	case in.Record.Outlived:
		return p.RemoveFinalizer(in.Claim, "the host's PVC stays, to retain the disk").Noting(in.orphanNotice(in.whyOrphaned())), true
	}
	return p, false
}

// gatherDeletion reads what holds a claim that is being deleted, and what bears on its data.
func (in *claimPair) gatherDeletion(v view.View) {
	if in.isProtected() {
		in.Pods = podsUsing(v.Pods(in.Key.Namespace), in.Claim)
	}
	if in.gatherHeir(v); !in.paired() {
		return
	}
	in.gatherCopies(v, in.Claim)
	if in.Stake = gatherStake(v, in.Host, in.Volume); in.deletionObstacle().OK() || v.IsCommand {
		in.Stake.gatherEvidence(v)
	} else {
		in.Stake.gatherOwnership(v)
	}
}

// gatherCopies leaves out a host claim that is Terminating: the host begins no copy of that, and protects one that it has begun.
func (in *claimPair) gatherCopies(v view.View, source *corev1.PersistentVolumeClaim) {
	if in.Copies = snapshot.InProgress(v, source); in.Host.DeletionTimestamp == nil {
		in.Copies = append(in.Copies, v.PendingFrom(source)...)
	}
}

// facts is what package disk decides on, for a paired claim that is being deleted.
func (in claimPair) facts() disk.Facts {
	f, stake := in.Stake.facts(), in.Stake
	f.Add(in.Host)
	// In a real cluster, a volume that is gone, or no longer names its claim, is not reclaimed when that claim goes.
	f.Asked = !stake.boundOnHost() || in.Claim.Spec.VolumeName != stake.Name || stake.isBoundTo(in.Claim)
	f.Promised, f.InUse, f.Copies = in.isUndeletable(), !in.deletionObstacle().OK(), in.Copies
	if translate.Heir(in.Claim) != "" && f.Promised && (in.Heir != nil || in.Host.DeletionTimestamp != nil) {
		f.InUse = false // The host claim must take no new pod. Its own protection serves those that it has, and its disk is kept.
	}
	switch {
	case stake.InCustody() && isUndeleting(in.Claim):
		f.Asked = false // The undelete was given up, so the host keeps the disk.
	case f.Promised && in.onDisk() && stake.awaitsUndelete(in.Claim):
		f.Asked = true // The undelete was given up, so the disk is kept as before.
	case in.Volume != nil && in.Volume.HostName != in.Host.Spec.VolumeName:
		f.Asked, f.NeedsClaim = false, true // A volume of the tenant's hides the disk, so there is no telling what was asked for it.
	case !f.Asked && stake.Tenant == nil && in.wasBound():
		f.Asked, f.Policy = true, disk.Retain // The volume may have taken a request for that with it.
	case stake.unreadable() != "":
		if f.NeedsClaim = true; stake.Tenant.Spec.PersistentVolumeReclaimPolicy == disk.Retain {
			f.Policy = disk.Retain
		}
	}
	return f
}

// sharedNotice tells of a disk that stays against its own policy.
func sharedNotice(decision disk.Decision) plan.Verdict {
	if len(decision.Others) == 0 {
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.DiskInUse, "The disk is not deleted, although its reclaim policy was Delete, because %s.", keeper.Needers(decision)).
		Mend("`volbridge status` shows what is left of it.")
}

// isProtected takes the tenant's word for whether pods hold the claim. Pipelines lift it to keep their finished pods.
func (in claimPair) isProtected() bool {
	return slices.Contains(in.Claim.Finalizers, translate.ClaimProtection)
}

// waiting says what holds the claim. Pods are not watched, so their names are looked up again.
func (in claimPair) waiting() plan.Plan {
	return plan.Plan{Verdict: in.deletionObstacle(), Recheck: len(in.Pods) > 0}
}

// deletionObstacle keeps the disk for as long as a real cluster would: until the pods and every other finalizer have gone.
func (in claimPair) deletionObstacle() plan.Verdict {
	if len(in.Pods) > 0 {
		return plan.Working.Because(plan.InUse, "The PVC is not deleted while pods use it: %s.", listedPods(in.Pods)).
			Mend("Delete those pods, finished ones too.")
	}
	others := slices.DeleteFunc(slices.Clone(in.Claim.Finalizers), translate.IsSyncFinalizer)
	if len(others) > 0 {
		return plan.Working.Because(plan.InUse, "The PVC is not deleted until these finalizers have gone: %s.", strings.Join(others, ", ")).
			Mend("Look at the controllers that own them.")
	}
	return plan.Verdict{}
}

func listedPods(names []string) string { return strings.Join(names[:min(len(names), 5)], ", ") }

func (in claimPair) orphanNotice(why string) plan.Verdict {
	return plan.Stuck.Because(plan.KeptOnHost, "Host PVC %s stays as an orphan. %s", in.Names.HostKey(in.Key), why).
		Mend("%s", plan.RecoverOrPrune(kind.Arguments(short, in.Key)))
}
