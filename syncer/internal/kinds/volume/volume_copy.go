package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// source is the host volume, or what we can tell of it.
func (in volumePair) source() *corev1.PersistentVolume {
	if in.Host != nil {
		return in.Host
	}
	return translate.StandIn(in.HostClaim)
}

// newCopy returns the tenant's copy of the host volume, with a class and a claimRef.
func (in volumePair) newCopy(class string, ref *corev1.ObjectReference) *corev1.PersistentVolume {
	volume := translate.NewCopy(in.source(), class)
	copied := in.showOn(volume, translate.Keys{})
	volume.Spec.PersistentVolumeReclaimPolicy = in.Policy()
	volume.Spec.ClaimRef = ref
	in.showAttributes(volume)
	in.agreement(volume, copied).Store(volume)
	translate.Shield(volume)
	translate.NameHostForVCluster(volume)
	return volume
}

// createCopy makes the volume before the claim names it: the other way round, a binder would call the claim Lost,
// and vCluster would make a fake one.
func (in volumePair) createCopy() plan.Plan {
	volume := in.newCopy(in.Class, translate.IdentityOf(in.Claim).ClaimRef())
	var p plan.Plan
	var notice plan.Verdict
	if note := replacingOn(in.Claim); note != nil {
		p.Confirm = true
		note.restore(volume)
	} else if translate.WasBound(in.Claim, nil) && !isUndeleting(in.Claim) && in.Policy() != disk.Retain {
		// A copy that was removed by force may have taken a request with it, so the new one asks for Retain.
		p.Confirm, volume.Spec.PersistentVolumeReclaimPolicy = true, disk.Retain
		notice = plan.Stuck.Because(plan.EditReverted, "The PV was removed while its PVC was Bound. It is back with the policy Retain, in case that had been asked for.").
			Mend("Set the policy to Delete if the disk should go with its PVC.")
	}
	bound := volume.DeepCopy()
	if !in.leavesPhaseToBinder() {
		bound.Status.Phase = corev1.VolumeBound
	}
	return p.Create(view.Tenant, volume, "show the host's PV").Noting(notice).ChangeStatus(volume, bound, "the PV is Bound")
}

// show keeps a copy true. Deleting a copy never deletes a host volume: after a crash we could not tell
// our own deletion from the tenant's.
func (in volumePair) show() plan.Plan {
	// A retained volume that we had no right to mark is no longer ours to edit, but it is still there.
	leftover := in.Released() && in.isAsAgreed()
	switch {
	case !in.Access[view.Claim].Read:
		return plan.Plan{}
	case in.boundOutside() && in.Host.Status.Phase == corev1.VolumeReleased:
		return in.followPhase() // It was left over under another host namespace, and we keep too little of it to show.
	case !in.Ours && !in.showsOffer() && (!leftover || in.boundOutside()):
		return in.retire()
	case in.isAboutToGo() && in.boundOnHost() && !in.isBoundTo(in.Claim):
		return plan.Say(plan.Working.Because(plan.Syncing, "The PV is created again for its PVC once it has finished deleting.").
			Mend("If this lasts, see whether the virtual cluster's controller manager runs."))
	}
	var earlier translate.Keys
	if in.Agreed != nil {
		earlier = in.Agreed.Copied
	}
	volume := in.Tenant.DeepCopy()
	p := in.agree(volume, in.showOn(volume, earlier))
	if p.HasWrites() || !in.needsReplacing() || !in.replacementObstacle().OK() {
		return p
	}
	return in.replace().Saying(p.Verdict)
}

// isAboutToGo reports whether a deleted copy waits only for Kubernetes to notice. If it were bound again, it would stay Terminating for good.
func (in volumePair) isAboutToGo() bool {
	return in.Tenant.DeletionTimestamp != nil && in.Tenant.Status.Phase != corev1.VolumeBound && slices.Equal(in.Tenant.Finalizers, []string{volumeProtection})
}

// unappliedVerdict warns of a field that the tenant has set on a volume whose disk the host made, and that the host ignores.
func (in volumePair) unappliedVerdict() plan.Verdict {
	if !translate.HasOpaqueHandle(in.Tenant) || in.Host == nil && in.HostClaim == nil {
		return plan.Verdict{}
	}
	const cause = "The PV's %s does not reach the host, which decides how and where this disk is mounted."
	switch spec, host := in.Tenant.Spec, in.source().Spec; {
	case len(spec.MountOptions) > 0 && !slices.Equal(spec.MountOptions, host.MountOptions):
		return plan.Stuck.Because(plan.NotSupported, cause, "spec.mountOptions").Mend("Remove it, and set mountOptions in a StorageClass for new PVCs.")
	case spec.NodeAffinity != nil && !in.isMisplaced() && !equality.Semantic.DeepEqual(spec.NodeAffinity, in.shownAffinity()):
		return plan.Stuck.Because(plan.NotSupported, cause, "spec.nodeAffinity").Mend("Place the pod with its own affinity, or have the host's administrator set the same on PV %q.", in.HostName)
	}
	return plan.Verdict{}
}

// retire removes a copy whose host volume has gone, or is no longer the tenant's.
func (in volumePair) retire() plan.Plan {
	switch {
	case in.isBound():
		// The claim comes first: it goes, or is marked Lost and lets go of the volume.
		return plan.Say(plan.Working.Because(plan.VolumeMissing, "The host cluster no longer has this PV for PVC %s.", in.tenantRef().Key()).
			Mend("See the events of the PVC. The PV goes when the PVC does."))
	case in.HostClaimIsLost:
		// Some drivers create a volume again to change it. The copy keeps what was agreed, and its users' metadata.
		return in.followPhase().Saying(plan.Working.Because(plan.VolumeMissing, "The host cluster no longer has this PV, and the host PVC that names it is Lost.").
			Mend("See the events of the PVC. The PV goes when the PVC does."))
	case in.Agreed == nil:
		return plan.Say(plan.Working.Because(plan.VolumeMissing, "This PV stands for a host PV that the virtual cluster does not have.").
			Mend("Delete it."))
	}
	// Kubernetes protects a volume for as long as it says Bound.
	p := in.followPhase()
	if in.Claimant != nil && in.Tenant.Status.Phase == corev1.VolumeBound {
		released := in.Tenant.DeepCopy()
		released.Status.Phase = corev1.VolumeReleased
		p = p.ChangeStatus(in.Tenant, released, "its PVC is bound to another PV")
	}
	p.Confirm = true
	return p.Delete(view.Tenant, in.Tenant, "the host's PV has gone")
}
