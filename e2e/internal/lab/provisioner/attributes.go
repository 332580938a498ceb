package provisioner

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
)

// IOPSParameter is the one parameter of an attributes class. A value that is no number fails with BadIOPSMessage.
const (
	IOPSParameter  = "iops"
	BadIOPSMessage = "iops must be a number"
)

const iopsFile = ".iops"

// IOPS is what an attributes class last set on the volume's disk.
func (d Disks) IOPS(volume string) (string, error) { return d.ReadFile(volume, iopsFile) }

func (d Disks) tune(volume, iops string) error {
	if iops == "" {
		return nil
	}
	return d.WriteFile(volume, iopsFile, iops)
}

// attributesOf returns the IOPS that a claim asks for, or "" if it names no attributes class.
func attributesOf(ctx context.Context, client kubernetes.Interface, claim *corev1.PersistentVolumeClaim) (string, error) {
	name := ptr.Deref(claim.Spec.VolumeAttributesClassName, "")
	if name == "" {
		return "", nil
	}
	class, err := client.StorageV1().VolumeAttributesClasses().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("read the attributes class: %w", err)
	}
	iops := class.Parameters[IOPSParameter]
	if _, err := strconv.Atoi(iops); err != nil {
		return "", fmt.Errorf("%s: %w", BadIOPSMessage, strconv.ErrSyntax)
	}
	return iops, nil
}

// modify gives a Bound claim's disk the attributes class that the claim names.
func (r resizer) modify(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	target := ptr.Deref(claim.Spec.VolumeAttributesClassName, "")
	if claim.Status.Phase != corev1.ClaimBound || target == "" {
		return nil
	}
	before := claim.Status.DeepCopy()
	claim.Status.ModifyVolumeStatus = nil
	if target != ptr.Deref(before.CurrentVolumeAttributesClassName, "") {
		if err := r.applyAttributes(ctx, claim, target); err != nil {
			return err
		}
	}
	if equality.Semantic.DeepEqual(before, &claim.Status) {
		return nil
	}
	_, err := r.client.CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

// applyAttributes leaves the outcome in the claim's status.
func (r resizer) applyAttributes(ctx context.Context, claim *corev1.PersistentVolumeClaim, target string) error {
	iops, err := attributesOf(ctx, r.client, claim)
	switch {
	case apierrors.IsNotFound(err):
		claim.Status.ModifyVolumeStatus = &corev1.ModifyVolumeStatus{TargetVolumeAttributesClassName: target, Status: corev1.PersistentVolumeClaimModifyVolumePending}
		return nil
	case errors.Is(err, strconv.ErrSyntax):
		claim.Status.ModifyVolumeStatus = &corev1.ModifyVolumeStatus{TargetVolumeAttributesClassName: target, Status: corev1.PersistentVolumeClaimModifyVolumeInfeasible}
		r.events.Event(claim, corev1.EventTypeWarning, "VolumeModifyFailed", BadIOPSMessage)
		return nil
	case err != nil:
		return err
	}
	volume, err := r.client.CoreV1().PersistentVolumes().Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := r.disks.tune(volume.Name, iops); err != nil {
		return err
	}
	volume.Spec.VolumeAttributesClassName, claim.Status.CurrentVolumeAttributesClassName = &target, &target
	_, err = r.client.CoreV1().PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{})
	return err
}
