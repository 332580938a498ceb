package transfer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A copy takes a snapshot on the host, which neither tenant sees. A claim can restore only a snapshot of its own namespace,
// so another host namespace gets a second one, on a content with the same handle.

const (
	// copyLabel is on each object that is made only for a copy. It holds the target's label.
	copyLabel      = "volbridge.io/copy-for"
	maxSnapshotAge = time.Hour
)

// copying is what a run knows of its snapshots.
type copying struct {
	// stale are an earlier run's that are too old, or not of one time with the others.
	stale sets.Set[types.UID]
	// isCut says that all are ready.
	isCut bool
}

// snapshotName is that of each such object, and is the same in every run.
func (t *Transfer) snapshotName(d *Disk) string {
	sum := sha256.Sum256(fmt.Appendln(nil, d.FromHost.UID, t.Target.Names.Label(), d.To()))
	return "volbridge-copy-" + hex.EncodeToString(sum[:10])
}

func (t *Transfer) isCopyFor(d *Disk, host *corev1.PersistentVolumeClaim) bool {
	return host != nil && host.Spec.DataSource != nil && host.Spec.DataSource.Name == t.snapshotName(d)
}

func (t *Transfer) checkCopy(s *survey, d *Disk) string {
	d.hasBegun = t.isCopyFor(d, s.hostClaims[t.hostKeyOf(d)])
	switch {
	case the(s.hostClaims, d.FromHost) == nil:
		return "its host PVC has gone, so it can only be moved or recovered"
	case d.Volume.Spec.CSI == nil:
		return "its PV has no CSI driver, and so no snapshots"
	case !t.hostHasSnapshots():
		return "the host does not serve the VolumeSnapshot API"
	}
	if d.snapshotClass = snapshotClassFor(s.snapshotClasses, d.Volume.Spec.CSI.Driver); d.snapshotClass == "" {
		return fmt.Sprintf("its driver, %s, has no VolumeSnapshotClass on the host", d.Volume.Spec.CSI.Driver)
	}
	return t.checkSource(s, d)
}

// snapshotClassFor prefers a driver's default class.
func snapshotClassFor(classes objects[*snapshotv1.VolumeSnapshotClass], driver string) (name string) {
	for _, class := range slices.SortedFunc(maps.Values(classes), byName) {
		if class.Driver == driver && (name == "" || readonly.IsDefaultSnapshotClass(class)) {
			name = class.Name
		}
	}
	return name
}

func byName[T client.Object](a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) }

// chooseNode stands in for the scheduler, so that the snapshot need not wait for a pod. A snapshot can be restored where its disk is.
func (t *Transfer) chooseNode(s *survey, d *Disk) string {
	switch class := d.placement.Orders.Class; {
	case class == nil || class.Provisioner != d.Volume.Spec.CSI.Driver:
		return fmt.Sprintf("its StorageClass on the host, %q, does not provision disks of its driver", *d.placement.Class)
	case ptr.Deref(class.VolumeBindingMode, "") != storagev1.VolumeBindingWaitForFirstConsumer:
		return ""
	}
	d.node = the(s.hostClaims, d.FromHost).Annotations[storagevolume.AnnSelectedNode]
	if s.nodes.named(d.node) != nil {
		return ""
	}
	for _, node := range slices.SortedFunc(maps.Values(s.nodes), byName) {
		if !node.Spec.Unschedulable && storagevolume.CheckNodeAffinity(d.Volume, node.Labels) == nil {
			d.node = node.Name
			return ""
		}
	}
	return "the host has no node that reaches its disk"
}

// findStaleSnapshots has all snapshots taken anew, unless an earlier run has cut them all, and lately or has begun to restore them.
func (t *Transfer) findStaleSnapshots(s *sight) {
	t.stale = sets.New[types.UID]()
	isRestoring := slices.ContainsFunc(t.Disks, func(d *Disk) bool { return d.hasBegun })
	isStale := slices.ContainsFunc(t.Disks, func(d *Disk) bool {
		snapshot := t.snapshotOf(s, d)
		return !d.hasBegun && (snapshot == nil || snapshot.DeletionTimestamp != nil ||
			!isRestoring && isReady(snapshot) && time.Since(snapshot.CreationTimestamp.Time) > maxSnapshotAge)
	})
	for _, d := range t.Disks {
		for _, obj := range t.scaffolding(s, d) {
			if isStale && !d.hasBegun {
				t.stale.Insert(obj.GetUID())
			}
		}
	}
}

