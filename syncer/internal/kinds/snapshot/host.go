package snapshot

import (
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The host controller holds a content as it does a volume. It says Retain until its snapshot has gone, and is then
// deleted with its data at once if that was ordered, and otherwise after the time for an undelete.

// HostKinds describes snapshots and contents for the host controller. It does without them on a host that has none.
func HostKinds() kind.Table {
	whereServed := func(config.Settings) (string, config.Mode) { return "", config.ModeAuto }
	patches := func(config.Settings) (bool, bool) { return true, false }
	return kind.Table{{
		Object: &snapshotv1.VolumeSnapshotContent{}, List: &snapshotv1.VolumeSnapshotContentList{},
		Group: snapshotv1.GroupName, Resource: "volumesnapshotcontents", Word: "content", Short: "vsc", Rank: 4,
		Switch: whereServed, Sides: kind.HostIndexOnly, Writes: patches, HostPairs: kind.LabelledPair,
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return gatherHostContent(v, key.Name) },
	}, {
		Object: &snapshotv1.VolumeSnapshot{}, List: &snapshotv1.VolumeSnapshotList{},
		Group: snapshotv1.GroupName, Resource: "volumesnapshots", Namespaced: true, Word: "snapshot", Short: Short, Rank: 3,
		Switch: whereServed, Sides: kind.HostIndexOnly, Writes: patches, HostPairs: kind.LabelledPair,
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return gatherHostSnapshot(v, key) },
	}}
}

// held is a host content, with its record if it has one. Absent objects are nil.
type held struct {
	kind.HostOnly
	*view.Env
	Content *snapshotv1.VolumeSnapshotContent
	Record  *translate.Record
	Fresh   bool
	Now     time.Time
}

// ownPolicyOf returns what a content would say if it were not held. record may be nil.
func ownPolicyOf(content *snapshotv1.VolumeSnapshotContent, record *translate.Record) snapshotv1.DeletionPolicy {
	switch {
	case record != nil && translate.IsPinned(content):
		return retain
	case record != nil && record.Held:
		return deletion
	}
	return content.Spec.DeletionPolicy
}

func (h held) ownPolicy() snapshotv1.DeletionPolicy { return ownPolicyOf(h.Content, h.Record) }

// permit is that for data which has been given up under a policy. Nothing but its snapshot ever needs it on the host.
func (h held) permit(policy snapshotv1.DeletionPolicy, more ...metav1.Object) disk.Permit {
	f := disk.Facts{HasData: true, Asked: true, Policy: asReclaimPolicy(policy), Searched: true, Fresh: h.Fresh}
	if h.Content != nil {
		f.Add(h.Content)
	}
	for _, obj := range more {
		f.Add(obj)
	}
	return disk.Decide(f).Permit
}

// write adds the write that leaves the content at Retain, with a record or, given nil, with none.
func (h held) write(p plan.Plan, record *translate.Record, why string) plan.Plan {
	content := h.Content.DeepCopy()
	if content.Spec.DeletionPolicy = retain; record == nil {
		translate.Forget(content)
	} else {
		h.Names.Store(content, *record)
	}
	return p.Change(view.Host, h.Content, content, why)
}

// hostSnapshot is a host snapshot of some tenant's, with its content.
type hostSnapshot struct {
	held
	Snapshot       *snapshotv1.VolumeSnapshot
	SnapshotRecord *translate.Record
}

func gatherHostSnapshot(v view.View, key types.NamespacedName) (in hostSnapshot) {
	if in.Snapshot = snapshotAt(v, view.Host, key); in.Snapshot == nil {
		return in
	}
	v, in.SnapshotRecord = v.OfOwner(in.Snapshot)
	in.Env, in.Fresh, in.Now = v.Env, v.IsLive(), time.Now()
	// Only the content's own reference counts: a tenant's syncer can write the snapshot's.
	content := contentNamed(v, view.Host, boundName(in.Snapshot))
	if content != nil && translate.Referent(&content.Spec.VolumeSnapshotRef) == translate.IdentityOf(in.Snapshot) && content.DeletionTimestamp == nil {
		in.Content, in.Record = content, v.Names.RecordOf(content)
	}
	return in
}

