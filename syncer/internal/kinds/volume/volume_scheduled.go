package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A scheduler chooses the volume for a WaitForFirstConsumer claim, among those with no claimRef in its own cluster.
// For the host's scheduler, a volume that the tenant made loses its reservation while a claim waits for it, and has
// only its private class to keep others off. For the tenant's, the host's free volumes of offered classes are shown.

func waitingTerm(class string) string { return "waiting " + class }

func isWaiting(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil && plan.HasFinalizer(claim)
}

// gatherScheduling looks at a volume that has no claim on the host.
func (in *volumePair) gatherScheduling(v view.View) {
	switch {
	case in.Host == nil || in.HostClaim != nil || in.Host.DeletionTimestamp != nil:
	case in.paired() && in.SyncsVolumes() && in.Tenant.Spec.ClaimRef == nil:
		name := storagevolume.GetPersistentVolumeClass(in.Tenant)
		of := class.GatherTarget(v, name)
		if in.Schedulable = of.IsOwnAndWaits() && of.HostName() == storagevolume.GetPersistentVolumeClass(in.Host); in.Schedulable {
			in.Awaited = slices.ContainsFunc(view.Find[*corev1.PersistentVolumeClaim](v, view.Tenant, view.Claim, waitingTerm(name)),
				func(claim *corev1.PersistentVolumeClaim) bool { return misfitOf(in.Tenant, claim, name, false) == "" })
		}
	case !in.Made && mayBeOnOffer(in.Env, in.Host):
		hostClass := storagevolume.GetPersistentVolumeClass(in.Host)
		in.Class = in.Catalogue(view.Class).TenantName(hostClass)
		of := class.GatherTarget(v, in.Class)
		in.OnOffer = of.IsOfferedAndWaits() && of.HostName() == hostClass
	}
}

// mayBeOnOffer takes CSINodes for the sign that the tenant has a scheduler: nothing else there reads them.
func mayBeOnOffer(env *view.Env, host *corev1.PersistentVolume) bool {
	return env.Settings.Sync.FromHost.CSINodes.Enabled && env.SyncsClaims() && host.Spec.ClaimRef == nil && !translate.IsPrivate(host)
}

// isOpenWanted reports whether the host's scheduler is to see the volume now.
func (in volumePair) isOpenWanted() bool {
	return in.Awaited && in.isUnclaimed() && !in.isUnchecked() && in.refusal().OK()
}

// leftToScheduler reports whether a claim that the free volume fits must wait for a scheduler's choice. It cannot
// if its selector needs a label that stays in the tenant: the host's scheduler would never find the volume.
func (in volumePair) leftToScheduler(claim *corev1.PersistentVolumeClaim) bool {
	switch {
	case !in.Made:
		return false
	case in.Host == nil || !in.paired():
		return true // It has yet to reach the host.
	case claim.Spec.Selector == nil:
		return in.Schedulable
	}
	selector, err := metav1.LabelSelectorAsSelector(claim.Spec.Selector)
	return in.Schedulable && err == nil && selector.Matches(labels.Set(in.Host.Labels))
}

func (in volumePair) offer() plan.Plan {
	return plan.Plan{}.Create(view.Tenant, in.newCopy(in.Class, nil), "show a free PV of the host's to the virtual cluster's scheduler")
}

// showsOffer tells the copy of a free volume from one that the host took back, which still has its old claimRef.
func (in volumePair) showsOffer() bool {
	switch {
	case !in.OnOffer || translate.IsReservation(in.Tenant.Spec.ClaimRef):
		return false
	case in.Claimant == nil:
		return in.tenantRef().UID == "" && !in.isMisplaced() // Otherwise it is shown anew.
	}
	return !translate.WasBound(in.Claimant, in.Tenant)
}
