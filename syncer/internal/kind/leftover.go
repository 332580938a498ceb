package kind

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// Leftover is data that the host has for a claim which the tenant no longer has.
type Leftover struct {
	// Claim is as it was, with its UID. If it can be undeleted, it names its volume.
	Claim *corev1.PersistentVolumeClaim `json:"claim"`
	// Deleted is set if the claim can be undeleted, and Until if that ends. An orphan has neither.
	Deleted time.Time `json:"deleted,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	// Policy is what then becomes of the disk, which has this many bytes.
	Policy corev1.PersistentVolumeReclaimPolicy `json:"policy,omitempty"`
	Bytes  int64                                `json:"bytes,omitempty"`
	// Unasked says that the host claim was deleted on the host, and not for the tenant.
	Unasked bool `json:"unasked,omitempty"`
	// HostNamespace completes the commands in the verdict.
	HostNamespace string `json:"hostNamespace,omitempty"`
	// Replaced says that an undelete deleted the claim, to give its name to another disk. Ephemeral says that it was a pod's.
	Replaced  bool `json:"replaced,omitempty"`
	Ephemeral bool `json:"ephemeral,omitempty"`
	// Awaited says that an undelete has got as far as the host claim, so that the next claim of this name has the disk.
	Awaited bool `json:"awaited,omitempty"`
	// Failure is set on a disk that the host was to delete, and has not. Claim then names the host's volume.
	Failure string `json:"failure,omitempty"`
}

// IsLeaked reports whether the data should be gone.
func (l Leftover) IsLeaked() bool { return l.Failure != "" }

// IsKept reports whether the claim can be undeleted.
func (l Leftover) IsKept() bool { return !l.Deleted.IsZero() }

// Verdict says what waits, and how it is had back.
func (l Leftover) Verdict() plan.Verdict { return l.verdict().Typeable(l.HostNamespace) }

func (l Leftover) verdict() plan.Verdict {
	arguments := "pvc/" + l.Claim.Name + " -n " + l.Claim.Namespace
	if l.IsLeaked() {
		return plan.Stuck.Because(plan.ReclaimFailed, "The host cluster has not deleted the disk of host PV %q: %s.", l.Claim.Spec.VolumeName, strings.TrimSuffix(l.Failure, ".")).
			Mend("Have the host's administrator see that PV's events and its provisioner. If the node or the storage is gone for good, remove the data by hand, then delete the PV there.")
	}
	if l.Awaited {
		return plan.Orphaned.Because(plan.Orphan, "PVC %q is being undeleted, and the next PVC of that name gets its disk.", l.Claim.Name).
			Mend("If nothing creates one, run `volbridge undelete %s`.", arguments)
	}
	if !l.IsKept() {
		return plan.Orphaned.Because(plan.Orphan, "The host cluster still has the data of PVC %q, which is missing here.", l.Claim.Name).
			Mend("Ask the host's administrator to run `volbridge recover -n %s`.", l.Claim.Namespace)
	}
	end := "until it is pruned, because policy.keepDeleted.for is now off"
	switch {
	case !l.Until.IsZero():
		end = "until " + l.Until.UTC().Format(time.RFC3339)
	case l.Unasked:
		end = "with no end so far"
	}
	if l.Unasked {
		return plan.Retained.Because(plan.KeptForUndelete, "PVC %q was deleted on the host, and its disk is kept %s. Its reclaim policy is %s.", l.Claim.Name, end, l.Policy).
			Mend("`volbridge recover -n %s` brings it back.", l.Claim.Namespace)
	}
	return plan.Retained.Because(plan.KeptForUndelete, "The disk of deleted PVC %q is kept %s. Its reclaim policy is %s.", l.Claim.Name, end, l.Policy).
		Mend("`volbridge undelete pv/%s -n %s` brings the PVC back.", l.Claim.Spec.VolumeName, l.Claim.Namespace)
}
