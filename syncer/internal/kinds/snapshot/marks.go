package snapshot

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/translate"
)

// markTaken notes on a tenant's snapshot that the host has taken it, so that it is never taken again at another time.
func markTaken(snapshot *snapshotv1.VolumeSnapshot) {
	metav1.SetMetaDataAnnotation(&snapshot.ObjectMeta, translate.BoundAnnotation, string(snapshot.UID))
}

// wasTaken reports whether the host has taken this very snapshot. The time stands in for a mark that a tool has removed.
func wasTaken(snapshot *snapshotv1.VolumeSnapshot) bool {
	return snapshot.UID != "" && snapshot.Annotations[translate.BoundAnnotation] == string(snapshot.UID) || takenAt(snapshot) != nil
}

// takenAt returns the time of a snapshot's data, or nil.
func takenAt(snapshot *snapshotv1.VolumeSnapshot) *metav1.Time {
	if snapshot.Status == nil {
		return nil
	}
	return snapshot.Status.CreationTime
}

// markInherited notes on a content of vCluster's that it has become ours, which its name does not show.
func markInherited(content *snapshotv1.VolumeSnapshotContent) {
	metav1.SetMetaDataAnnotation(&content.ObjectMeta, translate.BoundAnnotation, string(content.UID))
}

func isInherited(content *snapshotv1.VolumeSnapshotContent) bool {
	return content.Annotations[translate.BoundAnnotation] == string(content.UID)
}

// recovered stands in the place of a UID until the syncer has adopted the orphan.
const recovered = "recovered"

// markRecovered notes on a new snapshot that it asks for its orphan's data, and not for today's.
func markRecovered(snapshot *snapshotv1.VolumeSnapshot) {
	metav1.SetMetaDataAnnotation(&snapshot.ObjectMeta, translate.BoundAnnotation, recovered)
}

// isRecovered reports whether markRecovered marked the snapshot.
func isRecovered(snapshot *snapshotv1.VolumeSnapshot) bool {
	return snapshot.Annotations[translate.BoundAnnotation] == recovered
}

// IsReady reports whether a snapshot can be restored from.
func IsReady(snapshot *snapshotv1.VolumeSnapshot) bool {
	return snapshot.Status != nil && snapshot.Status.ReadyToUse != nil && *snapshot.Status.ReadyToUse
}
