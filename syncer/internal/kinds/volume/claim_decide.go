package volume

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Decide returns the next step for a claim.
func (in claimPair) Decide() plan.Plan {
	if in.hasFinalizerInVain() && in.SyncsClaims() {
		if p := in.dropHostFinalizer(); p.HasWrites() {
			return p
		}
	}
	switch {
	case in.Claim != nil && in.Claim.DeletionTimestamp != nil:
		return in.deletion()
	case in.isLoan():
		return in.lend()
	case in.Claim == nil:
		return in.orphan()
	case !in.SyncsClaims() || !in.paired() && !in.Selects(in.Claim) && !in.wasBound():
		return plan.Say(in.leftOut())
	case in.paired():
		return in.follow()
	case in.Misnamed != nil:
		return plan.Say(plan.Misnamed(in.Env, "PVC", in.Misnamed))
	case in.isBackFromBackup() && !in.asksItsDiskBack():
		return in.askItsDiskBack()
	case in.lostItsHostClaim() && !in.asksItsDiskBack():
		return in.lose(in.lostVerdict())
	case in.Record != nil:
		return in.adopt()
	case in.Host != nil:
		return plan.Say(in.nameTaken())
	}
	p := in.place()
	if !p.Verdict.OK() && in.wasBound() {
		return in.lose(p.Verdict) // It asks for its kept disk, and cannot have that yet.
	}
	return p
}

func (in claimPair) off() plan.Verdict {
	return plan.Off(in.Settings.Sync.ToHost.PersistentVolumeClaims.Enabled, "sync.toHost.persistentVolumeClaims", "persistentvolumeclaims")
}

// leftOut speaks up for a claim that we do not sync, unless something else in the tenant serves it.
func (in claimPair) leftOut() plan.Verdict {
	switch {
	case in.Claim.Status.Phase == corev1.ClaimBound && !plan.HasFinalizer(in.Claim):
		return plan.Verdict{}
	case !in.SyncsClaims():
		return in.off()
	}
	return plan.Working.Because(plan.NotSelected, "The PVC is not synced to the host, because its labels do not match the selector.").
		Mend("Label it to match sync.toHost.persistentVolumeClaims.selector, unless storage inside the virtual cluster is meant to serve it.")
}

func (in claimPair) nameTaken() plan.Verdict {
	host := translate.IdentityOf(in.Host).Key()
	if in.NameOwner.Name != "" {
		return plan.Stuck.Because(plan.NameTaken, "Its name on the host, %s, is taken by PVC %s: the two names come to the same one.", host, in.NameOwner).
			Mend("Give the PVC another name. Until then, pods that name it will use the other PVC's disk.")
	}
	if in.VirtualNode.Exists() {
		return plan.Stuck.Because(plan.NameTaken, "The host cluster already has a PVC %s, which is not the virtual cluster's. Pods that name this PVC stay Pending here, and one that reaches the host will use that other disk.", host).
			Mend("Give the PVC another name, or delete it and lend the host's with %s.", lendingSetting)
	}
	return plan.Stuck.Because(plan.NameTaken, "The host cluster already has a PVC %s, which is not the virtual cluster's, and pods that name this PVC will use that other disk.", host).
		Mend("Give the PVC another name.")
}

// orphan keeps a host claim whose tenant claim has gone: absence is no evidence that anyone wanted it deleted.
func (in claimPair) orphan() plan.Plan {
	switch {
	case in.Record != nil && translate.OrderOn(in.Host) != nil && (in.Host.DeletionTimestamp == nil || hasOurFinalizer(in.Host)):
		return plan.Say(keeper.AwaitingHost("delete host PVC " + translate.IdentityOf(in.Host).Key().String()))
	case in.Record != nil && hasOurFinalizer(in.Host) && in.Host.DeletionTimestamp != nil:
		return plan.Say(in.terminatingOrphanVerdict())
	case in.Record == nil || in.Host.DeletionTimestamp != nil:
		return plan.Plan{}
	}
	if leftover := in.Leftover(); leftover.Awaited {
		return plan.Say(leftover.Verdict())
	}
	return in.secure().Saying(plan.LeftAsOrphan(kind.Arguments(short, in.Key), "The virtual cluster's PVC is gone, and host PVC %s stays.", translate.IdentityOf(in.Host).Key()))
}

// secure takes an orphan over from vCluster, whose owner reference would have an uninstall delete it.
func (in claimPair) secure() plan.Plan {
	if in.Record == nil || !in.Record.FromVCluster || !in.SyncsClaims() {
		return plan.Plan{}
	}
	return plan.Plan{}.Change(view.Host, in.Host, in.WithRecord(in.Host, *in.Record), "take the orphan over from vCluster")
}

// onDisk reports whether the claim names the very volume that the host claim does.
func (in claimPair) onDisk() bool {
	return in.Volume != nil && in.Named == in.Volume && in.Volume.HostName == in.Host.Spec.VolumeName
}

