package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// export puts a volume that the tenant made on the host.
func (in volumePair) export() plan.Plan {
	switch {
	case in.Claimant != nil && !in.Selects(in.Claimant) && in.Record == nil:
		return plan.Plan{} // It serves a claim that is left out, as those of a driver inside the tenant are.
	case in.isUnchecked() && in.SyncsVolumes():
		return in.contest()
	case in.Ours && (in.paired() || in.Host == nil):
		return in.follow()
	case in.hostVolumeGone():
		return in.followPhase().Saying(in.refusal())
	}
	if verdict := in.refusal(); !verdict.OK() {
		return plan.Say(verdict)
	}
	if in.Tenant.DeletionTimestamp != nil {
		return plan.Say(in.terminatingVerdict())
	}

	finalized := in.Tenant.DeepCopy()
	in.Names.AddFinalizers(finalized)
	translate.Shield(finalized)
	p := plan.Plan{}.Change(view.Tenant, in.Tenant, finalized, "add the finalizer")
	if in.Host != nil {
		p.Confirm = true
		return p.Change(view.Host, in.Host, in.followed(), "adopt the orphan").
			Noting(plan.Settled.Because(plan.Adopted, "The host cluster still had this PV, and it is in use again."))
	}
	host, err := in.Names.HostVolume(in.Tenant, in.Class)
	if err != nil {
		return plan.Say(plan.Refusal(err))
	}
	if in.Origin != nil {
		translate.TakeDisk(host, in.Origin)
	}
	translate.SetUnchecked(host, in.Origin == nil)
	if host.Spec.VolumeAttributesClassName = nil; in.HostAttributes != "" {
		host.Spec.VolumeAttributesClassName = &in.HostAttributes
	}
	p.Exclusive = true // Two volumes that name one disk must not both find it free.
	p.Confirm = in.Agreed != nil || in.Origin != nil || !p.HasWrites()
	return p.Create(view.Host, host, "put the virtual cluster's PV on the host")
}

// follow keeps a volume that is on both sides in step.
func (in volumePair) follow() plan.Plan {
	volume := in.Tenant.DeepCopy()
	if in.Host != nil {
		if in.Reach == disk.Edits {
			if p := (plan.Plan{}).Change(view.Host, in.Host, in.followed(), "follow the virtual cluster's PV"); p.HasWrites() {
				return p
			}
		}
		volume.Spec.Capacity = in.Host.Spec.Capacity
	}
	if in.SyncsVolumes() {
		in.Names.AddFinalizers(volume)
	}
	p := in.agree(volume, translate.Keys{})
	if !in.boundOnHost() {
		p.Verdict = cmp.Or(p.Verdict, in.refusal())
	}
	if in.Host != nil && !translate.IsTwin(in.Tenant) {
		p.Verdict = cmp.Or(p.Verdict, plan.Refusal(translate.CheckMountOptions(in.Tenant, in.Host)))
	}
	return p
}

func (in volumePair) followed() *corev1.PersistentVolume {
	host, record := in.Edit()
	translate.FollowVolume(host, &record, in.Tenant)
	in.Names.Store(host, record)
	return host
}

// hostVolumeGone reports whether the host had the volume, and a claim's data on it, and has it no longer.
// To put it there again would hand that claim what may be an empty disk.
func (in volumePair) hostVolumeGone() bool {
	if in.Host != nil || in.Agreed == nil || !in.Access[view.Volume].Read {
		return false
	}
	return translate.IsReservation(in.Tenant.Spec.ClaimRef) ||
		in.tenantRef().UID != "" && (in.Claimant == nil || translate.WasBound(in.Claimant, in.Tenant))
}

