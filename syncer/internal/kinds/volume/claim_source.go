package volume

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// dataSource is how things stand with the claim or snapshot that a claim is to be filled from.
type dataSource struct {
	// Exists says that the tenant has it, and was not deleting it when the claim was made. Ready says that its own pair on the host has the data.
	Exists, Ready bool
	// Snapshot is the tenant's name for the host snapshot that has the data.
	Snapshot types.NamespacedName
	// Size is the least that a claim must ask for, or nil if that is not known.
	Size *resource.Quantity
}

func isClaim(source *corev1.TypedObjectReference) bool {
	return source.APIGroup == nil && source.Kind == "PersistentVolumeClaim"
}

func isSnapshot(source *corev1.TypedObjectReference) bool {
	return ptr.Deref(source.APIGroup, "") == snapshotv1.GroupName && source.Kind == "VolumeSnapshot"
}

func gatherSource(v view.View, filled *corev1.PersistentVolumeClaim, source *corev1.TypedObjectReference) dataSource {
	switch key := (types.NamespacedName{Namespace: filled.Namespace, Name: source.Name}); {
	case isClaim(source):
		claim, host := v.ClaimPair(key)
		if host == nil {
			return dataSource{Exists: claim != nil && claim.DeletionTimestamp == nil}
		}
		return dataSource{Exists: view.IsInTimeFor(filled, claim) && host.DeletionTimestamp == nil, Ready: host.Status.Phase == corev1.ClaimBound, Size: host.Spec.Resources.Requests.Storage()}
	case isSnapshot(source):
		found, data := snapshot.DataOf(v, key)
		if found == nil {
			return dataSource{}
		}
		size := ptr.Deref(found.Status, snapshotv1.VolumeSnapshotStatus{}).RestoreSize
		return dataSource{Exists: view.IsInTimeFor(filled, found), Ready: data.Name != "", Snapshot: data, Size: size}
	}
	return dataSource{}
}

// sourceObstacle holds back a claim whose data cannot be had: a host that does not know a source makes an empty disk.
func (in claimPair) sourceObstacle(source *corev1.TypedObjectReference) plan.Verdict {
	what, ready := "PVC to clone", "Bound"
	if isSnapshot(source) {
		what, ready = "snapshot to restore", "ready"
	}
	switch {
	case isSnapshot(source) && !snapshot.IsSynced(in.Env):
		return snapshot.Off(in.Env).About(snapshot.Role, source.Name)
	case ptr.Deref(source.Namespace, in.Key.Namespace) != in.Key.Namespace:
		return plan.Stuck.Because(plan.NotSupported, "A PVC cannot be filled from another namespace.").Mend("Create the PVC in namespace %q.", *source.Namespace)
	case !in.Source.Exists:
		return plan.Stuck.Because(plan.SourceNotReady, "The %s, %q, does not exist or is being deleted.", what, source.Name).
			Mend("Create it, or recreate this PVC with another source.")
	case !in.Source.Ready:
		return plan.Working.Because(plan.SourceNotReady, "The %s, %q, is not %s on the host.", what, source.Name, ready).Mend("See its events.")
	case isSnapshot(source) && in.Names.HostKey(in.Source.Snapshot).Namespace != in.Names.HostKey(in.Key).Namespace:
		return plan.Stuck.Because(plan.NotSupported, "Under `naming: same`, a snapshot can be restored only in the namespace where it was taken.").
			Mend("Create the snapshot and the PVC in namespace %q.", in.Source.Snapshot.Namespace)
	}
	return plan.Verdict{}
}

// tooSmall explains a provisioner's failure on a claim that cannot hold its source. Some provisioners allow that, so it holds nothing back.
func (in claimPair) tooSmall() plan.Verdict {
	request := in.Claim.Spec.Resources.Requests.Storage()
	if in.Source.Size == nil || request.Cmp(*in.Source.Size) >= 0 {
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.SourceTooLarge, "The PVC asks for %s, and its data source needs %s.", request, in.Source.Size).
		Mend("Recreate the PVC with a request of at least %s.", in.Source.Size)
}
