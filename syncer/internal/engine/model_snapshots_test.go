package engine_test

import (
	"cmp"
	"fmt"
	"maps"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	retainSnapshot = snapshotv1.VolumeSnapshotContentRetain
	deleteSnapshot = snapshotv1.VolumeSnapshotContentDelete

	contentProtection = "snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection"
)

func (o objects) snapshots(side view.Side) []*snapshotv1.VolumeSnapshot {
	return listOf[*snapshotv1.VolumeSnapshot](o, side, snapshotKind)
}

func (o objects) contents(side view.Side) []*snapshotv1.VolumeSnapshotContent {
	return listOf[*snapshotv1.VolumeSnapshotContent](o, side, contentKind)
}

func (o objects) snapshotAt(side view.Side, key types.NamespacedName) *snapshotv1.VolumeSnapshot {
	snapshot, _ := o[refOf(side, snapshotKind, key)].(*snapshotv1.VolumeSnapshot)
	return snapshot
}

func (o objects) contentNamed(side view.Side, name string) *snapshotv1.VolumeSnapshotContent {
	content, _ := o[refOf(side, contentKind, types.NamespacedName{Name: name})].(*snapshotv1.VolumeSnapshotContent)
	return content
}

// takeSnapshots models the host's snapshot controller and driver. A snapshot is bound in one pass, and ready in the next.
// The controller goes by the policy that it saw in its last pass, and looks at a deleted snapshot only once.
func (m *model) takeSnapshots() {
	for _, content := range m.contents(view.Host) {
		ref, seen := translate.Referent(&content.Spec.VolumeSnapshotRef), m.seenPolicy[content.UID]
		switch of := m.snapshotAt(view.Host, ref.Key()); {
		case content.DeletionTimestamp != nil && content.Spec.DeletionPolicy == retainSnapshot:
			edit(&m.api, view.Host, content, func(content *snapshotv1.VolumeSnapshotContent) { content.Finalizers = nil })
		case of != nil && of.UID == ref.UID:
			m.seenPolicy[content.UID] = content.Spec.DeletionPolicy
			edit(&m.api, view.Host, content, func(content *snapshotv1.VolumeSnapshotContent) { content.Finalizers = []string{contentProtection} })
		case content.Spec.DeletionPolicy == retainSnapshot:
		case time.Now().Before(m.keptUntil[ref.UID]):
			m.violate(fmt.Errorf("the data of snapshot %s was destroyed while it could still be recovered", ref.Name))
		case seen == retainSnapshot && m.expired.Has(ref.UID) && content.DeletionTimestamp == nil:
			m.violate(fmt.Errorf("the data of snapshot %s was leaked: its deletion overtook its policy", ref.Name))
		case !m.dismissed.Has(ref.UID):
			m.violate(fmt.Errorf("the data of snapshot %s was destroyed unasked", ref.Name))
		default:
			edit(&m.api, view.Host, content, func(content *snapshotv1.VolumeSnapshotContent) { content.Finalizers = nil })
			m.delete(view.Host, content)
		}
	}
	for _, snapshot := range m.snapshots(view.Host) {
		name := translate.ContentName(snapshot.UID)
		if snapshot.Status != nil {
			edit(&m.api, view.Host, snapshot, func(snapshot *snapshotv1.VolumeSnapshot) {
				snapshot.Status.ReadyToUse, snapshot.Status.CreationTime = new(true), cmp.Or(snapshot.Status.CreationTime, &snapshot.CreationTimestamp)
			})
		} else if named := snapshot.Spec.Source.VolumeSnapshotContentName; named != nil {
			m.bindToSuccessor(snapshot, m.contentNamed(view.Host, *named))
		} else if source := m.claim(view.Host, translate.SnapshotSource(snapshot)); source != nil {
			m.snapshotData[snapshot.UID] = string(snapshot.UID)
			m.violate(m.create(view.Host, &snapshotv1.VolumeSnapshotContent{
				ObjectMeta: metav1.ObjectMeta{Name: name},
				Spec:       snapshotv1.VolumeSnapshotContentSpec{VolumeSnapshotRef: *translate.IdentityOf(snapshot).ClaimRef(), DeletionPolicy: deleteSnapshot},
				Status:     &snapshotv1.VolumeSnapshotContentStatus{SnapshotHandle: new(string(snapshot.UID))},
			}))
			edit(&m.api, view.Host, snapshot, func(snapshot *snapshotv1.VolumeSnapshot) {
				snapshot.Status = &snapshotv1.VolumeSnapshotStatus{BoundVolumeSnapshotContentName: &name, ReadyToUse: new(false)}
			})
		}
	}
}

// bindToSuccessor gives a recovered snapshot its content, once that is there.
func (m *model) bindToSuccessor(snapshot *snapshotv1.VolumeSnapshot, content *snapshotv1.VolumeSnapshotContent) {
	if content == nil || content.Spec.VolumeSnapshotRef.UID != snapshot.UID {
		return
	}
	edit(&m.api, view.Host, content, func(content *snapshotv1.VolumeSnapshotContent) {
		content.Status = &snapshotv1.VolumeSnapshotContentStatus{SnapshotHandle: content.Spec.Source.SnapshotHandle}
	})
	edit(&m.api, view.Host, snapshot, func(snapshot *snapshotv1.VolumeSnapshot) {
		snapshot.Status = &snapshotv1.VolumeSnapshotStatus{BoundVolumeSnapshotContentName: &content.Name, ReadyToUse: new(false)}
	})
}

// noteRecovered has the handles of some data stand for the new snapshot that asks for it.
func (m *model) noteRecovered(snapshot *snapshotv1.VolumeSnapshot) {
	m.snapshotData[snapshot.UID] = snapshot.Annotations["volbridge.io/first-uid"]
	for handle, uid := range m.handles {
		if m.snapshotData[uid] == m.snapshotData[snapshot.UID] {
			m.handles[handle] = snapshot.UID
		}
	}
}

