// Package snapshot takes the tenant's snapshots on the host.
//
// A snapshot is data, and is paired as a claim is. The host's is deleted only while its pair is being deleted, and
// only if the tenant's content says Delete. A snapshot that has been taken is never taken again.
package snapshot

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Input is everything that bears on one snapshot name in the tenant. Absent objects are nil.
type Input struct {
	kind.Defaults
	*view.Env
	Key      types.NamespacedName
	Snapshot *snapshotv1.VolumeSnapshot
	// Content is the tenant's content for Snapshot.
	Content *snapshotv1.VolumeSnapshotContent

	// Host is whatever snapshot has this one's name on the host. Record is its record, if it is for this name.
	Host   *snapshotv1.VolumeSnapshot
	Record *translate.Record
	// Misnamed is set if the snapshot was paired under other names than ours.
	Misnamed *view.Misnamed
	// HostContent and Class are also nil where we may not read them.
	HostContent *snapshotv1.VolumeSnapshotContent
	Class       *snapshotv1.VolumeSnapshotClass

	// Claim is the snapshot's source, and HostClaim its pair. They are gathered until the snapshot is on the host.
	Claim, HostClaim *corev1.PersistentVolumeClaim
}

// Gather reads what Decide needs. The snapshot is read first: what the tenant did before deleting it is then seen too.
func Gather(v view.View, key types.NamespacedName) Input {
	in := Input{Env: v.Env, Key: key, Snapshot: snapshotAt(v, view.Tenant, key), Host: snapshotAt(v, view.Host, v.Names.HostKey(key))}
	if in.Host != nil {
		if record := v.Names.RecordOf(in.Host); record != nil && record.Key() == key {
			in.Record = record
		}
	}
	if in.Record != nil {
		in.Class = hostClassOf(v, in.Host)
		if content := contentNamed(v, view.Host, in.hostContentName()); content != nil && content.Spec.VolumeSnapshotRef.UID == in.Host.UID {
			in.HostContent = content
		}
	}
	if in.Snapshot == nil {
		return in
	}
	if content := contentNamed(v, view.Tenant, translate.ContentName(in.Snapshot.UID)); content != nil && content.Spec.VolumeSnapshotRef.UID == in.Snapshot.UID {
		in.Content = content
	}
	if !in.Paired() {
		in.Misnamed = v.Misnamed(in.Snapshot)
	}
	if in.Host == nil {
		in.Class = hostClassOf(v, in.Snapshot)
		in.Claim, in.HostClaim = v.ClaimPair(translate.SnapshotSource(in.Snapshot))
	}
	return in
}

// Paired reports whether the host snapshot is this very snapshot's.
func (in Input) Paired() bool {
	return in.Snapshot != nil && in.Record != nil && in.Record.UID == in.Snapshot.UID && !in.ofAnotherTime()
}

// ofAnotherTime reports whether the tenant's snapshot has been taken, and the host's does not hold the data of that time.
// A backup tool on the host may have made it again, with our record on it.
func (in Input) ofAnotherTime() bool {
	taken := TakenAt(in.Snapshot)
	return taken != nil && !taken.Equal(TakenAt(in.Host))
}

func (in Input) hostStatus() snapshotv1.VolumeSnapshotStatus {
	return ptr.Deref(in.Host.Status, snapshotv1.VolumeSnapshotStatus{})
}

func (in Input) hostContentName() string {
	return ptr.Deref(in.hostStatus().BoundVolumeSnapshotContentName, "")
}

// InTenantNames rewrites the host's names for the snapshot and its claim.
func (in Input) InTenantNames(text string) string {
	if in.Snapshot == nil {
		return text
	}
	return in.RewriteHostNames(text, []types.NamespacedName{in.Key, translate.SnapshotSource(in.Snapshot)}, nil)
}

func snapshotAt(v view.View, side view.Side, key types.NamespacedName) *snapshotv1.VolumeSnapshot {
	if key.Namespace == "" {
		return nil
	}
	return view.Get[*snapshotv1.VolumeSnapshot](v, side, Kind, key)
}

func contentNamed(v view.View, side view.Side, name string) *snapshotv1.VolumeSnapshotContent {
	return view.Get[*snapshotv1.VolumeSnapshotContent](v, side, ContentKind, types.NamespacedName{Name: name})
}

func hostClassOf(v view.View, snapshot *snapshotv1.VolumeSnapshot) *snapshotv1.VolumeSnapshotClass {
	name := ptr.Deref(snapshot.Spec.VolumeSnapshotClassName, "")
	return view.Get[*snapshotv1.VolumeSnapshotClass](v, view.Host, readonly.SnapshotClass, types.NamespacedName{Name: name})
}

// InProgress returns the snapshots that were asked for before a claim's deletion, and are still being taken.
func InProgress(v view.View, claim *corev1.PersistentVolumeClaim) []string {
	if !IsSynced(v.Env) {
		return nil
	}
	var names []string
	for _, found := range view.Find[client.Object](v, view.Tenant, Kind, translate.IdentityOf(claim).Key().String()) {
		in := Gather(v, translate.IdentityOf(found).Key())
		switch s := in.Snapshot; {
		case s == nil || s.DeletionTimestamp != nil:
		case in.Paired() && !IsReady(in.Host), in.Host == nil && !WasTaken(s) && !s.CreationTimestamp.After(claim.DeletionTimestamp.Time):
			names = append(names, s.Name)
		}
	}
	return names
}

// Subject implements kind.Gathered.
func (in Input) Subject() client.Object { return kind.OrNil(in.Snapshot) }