// Decide implements kind.Gathered.
func (in hostSnapshot) Decide() plan.Plan {
	switch {
	case in.SnapshotRecord == nil || in.Snapshot.DeletionTimestamp != nil:
		return plan.Plan{}
	case in.SnapshotRecord.FromVCluster:
		return in.endCustody()
	case translate.OrderOn(in.Snapshot) != nil:
		return in.obey()
	case in.Content == nil || !IsReady(in.Snapshot) || in.Content.Status == nil || in.Content.Status.SnapshotHandle == nil:
		return plan.Plan{}
	}
	// The snapshot is marked first, for the same reason as a claim is.
	p := keeper.Mark(plan.Plan{}, in.Snapshot, &translate.Custody{Policy: asReclaimPolicy(in.ownPolicy()), KeepFor: metav1.Duration{Duration: in.KeepFor}})
	return in.write(p, in.contentRecord(), "hold the snapshot, so that only its owner can delete it")
}

func (in hostSnapshot) contentRecord() *translate.Record {
	record := in.SnapshotRecord.ForContent(in.Snapshot)
	record.Held = in.ownPolicy() == deletion
	return &record
}

func (in hostSnapshot) obey() plan.Plan {
	var p plan.Plan
	switch order := translate.OrderOn(in.Snapshot); {
	case in.Content == nil:
	case order.Data == translate.DeleteData && in.ownPolicy() == deletion:
		record := in.contentRecord()
		if record.Retain, record.Discarded = false, in.Now.UTC().Truncate(time.Second); in.Record != nil && !in.Record.Discarded.IsZero() {
			record.Discarded = in.Record.Discarded
		}
		p = in.write(p, record, "note that the snapshot's owner has given it up")
	default:
		p = in.write(p, nil, "leave the retained content to the host's administrator")
	}
	return p.Delete(view.Host, in.Snapshot, "delete the snapshot, as its virtual cluster has asked").Permitted(in.permit(retain, in.Snapshot))
}

// BeforeLeaving implements kind.Gathered.
func (in hostSnapshot) BeforeLeaving(view.View, bool) plan.Plan {
	if in.SnapshotRecord == nil || in.Snapshot.DeletionTimestamp != nil {
		return plan.Plan{}
	}
	return in.endCustody()
}

// endCustody gives the content its own policy back. Until the snapshot controller has seen that, the mark stays, and so
// no one deletes the snapshot. An order is then carried out as a syncer would: the data goes by that policy.
func (in hostSnapshot) endCustody() plan.Plan {
	order := translate.OrderOn(in.Snapshot)
	isOrdered := order != nil && order.Data == translate.DeleteData && !in.SnapshotRecord.FromVCluster
	switch {
	case in.Record != nil:
		policy := in.ownPolicy()
		if !isOrdered && (in.Record.Retain || in.SnapshotRecord.Retain) {
			policy = retain
		}
		content := in.Content.DeepCopy()
		translate.Forget(content)
		setPolicy(content, policy)
		return plan.Plan{Recheck: true}.Change(view.Host, in.Content, content, "give the content its own policy, "+string(policy)+", back").Permitted(in.permit(retain))
	case translate.CustodyOf(in.Snapshot) != nil && in.Content != nil && in.Content.Spec.DeletionPolicy == deletion && !isSeenToDelete(in.Content):
		return plan.Say(plan.Working.Because(plan.Syncing, "wait for the host's snapshot controller to see that the content says Delete"))
	case isOrdered:
		return plan.Plan{}.Delete(view.Host, in.Snapshot, "delete the snapshot, as its virtual cluster has asked").Permitted(in.permit(retain, in.Snapshot))
	}
	return keeper.Mark(plan.Plan{}, in.Snapshot, nil)
}