func makeSnapshot(m *model, x, y int) {
	snapshot := &snapshotv1.VolumeSnapshot{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: snapshotName(x)}}
	snapshot.Spec.Source.PersistentVolumeClaimName = new(claimName(y))
	m.log("  snapshot %s of %s: %v", snapshot.Name, claimName(y), m.create(view.Tenant, snapshot))
}

func snapshotName(i int) string { return []string{"s", "t"}[i%2] }

func restoreSnapshot(m *model, x, y int) {
	claim := newClaim(claimName(x), new("standard"))
	claim.Spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: new(snapshotv1.GroupName), Kind: "VolumeSnapshot", Name: snapshotName(y)}
	m.log("  claim %s from %s: %v", claim.Name, snapshotName(y), m.create(view.Tenant, claim))
	if snapshot := m.snapshotAt(view.Tenant, types.NamespacedName{Namespace: namespace, Name: snapshotName(y)}); snapshot != nil && x > 5 {
		m.delete(view.Tenant, snapshot)
	}
}

func deleteTenantSnapshot(m *model, x, _ int) {
	if snapshot, found := pick(m.snapshots(view.Tenant), x); found {
		m.delete(view.Tenant, snapshot)
	}
}

func changeContent(m *model, x, y int) {
	content, found := pick(m.contents(view.Tenant), x)
	switch {
	case !found:
	case y == 0:
		m.delete(view.Tenant, content)
	default:
		maps.DeleteFunc(m.backedUp, func(_, through types.UID) bool { return through == content.Spec.VolumeSnapshotRef.UID })
		edit(&m.api, view.Tenant, content, func(content *snapshotv1.VolumeSnapshotContent) {
			content.Spec.DeletionPolicy = []snapshotv1.DeletionPolicy{retainSnapshot, deleteSnapshot}[y%2]
		})
	}
}

func hostDeletesSnapshot(m *model, x, _ int) {
	if snapshot, found := pick(m.snapshots(view.Host), x); found {
		m.dismissed.Insert(snapshot.UID)
		if content := m.contentNamed(view.Host, translate.ContentName(snapshot.UID)); content != nil && m.env.Names.RecordOf(content) != nil && translate.OrderOn(snapshot) == nil {
			m.keptUntil[snapshot.UID] = time.Now().Add(hostKeepsFor)
		}
		m.delete(view.Host, snapshot)
	}
}

// checkSnapshotWrite holds a write to a host snapshot against the truth.
func (m *model) checkSnapshotWrite(w plan.Write) error {
	host := w.Object().(*snapshotv1.VolumeSnapshot)
	record := m.env.Names.RecordOf(host)
	snapshot := m.snapshotAt(view.Tenant, record.Key())
	switch {
	case w.Verb == plan.Create && host.Spec.Source.VolumeSnapshotContentName != nil:
		m.noteRecovered(m.snapshotAt(view.Host, client.ObjectKeyFromObject(host)))
		return nil
	case w.Verb == plan.Create && snapshot != nil && m.hadData.Has(snapshot.UID):
		return fmt.Errorf("snapshot %s was taken a second time", record.Name)
	case w.Verb != plan.Delete:
		return nil
	case !m.mayDestroy(host):
		return fmt.Errorf("host snapshot %s was deleted, though another control plane may own it", host.Name)
	case m.isExpired(host):
		m.expired.Insert(host.UID)
		m.dismissed.Insert(host.UID)
		return nil
	case snapshot == nil || snapshot.UID != record.UID || snapshot.DeletionTimestamp == nil:
		return fmt.Errorf("host snapshot %s was deleted unasked", host.Name)
	}
	if m.backedUp[host.UID] == snapshot.UID {
		return fmt.Errorf("host snapshot %s was deleted, though a backup had retained it", host.Name)
	}
	if content := m.contentNamed(view.Tenant, translate.ContentName(snapshot.UID)); content != nil && content.Spec.DeletionPolicy == retainSnapshot {
		return fmt.Errorf("host snapshot %s was deleted, though the tenant's content says Retain", host.Name)
	}
	m.expired.Insert(host.UID)
	m.dismissed.Insert(host.UID)
	return m.checkNoCopyWaits(snapshot)
}

func (m *model) checkSettledSnapshots() error {
	for _, snapshot := range m.snapshots(view.Tenant) {
		key := client.ObjectKeyFromObject(snapshot)
		host := m.snapshotAt(view.Host, m.env.Names.HostKey(key))
		readyOnHost := host != nil && isReady(host) && m.env.Names.RecordOf(host).UID == snapshot.UID
		if name := snapshot.Spec.Source.VolumeSnapshotContentName; name != nil {
			content := m.contentNamed(view.Tenant, *name)
			readyOnHost = content != nil && m.userOf(content) == snapshot && m.hostSnapshotOn(content) != nil && isReady(m.hostSnapshotOn(content))
		}
		if isReady(snapshot) != readyOnHost {
			return fmt.Errorf("snapshot %s says ready: %t, and the host's: %t", key.Name, isReady(snapshot), readyOnHost)
		}
		if verdict := m.planFor(view.Pair{Kind: snapshotKind, Key: key}).Verdict; verdict.OK() && (!readyOnHost || snapshot.DeletionTimestamp != nil) {
			return fmt.Errorf("snapshot %s waits in silence", key.Name)
		}
	}
	return nil
}

func isReady(snapshot *snapshotv1.VolumeSnapshot) bool {
	return snapshot.Status != nil && ptr.Deref(snapshot.Status.ReadyToUse, false)
}
