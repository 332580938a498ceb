package snapshot

import (
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/marks"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	retain   = snapshotv1.VolumeSnapshotContentRetain
	deletion = snapshotv1.VolumeSnapshotContentDelete

	// controllerFinalizers are those of a snapshot controller in the tenant, which waits for the content, and so for us.
	controllerFinalizers = "snapshot.storage.kubernetes.io/"
)

func asReclaimPolicy(policy snapshotv1.DeletionPolicy) corev1.PersistentVolumeReclaimPolicy {
	return corev1.PersistentVolumeReclaimPolicy(policy)
}

// hostPolicy is what the host does with the data when its snapshot is deleted: Delete, unless we know better.
func (in Input) hostPolicy() snapshotv1.DeletionPolicy {
	switch {
	case in.HostContent != nil:
		return in.HostContent.Spec.DeletionPolicy
	case in.wasSeenRetained():
		return retain
	case in.Class != nil:
		return in.Class.DeletionPolicy
	}
	return deletion
}

// wasSeenRetained reports whether the tenant's content has its Retain from a host content that we may no longer read.
func (in Input) wasSeenRetained() bool {
	if in.Content == nil || in.Record.Retain || in.Access[ContentKind].Read {
		return false
	}
	agreed := marks.AgreedOn(in.Content)
	return agreed != nil && agreed.Policy == asReclaimPolicy(retain) && agreed.Revision == in.Record.Revision
}

// policy is what deleting the tenant's snapshot does to the data, and so what the tenant is shown.
func (in Input) policy() snapshotv1.DeletionPolicy {
	if in.Record.Retain {
		return retain
	}
	return in.hostPolicy()
}

// asked returns the policy that the tenant has asked for and not yet got, by the same rule as for a volume.
func (in Input) asked() snapshotv1.DeletionPolicy {
	// A content that was removed by force may have taken a request with it.
	if in.contentVanished() && in.policy() != retain {
		return retain
	}
	if in.Content == nil {
		return ""
	}
	policy := asReclaimPolicy(in.Content.Spec.DeletionPolicy)
	return snapshotv1.DeletionPolicy(marks.AgreedOn(in.Content).Asks(policy, asReclaimPolicy(in.policy()), in.Record.Revision))
}

// contentVanished also holds once a snapshot controller in the tenant has made the content anew, from its class.
// We mark a snapshot only after its content has our agreement.
func (in Input) contentVanished() bool {
	madeAnew := in.Content != nil && marks.AgreedOn(in.Content) == nil && in.Snapshot.Annotations[marks.BoundAnnotation] == string(in.Snapshot.UID)
	return (in.Content == nil || madeAnew) && WasTaken(in.Snapshot) && in.hostContentName() != "" && in.Host.DeletionTimestamp == nil
}

// forwardPolicy takes the tenant's request to the host's content where we may, and always to the record.
func (in Input) forwardPolicy() plan.Plan {
	asked := in.asked()
	patchable := in.HostContent != nil && in.Access[ContentKind].Patch
	if asked == "" || asked == deletion && in.hostPolicy() == retain && !patchable {
		return plan.Plan{}
	}
	record := *in.Record
	record.Retain = asked == retain
	record.Revision++
	p := plan.Confirmed().Change(view.Host, in.Host, in.WithRecord(in.Host, record), "note whether the tenant wants the snapshot retained")
	if in.contentVanished() {
		p = p.Noting(plan.Stuck.Because(plan.KeptOnHost, "The snapshot's content was removed without the syncer seeing its deletionPolicy, so that is taken to be Retain.").
			Mend("If the data should go with the snapshot, set Delete on the new content, or use `volbridge prune`."))
	}
	if patchable {
		content := in.HostContent.DeepCopy()
		content.Spec.DeletionPolicy = asked
		p = p.Change(view.Host, in.HostContent, content, "the tenant asked for "+string(asked))
	}
	return p
}

// deletion is the only place that deletes a host snapshot, and all of it rests on an uncached read.
// One that is to be retained stays on the host as an orphan, so that recover can give it back.
func (in Input) deletion() plan.Plan {
	p := plan.Confirmed()
	others := slices.DeleteFunc(slices.Clone(in.Snapshot.Finalizers), func(name string) bool {
		return name == translate.Finalizer || strings.HasPrefix(name, controllerFinalizers)
	})
	switch {
	case !IsSynced(in.Env) && plan.HasFinalizer(in.Snapshot) && in.Serves(view.Host, Kind):
		return plan.Say(Off(in.Env))
	case !in.Paired():
		return p.RemoveFinalizer(in.Snapshot, "nothing on the host is its own")
	case in.Record.Kept:
		return p.RemoveFinalizer(in.Snapshot, "the host's snapshot stays, to retain the data").
			Noting(plan.Stuck.Because(plan.KeptOnHost, "The deletion policy is Retain, so host snapshot %s stays as an orphan.", in.Names.HostKey(in.Key)).
				Mend("Bring it back with `volbridge recover`, or delete it with `volbridge prune`."))
	case len(others) > 0:
		return p.Saying(plan.Working.Because(plan.InUse, "The snapshot is not deleted until these finalizers have gone: %s.", strings.Join(others, ", ")).
			Mend("Look at the controllers that own them."))
	}
	if first := in.forwardPolicy(); first.HasWrites() {
		return first
	}
	sawRetain := in.Content != nil && in.Content.Spec.DeletionPolicy == retain
	if (sawRetain || in.policy() == retain) && in.hostContentName() != "" && in.Host.DeletionTimestamp == nil {
		record := *in.Record
		record.Kept, record.Retain = true, true
		return p.Change(view.Host, in.Host, in.WithRecord(in.Host, record), "keep the snapshot as an orphan, to retain the data")
	}
	return p.Delete(view.Host, in.Host, "the tenant deleted its snapshot").
		Saying(plan.Working.Because(plan.HostTerminating, "Host snapshot %s is being deleted, and waits for its finalizers %v.", in.Names.HostKey(in.Key), in.Host.Finalizers).
			Mend("A claim may still be restoring from it. If this lasts, ask the host's administrator."))
}
