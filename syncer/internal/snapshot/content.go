package snapshot

import (
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// ContentInput is everything that bears on one content in the tenant.
type ContentInput struct {
	Content *snapshotv1.VolumeSnapshotContent
	// Of is the snapshot that the content names.
	Of Input
}

// GatherContent reads what DecideContent needs.
func GatherContent(v world.View, name string) ContentInput {
	in := ContentInput{Content: v.Content(world.Tenant, name)}
	if in.Content != nil {
		in.Of = Gather(v, convert.Referent(&in.Content.Spec.VolumeSnapshotRef).Key())
	}
	return in
}

// DecideContent removes a content of ours once neither side has its snapshot. The snapshot's own plan makes
// and changes it. A content never reaches the host, and deleting one never deletes anything there.
func DecideContent(in ContentInput) plan.Plan {
	if in.Content == nil || !in.Of.SyncsSnapshots() {
		return plan.Plan{}
	}
	uid := in.Content.Spec.VolumeSnapshotRef.UID
	switch {
	case in.Content.Name != convert.ContentName(uid) || in.Content.Spec.Source.SnapshotHandle != nil:
		return plan.Say(plan.Stuck.Because(plan.PolicyRefused, "A content that the tenant made is not synced: its handle could name anyone's snapshot on the host.").
			Mend("Take a snapshot of a claim, or bring an earlier one back with `volbridge recover`."))
	case in.Of.Record != nil && in.Of.Record.UID == uid && (in.Of.Snapshot != nil || in.Content.DeletionTimestamp == nil):
		return plan.Plan{}
	case in.Of.Snapshot != nil && in.Of.Snapshot.UID == uid && in.Of.Snapshot.DeletionTimestamp == nil && in.Content.DeletionTimestamp == nil:
		return plan.Plan{} // A lost snapshot keeps its content: a controller in the tenant would only make another.
	case convert.AgreedOn(in.Content) == nil && in.Content.DeletionTimestamp == nil:
		return plan.Plan{} // A controller in the tenant made it, for a snapshot that has yet to reach the host.
	}
	// That controller puts on a finalizer which only a driver's sidecar takes off, and the tenant has none.
	free := in.Content.DeepCopy()
	free.Finalizers = slices.DeleteFunc(free.Finalizers, func(name string) bool { return strings.HasPrefix(name, controllerFinalizers) })
	return plan.Confirmed().Change(world.Tenant, in.Content, free, "let the content go").
		Delete(world.Tenant, in.Content, "the host no longer has the content's snapshot")
}