func (t *Transfer) snapshotOf(s *sight, d *Disk) *snapshotv1.VolumeSnapshot {
	return s.snapshots[types.NamespacedName{Namespace: d.FromHost.Namespace, Name: t.snapshotName(d)}]
}

func (t *Transfer) contentOf(s *sight, d *Disk) *snapshotv1.VolumeSnapshotContent {
	if snapshot := t.snapshotOf(s, d); snapshot != nil && snapshot.Status != nil {
		return s.contents.named(ptr.Deref(snapshot.Status.BoundVolumeSnapshotContentName, ""))
	}
	return nil
}

// scaffolding returns what has been made only for a disk's copy. The snapshot that has the data is last.
func (t *Transfer) scaffolding(s *sight, d *Disk) (made []client.Object) {
	name, namespace := t.snapshotName(d), t.hostKeyOf(d).Namespace
	if second := s.snapshots[types.NamespacedName{Namespace: namespace, Name: name}]; second != nil && namespace != d.FromHost.Namespace {
		made = append(made, second)
	}
	if content := s.contents.named(name); content != nil {
		made = append(made, content)
	}
	if first := t.snapshotOf(s, d); first != nil {
		made = append(made, first)
	}
	return slices.DeleteFunc(made, func(obj client.Object) bool { return obj.GetLabels()[copyLabel] != t.Target.Names.Label() })
}

func isReady(host *snapshotv1.VolumeSnapshot) bool {
	return host != nil && host.DeletionTimestamp == nil && snapshot.IsReady(host)
}

// copyRound keeps the disks in step: none is cut while a stale snapshot is left, and none is restored until all are ready.
func (t *Transfer) copyRound(s *sight, tell func(string)) func(*sight, *Disk) step {
	var hasStale, hasUnready bool
	var times []int64
	for _, d := range t.Disks {
		hasStale = hasStale || slices.ContainsFunc(t.scaffolding(s, d), func(obj client.Object) bool { return t.stale.Has(obj.GetUID()) })
		switch content := t.contentOf(s, d); {
		case s.hostClaims[t.hostKeyOf(d)] != nil:
		case !isReady(t.snapshotOf(s, d)) || content == nil || content.Status == nil || content.Status.SnapshotHandle == nil:
			hasUnready = true
		case content.Status.CreationTime != nil:
			times = append(times, *content.Status.CreationTime)
		}
	}
	if !hasStale && !hasUnready && !t.isCut && len(times) > 0 {
		first, last := time.Unix(0, slices.Min(times)), time.Unix(0, slices.Max(times))
		tell(fmt.Sprintf("The snapshots were taken at %s, at most %s apart.", first.UTC().Format(time.RFC3339), last.Sub(first).Round(time.Millisecond)))
	}
	t.isCut = !hasStale && !hasUnready
	return func(s *sight, d *Disk) step {
		switch host := s.hostClaims[t.hostKeyOf(d)]; {
		case host != nil:
			return t.finishCopy(s, d, host)
		case hasStale:
			return step{inTarget: t.clear(s, d, t.stale.Has), awaits: "the snapshots of an earlier run are being deleted"}
		case hasUnready:
			return t.awaitSnapshot(s, d)
		}
		return t.restore(s, d)
	}
}

func (t *Transfer) metaFor(d *Disk, namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: t.snapshotName(d), Labels: map[string]string{copyLabel: t.Target.Names.Label()}}
}

func (t *Transfer) cut(d *Disk) plan.Plan {
	return plan.Plan{}.Create(view.Host, &snapshotv1.VolumeSnapshot{
		ObjectMeta: t.metaFor(d, d.FromHost.Namespace),
		Spec:       snapshotv1.VolumeSnapshotSpec{Source: snapshotv1.VolumeSnapshotSource{PersistentVolumeClaimName: &d.FromHost.Name}, VolumeSnapshotClassName: &d.snapshotClass},
	}, "take a snapshot")
}

func (t *Transfer) awaitSnapshot(s *sight, d *Disk) step {
	switch snapshot := t.snapshotOf(s, d); {
	case snapshot == nil && the(s.hostClaims, d.FromHost) == nil:
		return step{failure: errors.New("the source's host PVC has gone")}
	case snapshot == nil:
		return doing(t.cut(d))
	case isReady(snapshot):
		return step{awaits: "the other snapshots are not ready", isBehind: true}
	case snapshot.Status != nil && snapshot.Status.Error != nil:
		return awaiting("its snapshot has failed, and is tried again: %s", ptr.Deref(snapshot.Status.Error.Message, ""))
	default:
		return awaiting("host snapshot %s is not ready", client.ObjectKeyFromObject(snapshot))
	}
}

