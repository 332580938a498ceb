package main

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podLabel holds, on a host pod, the UID of the tenant's.
const podLabel = "lab.volbridge.io/pod"

func (f forwarder) syncPods(ctx context.Context) error {
	pods, tenantErr := f.tenant.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	hostPods, hostErr := f.host.CoreV1().Pods(f.namespace).List(ctx, metav1.ListOptions{LabelSelector: podLabel})
	if err := errors.Join(tenantErr, hostErr); err != nil {
		return err
	}
	unpaired := map[string]*corev1.Pod{}
	for _, host := range hostPods.Items {
		unpaired[host.Labels[podLabel]] = &host
	}
	var errs []error
	for _, pod := range pods.Items {
		errs = append(errs, f.syncPod(ctx, &pod, unpaired[string(pod.UID)]))
		delete(unpaired, string(pod.UID))
	}
	for _, host := range unpaired {
		errs = append(errs, f.deleteOnHost(ctx, host))
	}
	return errors.Join(errs...)
}

func (f forwarder) syncPod(ctx context.Context, pod, host *corev1.Pod) (err error) {
	pods := f.tenant.CoreV1().Pods(pod.Namespace)
	switch {
	case pod.DeletionTimestamp != nil && host == nil:
		return pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))
	case pod.DeletionTimestamp != nil:
		return f.deleteOnHost(ctx, host)
	case host == nil:
		_, err = f.host.CoreV1().Pods(f.namespace).Create(ctx, f.hostPod(pod), metav1.CreateOptions{})
	case pod.Spec.NodeName != host.Spec.NodeName:
		err = pods.Bind(ctx, &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: host.Spec.NodeName}}, metav1.CreateOptions{})
	case len(pod.Spec.EphemeralContainers) > len(host.Spec.EphemeralContainers):
		host.Spec.EphemeralContainers = pod.Spec.EphemeralContainers
		_, err = f.host.CoreV1().Pods(f.namespace).UpdateEphemeralContainers(ctx, host.Name, host, metav1.UpdateOptions{})
	case !equality.Semantic.DeepEqual(pod.Status, host.Status):
		pod.Status = host.Status
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	case pod.Status.Phase == corev1.PodPending:
		err = f.relayWarnings(ctx, pod, host)
	}
	return err
}

// deleteOnHost gives little grace: a shell that is a container's first process ignores SIGTERM.
func (f forwarder) deleteOnHost(ctx context.Context, host *corev1.Pod) error {
	if host.DeletionTimestamp != nil {
		return nil
	}
	return f.host.CoreV1().Pods(f.namespace).Delete(ctx, host.Name, *metav1.NewDeleteOptions(1))
}

func (f forwarder) hostPod(pod *corev1.Pod) *corev1.Pod {
	host := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: f.hostName(pod.Namespace, pod.Name), Labels: map[string]string{podLabel: string(pod.UID)}},
		Spec:       *pod.Spec.DeepCopy(),
	}
	for i, volume := range host.Spec.Volumes {
		if volume.Ephemeral != nil {
			volume.VolumeSource = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: pod.Name + "-" + volume.Name}}
		}
		if source := volume.PersistentVolumeClaim; source != nil {
			source.ClaimName = f.hostName(pod.Namespace, source.ClaimName)
		}
		host.Spec.Volumes[i] = volume
	}
	return host
}

// relayWarnings serves the specs that wait to be told why a pod does not start.
func (f forwarder) relayWarnings(ctx context.Context, pod, host *corev1.Pod) error {
	events, err := f.host.CoreV1().Events(f.namespace).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(host.UID)})
	if err != nil {
		return err
	}
	for _, event := range slices.DeleteFunc(events.Items, func(e corev1.Event) bool { return e.Type != corev1.EventTypeWarning }) {
		_, err := f.tenant.CoreV1().Events(pod.Namespace).Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Name: string(event.UID)},
			InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
			Type:           event.Type, Reason: event.Reason, Message: event.Message,
		}, metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}
