package volume

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// isUndeletable reports whether policy.keepDeleted applies to a claim that is being deleted.
func (in claimPair) isUndeletable() bool {
	hasHadData := in.Host.Status.Phase == corev1.ClaimBound || in.Volume != nil && in.Volume.Record != nil && in.Volume.Record.Deleted != nil
	return hasHadData && !in.Record.Ephemeral && isToBeKept(in.Env, in.Claim)
}

func isToBeKept(env *view.Env, claim *corev1.PersistentVolumeClaim) bool {
	return env.KeepFor > 0 && !translate.IsEphemeral(claim) && !translate.OptsOutOfKeeping(claim)
}

// undeleteNote returns what lets the claim be undeleted, or nil. A retained disk gets one too, since that is the simplest way back.
func (in claimPair) undeleteNote(decision disk.Decision) *translate.DeletedClaim {
	if !in.isUndeletable() || decision.Fate != disk.Kept && decision.Fate != disk.Retained {
		return nil
	}
	return translate.NewDeletedClaim(in.Claim, in.Host, in.Now, in.KeepFor)
}

// optOutVerdict warns of an annotation that does not do what it seems to.
func (in claimPair) optOutVerdict() plan.Verdict {
	if value, found := in.Claim.Annotations[translate.KeepAnnotation]; found && value != "true" && value != "false" {
		return plan.Stuck.Because(plan.NotSupported, "The annotation %s is %q, which is neither \"true\" nor \"false\", so it is ignored.", translate.KeepAnnotation, value).
			Mend("Set it to \"false\" if the disk is not to be kept when the PVC is deleted.")
	}
	return plan.Verdict{}
}

// undelete gives the claim the disk that was kept for it. claim is in.Claim with our finalizer.
func (in claimPair) undelete(claim *corev1.PersistentVolumeClaim) plan.Plan {
	back := in.Named.undelete(in.Claim)
	if !back.Verdict.OK() {
		return back
	}
	p := plan.Plan{}.Change(view.Tenant, in.Claim, claim, "add the finalizer")
	p.Writes = append(p.Writes, back.Writes...)
	p = in.create(p, claim, translate.Placement{Class: new(storagevolume.GetPersistentVolumeClass(in.Named.Host)), Volume: in.Named.HostName})
	p.Confirm = true
	return p
}

// whyKept says why the host claim outlives the tenant's.
func (in claimPair) whyKept() string {
	if in.isUndeletable() && !in.Record.Retain {
		return "policy.keepDeleted.for is set, but the syncer cannot set Retain on the host's PV, for which it needs permission to patch persistentvolumes."
	}
	return "The disk was to be kept, and Retain could not be set on the host's PV, for which the syncer needs permission to patch persistentvolumes."
}

// Leftover implements kind.Gathered.
func (in claimPair) Leftover() *kind.Leftover {
	if in.Claim != nil || in.Record == nil || in.Host.DeletionTimestamp != nil {
		return nil
	}
	was := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: in.Key.Namespace, Name: in.Key.Name, UID: in.Record.UID}}
	return &kind.Leftover{Claim: was, Bytes: in.Host.Status.Capacity.Storage().Value()}
}
