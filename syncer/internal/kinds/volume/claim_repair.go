package volume

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Recover implements kind.Gathered.
func (in claimPair) Recover(v view.View) kind.Step {
	switch {
	case in.isReplaced() && in.Host.DeletionTimestamp == nil && in.Claim.DeletionTimestamp == nil:
		return in.rebind(v)
	case in.Record == nil || in.paired() || in.Host.DeletionTimestamp != nil:
		return kind.Step{}
	case in.Claim != nil:
		return kind.InTheWay(in.Host, in.Decide().Verdict)
	case nameIsUnreadable(in.Env, in.Host.Spec.VolumeName):
		return kind.Blocked(in.Host, "the virtual cluster made its PV, and recovering that needs permission to read the host's persistentvolumes")
	}

	again := in.Record.TenantClaim(in.Host)
	if !storagevolume.PersistentVolumeClaimHasClass(again) {
		// The default may have changed since.
		again.Spec.StorageClassName = new(class.TenantName(v, storagevolume.GetPersistentVolumeClaimClass(in.Host)))
	}
	if in.Host.Status.Phase == corev1.ClaimBound && again.Spec.Resources.Requests.Storage().Cmp(*in.Host.Status.Capacity.Storage()) > 0 {
		translate.MarkRequest(again) // A resize that fails can then still be taken back.
	}
	if in.Host.Spec.VolumeName != "" {
		again.Spec.VolumeName = nameFor(v, again, in.Host)
		if gatherVolume(v, again.Spec.VolumeName).HostName != in.Host.Spec.VolumeName {
			return kind.Blocked(in.Host, fmt.Sprintf("its PV is %s, and the virtual cluster has a PV of its own by that name; delete that first", again.Spec.VolumeName))
		}
	}

	p := kind.AllowAdoption(in.Env, in.Host, *in.Record)
	effect := "recreate the PVC, and its namespace if need be"
	if in.Record.Ephemeral {
		effect += "; it was a pod's ephemeral PVC, and a new pod of that name will wait until it is deleted"
	}
	step := kind.Doing(p.Create(view.Tenant, again, "recover the PVC"), in.Host, effect)
	step.Needs = []view.Pair{view.Named(view.Class, storagevolume.GetPersistentVolumeClaimClass(again)), view.Named(view.Volume, again.Spec.VolumeName)}
	step.OnlyByName = in.Record.Ephemeral
	return step
}

// rebind shows a claim the volume that its host claim got when it was made again. A claim's volumeName cannot
// change, and we never make a claim again for the tenant, so the new volume is shown under the old one's name.
func (in claimPair) rebind(v view.View) kind.Step {
	if in.Host.Status.Phase != corev1.ClaimBound {
		return kind.Blocked(in.Host, "the host PVC has been recreated, and is not Bound yet")
	}
	old, next := in.Named, gatherFromHost(v, in.Host.Spec.VolumeName)
	inUse := old != nil && (old.Ours && old.HostClaim != nil || old.Claimant != nil && old.Claimant.UID != in.Claim.UID)
	if old == nil || old.Made || next.Made || inUse || !next.boundOnHost() {
		return kind.Blocked(in.Host, fmt.Sprintf("the host PVC is Bound to PV %s, which cannot be shown in the place of %q. "+
			"Delete the PVC, which touches nothing on the host, and run recover again", next.HostName, in.Claim.Spec.VolumeName))
	}

	p := old.takeFrom(in.Claim)
	if old.Tenant != nil {
		// Kubernetes protects a volume for as long as it says Bound.
		free := old.Tenant.DeepCopy()
		free.Status.Phase = corev1.VolumeAvailable
		p = p.ChangeStatus(old.Tenant, free, "the PV is Available").Delete(view.Tenant, old.Tenant, "make room for the new PV")
	}
	shown := next.newCopy(storagevolume.GetPersistentVolumeClaimClass(in.Claim), translate.IdentityOf(in.Claim).ClaimRef())
	translate.Rename(shown, old.Name)
	translate.NameHostForVCluster(shown)
	effect := fmt.Sprintf("bind the PVC to host PV %s, which the host gave it in the place of %s", next.HostName, old.HostName)
	if old.Host != nil {
		effect += "; the host keeps that one too, and the virtual cluster no longer sees it"
	}
	return kind.Doing(p.Create(view.Tenant, shown, "show the PVC's new PV"), in.Host, effect)
}

// BeforeLeaving implements kind.Gathered.
func (in claimPair) BeforeLeaving(v view.View, _ bool) plan.Plan {
	if !in.hostHasFinalizer() || v.Ownership().Lost {
		return plan.Plan{}
	}
	in.Stake = gatherStake(v, in.Host, nil)
	in.Stake.gatherOwnership(v)
	return in.dropHostFinalizer()
}

// Release implements kind.Gathered. Without its finalizer, a claim that is being deleted is gone at once.
func (in claimPair) Release() plan.Plan {
	if in.Claim == nil {
		return plan.Plan{}
	}
	after := in.Claim.DeepCopy()
	after.Status.Conditions = slices.DeleteFunc(after.Status.Conditions, translate.IsOurCondition)
	return plan.Plan{}.ChangeStatus(in.Claim, after, "remove volbridge's condition")
}

// ToVCluster implements kind.Gathered.
func (in claimPair) ToVCluster() (plan.Plan, client.Object) {
	if in.Record == nil {
		return plan.Plan{}, nil
	}
	p := kind.HandToVCluster(in.Env, in.Host, in.Host.DeepCopy(), *in.Record, in.paired() && in.Claim.DeletionTimestamp == nil)
	if in.Record.Retain && in.paired() && p.HasWrites() {
		p.Writes[0].Why += "; NOTE: unless host PV " + in.Host.Spec.VolumeName + " says Retain by then, the finalizer " + translate.RetainFinalizer + " stays on its PVC"
	}
	return p, in.Host
}