// refusal says why a tenant-made volume may not be put on the host, or given to a new claim there.
func (in volumePair) refusal() plan.Verdict {
	switch {
	case in.Host == nil && in.provisionedHere():
		return plan.Stuck.Because(plan.BoundInTenant, "A provisioner in the virtual cluster made this PV, so its data is not on the host.").
			Mend("Copy the data to a new PVC, or leave its PVC out with sync.toHost.persistentVolumeClaims.selector.")
	case !in.SyncsVolumes():
		return volumeSyncOff(in.Env)
	case !in.Access[view.Claim].Read:
		return plan.Off(true, "sync.toHost.persistentVolumes", "persistentvolumeclaims")
	case in.hostVolumeGone():
		return plan.Stuck.Because(plan.VolumeMissing, "The host cluster no longer has this PV: it was reclaimed or deleted there.").
			Mend("Delete it, or clear its claimRef to put it on the host again.")
	case in.Host != nil && in.Record == nil:
		return plan.Stuck.Because(plan.NameTaken, "The host cluster already has a PV %q, which is not this one's.", in.HostName).
			Mend("Give the PV another name.")
	case in.Host != nil && !in.Ours:
		return plan.Stuck.Because(plan.VolumeUnavailable, "The host cluster has given this PV to a PVC that is not the virtual cluster's.").
			Mend("Ask the host's administrator.")
	case in.Host != nil && !in.paired() && !sameSource(in.Record.Volume, &in.Tenant.Spec):
		return plan.Stuck.Because(plan.OrphanDiffers, "The host cluster has an orphaned PV of this name with another source.").
			Mend("Delete this one, which leaves the orphan alone, and run `volbridge recover`; or delete the orphan with `volbridge prune pv/%s`.", in.Name)
	case in.Record != nil && in.Record.Inherited, in.HostClaim != nil:
		return plan.Verdict{} // What is already in use keeps working.
	case translate.IsTwin(in.Tenant):
		return in.twinRefusal()
	}
	if err := translate.CheckVolume(in.Settings.Policy, in.Tenant); err != nil || in.Host != nil {
		return plan.Refusal(err)
	}
	if len(in.Strangers) > 0 {
		return diskTakenVerdict()
	}
	_, err := in.Names.HostVolume(in.Tenant, in.Class)
	return plan.Refusal(err)
}

// provisionedHere tells the tenant's own provisioner's volume from the manifest of one that was provisioned elsewhere.
func (in volumePair) provisionedHere() bool {
	return in.isBound() && in.Name == provisionedPrefix+string(in.Claimant.UID) && in.Tenant.Annotations[storagevolume.AnnDynamicallyProvisioned] != ""
}

func sameSource(a, b *corev1.PersistentVolumeSpec) bool {
	return equality.Semantic.DeepEqual(a.PersistentVolumeSource, b.PersistentVolumeSource) &&
		equality.Semantic.DeepEqual(a.VolumeMode, b.VolumeMode) &&
		(a.NodeAffinity == nil || equality.Semantic.DeepEqual(a.NodeAffinity, b.NodeAffinity))
}

// deletion handles a tenant-made volume that is being deleted, and that no claim in the tenant holds.
func (in volumePair) deletion() plan.Plan {
	if !plan.HasFinalizer(in.Tenant) && in.Agreed == nil {
		return plan.Plan{}
	}
	if in.boundOnHost() && in.servesClaim() { // Its claimRef was edited, but its claim is still there.
		if in.unreadable() != "" {
			return in.leaveAsSeen()
		}
		return in.follow()
	}
	if in.paired() {
		if p := in.forwardPolicy(); p.HasWrites() {
			return p
		}
	}
	p := in.followPhase()
	p.Confirm = true
	kept := plan.Stuck.Because(plan.KeptOnHost, "The PV stays on the host as an orphan.").
		Mend("%s", plan.RecoverOrPrune("pv/"+in.Name))
	switch {
	case p.HasWrites():
		return p
	case in.Settings.Sync.ToHost.PersistentVolumes.Enabled && (!in.SyncsVolumes() || !in.Access[view.Claim].Read):
		return p.Saying(in.refusal())
	case !in.paired() || !in.Ours:
		return p.RemoveFinalizer(in.Tenant, "nothing on the host is its own")
	case !in.SyncsVolumes():
		return p.RemoveFinalizer(in.Tenant, "PV sync is off, so the host's PV stays").Noting(kept)
	case in.HostClaim != nil:
		return p.RemoveFinalizer(in.Tenant, "the host's PV holds another PVC's data, so it stays").Noting(kept)
	case in.State == disk.Reclaiming:
		// Deleting the object now could keep the provisioner from deleting the disk, and it deletes both anyway.
		return p.RemoveFinalizer(in.Tenant, "the host is reclaiming its PV")
	}
	decision := disk.Decide(givenUp(in.facts()))
	if decision.Wait != disk.NoWait {
		return keeper.Waiting(decision, "PV", in.Now)
	}
	return in.keeper().DeleteVolume(in.Disk, decision, "the virtual cluster deleted its PV").
		Saying(plan.Working.Because(plan.HostTerminating, "The host's PV is being deleted, and waits for its finalizers %v.", in.Host.Finalizers).
			Mend("Ask the host's administrator to look at PV %q.", in.HostName))
}
