package volume

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/translate"
)

// resized returns the host claim with the request that it should have, and marks claim as having asked for it.
// A request is lowered only by a claim that has seen the higher one, and so never by a restored backup.
func (in claimPair) resized(claim, host *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	request, asked := claim.Spec.Resources.Requests.Storage(), host.Spec.Resources.Requests.Storage()
	seen := translate.LargestRequest(claim)
	switch size := host.Status.Capacity.Storage(); {
	case request.Cmp(*size) <= 0 && asked.Cmp(*size) <= 0:
		translate.ForgetRequest(claim)
		return host
	case request.Cmp(*size) <= 0, request.Cmp(*asked) == 0:
		return host
	case request.Cmp(*asked) < 0 && seen.Cmp(*asked) < 0:
		return host
	}
	translate.MarkRequest(claim)
	resized := host.DeepCopy()
	resized.Spec.Resources.Requests[corev1.ResourceStorage] = *request
	return resized
}

func (in claimPair) resizeVerdict() plan.Verdict {
	request, size := in.Claim.Spec.Resources.Requests.Storage(), in.Host.Status.Capacity.Storage()
	if request.Cmp(*size) <= 0 {
		return plan.Verdict{}
	}
	failure := ""
	for _, condition := range in.Host.Status.Conditions {
		switch condition.Type {
		case corev1.PersistentVolumeClaimControllerResizeError, corev1.PersistentVolumeClaimNodeResizeError:
			failure = in.InTenantNames(condition.Message)
		case corev1.PersistentVolumeClaimFileSystemResizePending:
			return plan.Idle.Because(plan.Resizing, "The disk has grown to %s, and the kubelet grows its file system once a pod has it mounted.", request).
				Mend("If a pod uses the PVC, this should pass in a minute or two. If none does, start one.")
		}
	}
	if source := sourceThatCannotGrow(cmp.Or(in.Volume.Host, in.Volume.Tenant)); source != "" {
		verdict := plan.Stuck.Because(plan.NotSupported, "Kubernetes cannot grow PV %q, whose source is %s. The PVC goes on working, and its capacity stays %s.", in.Volume.Name, source, size)
		if in.Volume.Made {
			return verdict.Mend("Make room on the storage itself. For the PVC to show that, set Retain on the PV and raise its capacity, then recreate the PVC and clear the PV's claimRef.")
		}
		return verdict.Mend("Copy the data to a new PVC of the size that you need.")
	}
	warning := in.lastWarning(func(reason string) bool { return strings.Contains(reason, "Resize") })
	switch status := in.Host.Status.AllocatedResourceStatuses[corev1.ResourceStorage]; {
	case failure != "", status == corev1.PersistentVolumeClaimControllerResizeInfeasible, status == corev1.PersistentVolumeClaimNodeResizeInfeasible:
		return plan.Stuck.Because(plan.ResizeFailed, "The host cluster failed to grow the PVC from %s to %s: %s", size, request, cmp.Or(failure, warning, string(status))).
			Mend("Lower the request to a size that the host can give, above %s.", size)
	case warning != "":
		return plan.Working.Because(plan.Resizing, "The host cluster has not grown the PVC from %s to %s, and last said: %s", size, request, warning).
			Mend("Lower the request, or ask the host's administrator.")
	}
	return plan.Working.Because(plan.Resizing, "The host cluster has not grown the PVC from %s to %s yet.", size, request).
		Mend("If this lasts, ask the host's administrator whether the driver's resizer runs.")
}

// sourceThatCannotGrow names a volume's source if neither Kubernetes nor a CSI driver resizes it, and is "" otherwise.
func sourceThatCannotGrow(volume *corev1.PersistentVolume) string {
	switch s := volume.Spec; {
	case s.NFS != nil:
		return "nfs"
	case s.HostPath != nil:
		return "hostPath"
	case s.Local != nil:
		return "local"
	case s.ISCSI != nil:
		return "iscsi"
	case s.FC != nil:
		return "fc"
	}
	return ""
}
