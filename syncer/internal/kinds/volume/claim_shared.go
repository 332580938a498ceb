package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A class may name directories after their claims, so that a disk which should be new has another's files.

// directoryMate names another volume that was provisioned on the very directory of this one, or "". Two that are
// meant to be shared in one namespace are left out, and so is a retained one: a plain cluster gives its files back too.
func (in volumePair) directoryMate(v view.View) string {
	if in.Host == nil || in.Made || in.Claim == nil {
		return ""
	}
	for _, host := range findOwn(v, directoryTerms(in.Host)...) {
		if host.Name == in.HostName || !translate.Erases(in.Host, host) {
			continue
		}
		other := gatherByHostName(v, host)
		isMeant := other.Claim != nil && other.Claim.Namespace == in.Claim.Namespace && isForMany(other.Claim) && isForMany(in.Claim)
		if other.Ours && !other.Made && (other.State == disk.Bound && !isMeant || other.Hold == disk.ForUndelete) {
			return other.title()
		}
	}
	return ""
}

func isForMany(claim *corev1.PersistentVolumeClaim) bool {
	return slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
}

func (in claimPair) sharedVerdict() plan.Verdict {
	if in.DirectoryMate == "" {
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.DiskInUse, "The PVC's StorageClass gave it the same directory as %s, so the two have the same files. Those are not deleted while either needs them.", in.DirectoryMate).
		Mend("If that is not meant, use a StorageClass that puts the PV's name in each directory's, or give the PVC another name or annotation.")
}
