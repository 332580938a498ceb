package provisioner

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"
)

// A disk cannot grow past MaxSize. Asking for more fails with TooLargeMessage, until the request is lowered.
const (
	MaxSize         = "100Gi"
	TooLargeMessage = "a disk cannot grow past " + MaxSize
)

// resizer plays external-resizer for a driver that needs no step on the node.
type resizer struct {
	client kubernetes.Interface
	disks  Disks
	events record.EventRecorder
}

func startResizer(ctx context.Context, client kubernetes.Interface, disks Disks, claims cache.SharedInformer) error {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events(metav1.NamespaceAll)})
	r := resizer{client: client, disks: disks, events: broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: Name})}
	return onLatestVersion(claims, func(claim *corev1.PersistentVolumeClaim) {
		if err := errors.Join(r.resize(ctx, claim), r.modify(ctx, claim.DeepCopy())); err != nil {
			klog.FromContext(ctx).Error(err, "Resize failed; the next resync tries again", "claim", klog.KObj(claim))
		}
	})
}

func (r resizer) resize(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	request := claim.Spec.Resources.Requests.Storage()
	if claim.Status.Phase != corev1.ClaimBound || request.Cmp(*claim.Status.Capacity.Storage()) <= 0 {
		return nil
	}
	volume, err := r.client.CoreV1().PersistentVolumes().Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	if err != nil || volume.Spec.CSI == nil || volume.Spec.CSI.Driver != Name {
		return err
	}
	if request.Cmp(resource.MustParse(MaxSize)) > 0 {
		return r.refuse(ctx, claim.DeepCopy())
	}
	return r.grow(ctx, claim.DeepCopy(), volume)
}

func (r resizer) grow(ctx context.Context, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) error {
	volume.Spec.Capacity = diskCapacity(claim.Spec.Resources.Requests.Storage())
	if _, err := r.client.CoreV1().PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{}); err != nil {
		return err
	}
	claim.Status.Capacity = volume.Spec.Capacity
	claim.Status.AllocatedResourceStatuses = nil
	claim.Status.Conditions = slices.DeleteFunc(claim.Status.Conditions, isResizeError)
	return r.writeStatus(ctx, claim)
}

func (r resizer) refuse(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if slices.ContainsFunc(claim.Status.Conditions, isResizeError) {
		return nil
	}
	claim.Status.AllocatedResourceStatuses = map[corev1.ResourceName]corev1.ClaimResourceStatus{
		corev1.ResourceStorage: corev1.PersistentVolumeClaimControllerResizeInfeasible,
	}
	claim.Status.Conditions = append(claim.Status.Conditions, corev1.PersistentVolumeClaimCondition{
		Type:               corev1.PersistentVolumeClaimControllerResizeError,
		Status:             corev1.ConditionTrue,
		LastTransitionTime: metav1.Now(),
		Message:            TooLargeMessage,
	})
	if err := r.writeStatus(ctx, claim); err != nil {
		return err
	}
	r.events.Event(claim, corev1.EventTypeWarning, "VolumeResizeFailed", TooLargeMessage)
	return nil
}

func isResizeError(condition corev1.PersistentVolumeClaimCondition) bool {
	return condition.Type == corev1.PersistentVolumeClaimControllerResizeError
}

func (r resizer) writeStatus(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	claim.Status.AllocatedResources = claim.Spec.Resources.Requests
	_, err := r.client.CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}