// hostContent is a held content whose snapshot has gone, or else is empty.
type hostContent struct {
	held
	// Asker is the host snapshot that asks for the data, and IsSucceeded says that it has its own content.
	Asker       *snapshotv1.VolumeSnapshot
	IsSucceeded bool
}

func gatherHostContent(v view.View, name string) (in hostContent) {
	content := contentNamed(v, view.Host, name)
	if content == nil || content.DeletionTimestamp != nil {
		return in
	}
	v, record := v.OfOwner(content)
	ref := translate.Referent(&content.Spec.VolumeSnapshotRef)
	namesake := snapshotAt(v, view.Host, ref.Key())
	if record == nil || namesake != nil && namesake.UID == ref.UID {
		return in
	}
	in.held = held{Env: v.Env, Content: content, Record: record, Fresh: v.IsLive(), Now: time.Now()}
	in.IsSucceeded = contentNamed(v, view.Host, translate.SuccessorName(content)) != nil
	if namesake != nil && namesake.DeletionTimestamp == nil && sourceContentName(namesake) == translate.SuccessorName(content) && isRecoverable(content, record) {
		in.Asker = namesake
	}
	return in
}

// isRecoverable reports whether a held content has data that a new snapshot may be given, once its own has gone.
func isRecoverable(content *snapshotv1.VolumeSnapshotContent, record *translate.Record) bool {
	return record.Discarded.IsZero() && content.DeletionTimestamp == nil && content.Spec.DeletionPolicy == retain &&
		content.Status != nil && content.Status.SnapshotHandle != nil
}

// Decide implements kind.Gathered.
func (in hostContent) Decide() plan.Plan {
	switch {
	case in.Content == nil:
		return plan.Plan{}
	case in.IsSucceeded:
		return in.remove(retain, "another content has the data now")
	case in.Asker != nil:
		next, record := translate.Successor(in.Content, in.Asker), *in.Record
		record.Deleted = nil
		in.Names.Store(next, record)
		return plan.Confirmed().Create(view.Host, next, "give the kept data to the snapshot that recovers it")
	case !in.Record.Discarded.IsZero() && in.ownPolicy() == deletion:
		return in.remove(deletion, "the snapshot's owner has given it up")
	}
	policy, record := in.ownPolicy(), *in.Record
	if record.Retain {
		policy = retain
	}
	if record.Deleted == nil {
		record.Deleted = &translate.DeletedClaim{Unasked: true, Unstarted: true}
	}
	record.Deleted = keeper.Keeper{IsHost: true, KeepFor: in.KeepFor, Now: in.Now}.Clock(record.Deleted, asReclaimPolicy(policy))
	if until := record.Deleted.Until; until.IsZero() || in.Now.Before(until) {
		p := in.write(plan.Plan{Due: until}, &record, "keep the snapshot's data, since no one asked for it to go")
		p.Confirm = p.HasWrites()
		return p
	}
	return in.remove(deletion, "the time for an undelete is over")
}

// remove deletes the content under a policy. The driver's sidecar acts on the annotation, and needs the finalizer to see it in time.
func (in hostContent) remove(policy snapshotv1.DeletionPolicy, why string) plan.Plan {
	content := in.Content.DeepCopy()
	content.Spec.DeletionPolicy = policy
	metav1.SetMetaDataAnnotation(&content.ObjectMeta, beingDeleted, "yes")
	if policy == deletion {
		controllerutil.AddFinalizer(content, contentProtection)
	}
	return plan.Plan{}.Change(view.Host, in.Content, content, why).Delete(view.Host, in.Content, why).Permitted(in.permit(policy))
}

// BeforeLeaving implements kind.Gathered. Data that is kept stays.
func (in hostContent) BeforeLeaving(view.View, bool) plan.Plan {
	p := in.Decide()
	p.Recheck = p.HasWrites()
	return p
}
