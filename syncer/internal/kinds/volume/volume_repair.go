package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Recover implements kind.Gathered.
func (in volumePair) Recover(v view.View) kind.Step {
	switch {
	case in.isInferredOrphan():
		again := in.newCopy(class.TenantName(v, storagevolume.GetPersistentVolumeClass(in.Host)), translate.Reservation(v.Names.HostNamespace))
		return in.asInferred(kind.Doing(in.markInferred().Create(view.Tenant, again, "recover the PV"), in.Host, "recreate the PV, Released"))
	case in.isLoss() && !in.Aliased:
		return in.recoverLoss(v)
	case !in.orphaned():
		return kind.Step{}
	case in.Tenant != nil:
		return kind.InTheWay(in.Host, in.Decide().Verdict)
	}
	var ref *corev1.ObjectReference
	effect := "recreate the PV, free"
	switch {
	case in.ClaimRecord != nil:
		ref = translate.Identity{Namespace: in.ClaimRecord.Namespace, Name: in.ClaimRecord.Name}.ClaimRef()
		effect = "recreate the PV, for PVC " + in.ClaimRecord.Key().String()
	case in.Released():
		if ref = in.Record.LastClaim.ClaimRef(); ref.UID == "" {
			ref = translate.Reservation(v.Names.HostNamespace)
		}
		effect = "recreate the PV, Released"
	case in.Made:
		ref = in.Record.Volume.ClaimRef
	}

	var again *corev1.PersistentVolume
	if in.Made {
		again = in.madeAgain(ref)
	} else {
		again = in.newCopy(class.TenantName(v, storagevolume.GetPersistentVolumeClass(in.Host)), ref)
	}
	step := kind.Doing(plan.Plan{}.Create(view.Tenant, again, "recover the PV"), in.Host, effect)
	step.Needs = []view.Pair{view.Named(view.Class, storagevolume.GetPersistentVolumeClass(again))}
	return step
}

// madeAgain returns the volume that the tenant made, from its record.
func (in volumePair) madeAgain(ref *corev1.ObjectReference) *corev1.PersistentVolume {
	again := in.Record.TenantVolume(in.Host)
	again.Spec.ClaimRef, again.Spec.PersistentVolumeReclaimPolicy = ref, in.Policy()
	translate.Shield(again)
	return again
}

// BeforeLeaving implements kind.Gathered. A Retain must not be left where only the syncer would see it.
func (in volumePair) BeforeLeaving(v view.View, givesBack bool) plan.Plan {
	if !in.isKeepers() {
		return plan.Plan{}
	}
	in.gatherOwnership(v)
	switch decision := disk.Decide(in.facts()); {
	case decision.Wait == disk.ForLease:
	case in.askedPolicy() == disk.Retain:
		return in.forwardPolicy()
	case in.RetainIsNoted():
		return in.keep()
	case givesBack && (in.hasArrived() || in.isSpare()):
		return in.keeper().GiveBack(in.Disk, decision)
	}
	return plan.Plan{}
}

// Release implements kind.Gathered. Kubernetes protects a volume for as long as it says Bound, and the tenant may have
// no binder to tell it that its claim has gone, or goes with our finalizer.
func (in volumePair) Release() plan.Plan {
	if in.Tenant == nil || in.Tenant.DeletionTimestamp == nil || in.Tenant.Status.Phase != corev1.VolumeBound || in.Agreed == nil {
		return plan.Plan{}
	}
	if in.Claimant != nil && (in.Claimant.DeletionTimestamp == nil || !hasOnlyOurFinalizers(in.Claimant)) {
		return plan.Plan{}
	}
	released := in.Tenant.DeepCopy()
	released.Status.Phase = corev1.VolumeReleased
	return plan.Plan{}.ChangeStatus(in.Tenant, released, "mark it Released")
}

func hasOnlyOurFinalizers(claim *corev1.PersistentVolumeClaim) bool {
	return plan.HasFinalizer(claim) && !slices.ContainsFunc(claim.Finalizers, func(name string) bool { return !translate.IsSyncFinalizer(name) })
}

// FromVCluster implements kind.Gathered. Once its volume sync is off, vCluster deletes each volume without the label
// that no claim names.
func (in volumePair) FromVCluster() plan.Plan {
	if in.Tenant == nil {
		return plan.Plan{}
	}
	shielded := in.Tenant.DeepCopy()
	translate.Shield(shielded)
	return plan.Plan{}.Change(view.Tenant, in.Tenant, shielded, "label it, so that vCluster leaves it alone")
}

// ToVCluster implements kind.Gathered.
func (in volumePair) ToVCluster() (p plan.Plan, onHost client.Object) {
	if in.Ours {
		onHost = kind.OrNil(in.Host)
	}
	paired := in.paired() && in.Tenant.DeletionTimestamp == nil
	if in.Made && in.Record != nil && in.Ours {
		host := in.Host.DeepCopy()
		if paired && translate.IsReservation(host.Spec.ClaimRef) {
			// vCluster leaves the matching to the host, which needs the volume free or reserved for a real name.
			host.Spec.ClaimRef = nil
			if ref := in.Tenant.Spec.ClaimRef; ref != nil {
				key := in.Names.HostKey(translate.Referent(ref).Key())
				host.Spec.ClaimRef = translate.Identity{Namespace: key.Namespace, Name: key.Name}.ClaimRef()
			}
		}
		p = kind.HandToVCluster(in.Env, in.Host, host, *in.Record, paired)
	}
	// A volume of the tenant's that is not on the host keeps its shield, or vCluster would delete or export it.
	if in.Tenant != nil && (paired || !in.Made) {
		after := in.Tenant.DeepCopy()
		translate.HandVolumeToVCluster(after)
		p = p.Change(view.Tenant, in.Tenant, after, "let vCluster look after the PV")
	}
	return p, onHost
}