func (t *Transfer) restore(s *sight, d *Disk) step {
	namespace, origin := t.hostKeyOf(d).Namespace, t.contentOf(s, d)
	if p := t.haveDataGo(origin); p.HasWrites() {
		return doing(p)
	}
	second := s.snapshots[types.NamespacedName{Namespace: namespace, Name: t.snapshotName(d)}]
	if isReady(second) {
		return t.createHostClaim(s, d)
	}
	next := awaiting("the snapshot has yet to be ready in host namespace %s", namespace)
	if s.contents.named(t.snapshotName(d)) == nil {
		next.inTarget = next.inTarget.Create(view.Host, &snapshotv1.VolumeSnapshotContent{ObjectMeta: t.metaFor(d, ""), Spec: snapshotv1.VolumeSnapshotContentSpec{
			VolumeSnapshotRef: corev1.ObjectReference{Namespace: namespace, Name: t.snapshotName(d)}, DeletionPolicy: snapshotv1.VolumeSnapshotContentRetain,
			Driver: origin.Spec.Driver, VolumeSnapshotClassName: origin.Spec.VolumeSnapshotClassName, SourceVolumeMode: origin.Spec.SourceVolumeMode,
			Source: snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: origin.Status.SnapshotHandle},
		}}, "make a second content on the snapshot's handle")
	}
	if second == nil {
		next.inTarget = next.inTarget.Create(view.Host, &snapshotv1.VolumeSnapshot{
			ObjectMeta: t.metaFor(d, namespace), Spec: snapshotv1.VolumeSnapshotSpec{Source: snapshotv1.VolumeSnapshotSource{VolumeSnapshotContentName: new(t.snapshotName(d))}},
		}, "show the snapshot in the target's host namespace")
	}
	return next
}

// haveDataGo overrules a class that says Retain. It comes early, since the host's snapshot controller goes by the policy in its cache.
func (t *Transfer) haveDataGo(content *snapshotv1.VolumeSnapshotContent) plan.Plan {
	if content == nil {
		return plan.Plan{}
	}
	deleting := content.DeepCopy()
	deleting.Spec.DeletionPolicy = snapshotv1.VolumeSnapshotContentDelete
	return plan.Plan{}.Change(view.Host, content, deleting, "have the snapshot's data go with it").Permitted(permitToClear(content))
}

func (t *Transfer) finishCopy(s *sight, d *Disk, host *corev1.PersistentVolumeClaim) step {
	volume := s.volumes.named(host.Spec.VolumeName)
	switch {
	case !t.isCopyFor(d, host):
		return step{failure: errors.New("another PVC has taken the name; delete that")}
	case host.Status.Phase != corev1.ClaimBound || volume == nil || translate.Referent(volume.Spec.ClaimRef).UID != host.UID:
		return awaiting("the host has yet to restore the snapshot; `kubectl describe pvc %s -n %s` there says why", host.Name, host.Namespace)
	}
	if p := t.clear(s, d, func(types.UID) bool { return true }); p.HasWrites() {
		if to := s.diskOf(t.Target.Names, volume); d.policy == disk.Retain && to.OwnPolicy() != disk.Retain {
			return doing(t.keeper().Retain(to))
		}
		return doing(p)
	}
	return t.arrive(s, d, host)
}

// clear deletes a copy's snapshots. A driver may keep one for as long as a disk is made from it, so nothing waits for that.
func (t *Transfer) clear(s *sight, d *Disk, isDue func(types.UID) bool) (p plan.Plan) {
	for _, obj := range t.scaffolding(s, d) {
		if isDue(obj.GetUID()) && obj.GetDeletionTimestamp() == nil {
			if obj == client.Object(t.snapshotOf(s, d)) {
				p = p.Then(t.haveDataGo(t.contentOf(s, d)))
			}
			p = p.Then(plan.Plan{}.Delete(view.Host, obj, "clear the copy's snapshot away").Permitted(permitToClear(obj)))
		}
	}
	return p
}

// permitToClear is for what a copy has made, and whose data is still in the source's disk.
func permitToClear(obj client.Object) disk.Permit {
	return disk.Decide(disk.Facts{Objects: []types.UID{obj.GetUID()}, HasData: true, Asked: true, Policy: disk.Delete, Searched: true, Fresh: true}).Permit
}
