package fleet

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"

	"github.com/volbridge/volbridge/translate"
)

// Snapshots counts a tenant's snapshots. Retained ones were deleted in the tenant, and Kept ones on the host.
type Snapshots struct{ Ready, Pending, Retained, Kept int }

func (s survey) addSnapshot(snapshot *snapshotv1.VolumeSnapshot) {
	owner, record := translate.OwnerOf(snapshot)
	if record == nil || record.FromVCluster {
		return
	}
	switch counts := &s.tenant(owner.HostNamespace, owner.Name).Snapshots; {
	case record.Outlived:
		counts.Retained++
	case snapshot.Status != nil && snapshot.Status.ReadyToUse != nil && *snapshot.Status.ReadyToUse:
		counts.Ready++
	default:
		counts.Pending++
	}
}

func (s survey) addContent(content *snapshotv1.VolumeSnapshotContent) {
	if owner, record := translate.OwnerOf(content); record != nil && record.Deleted != nil {
		t := s.tenant(owner.HostNamespace, owner.Name)
		t.Snapshots.Kept++
		t.expiresAt(record.Deleted.Until)
	}
}
