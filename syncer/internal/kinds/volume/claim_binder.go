package volume

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// A binder in the tenant follows claims and volumes apart. If we bound a claim to a volume that it has yet to hear of,
// it would call the claim Lost. So where one seems to run, it goes first.

// binderPatience bounds the wait for a binder, which may not be there after all.
const binderPatience = 10 * time.Second

func isBindCompleted(claim *corev1.PersistentVolumeClaim) bool {
	return metav1.HasAnnotation(claim.ObjectMeta, storagevolume.AnnBindCompleted)
}

// showsBinder reports whether a binder has asked for a volume for the claim, unless that only came with its manifest.
func showsBinder(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName == "" && metav1.HasAnnotation(claim.ObjectMeta, storagevolume.AnnStorageProvisioner)
}

// guessBinder learns from one claim what to expect for the others, which a binder that is behind has not marked.
func (in claimPair) guessBinder() {
	switch {
	case isBindCompleted(in.Claim):
	case in.bound() && !in.Volume.Made && !in.Volume.isNew():
		in.Binder.Guess(false)
	case showsBinder(in.Claim) && !in.bound():
		in.Binder.Guess(true)
	}
}

// isNew allows for a clock in the tenant that is ahead of ours.
func (in volumePair) isNew() bool {
	return in.Tenant == nil || in.Now.Sub(in.Tenant.CreationTimestamp.Time).Abs() < binderPatience
}

// leavesPhaseToBinder reports whether a binder is to say first that the volume is Bound. That shows that it has heard
// of the volume, where it would bind the claim only at its next resync: one that names its volume already.
func (in volumePair) leavesPhaseToBinder() bool {
	return in.BinderRuns && in.isNew() && in.Claim.Spec.VolumeName != "" && !isBindCompleted(in.Claim) &&
		(in.Tenant == nil || in.Tenant.Status.Phase != corev1.VolumeBound)
}

// leaveToBinder returns the wait for a binder to bind the claim, or to hear of its volume.
func (in claimPair) leaveToBinder() (p plan.Plan, waits bool) {
	volume := in.Volume
	bindsIt := volume.isNew() && in.Claim.Spec.VolumeName == "" && (volume.BinderRuns || showsBinder(in.Claim))
	if !bindsIt && !volume.leavesPhaseToBinder() {
		return plan.Plan{}, false
	}
	p.Due = volume.Tenant.CreationTimestamp.Add(binderPatience)
	return p.Saying(plan.Working.Because(plan.Syncing, "The PVC is Bound on the host, and waits for the virtual cluster's volume binder to bind it to PV %q.", volume.Name).
		Mend("If there is no binder, the syncer binds it within %s.", binderPatience)), true
}
