package volume

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Decide returns the next step for a volume: first what the tenant asks of the host, then what the keeper has to do.
func (in volumePair) Decide() plan.Plan {
	if in.isArriving() {
		return plan.Say(in.movingVerdict())
	}
	keeping := in.keep()
	if in.IsDoomed() && keeping.HasWrites() {
		return keeping // Its facts have the tenant's requests, and must not age behind other writes.
	}
	p := in.decideOnPair()
	for _, next := range []plan.Plan{in.takeBack(), keeping, in.whileReclaiming()} {
		if !p.WritesTo(view.Host) {
			p = p.Then(next)
		}
	}
	return p
}

func (in volumePair) decideOnPair() plan.Plan {
	switch {
	case in.Hold == disk.ForUndelete && !in.Aliased && in.Misnamed == nil:
		return in.whileKept()
	case in.Tenant == nil:
		return in.absent()
	case in.Made && in.Tenant.DeletionTimestamp != nil && !in.isBound():
		return in.deletion()
	case in.Misnamed != nil && in.Made:
		return plan.Say(plan.Misnamed(in.Env, "PV", in.Misnamed))
	case in.Misnamed != nil:
		return plan.Say(plan.Misnamed(in.Env, "PVC", in.Misnamed))
	case in.unreadable() != "":
		return in.leaveAsSeen()
	case in.Made:
		return in.export()
	}
	return in.show()
}

// absent handles a name that the tenant has no volume for.
func (in volumePair) absent() plan.Plan {
	switch {
	case nameIsUnreadable(in.Env, in.HostName):
		return plan.Plan{}
	case !in.Made && !in.Aliased && in.boundOnHost() && in.servesClaim() && in.Claim.DeletionTimestamp == nil && !in.isUnpopulated():
		if p := in.forwardPolicy(); p.HasWrites() {
			return p
		}
		return in.createCopy()
	case in.OnOffer && in.Host.Status.Phase == corev1.VolumeAvailable:
		return in.offer()
	case in.isInferredOrphan():
		return plan.Say(in.inferredVerdict())
	case in.Hold == disk.ForOthers && !in.Aliased:
		return plan.Say(in.heldVerdict())
	case !in.orphaned():
		return plan.Plan{}
	}
	verdict := plan.LeftAsOrphan("pv/"+in.Name, "The virtual cluster has no PV of this name, and host PV %q stays.", in.HostName)
	if p := in.forwardClaimRef(); p.HasWrites() || !in.Record.FromVCluster || in.Reach < disk.Edits {
		return p.Saying(verdict)
	}
	host, record := in.Edit()
	in.Names.Store(host, record)
	return plan.Say(verdict).Change(view.Host, in.Host, host, "take the orphan over from vCluster")
}

// agree forwards the tenant's requests, then makes the tenant's volume say what the host says.
// volume is a copy of in.Tenant with whatever else is to change.
func (in volumePair) agree(volume *corev1.PersistentVolume, copied translate.Keys) plan.Plan {
	if p := in.forwardPolicy(); p.HasWrites() {
		return p
	}
	if p := in.forwardClaimRef(); p.HasWrites() {
		return p
	}
	var agreedPolicy corev1.PersistentVolumeReclaimPolicy
	volume.Spec.PersistentVolumeReclaimPolicy, agreedPolicy = in.policies()
	in.showAttributes(volume)
	volume.Spec.ClaimRef = in.wantedClaimRef()
	switch wasFree, isFree := in.Tenant.Spec.ClaimRef == nil, volume.Spec.ClaimRef == nil; {
	case isFree && !wasFree:
		delete(volume.Annotations, storagevolume.AnnBoundByController)
	case wasFree && !isFree && in.boundOnHost():
		metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagevolume.AnnBoundByController, "yes")
	}
	agreed := in.agreement(volume, copied)
	agreed.Policy = agreedPolicy
	// A request stands until it can be served.
	if in.moveAsked() {
		agreed.Claim = translate.IdentityOf(in.Claim)
	} else if in.Agreed != nil && in.isBeingReused() {
		agreed.Claim = in.Agreed.Claim
	}
	agreed.Store(volume)
	translate.Shield(volume)
	translate.NameHostForVCluster(volume)

	p := plan.Plan{Confirm: translate.Referent(volume.Spec.ClaimRef) != in.tenantRef() && !in.boundOnHost()}
	if p = p.Change(view.Tenant, in.Tenant, volume, "follow the host's PV").Noting(in.undone(volume)); p.HasWrites() {
		return p
	}
	return in.followPhase().Saying(cmp.Or(in.claimRefVerdict(), in.heldVerdict(), in.forcedVerdict(), in.policyVerdict(), in.terminatingVerdict(), in.unappliedVerdict()))
}

// showAttributes copies the attributes class that the host has applied, to a tenant that would not drop it.
func (in volumePair) showAttributes(volume *corev1.PersistentVolume) {
	if in.Host != nil && in.Host.Spec.VolumeAttributesClassName != nil && in.Serves(view.Tenant, readonly.AttributesClass) {
		volume.Spec.VolumeAttributesClassName = readonly.AttributesClassName(in.Env, in.HostClaim, in.Host.Spec.VolumeAttributesClassName)
	}
}

