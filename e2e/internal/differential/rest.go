package differential

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
)

// AtRest returns the work that a plain cluster's controllers have yet to do. Two sides that are alike only because
// neither has begun would prove nothing.
func (s State) AtRest() error {
	var errs []error
	for name, claim := range s.Claims {
		if work := s.workOnClaim(claim); work != "" {
			errs = append(errs, fmt.Errorf("claim %s is yet to be %s", name, work))
		}
	}
	for name, volume := range s.Volumes {
		if work := s.workOnVolume(volume); work != "" {
			errs = append(errs, fmt.Errorf("volume %s is yet to be %s", name, work))
		}
	}
	for name, pod := range s.Pods {
		if pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil {
			errs = append(errs, fmt.Errorf("pod %s is yet to be scheduled or deleted: %v", name, pod.Status.Conditions))
		}
	}
	for name, snapshot := range s.Snapshots {
		if !ptr.Deref(outcomeOf(snapshot).Status.ReadyToUse, false) || snapshot.DeletionTimestamp != nil {
			errs = append(errs, fmt.Errorf("snapshot %s is yet to be taken or deleted", name))
		}
	}
	return errors.Join(errs...)
}

func (s State) workOnClaim(claim *corev1.PersistentVolumeClaim) string {
	volume := s.Volumes[claim.Spec.VolumeName]
	holds := volume != nil && volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.UID == claim.UID
	switch phase := claim.Status.Phase; {
	case claim.DeletionTimestamp != nil && s.podUsing(claim) == nil:
		return "deleted"
	case phase == corev1.ClaimPending && s.canBind(claim), phase == corev1.ClaimLost && volume != nil && (holds || volume.Spec.ClaimRef == nil):
		return "bound"
	case phase == corev1.ClaimBound && !holds:
		return "Lost, or bound again"
	case isGrowing(claim) && isProvisioned(volume):
		return "resized"
	}
	return ""
}

func (s State) canBind(claim *corev1.PersistentVolumeClaim) bool {
	if name := claim.Spec.VolumeName; name != "" {
		volume := s.Volumes[name]
		return volume != nil && (volume.Spec.ClaimRef == nil && ptr.Equal(volume.Spec.VolumeAttributesClassName, claim.Spec.VolumeAttributesClassName) ||
			storagevolume.IsVolumeBoundToClaim(volume, claim))
	}
	class := s.Classes[storagevolume.GetPersistentVolumeClaimClass(claim)]
	waits := waitsForPod(class)
	if found, _ := storagevolume.FindMatchingVolume(claim, slices.Collect(maps.Values(s.Volumes)), nil, nil, waits, true); found != nil {
		return true
	}
	return provisions(class) && (!waits || metav1.HasAnnotation(claim.ObjectMeta, storagevolume.AnnSelectedNode))
}

func (s State) workOnVolume(volume *corev1.PersistentVolume) string {
	want := corev1.VolumeAvailable
	if ref := volume.Spec.ClaimRef; ref != nil && ref.UID != "" {
		if claim := s.Claims[ref.Name]; claim != nil && claim.UID == ref.UID {
			want = corev1.VolumeBound
		} else {
			want = corev1.VolumeReleased
		}
	}
	switch {
	case volume.DeletionTimestamp != nil && want != corev1.VolumeBound,
		want == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		return "deleted"
	case volume.Status.Phase != want:
		return string(want)
	}
	return ""
}

func (s State) podUsing(claim *corev1.PersistentVolumeClaim) *corev1.Pod {
	for _, pod := range s.Pods {
		if pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName == claim.Name {
			return pod
		}
	}
	return nil
}

func waitsForPod(class *storagev1.StorageClass) bool {
	return class != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

func provisions(class *storagev1.StorageClass) bool {
	return class != nil && class.Provisioner == provisioner.Name
}

func isGrowing(claim *corev1.PersistentVolumeClaim) bool {
	size := claim.Status.Capacity.Storage()
	return !size.IsZero() && claim.Spec.Resources.Requests.Storage().Cmp(*size) > 0
}
