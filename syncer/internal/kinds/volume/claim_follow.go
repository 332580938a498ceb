package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// follow keeps a pair in step. The tenant is told the truth before the host is asked for anything,
// so that a refusal by the host does not hold the truth back.
func (in claimPair) follow() plan.Plan {
	key := translate.IdentityOf(in.Host).Key()
	if in.Host.Status.Phase == corev1.ClaimLost {
		return in.lose(plan.Stuck.Because(plan.Lost, "Host PVC %s has lost its PV.", key).
			Mend("Ask the host's administrator to bring PV %q back, or delete the PVC.", in.Host.Spec.VolumeName))
	}

	if in.isReplaced() {
		return in.lose(in.replacedVerdict())
	}

	claim := in.withFinalizer()
	in.setClass(claim, in.HostClass)
	host, record := in.Host.DeepCopy(), *in.Record
	refusal := plan.Refusal(in.Names.FollowClaim(host, &record, in.Claim, in.orderRules()))
	record.Outlived = false // The very claim is back, from a backup.
	if in.Host.DeletionTimestamp == nil {
		translate.SetOrder(host, nil)
	}
	if record.FromVCluster {
		record.Claim, record.Ephemeral = &in.Claim.Spec, translate.IsEphemeral(in.Claim)
	}

	var p plan.Plan
	if in.bound() {
		record.Undeletes = ""
		in.Names.Store(host, record)
		p = in.followBound(claim, host)
	} else {
		if in.Host.Status.Phase != corev1.ClaimBound && !in.VirtualNode.Exists() {
			record.SelectedNode = in.agreedNode()
			translate.SetSelectedNode(claim, record.SelectedNode)
			translate.SetSelectedNode(host, record.SelectedNode)
		}
		in.Names.Store(host, record)
		p = in.followUnbound(claim, host)
	}
	if !refusal.OK() && p.Verdict.State != plan.Stuck {
		p.Verdict = refusal
	}
	if in.Host.DeletionTimestamp != nil {
		p.Verdict = plan.Working.Because(plan.HostTerminating, "Host PVC %s is being deleted on the host. When it goes, this PVC will be Lost.", key).
			Mend("Copy the data while a pod still holds it, and ask the host's administrator.")
		if controllerutil.ContainsFinalizer(in.Host, translate.RetainFinalizer) {
			p.Verdict = p.Verdict.Mend("volbridge's finalizer keeps it, and the data, until the host's administrator sets Retain on PV %q.", in.Host.Spec.VolumeName)
		}
	}
	return p
}

// bound reports whether the host has bound the claim, and the tenant has the volume for it.
func (in claimPair) bound() bool {
	volume := in.Volume
	return volume != nil && !in.crossed() && volume.boundOnHost() && volume.HostClaim.UID == in.Host.UID && volume.isBoundTo(in.Claim)
}

// agreedNode carries the selected node over from whichever side changed it. The scheduler that sets it may be on
// either side, and a provisioner on the host withdraws it to ask for another. A virtual node is no node of the host's.
func (in claimPair) agreedNode() string {
	tenant, host := in.Claim.Annotations[storagevolume.AnnSelectedNode], in.Host.Annotations[storagevolume.AnnSelectedNode]
	switch last := in.Record.SelectedNode; {
	case tenant == last, in.VirtualNode.Exists():
		return host
	case host == last:
		return tenant
	}
	return cmp.Or(host, tenant)
}

func (in claimPair) followBound(claim, host *corev1.PersistentVolumeClaim) plan.Plan {
	if node := in.Host.Annotations[storagevolume.AnnSelectedNode]; node != "" && !in.VirtualNode.Exists() && (!in.wasBound() || in.Record.SelectedNode == "") {
		translate.SetSelectedNode(claim, node)
	}
	resized := in.resized(claim, host)
	translate.EndUndelete(claim)
	p, outdated := in.showBound(claim), in.Volume.whileOutdated()
	p.Recheck = outdated.Recheck
	return p.Saying(cmp.Or(p.Verdict, in.resizeVerdict(), in.modifyVerdict(), outdated.Verdict, in.sharedVerdict(), in.optOutVerdict(), in.custodyVerdict())).
		Change(view.Host, in.Host, host, "follow the virtual cluster's PVC").
		Change(view.Host, host, resized, "resize the PVC").
		Change(view.Host, resized, in.modified(resized), "change the VolumeAttributesClass")
}

