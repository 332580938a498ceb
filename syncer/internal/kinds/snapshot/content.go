package snapshot

import (
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/marks"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// contentInput is everything that bears on one content in the tenant.
type contentInput struct {
	kind.NoRecord
	Content *snapshotv1.VolumeSnapshotContent
	// Of is the snapshot that the content names.
	Of Input
}

// gatherContent reads what Decide needs.
func gatherContent(v view.View, name string) contentInput {
	in := contentInput{Content: contentNamed(v, view.Tenant, name)}
	if in.Content != nil {
		in.Of = Gather(v, translate.Referent(&in.Content.Spec.VolumeSnapshotRef).Key())
	}
	return in
}

// Subject implements kind.Gathered.
func (in contentInput) Subject() client.Object { return kind.OrNil(in.Content) }

// Decide removes a content of ours once neither side has its snapshot. The snapshot's own plan makes
// and changes it. A content never reaches the host, and deleting one never deletes anything there.
func (in contentInput) Decide() plan.Plan {
	switch {
	case in.Content == nil:
		return plan.Plan{}
	case IsSynced(in.Of.Env):
	case in.Content.DeletionTimestamp == nil || !plan.HasFinalizer(in.Content):
		return plan.Plan{}
	case in.needed():
		return plan.Say(Off(in.Of.Env))
	default:
		return plan.Confirmed().RemoveFinalizer(in.Content, "its snapshot has gone")
	}

	uid, deleted := in.Content.Spec.VolumeSnapshotRef.UID, in.Content.DeletionTimestamp != nil
	switch {
	case in.Content.Name != translate.ContentName(uid) || in.Content.Spec.Source.SnapshotHandle != nil:
		if deleted && plan.HasFinalizer(in.Content) {
			return plan.Plan{}.RemoveFinalizer(in.Content, "the finalizer was copied from a content of ours")
		}
		return plan.Say(plan.Stuck.Because(plan.PolicyRefused, "A content that the tenant made is not synced: its handle could name anyone's snapshot on the host.").
			Mend("Take a snapshot of a claim, or bring an earlier one back with `volbridge recover`."))
	case deleted && in.needed() && in.Of.Paired() && !in.Of.Record.Kept:
		return plan.Say(plan.Working.Because(plan.InUse, "The content is not deleted while its snapshot, %s, exists.", in.Of.Key).Mend("Delete the snapshot."))
	case deleted:
	case in.Of.Record != nil && in.Of.Record.UID == uid:
		return plan.Plan{}
	case in.Of.Snapshot != nil && in.Of.Snapshot.UID == uid && (in.Of.Snapshot.DeletionTimestamp == nil || in.Of.Misnamed != nil):
		return plan.Plan{} // A lost snapshot keeps its content: a controller in the tenant would only make another.
	case marks.AgreedOn(in.Content) == nil && !plan.HasFinalizer(in.Content):
		return plan.Plan{} // A controller in the tenant made it, for a snapshot that has yet to reach the host.
	}
	// That controller puts on a finalizer which only a driver's sidecar takes off, and the tenant has none.
	free := in.Content.DeepCopy()
	free.Finalizers = slices.DeleteFunc(free.Finalizers, func(name string) bool {
		return name == translate.Finalizer || strings.HasPrefix(name, controllerFinalizers)
	})
	return plan.Confirmed().Change(view.Tenant, in.Content, free, "let the content go").
		Delete(view.Tenant, in.Content, "the host no longer has the content's snapshot")
}

// needed reports whether the content's snapshot is still there, so that its deletion has yet to read the content's policy.
func (in contentInput) needed() bool {
	return in.Of.Snapshot != nil && in.Of.Snapshot.UID == in.Content.Spec.VolumeSnapshotRef.UID && plan.HasFinalizer(in.Of.Snapshot)
}
