package snapshot

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// contentInput is everything that bears on one content in the tenant that is not an import.
type contentInput struct {
	kind.NoRecord
	Content *snapshotv1.VolumeSnapshotContent
	// Of is the snapshot that the content names.
	Of Input
}

func gatherContent(v view.View, content *snapshotv1.VolumeSnapshotContent) contentInput {
	in := contentInput{Content: content}
	if content != nil {
		in.Of = gatherPair(v, translate.Referent(&content.Spec.VolumeSnapshotRef).Key())
		if content.DeletionTimestamp != nil && in.isRetained() {
			in.Of.gatherEvidence(v)
		}
	}
	return in
}

// Subject implements kind.Gathered.
func (in contentInput) Subject() client.Object { return kind.OrNil(in.Content) }

// Sibling implements kind.Gathered.
func (in contentInput) Sibling() client.Object { return in.Of.Subject() }

// Decide removes a content of ours once neither side has its snapshot. The snapshot's own plan makes and changes it.
func (in contentInput) Decide() plan.Plan {
	switch {
	case in.Content == nil:
		return plan.Plan{}
	case IsSynced(in.Of.Env):
	case in.Content.DeletionTimestamp == nil || !plan.HasFinalizer(in.Content):
		return plan.Plan{}
	case in.hasSnapshot() && plan.HasFinalizer(in.Of.Snapshot):
		return plan.Say(Off(in.Of.Env))
	default:
		return plan.Confirmed().RemoveFinalizer(in.Content, "its snapshot has gone")
	}

	uid, deleted := in.Content.Spec.VolumeSnapshotRef.UID, in.Content.DeletionTimestamp != nil
	switch {
	case !in.isOurs():
		return in.refuse()
	case deleted && in.hasSnapshot() && in.Of.Paired() && !in.Of.Record.Outlived:
		// Our finalizer on the snapshot is no guide here: one from vCluster that is being deleted never gets it.
		return plan.Say(usedBy(in.Of.Snapshot))
	case deleted && in.isRetained() && plan.HasFinalizer(in.Content) && in.Of.askedBy(in.Content) == deletion:
		return in.Of.expire(in.Content)
	case deleted:
	case in.isRetained():
		return in.Of.noteRetained(plan.Plan{}, in.Content)
	case in.Of.Record != nil && in.Of.Record.UID == uid, in.Of.Paired() && uid == "":
		return plan.Say(in.Of.modeChangeObstacle(in.Content))
	case in.hasSnapshot() && (in.Of.Snapshot.DeletionTimestamp == nil || in.Of.Misnamed != nil):
		return plan.Plan{} // A lost snapshot keeps its content: a controller in the tenant would only make another.
	case translate.AgreedOn(in.Content) == nil && !plan.HasFinalizer(in.Content):
		return plan.Plan{} // A controller in the tenant made it, for a snapshot that has yet to reach the host.
	}
	// That controller puts on a finalizer which only a driver's sidecar takes off, and the tenant has none. Until the
	// content is being deleted it would put that back, and each time make our deletion conflict.
	if deleted {
		return letGo(plan.Confirmed(), in.Content, "let the content go")
	}
	return plan.Confirmed().RemoveFinalizer(in.Content, "let the content go").Delete(view.Tenant, in.Content, "the host no longer has the content's snapshot")
}

// isOurs reports whether the content shows a host snapshot, or once did.
func (in contentInput) isOurs() bool {
	return in.Content.Name == translate.ContentName(in.Content.Spec.VolumeSnapshotRef.UID) && in.Content.Spec.Source.SnapshotHandle == nil ||
		isInherited(in.Content) || in.Of.Paired() && in.Of.Content != nil && in.Of.Content.UID == in.Content.UID
}

// isRetained reports whether the content is what is left in the tenant of the very snapshot that the host retains.
func (in contentInput) isRetained() bool {
	status := in.Content.Status
	return in.Of.Record != nil && in.Of.Record.Outlived && in.Of.Record.UID == in.Content.Spec.VolumeSnapshotRef.UID &&
		status != nil && status.SnapshotHandle != nil && *status.SnapshotHandle == translate.SnapshotHandle(in.Of.Host)
}

// hasSnapshot reports whether the content's snapshot is still there, so that its deletion has yet to read the content's policy.
func (in contentInput) hasSnapshot() bool {
	return in.Of.Snapshot != nil && in.Of.Snapshot.UID == in.Content.Spec.VolumeSnapshotRef.UID
}

func (in contentInput) refuse() plan.Plan {
	switch {
	case in.Content.DeletionTimestamp == nil:
	case in.Content.Status == nil, slices.Contains(in.Content.Finalizers, vclusterFinalizer):
		return letGo(plan.Confirmed(), in.Content, "no driver serves the content, so none would let it go")
	case plan.HasFinalizer(in.Content):
		return plan.Plan{}.RemoveFinalizer(in.Content, "the finalizer was copied from a content of ours")
	}
	return plan.Say(notOurHandle())
}

func usedBy(snapshot *snapshotv1.VolumeSnapshot) plan.Verdict {
	return plan.Working.Because(plan.InUse, "The VolumeSnapshotContent is not deleted while its snapshot, %s, exists.", translate.IdentityOf(snapshot).Key()).Mend("Delete the snapshot.")
}

// notOurHandle gives a neighbour's handle, a driver's and one that never was the same answer.
func notOurHandle() plan.Verdict {
	return plan.Stuck.Because(plan.PolicyRefused, "The VolumeSnapshotContent's handle names no snapshot of this virtual cluster's on the host.").
		Mend("Use the status.snapshotHandle of a content that this virtual cluster was shown, while the host retains its snapshot: see `volbridge status`.")
}