// crossed reports whether the claim and the host claim name different volumes. Neither name can be changed.
func (in claimPair) crossed() bool {
	return in.Volume != nil && in.Named != nil && !in.onDisk()
}

// isReplaced reports whether a claim that has had a disk is paired with a host claim that is not Bound to that disk.
// A backup tool on the host has then made the host claim again, with our record on it.
func (in claimPair) isReplaced() bool {
	if !in.paired() || !in.wasBound() || in.awaitsKeptDisk() {
		return false
	}
	hidden := in.Volume == in.Named && in.Volume != nil && in.Volume.Made // By a volume of the tenant's with the same name.
	return in.Host.Status.Phase == corev1.ClaimPending || in.Volume != nil && !in.onDisk() && !hidden
}

func (in claimPair) replacedVerdict() plan.Verdict {
	host := translate.IdentityOf(in.Host).Key()
	if in.Host.Status.Phase == corev1.ClaimPending {
		return plan.Stuck.Because(plan.Lost, "Host PVC %s has been recreated, as a restore on the host does, and is not Bound yet.", host).
			Mend("Have it bound on the host. If it gets another PV, run `volbridge recover`.")
	}
	return plan.Stuck.Because(plan.Lost, "Host PVC %s has been recreated, as a restore on the host does. It is Bound to another PV, %q, and pods use that one.", host, in.Host.Spec.VolumeName).
		Mend("Check that it holds the data. Then `volbridge recover --yes` binds each such PVC to its new PV.")
}

// lostItsHostClaim reports whether an unpaired claim has had a disk that the host no longer has for it.
func (in claimPair) lostItsHostClaim() bool {
	if in.wasBound() {
		return !in.onDisk() || in.Host.DeletionTimestamp != nil
	}
	// A binder in the tenant, or vCluster, can have bound it to a copy before we marked it.
	named := in.Named
	return in.Record == nil && named != nil && !named.Made && named.isBoundTo(in.Claim) && !named.isReservedFor(in.Claim) && !named.moveAsked() &&
		isBindCompleted(in.Claim) && named.obstacle(in.Claim).State == plan.Stuck
}

func (in claimPair) lostVerdict() plan.Verdict {
	host := in.Names.HostKey(in.Key)
	if in.Record != nil {
		return plan.Stuck.Because(plan.Lost, "The PVC's disk is gone from the host. Host PVC %s is now an orphan from a later PVC of this name, and pods mount that orphan.", host).
			Mend("It is safe to delete this PVC, which leaves the orphan alone, and then run `volbridge recover`.")
	}
	verdict := plan.Stuck.Because(plan.Lost, "Its host PVC, %s, is gone, and it is not given an empty disk in its place.", host)
	if in.Named != nil && in.Named.isLoss() {
		return verdict.Mend("The host cluster keeps the disk for a time. `volbridge recover %s` binds the PVC to it again.", kind.Arguments(short, in.Key))
	}
	if in.Named != nil && in.Named.IsUndeletable() && in.Named.InCustody() {
		return verdict.Mend("The host cluster has it as a deleted PVC, and keeps its disk for a time. Run `volbridge undelete %s --as NEW-NAME`.", kind.Arguments(short, in.Named.Record.Deleted.Key()))
	}
	if in.Named != nil && in.Named.IsUndeletable() {
		return verdict.Mend("The host cluster has it as a deleted PVC, and keeps its disk while this one exists. Run `volbridge undelete %s --as NEW-NAME`, and only then delete this PVC.", kind.Arguments(short, in.Named.Record.Deleted.Key()))
	}
	if named := in.Named; named != nil && named.Host != nil && named.HostClaim == nil && !named.boundOutside() && named.Host.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain {
		return verdict.Mend("The host cluster has retained PV %q. Delete this PVC, have the PV freed or reserved for it, and recreate it with that volumeName.", named.Name)
	}
	return verdict.Mend("If the syncer's --host-namespace or naming has changed, put that back and the PVC is Bound again. " +
		"If the virtual cluster was restored from another's snapshot, the host's administrator can move or copy its disks here. " +
		"Otherwise restore the host PVC, or recreate this PVC and restore its data from a backup.")
}

// lose marks a claim Lost. The status comes last: a binder would set the phase back for as long as the volume names the claim.
func (in claimPair) lose(verdict plan.Verdict) plan.Plan {
	p := in.secure()
	secured := !p.HasWrites()
	marked := in.Claim.DeepCopy()
	translate.MarkBound(marked)
	markBindCompleted(marked)
	p = p.Change(view.Tenant, in.Claim, marked, "note that the PVC has had a disk")
	if in.Named != nil && secured {
		p.Writes = append(p.Writes, in.Named.takeFrom(in.Claim).Writes...)
	}
	p.Confirm = true
	return p.ChangeStatus(marked, asLost(marked), "the PVC is Lost").Saying(verdict)
}

func (in claimPair) wasBound() bool {
	if in.Named == nil {
		return translate.WasBound(in.Claim, nil)
	}
	return translate.WasBound(in.Claim, in.Named.Tenant)
}
