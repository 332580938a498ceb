package differential

import (
	"context"
	"fmt"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// MakeSnapshot takes a snapshot of a claim, under the claim's name.
func (s Script) MakeSnapshot(claim string) Call { return create(s.Snapshot(claim)) }

// Snapshot names the snapshot of a claim.
func (s Script) Snapshot(claim string) *snapshotv1.VolumeSnapshot {
	return manifest.Snapshot(s.Namespace, claim, claim)
}

// FailSnapshot has the storage report an error on a snapshot that is ready or, with "", take it back.
func FailSnapshot(name, words string) Call {
	return Call{fmt.Sprintf("report %q on snapshot %s", words, name), func(ctx context.Context, c *Cluster) error {
		plane, key := c.withStorage(name)
		snapshot := manifest.Snapshot(key.Namespace, key.Name, "")
		if err := plane.Refresh(ctx, snapshot); err != nil {
			return err
		}
		patch := client.MergeFrom(snapshot.DeepCopy())
		if snapshot.Status.Error = nil; words != "" {
			snapshot.Status.Error = &snapshotv1.VolumeSnapshotError{Message: &words}
		}
		return plane.Client.Status().Patch(ctx, snapshot, patch)
	}}
}

// outcomeOf is what a backup tool waits for.
func outcomeOf(snapshot *snapshotv1.VolumeSnapshot) *snapshotv1.VolumeSnapshot {
	status := ptr.Deref(snapshot.Status, snapshotv1.VolumeSnapshotStatus{})
	return &snapshotv1.VolumeSnapshot{Status: &snapshotv1.VolumeSnapshotStatus{ReadyToUse: status.ReadyToUse, RestoreSize: status.RestoreSize, Error: status.Error}}
}

func (d *Dealer) makeSnapshot() *Call {
	claim := anyOf(d, d.state.Claims, func(c *corev1.PersistentVolumeClaim) bool {
		volume := d.state.Volumes[c.Spec.VolumeName]
		return c.Status.Phase == corev1.ClaimBound && c.DeletionTimestamp == nil && isProvisioned(volume) && volume.DeletionTimestamp == nil && d.state.Snapshots[c.Name] == nil
	})
	if claim == nil {
		return nil
	}
	return new(d.MakeSnapshot(claim.Name))
}

func (d *Dealer) disturbSnapshot() *Call {
	switch snapshot := anyOf(d, d.state.Snapshots, func(*snapshotv1.VolumeSnapshot) bool { return true }); {
	case snapshot == nil:
		return nil
	case d.random.IntN(4) == 0:
		return new(Delete(snapshot))
	case snapshot.Status.Error == nil:
		return new(FailSnapshot(snapshot.Name, "the array is busy"))
	default:
		return new(FailSnapshot(snapshot.Name, ""))
	}
}