func (in volumePair) agreement(volume *corev1.PersistentVolume, copied translate.Keys) translate.Agreed {
	agreed := translate.Agreed{
		Policy:   volume.Spec.PersistentVolumeReclaimPolicy,
		Revision: in.revision(),
		Claim:    translate.Referent(volume.Spec.ClaimRef),
		Copied:   copied,
	}
	if in.Host != nil {
		agreed.Host = in.Host.UID
	}
	agreed.Placed = in.isPlacedByUs(volume)
	switch {
	case in.boundOnHost() && in.remembers(in.Claim) && (agreed.Claim.UID == in.Claim.UID || in.Claim.Spec.VolumeName == in.Name):
		agreed.Had = in.Claim.UID
	case in.Agreed != nil:
		agreed.Had = in.Agreed.Had
	case !in.Made && in.Released() && in.Record != nil:
		agreed.Had = in.Record.LastClaim.UID // A restore may bring that claim back.
	}
	return agreed
}

// remembers reports whether the volume is where we note that a claim has had it. One that the tenant made is not:
// tools delete it and apply it again.
func (in volumePair) remembers(claim *corev1.PersistentVolumeClaim) bool {
	return !in.Made && !in.Lent && in.unreadable() == "" && !translate.HasBoundMark(claim)
}

// undone tells the tenant of a request that could not be served, and that want takes back.
func (in volumePair) undone(want *corev1.PersistentVolume) plan.Verdict {
	was := in.Tenant.Spec.PersistentVolumeReclaimPolicy
	switch {
	case was == corev1.PersistentVolumeReclaimRecycle:
		return plan.Stuck.Because(plan.EditReverted, "The reclaim policy Recycle is never allowed, so the edit was undone.")
	case in.Forced[view.Host].Sent == strconv.Quote(string(was)) && was != want.Spec.PersistentVolumeReclaimPolicy:
		return plan.Undone(view.Host, word, in.Forced[view.Host])
	case in.askedPolicy() != "" && was != want.Spec.PersistentVolumeReclaimPolicy, in.reuseAsked() && in.Reach < disk.Edits:
		verdict := plan.Stuck.Because(plan.EditReverted, "The edit cannot reach the host's PV, so it was undone.")
		if !in.EditsVolumes() && !in.Lent {
			verdict.Remedy = volumeSyncOff(in.Env).Text()
		}
		return verdict
	case in.Made && in.Agreed == nil && was != want.Spec.PersistentVolumeReclaimPolicy:
		return plan.Stuck.Because(plan.EditReverted, "The host's PV says Retain, and a manifest that is applied again does not overrule that.").
			Mend("Set the policy to Delete again if the disk should go with its PVC.")
	}
	return plan.Verdict{}
}

// followPhase sets the phase. It must be the one that a binder in the tenant would set, or the two would fight.
func (in volumePair) followPhase() plan.Plan {
	volume := in.Tenant.DeepCopy()
	var p plan.Plan
	switch {
	case in.tenantRef().UID == "":
		volume.Status.Phase = corev1.VolumeAvailable
	case in.Claimant == nil && in.Host != nil && in.Host.Status.Phase == corev1.VolumeFailed:
		volume.Status.Phase, volume.Status.Message = corev1.VolumeFailed, translate.Redact(in.Host.Status.Message, nil, in.Host)
	case in.Claimant == nil && volume.Status.Phase != corev1.VolumeFailed:
		volume.Status.Phase = corev1.VolumeReleased
	case in.boundOnHost() && in.servesClaim() && in.isBoundTo(in.Claim):
		if in.leavesPhaseToBinder() {
			return plan.Plan{Due: volume.CreationTimestamp.Add(binderPatience)}
		}
		volume.Status.Phase = corev1.VolumeBound
	case volume.DeletionTimestamp != nil && volume.Status.Phase == corev1.VolumeBound && !in.isBound():
		volume.Status.Phase = corev1.VolumeReleased // Its claim has another volume, and Bound would keep it in Terminating.
	}
	if volume.Status.Phase == in.Tenant.Status.Phase {
		return p
	}
	if volume.Status.Phase != corev1.VolumeFailed {
		volume.Status.Message = ""
	}
	p.Confirm = in.tenantRef().UID != "" && in.Claimant == nil
	return p.ChangeStatus(in.Tenant, volume, "the PV is "+string(volume.Status.Phase))
}

func (in volumePair) terminatingVerdict() plan.Verdict {
	switch {
	case in.Tenant.DeletionTimestamp != nil && in.needsReplacing():
		return in.whileOutdated().Verdict
	case in.Tenant.DeletionTimestamp != nil && in.isBound():
		return plan.Working.Because(plan.InUse, "The PV is not deleted while PVC %s holds it.", in.tenantRef().Key()).
			Mend("The PVC goes on working. Once that is deleted too, the data goes as the PV's reclaim policy says, so set Retain first to keep it.")
	case in.Tenant.DeletionTimestamp == nil && in.Host != nil && in.Host.DeletionTimestamp != nil:
		return plan.Working.Because(plan.HostTerminating, "The host cluster is deleting this PV, and waits for its PVC or its provisioner.").
			Mend("Copy what you need, and ask the host's administrator.")
	}
	return plan.Verdict{}
}