// showBound turns in.Claim into claim, bound to its volume, with the host's status.
func (in claimPair) showBound(claim *corev1.PersistentVolumeClaim) plan.Plan {
	in.Volume.endReplacement(claim)
	if p, waits := in.leaveToBinder(); waits {
		return p.Change(view.Tenant, in.Claim, claim, "follow the host's PVC")
	}
	why := "bind the PVC to its PV"
	if in.Claim.Status.Phase == corev1.ClaimBound {
		why = "update volbridge's annotations on the PVC"
	}
	nameVolume(claim, in.Volume.Name)
	markBindCompleted(claim)
	switch {
	case translate.WasBound(claim, in.Volume.Tenant):
	case in.Volume.remembers(claim):
		return plan.Say(in.awaitingVolume())
	default:
		translate.MarkBound(claim)
	}
	// This write goes side by side with the one that makes the volume say Bound. Only the status waits for that.
	p := plan.Plan{}.Change(view.Tenant, in.Claim, claim, why)
	if in.Volume.Tenant.Status.Phase != corev1.VolumeBound {
		return p.Saying(in.awaitingVolume())
	}
	status := claim.DeepCopy()
	status.Status = in.status()
	return p.ChangeStatus(claim, status, "follow the host PVC's status")
}

func markBindCompleted(claim *corev1.PersistentVolumeClaim) {
	if !isBindCompleted(claim) {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagevolume.AnnBindCompleted, "yes")
	}
}

func (in claimPair) awaitingVolume() plan.Verdict {
	return plan.Working.Because(plan.Syncing, "The PVC is Bound on the host, and waits for PV %q to say so here.", in.Volume.Name).
		Mend("See the events of the PV, and the syncer's log.")
}

func (in claimPair) followUnbound(claim, host *corev1.PersistentVolumeClaim) plan.Plan {
	if kept := in.keptDisk(); kept != nil && kept.Released() && !kept.InCustody() {
		// The host claim was to ask the host controller, and that has been uninstalled.
		return kept.undelete(in.Claim)
	}
	verdict := in.withVirtualNodes(in.unboundVerdict())
	confirm := in.awaitsKeptDisk() && isNewWarning(in.Claim, verdict) // Our view of the volume can be older than the host claim.
	// A volume was found, or named by a binder in the tenant, after the host claim was made.
	if wanted := cmp.Or(in.Named, in.Match.Volume); in.Volume == nil && wanted != nil {
		at, p := in.placeOn(wanted, claim)
		if p.Verdict.OK() {
			host.Spec.VolumeName = at.Volume
			return p.Change(view.Host, in.Host, host, "follow the virtual cluster's PVC").Saying(verdict)
		}
		verdict, confirm = p.Verdict, p.Confirm
	}
	p := plan.Plan{Verdict: verdict, Confirm: confirm}.Change(view.Tenant, in.Claim, claim, "follow the host's PVC")
	if in.onDisk() && in.Volume.Reach == disk.Edits && in.Volume.Claimant != nil && in.Volume.Claimant.UID == in.Claim.UID {
		// The host claim can come before the volume is free for it, as in an undelete.
		p.Writes = append(p.Writes, in.Volume.reserveFor(in.Claim).Writes...)
	}
	if in.onDisk() && in.Volume.Tenant != nil && in.Volume.moveAsked() && in.Claim.Status.Phase == corev1.ClaimBound {
		// A binder says so of a claim whose volume names another, and populators wait for it.
		p = p.ChangeStatus(claim, asLost(claim), "the PVC's PV names another PVC")
	}
	return p.Change(view.Host, in.Host, host, "follow the virtual cluster's PVC")
}

// diskIsUnnamed reports whether the tenant lacks the host claim's volume, and we cannot tell its name there.
func (in claimPair) diskIsUnnamed() bool {
	return in.Volume != nil && in.Volume.Tenant == nil && nameIsUnreadable(in.Env, in.Host.Spec.VolumeName)
}

