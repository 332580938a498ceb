package volume

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// details returns what would cost the syncer too much to say.
func (in claimPair) details(account kind.Account, ofClass class.Input, around kind.Surroundings) (details []string) {
	pods := around.PodsUsing(in.Key)
	switch reason := account.Verdict.Reason; {
	case reason == plan.Orphan && account.Volume != "":
		details = []string{fmt.Sprintf("`volbridge recover %s` would bring the PVC back on PV %s, with its data.", kind.Arguments(short, in.Key), account.Volume)}
	case in.Claim == nil:
	case reason == plan.SourceNotReady && in.Claim.Spec.DataSource != nil && isSnapshot(translate.DataSource(&in.Claim.Spec)):
		details = []string{snapshot.SeeSource(snapshot.Short, types.NamespacedName{Namespace: in.Key.Namespace, Name: in.Claim.Spec.DataSource.Name})}
	case reason == plan.NoVolumeFits && in.Claim.Spec.VolumeName == "":
		details = candidatesFor(in.Claim, ofClass.Name, around.TenantObjects(view.Volume))
	case reason == plan.WaitForFirstConsumer && len(pods) == 0:
		details = []string{"No pod uses the PVC yet."}
	case reason == plan.HostProvisionerFailed && account.Node != "":
		details = []string{fmt.Sprintf("The disk is to be made on node %s, because the PVC's first pod was scheduled there. %s", account.Node, storageFollowsPod)}
	}
	details = slices.Concat(details, podDetails(pods), kind.FinalizerDetails(in.Subject(), account.Host))

	switch expands := ofClass.Tenant != nil && ptr.Deref(ofClass.Tenant.AllowVolumeExpansion, false); {
	case account.Fate != "":
		return append(details, account.Fate)
	case in.isLent():
		return append(details, "The PVC is lent by the host: nothing that the virtual cluster does changes or deletes it there.")
	case account.Verdict.OK() && in.Watches(view.Tenant, view.Class) && !expands:
		// Such a resize is refused before it is stored, so it leaves no other trace.
		return append(details, "A resize would be refused: the PVC has no StorageClass in the virtual cluster that sets allowVolumeExpansion.")
	}
	return details
}

// candidatesFor looks wider than the verdict does: at the free volumes of the class, then at those that are taken,
// then at the free ones of other classes.
func candidatesFor(claim *corev1.PersistentVolumeClaim, class string, volumes []client.Object) (details []string) {
	var free, taken, others []*corev1.PersistentVolume
	for _, obj := range volumes {
		candidate := obj.(*corev1.PersistentVolume)
		switch ofClass, bound := storagevolume.GetPersistentVolumeClass(candidate) == class, candidate.Status.Phase == corev1.VolumeBound; {
		case ofClass && !bound:
			free = append(free, candidate)
		case ofClass:
			taken = append(taken, candidate)
		case !bound:
			others = append(others, candidate)
		}
	}
	for i, candidate := range slices.Concat(free, taken, others) {
		if i == kind.MaxListed {
			return append(details, "`kubectl get pv` lists the other PVs.")
		}
		details = append(details, fmt.Sprintf("PV %s: %s.", candidate.Name, whyPassedOver(candidate, claim, class)))
	}
	return details
}

func whyPassedOver(candidate *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim, class string) string {
	ref := candidate.Spec.ClaimRef
	selector, err := metav1.LabelSelectorAsSelector(claim.Spec.Selector)
	switch has := storagevolume.GetPersistentVolumeClass(candidate); {
	case translate.IsReservation(ref):
		return "its claimRef keeps it from every PVC"
	case ref != nil && !storagevolume.IsVolumeBoundToClaim(candidate, claim):
		return fmt.Sprintf("it is %s, and its claimRef names %s", candidate.Status.Phase, translate.Referent(ref).Key())
	case ref == nil && has != class:
		return fmt.Sprintf("its storageClassName is %q, not %q", has, class)
	case ref == nil && claim.Spec.Selector != nil && err == nil && !selector.Matches(labels.Set(candidate.Labels)):
		return fmt.Sprintf("its labels do not match the selector %s", selector)
	}
	return cmp.Or(misfitOf(candidate, claim, class, ref != nil), attributesMisfit(candidate, attributesOf(claim)), "it fits, so see `volbridge explain pv/"+candidate.Name+"`")
}

func podDetails(pods []*corev1.Pod) []string {
	var details []string
	for _, pod := range pods[:min(len(pods), kind.MaxListed)] {
		switch words := schedulerSays(pod); {
		case pod.Spec.NodeName != "":
			details = append(details, fmt.Sprintf("Pod %s uses the PVC, and is %s on node %s.", pod.Name, kind.PhaseOf(pod, pod.Status.Phase), pod.Spec.NodeName))
		case words != "":
			details = append(details, fmt.Sprintf("Pod %s uses the PVC, and cannot be scheduled: %s", pod.Name, words))
		default:
			details = append(details, fmt.Sprintf("Pod %s uses the PVC, and has not been scheduled.", pod.Name))
		}
	}
	if len(pods) > kind.MaxListed {
		details = append(details, fmt.Sprintf("%d more pods use the PVC.", len(pods)-kind.MaxListed))
	}
	return details
}

// neighbourDetails tells the host's administrator whose disk a claim names. No one else may read that.
func (in claimPair) neighbourDetails(verdict plan.Verdict, around kind.Surroundings) []string {
	if in.Claim == nil || in.paired() || in.Named == nil || verdict.Reason != plan.Lost && verdict.Reason != plan.NamesChanged {
		return nil
	}
	owner, isFound := around.OwnerOfVolume(in.Named.HostName)
	if !isFound || owner.Name == in.Names.Name && owner.HostNamespace == in.Names.HostNamespace {
		return nil
	}
	flags := fmt.Sprintf("--all --host-namespace %s --name %s --to-host-namespace %s --to-name %s", owner.HostNamespace, owner.Name, in.Names.HostNamespace, in.Names.Name)
	return []string{fmt.Sprintf("Its disk belongs to virtual cluster %s in host namespace %s. If this one was restored from that one's snapshot, "+
		"`volbridge copy %s` gives each PVC a copy of its disk, and `volbridge move %s` the disk itself.", owner.Name, owner.HostNamespace, flags, flags)}
}
