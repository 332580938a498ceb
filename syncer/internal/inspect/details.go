package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// maxListed is how many things of one sort are named before the rest are counted.
const maxListed = 10

func listed(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

// stock is what the tenant has to offer a claim.
type stock struct {
	classes []string
	// free volumes come first. The other ones are candidates only for a claim of their class.
	free    []*corev1.PersistentVolume
	ofClass map[string][]*corev1.PersistentVolume
}

func takeStock(from source) stock {
	st := stock{ofClass: map[string][]*corev1.PersistentVolume{}}
	for _, class := range from.tenantObjects(world.Class) {
		st.classes = append(st.classes, class.GetName())
	}
	var bound []*corev1.PersistentVolume
	for _, obj := range from.tenantObjects(world.Volume) {
		if pv := obj.(*corev1.PersistentVolume); pv.Status.Phase == corev1.VolumeBound {
			bound = append(bound, pv)
		} else {
			st.free = append(st.free, pv)
		}
	}
	for _, pv := range slices.Concat(st.free, bound) {
		class := storagevolume.GetPersistentVolumeClass(pv)
		st.ofClass[class] = append(st.ofClass[class], pv)
	}
	return st
}

// details returns what would cost the syncer too much to say. pods are those that use a claim.
func (s standing) details(st stock, pods []*corev1.Pod) []string {
	if s.Kind == world.Snapshot {
		return append(s.snapshotDetails(), s.deletionDetails()...)
	}
	details := s.restoreDetails()
	switch s.verdict.Reason {
	case plan.ClassNotFound, plan.NoDefaultClass:
		details = s.classDetails(st)
	case plan.NoVolumeFits:
		if s.claim != nil && s.claim.Spec.VolumeName == "" {
			details = st.candidatesFor(s.claim, s.className)
		}
	case plan.WaitForFirstConsumer:
		if len(pods) == 0 {
			details = []string{"No pod uses the claim yet."}
		}
	case plan.HostProvisionerFailed:
		if node := s.node(); node != "" {
			details = []string{fmt.Sprintf("The disk is to be made on node %s, because the claim's first pod was scheduled there. %s", node, storageFollowsPod)}
		}
	case plan.Orphan:
		if s.Kind == world.Claim && s.volumeName != "" {
			details = []string{fmt.Sprintf("`volbridge recover %s` would bring the claim back on volume %s, with its data.", title(s.Pair), s.volumeName)}
		}
	}
	details = slices.Concat(details, podDetails(pods), s.deletionDetails())
	if s.Kind == world.Claim {
		details = append(details, s.claimDetails()...)
	}
	return details
}

func (s standing) classDetails(st stock) []string {
	var details []string
	if s.withheld {
		details = append(details, fmt.Sprintf("The host has a class %q, and sync.fromHost.storageClasses does not offer it under that name.", s.className))
	}
	switch {
	case s.hidden.classes:
		return details
	case len(st.classes) == 0:
		return append(details, "The tenant has no classes.")
	case s.className != "" && s.class == nil:
		details = append(details, fmt.Sprintf("The nearest class that exists is %q.", nearest(s.className, st.classes)))
	}
	return append(details, "The tenant's classes are "+listed(st.classes)+".")
}

// candidatesFor looks wider than the verdict does: also at volumes of other classes, and at those that are taken.
func (st stock) candidatesFor(claim *corev1.PersistentVolumeClaim, class string) []string {
	candidates := slices.Clip(st.ofClass[class][:min(len(st.ofClass[class]), maxListed+1)])
	for _, other := range st.free {
		if len(candidates) > maxListed {
			break
		}
		if storagevolume.GetPersistentVolumeClass(other) != class {
			candidates = append(candidates, other)
		}
	}
	var details []string
	for _, candidate := range candidates[:min(len(candidates), maxListed)] {
		details = append(details, fmt.Sprintf("Volume %s: %s.", candidate.Name, misfit(candidate, claim, class)))
	}
	if len(candidates) > maxListed {
		details = append(details, "`kubectl get pv` lists the other volumes.")
	}
	return details
}

func misfit(candidate *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim, class string) string {
	ref := candidate.Spec.ClaimRef
	selector, err := metav1.LabelSelectorAsSelector(claim.Spec.Selector)
	switch has := storagevolume.GetPersistentVolumeClass(candidate); {
	case convert.IsReservation(ref):
		return "its claimRef keeps it from every claim"
	case ref != nil && !storagevolume.IsVolumeBoundToClaim(candidate, claim):
		return fmt.Sprintf("it is %s, and its claimRef names %s", candidate.Status.Phase, convert.Referent(ref).Key())
	case ref == nil && has != class:
		return fmt.Sprintf("its storageClassName is %q, not %q", has, class)
	case ref == nil && claim.Spec.Selector != nil && err == nil && !selector.Matches(labels.Set(candidate.Labels)):
		return fmt.Sprintf("its labels do not match the selector %s", selector)
	}
	return cmp.Or(volume.Misfit(candidate, claim, class, ref != nil), "it fits, so see `volbridge explain pv/"+candidate.Name+"`")
}

func podDetails(pods []*corev1.Pod) []string {
	var details []string
	for _, pod := range pods[:min(len(pods), maxListed)] {
		switch words := schedulerSays(pod); {
		case pod.Spec.NodeName != "":
			details = append(details, fmt.Sprintf("Pod %s uses the claim, and is %s on node %s.", pod.Name, phaseOf(pod, string(pod.Status.Phase)), pod.Spec.NodeName))
		case words != "":
			details = append(details, fmt.Sprintf("Pod %s uses the claim, and cannot be scheduled: %s", pod.Name, words))
		default:
			details = append(details, fmt.Sprintf("Pod %s uses the claim, and has not been scheduled.", pod.Name))
		}
	}
	if len(pods) > maxListed {
		details = append(details, fmt.Sprintf("%d more pods use the claim.", len(pods)-maxListed))
	}
	return details
}

func (s standing) claimDetails() []string {
	var details []string
	if last := told(s.claim); !last.OK() && last.Reason != s.verdict.Reason {
		details = append(details, fmt.Sprintf("The syncer last said %s: %s", last.Reason, last.Message))
	}
	if s.lent {
		return append(details, "The claim is lent by the host: nothing that the tenant does changes or deletes it there.")
	}
	// Such a resize is refused before it is stored, so it leaves no other trace.
	if s.verdict.OK() && !s.terminating() && !s.hidden.classes && !expands(s.class) {
		details = append(details, "A resize would be refused: the claim has no class in the tenant that sets allowVolumeExpansion.")
	}
	return details
}

func expands(class *storagev1.StorageClass) bool {
	return class != nil && ptr.Deref(class.AllowVolumeExpansion, false)
}