func unnamedDiskVerdict() plan.Verdict {
	return plan.Stuck.Because(plan.RightMissing, "The PVC's data is on a PV that this virtual cluster made, and the host cluster does not let the syncer read persistentvolumes to find it.").
		Mend("Grant it get, list and watch on them. The syncer notices by itself.")
}

// failedVerdict does not count on the provisioner to withdraw the node. Some never do.
func (in claimPair) failedVerdict(warning string) plan.Verdict {
	verdict := plan.Stuck.Because(plan.HostProvisionerFailed, "The host cluster cannot give the PVC a disk: %s", warning)
	if node := in.agreedNode(); node != "" && in.Host.Spec.VolumeName == "" {
		return verdict.Mend("If the cause is node %q, keep the pod off it, then delete the pod and this PVC, which has no data yet, and create both again. Otherwise ask the host's administrator.", node)
	}
	return verdict.Mend("It is tried again. If this lasts, ask the host's administrator.")
}

func (in claimPair) unboundVerdict() plan.Verdict {
	switch {
	case in.diskIsUnnamed():
		return unnamedDiskVerdict()
	case in.awaitsKeptDisk() && !in.isGivenKeptDisk():
		return in.keptDiskVerdict()
	case in.crossed():
		return plan.Stuck.Because(plan.Crossed, "The PVC names PV %q, but the host has bound it to %q, and pods use that one.", in.Named.Name, in.Volume.Name).
			Mend("Delete the PVC, which touches nothing on the host, then run `volbridge recover`.")
	case in.Volume != nil && in.Volume.HostName != in.Host.Spec.VolumeName:
		return plan.Stuck.Because(plan.NameTaken, "The host cluster has bound the PVC to PV %q, but the virtual cluster has a PV of its own by that name.", in.Volume.Name).
			Mend("Set the reclaim policy of the virtual cluster's PV to Retain, and recreate that under another name.")
	case in.Volume != nil && in.Volume.isUnpopulated():
		return in.emptyDiskVerdict()
	case in.Volume != nil && in.Host.Status.Phase == corev1.ClaimBound:
		return cmp.Or(in.Volume.rejoinObstacle(in.Claim), in.awaitingVolume())
	}
	if warning := in.lastWarning(anyReason); warning != "" {
		return cmp.Or(in.tooSmall(), in.failedVerdict(warning))
	}
	if in.Volume != nil {
		return plan.Working.Because(plan.Syncing, "The host cluster has not bound the PVC to PV %q yet.", in.Volume.Name).
			Mend("If this lasts, ask the host's administrator whether its controller manager runs.")
	}

	target, _ := in.Class.Target(in.Claim)
	provisioner := cmp.Or(in.Host.Annotations[storagevolume.AnnStorageProvisioner], in.Host.Annotations[storagevolume.AnnBetaStorageProvisioner])
	hostClass := storagevolume.GetPersistentVolumeClaimClass(in.Host)
	// Of a class that we cannot read, the sign is that the host has not called on its provisioner.
	waitsForPod := hostClass != "" && target.Class == nil && provisioner == "" || target.WaitsForConsumer()
	switch {
	case in.Named != nil:
		return in.noSuchVolume(plan.Working)
	case waitsForPod && in.agreedNode() == "":
		return plan.Idle.Because(plan.WaitForFirstConsumer, "The PVC's StorageClass gives it a PV only once a pod that uses the PVC is scheduled.").
			Mend("Create such a pod, without spec.nodeName, which skips the scheduler. A tool that waits for Bound first will time out; in Terraform, set wait_until_bound = false.")
	case translate.IsForPopulator(in.Host):
		return in.populatorVerdict()
	case !in.hostProvisions():
		return in.noVolumeFits(plan.Working)
	case provisioner == "":
		return plan.Working.Because(plan.Provisioning, "The host cluster has not taken up the PVC yet.").
			Mend("If this lasts, ask the host's administrator whether its controller manager runs.")
	}
	return plan.Working.Because(plan.Provisioning, "The host's provisioner %q has not answered yet.", provisioner).
		Mend("If this lasts, ask the host's administrator whether it runs.")
}
