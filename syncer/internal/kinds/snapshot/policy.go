package snapshot

import (
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	retain   = snapshotv1.VolumeSnapshotContentRetain
	deletion = snapshotv1.VolumeSnapshotContentDelete
)

func asReclaimPolicy(policy snapshotv1.DeletionPolicy) corev1.PersistentVolumeReclaimPolicy {
	return corev1.PersistentVolumeReclaimPolicy(policy)
}

// hostPolicy is what the host does with the data when its snapshot is deleted: Delete, unless we know better.
func (in Input) hostPolicy() snapshotv1.DeletionPolicy {
	switch {
	case in.HostContent != nil:
		return ownPolicyOf(in.HostContent, in.Names.RecordOf(in.HostContent))
	case in.Custody != nil:
		return snapshotv1.DeletionPolicy(in.Custody.Policy)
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
	agreed := translate.AgreedOn(in.Content)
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
	if asked := in.askedBy(in.Content); asked != "" || !in.isPolicyPending() {
		return asked
	}
	return in.Record.PendingPolicy
}

// isPolicyPending reports whether the record holds a request that has yet to be served, and that still stands.
func (in Input) isPolicyPending() bool {
	switch pending := in.Record.PendingPolicy; {
	case !in.knowsHostContent(), pending == deletion && (in.PolicyForced || in.Content != nil && in.Content.Spec.DeletionPolicy == retain):
		return false
	case in.maySetPolicy() && !in.PolicyForced && in.HostContent.Spec.DeletionPolicy != pending:
		return true
	default:
		return in.policy() != pending
	}
}

// askedBy returns what an edit of a content that we show asks for, or "".
func (in Input) askedBy(content *snapshotv1.VolumeSnapshotContent) snapshotv1.DeletionPolicy {
	if content == nil {
		return ""
	}
	policy := asReclaimPolicy(content.Spec.DeletionPolicy)
	return snapshotv1.DeletionPolicy(translate.AgreedOn(content).Asks(policy, asReclaimPolicy(in.policy()), in.Record.Revision))
}

func (in Input) agreement() translate.Agreed {
	return translate.Agreed{Policy: asReclaimPolicy(in.policy()), Revision: in.Record.Revision}
}

// noteRetained brings the agreement on a retained snapshot's content up to date, so that a later Delete counts as a request.
func (in Input) noteRetained(p plan.Plan, content *snapshotv1.VolumeSnapshotContent) plan.Plan {
	if content == nil || content.Spec.DeletionPolicy != retain || content.DeletionTimestamp != nil {
		return p
	}
	noted := content.DeepCopy()
	in.agreement().Store(noted)
	in.Names.AddFinalizers(noted) // Release 4e89f2e left it with none.
	return p.Change(view.Tenant, content, noted, "note that the snapshot is retained")
}

// contentVanished also holds once a snapshot controller in the tenant has made the content anew, from its class.
// We mark a snapshot only after its content has our agreement.
func (in Input) contentVanished() bool {
	marked := in.Snapshot.Annotations[translate.BoundAnnotation] == string(in.Snapshot.UID)
	madeAnew := in.Content != nil && translate.AgreedOn(in.Content) == nil && marked
	// vCluster shows the name of the host's content, and need not have made one in the tenant.
	wasShown := marked || wasTaken(in.Snapshot) && boundName(in.Snapshot) != in.hostContentName()
	return (in.Content == nil || madeAnew) && wasShown && in.hostContentName() != "" && in.Host.DeletionTimestamp == nil
}

// mayPatchContent reports whether the host's content is there for us to change.
func (in Input) mayPatchContent() bool { return in.HostContent != nil && in.Access[ContentKind].Patch }

// maySetPolicy leaves out a content that the host controller holds. That goes by our record of the tenant's Retain.
func (in Input) maySetPolicy() bool {
	return in.mayPatchContent() && in.HostContent.Spec.DeletionPolicy == in.hostPolicy() && !translate.IsPinned(in.HostContent)
}

// mayDestroy reports whether deleting the host's snapshot can be made to delete the data.
func (in Input) mayDestroy() bool { return in.hostPolicy() == deletion || in.maySetPolicy() }

// forwardPolicy takes the tenant's request to the host's content where we may, and always to the record.
func (in Input) forwardPolicy() plan.Plan {
	asked := in.asked()
	if asked == "" || asked == deletion && !in.mayDestroy() {
		return plan.Plan{}
	}
	decision := in.decide(retain) // The policy alone deletes nothing.
	if asked == deletion && decision.Wait != disk.NoWait {
		return keeper.Waiting(decision, "snapshot", time.Now())
	}
	record := *in.Record
	// The request stays in the record until it is served: the write to the content may fail.
	if record.PendingPolicy != asked || record.Retain != (asked == retain) {
		record.Retain, record.PendingPolicy = asked == retain, asked
		record.Revision++
	}
	noted := in.WithRecord(in.Host, record)
	if asked == retain {
		in.withdrawOrder(noted)
	}
	p := plan.Confirmed().Change(view.Host, in.Host, noted, "note whether the virtual cluster wants the snapshot retained")
	if in.contentVanished() {
		p = p.Noting(plan.Stuck.Because(plan.KeptOnHost, "The snapshot's VolumeSnapshotContent was removed without the syncer seeing its deletionPolicy, so that is taken to be Retain.").
			Mend("If the data should go with the snapshot, set Delete on the new content, or use `volbridge prune`."))
	}
	return in.setHostPolicy(p, asked).Permitted(decision.Permit)
}

// setPolicy changes a host content's policy.
//
// The host's snapshot controller deletes a content by the policy in its cache, and never looks again: a deletion that
// overtakes Delete leaves the data on the storage for good. So Delete goes without the controller's finalizer, which it
// puts back once it has seen that version.
func setPolicy(content *snapshotv1.VolumeSnapshotContent, policy snapshotv1.DeletionPolicy) {
	if policy == deletion && content.Spec.DeletionPolicy != policy && content.DeletionTimestamp == nil {
		controllerutil.RemoveFinalizer(content, contentProtection)
	}
	content.Spec.DeletionPolicy = policy
}

// isSeenToDelete reports whether the host's snapshot controller would now delete the data with the snapshot.
func isSeenToDelete(content *snapshotv1.VolumeSnapshotContent) bool {
	return content.Spec.DeletionPolicy == deletion && (controllerutil.ContainsFinalizer(content, contentProtection) || content.DeletionTimestamp != nil)
}

// setHostPolicy sets a policy on the host's content, where we may.
func (in Input) setHostPolicy(p plan.Plan, policy snapshotv1.DeletionPolicy) plan.Plan {
	if !in.maySetPolicy() {
		return p
	}
	content := in.HostContent.DeepCopy()
	if in.PolicyForced {
		content.Spec.DeletionPolicy = policy
	} else {
		setPolicy(content, policy)
	}
	return p.Change(view.Host, in.HostContent, content, "the virtual cluster asked for "+string(policy))
}

func (in Input) hostHasSeenDelete() bool { return !in.maySetPolicy() || isSeenToDelete(in.HostContent) }
