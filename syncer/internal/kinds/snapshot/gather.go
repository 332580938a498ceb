// Package snapshot takes the tenant's snapshots on the host.
//
// A snapshot is data, and is paired as a claim is. The host's is deleted only while its pair is being deleted, and
// only if the tenant's content says Delete. A snapshot that has been taken is never taken again.
//
// The tenant may also import a snapshot that it has taken, by making a content on the handle that it was shown. That
// makes nothing on the host. As on a plain cluster, the data goes with any content whose policy is Delete.
package snapshot

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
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
	// LacksClass says that Snapshot has an error, and no class that the tenant has.
	LacksClass bool

	// Host is whatever snapshot has this one's name on the host. Record is its record, if it is for this name.
	Host   *snapshotv1.VolumeSnapshot
	Record *translate.Record
	// Misnamed is set if the snapshot was paired under other names than ours.
	Misnamed *view.Misnamed
	// HostContent and Class are also nil where we may not read them.
	HostContent *snapshotv1.VolumeSnapshotContent
	Class       *snapshotv1.VolumeSnapshotClass
	// PolicyForced says that the host has undone the deletion policy that we last wrote to HostContent.
	PolicyForced bool
	// Custody is the host controller's mark on Host.
	Custody *translate.Custody
	// Loss is set if the host has no snapshot of this name, but keeps the data of one.
	Loss *loss
	// Imports are the contents that the tenant made on Host's handle.
	Imports []*snapshotv1.VolumeSnapshotContent

	// Claim is the snapshot's source, and HostClaim its pair. They and Choice are gathered until the snapshot is on the host.
	// For an orphan, HostClaim is whatever has the source's name there.
	Claim, HostClaim *corev1.PersistentVolumeClaim
	Choice           classChoice

	Evidence evidence
}

// gatherPair reads what Decide needs. The snapshot is read first: what the tenant did before deleting it is then seen too.
func gatherPair(v view.View, key types.NamespacedName) Input {
	snapshot := snapshotAt(v, view.Tenant, key)
	in := gatherHost(v, key)
	if in.Snapshot = snapshot; snapshot == nil {
		return in
	}
	in.Content = contentOf(v, snapshot)
	in.LacksClass = snapshot.Status != nil && snapshot.Status.Error != nil && classNamed(v, view.Tenant, classOf(snapshot)) == nil
	if !in.Paired() {
		in.Misnamed = v.Misnamed(snapshot)
	}
	if source := translate.SnapshotSource(snapshot); in.Record != nil && !in.Paired() && source.Name != "" {
		in.Claim, in.HostClaim = v.Claim(view.Tenant, source), v.Claim(view.Host, v.Names.HostKey(source))
	}
	if in.Host == nil {
		in.Claim, in.HostClaim = v.ClaimPair(translate.SnapshotSource(snapshot))
		in.Choice = chooseClass(v, snapshot, in.HostClaim)
	}
	return in
}

// gatherHost reads what the host has under a name of the tenant's.
func gatherHost(v view.View, key types.NamespacedName) Input {
	in := Input{Env: v.Env, Key: key, Host: snapshotAt(v, view.Host, v.Names.HostKey(key))}
	if in.Host == nil {
		in.Loss = findLoss(v, key)
		return in
	}
	if record := v.Names.RecordOf(in.Host); record != nil && record.Key() == key {
		in.Record, in.Class, in.Custody = record, classNamed(v, view.Host, classOf(in.Host)), translate.CustodyOf(in.Host)
		in.Imports = view.Find[*snapshotv1.VolumeSnapshotContent](v, view.Tenant, ContentKind, translate.SnapshotHandle(in.Host))
		if content := contentNamed(v, view.Host, in.hostContentName()); content != nil && content.Spec.VolumeSnapshotRef.UID == in.Host.UID {
			in.HostContent = content
			in.PolicyForced = slices.ContainsFunc(v.Overrides(view.RefTo(view.Host, content)), func(o view.Override) bool { return o.Path == "spec.deletionPolicy" })
		}
	}
	return in
}

