package volume

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// givenPods sharpens a verdict that waits for a pod, where the pods that use the claim are known.
func givenPods(verdict plan.Verdict, pods []*corev1.Pod) plan.Verdict {
	if verdict.State != plan.Idle {
		return verdict
	}
	for _, pod := range pods {
		switch {
		case verdict.Reason == plan.WaitForFirstConsumer && pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending:
			return plan.Stuck.Because(verdict.Reason, "The PVC waits for a scheduler to choose a node, and none will: pod %s sets spec.nodeName.", pod.Name).
				Mend("Recreate the pod with a nodeSelector or an affinity in place of nodeName.")
		case verdict.Reason == plan.Resizing && pod.Status.Phase == corev1.PodRunning:
			return plan.Working.Because(verdict.Reason, "The disk has grown, and the kubelet grows its file system while pod %s runs.", pod.Name).
				Mend("That takes a minute or two. If it lasts, see the pod's events: some drivers need the pod restarted.")
		}
	}
	if verdict.Reason == plan.Resizing {
		return verdict.Mend("Start or restart a pod that uses the PVC: none is running.")
	}
	return verdict
}
