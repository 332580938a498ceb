package provisioner

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// sourceDir is the directory to fill a claim's disk from, or is empty for a blank disk.
func (d *driver) sourceDir(ctx context.Context, claim *corev1.PersistentVolumeClaim) (string, error) {
	switch ref := claim.Spec.DataSource; {
	case ref == nil:
		return "", nil
	case ref.Kind == "PersistentVolumeClaim":
		return d.diskOf(ctx, claim.Namespace, ref.Name)
	case ref.Kind == "VolumeSnapshot":
		return d.snapshotFor(ctx, claim, ref.Name)
	default:
		return "", fmt.Errorf("cannot fill a disk from a %s", ref.Kind)
	}
}

func (d *driver) diskOf(ctx context.Context, namespace, claim string) (string, error) {
	source, err := d.clients.Core.CoreV1().PersistentVolumeClaims(namespace).Get(ctx, claim, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("read the claim to clone: %w", err)
	}
	if source.Status.Phase != corev1.ClaimBound {
		return "", fmt.Errorf("the claim to clone, %s, is not Bound", claim)
	}
	return d.disks.Path(source.Spec.VolumeName), nil
}

// snapshotFor refuses what external-provisioner refuses.
func (d *driver) snapshotFor(ctx context.Context, claim *corev1.PersistentVolumeClaim, name string) (string, error) {
	snapshot, err := d.clients.Snapshots.SnapshotV1().VolumeSnapshots(claim.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("read the snapshot to restore: %w", err)
	}
	switch status := snapshot.Status; {
	case snapshot.DeletionTimestamp != nil:
		return "", fmt.Errorf("the snapshot to restore, %s, is being deleted", name)
	case status == nil || status.BoundVolumeSnapshotContentName == nil || !ptr.Deref(status.ReadyToUse, false):
		return "", fmt.Errorf("the snapshot to restore, %s, is not ready", name)
	case status.RestoreSize != nil && claim.Spec.Resources.Requests.Storage().Cmp(*status.RestoreSize) < 0:
		return "", fmt.Errorf("the snapshot to restore, %s, needs %s", name, status.RestoreSize)
	}
	content, err := d.clients.Snapshots.SnapshotV1().VolumeSnapshotContents().Get(ctx, *snapshot.Status.BoundVolumeSnapshotContentName, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("read the content to restore: %w", err)
	}
	return d.disks.SnapshotPath(copyOf(content)), nil
}