// contentOf returns the content that is bound to a snapshot, unless it is an import. One from vCluster keeps the name that it had.
func contentOf(v view.View, snapshot *snapshotv1.VolumeSnapshot) *snapshotv1.VolumeSnapshotContent {
	for _, name := range slices.Compact([]string{boundName(snapshot), translate.ContentName(snapshot.UID), sourceContentName(snapshot)}) {
		if content := contentNamed(v, view.Tenant, name); content != nil && translate.ImportedHandle(content) == "" && isFor(content, snapshot) {
			return content
		}
	}
	return nil
}

// isFor reports whether a content is bound to a snapshot, or is to be: then each names the other, with no UID yet.
func isFor(content *snapshotv1.VolumeSnapshotContent, snapshot *snapshotv1.VolumeSnapshot) bool {
	ref := translate.Referent(&content.Spec.VolumeSnapshotRef)
	return ref.Key() == translate.IdentityOf(snapshot).Key() && (ref.UID == snapshot.UID || ref.UID == "" && content.Name == sourceContentName(snapshot))
}

func boundName(snapshot *snapshotv1.VolumeSnapshot) string {
	return ptr.Deref(ptr.Deref(snapshot.Status, snapshotv1.VolumeSnapshotStatus{}).BoundVolumeSnapshotContentName, "")
}

func sourceContentName(snapshot *snapshotv1.VolumeSnapshot) string {
	return ptr.Deref(snapshot.Spec.Source.VolumeSnapshotContentName, "")
}

// Paired reports whether the host snapshot is this very snapshot's.
func (in Input) Paired() bool {
	return in.Snapshot != nil && in.Record != nil && in.Record.UID == in.Snapshot.UID && !in.ofAnotherTime()
}

// ofAnotherTime reports whether the tenant's snapshot has been taken, and the host's does not hold the data of that time.
// A backup tool on the host may have made it again, with our record on it.
func (in Input) ofAnotherTime() bool {
	taken := takenAt(in.Snapshot)
	return taken != nil && !taken.Equal(takenAt(in.Host))
}

func (in Input) hostStatus() snapshotv1.VolumeSnapshotStatus {
	return ptr.Deref(in.Host.Status, snapshotv1.VolumeSnapshotStatus{})
}

func (in Input) hostContentName() string { return boundName(in.Host) }

// knowsHostContent reports whether the host has made its content, and we have read that if we may.
func (in Input) knowsHostContent() bool {
	return in.HostContent != nil || in.hostContentName() != "" && !in.Access[ContentKind].Read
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

// DataOf returns a tenant's snapshot, and the tenant's name for the host snapshot that a claim can now be restored from, if any.
func DataOf(v view.View, key types.NamespacedName) (*snapshotv1.VolumeSnapshot, types.NamespacedName) {
	in := gatherPair(v, key)
	holder, ready := &in, in.Paired()
	if in.isImport() {
		// Until we hold the snapshot, a deletion that follows the restore could pass unseen.
		holder = gatherImport(v, in).Origin
		ready = holder != nil && plan.HasFinalizer(in.Snapshot) && IsReady(in.Snapshot)
	}
	if !ready || !IsReady(holder.Host) || holder.Host.DeletionTimestamp != nil {
		return in.Snapshot, types.NamespacedName{}
	}
	return in.Snapshot, holder.Key
}

// InProgress names the snapshots that were asked for before a claim's deletion, and are still being taken.
// One that cannot go to the host holds nothing up.
func InProgress(v view.View, claim *corev1.PersistentVolumeClaim) []string {
	if !IsSynced(v.Env) {
		return nil
	}
	var names []string
	for _, found := range view.SearchIn[client.Object](v, view.Tenant, Kind, claim.Namespace, translate.IdentityOf(claim).Key().String()) {
		in := gatherPair(v, translate.IdentityOf(found).Key())
		switch s := in.Snapshot; {
		case s == nil || s.DeletionTimestamp != nil:
		case in.Paired() && !IsReady(in.Host), in.Host == nil && !wasTaken(s) && view.IsInTimeFor(s, claim) && in.obstacle().OK():
			names = append(names, "snapshot "+translate.IdentityOf(s).Key().String())
		}
	}
	return names
}

// Subject implements kind.Gathered.
func (in Input) Subject() client.Object { return kind.OrNil(in.Snapshot) }

// Sibling implements kind.Gathered.
func (in Input) Sibling() client.Object { return kind.OrNil(in.Claim) }
