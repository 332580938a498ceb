package snapshot

import (
	"cmp"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// follow keeps a pair in step. The content comes first: backup tools read it as soon as the snapshot names it.
func (in Input) follow() plan.Plan {
	for _, first := range []func() plan.Plan{in.inheritContent, in.forwardPolicy, in.followModeChange} {
		if p := first(); p.HasWrites() || !p.Verdict.OK() {
			return p
		}
	}
	var p plan.Plan
	snapshot, status := in.Snapshot.DeepCopy(), in.status()
	in.Names.AddFinalizers(snapshot)
	if in.hostContentName() != "" {
		if !in.knowsHostContent() && in.Content == nil {
			return plan.Say(in.verdict(in.Content)) // Its policy is not known until the host's content has been seen.
		}
		p = in.showContent(status)
		markTaken(snapshot)
	}
	shown := snapshot.DeepCopy()
	shown.Status = status
	return p.Saying(in.verdict(in.Content)).
		Change(view.Tenant, in.Snapshot, snapshot, "note that the snapshot has been taken").
		ChangeStatus(snapshot, shown, "follow the host snapshot's status").
		Change(view.Host, in.Host, in.followed(), "follow the virtual cluster's snapshot")
}

// inheritContent makes a content that vCluster left ours.
func (in Input) inheritContent() plan.Plan {
	if in.Content == nil || in.Content.Name == translate.ContentName(in.Snapshot.UID) || isInherited(in.Content) {
		return plan.Plan{}
	}
	content := in.Content.DeepCopy()
	content.Spec.VolumeSnapshotRef.UID = in.Snapshot.UID
	markInherited(content)
	in.Names.AddFinalizers(content)
	return plan.Plan{}.Change(view.Tenant, in.Content, content, "take over vCluster's content")
}

// status returns the host's status in the tenant's terms. Until the host has one, the tenant's stands.
func (in Input) status() *snapshotv1.VolumeSnapshotStatus {
	if in.Host.Status == nil || in.awaitsKeptData() {
		return in.Snapshot.Status
	}
	status := in.Host.Status.DeepCopy()
	status.VolumeGroupSnapshotName, status.BoundVolumeSnapshotContentName = nil, nil
	if in.Content != nil {
		status.BoundVolumeSnapshotContentName = &in.Content.Name
	} else if in.hostContentName() != "" {
		status.BoundVolumeSnapshotContentName = new(translate.ContentName(in.Snapshot.UID))
	}
	if status.Error != nil {
		status.Error.Message = new(in.InTenantNames(ptr.Deref(status.Error.Message, "")))
	}
	return in.withOwnError(status)
}

// withOwnError keeps the error that a controller in the tenant puts on a ready snapshot for as long as its class is
// missing. That controller would only put it back. Any other error goes when the host's does.
func (in Input) withOwnError(status *snapshotv1.VolumeSnapshotStatus) *snapshotv1.VolumeSnapshotStatus {
	if status.Error != nil || !IsReady(in.Snapshot) || !in.LacksClass {
		return status
	}
	if own := in.Snapshot.Status.Error; strings.Contains(ptr.Deref(own.Message, ""), "snapshot class") {
		status.Error = own
	}
	return status
}

func (in Input) showContent(status *snapshotv1.VolumeSnapshotStatus) plan.Plan {
	var p plan.Plan
	content := in.Content.DeepCopy()
	if content == nil {
		content = in.newContent()
		content.Spec.VolumeSnapshotClassName = cmp.Or(in.Snapshot.Spec.VolumeSnapshotClassName, in.hostClassName())
	}
	content.Spec.DeletionPolicy = in.policy()
	in.agreement().Store(content)
	translate.Shield(content)
	// A content can carry a request, which must be read before it goes.
	in.Names.AddFinalizers(content)
	if in.Content == nil {
		p = p.Create(view.Tenant, content, "show the host's content")
	} else {
		p = p.Change(view.Tenant, in.Content, content, "follow the host's content")
	}
	if in.asked() == deletion {
		p = p.Noting(plan.Stuck.Because(plan.EditReverted, "The host's VolumeSnapshotContent says Retain, and the syncer may not change it, so Delete was not applied.").
			Mend("Ask the host's administrator, or grant the syncer patch on volumesnapshotcontents."))
	}
	shown := content.DeepCopy()
	shown.Status = translate.ContentStatus(in.Host, status)
	return p.ChangeStatus(content, shown, "follow the host content's status")
}

func (in Input) newContent() *snapshotv1.VolumeSnapshotContent {
	switch {
	case in.HostContent != nil:
		content := translate.NewContent(in.Snapshot, in.Host, in.HostContent.Spec.Driver)
		content.Spec.SourceVolumeMode = in.HostContent.Spec.SourceVolumeMode
		return content
	case in.Class != nil:
		return translate.NewContent(in.Snapshot, in.Host, in.Class.Driver)
	}
	return translate.NewContent(in.Snapshot, in.Host, "")
}

// verdict says what keeps the host's snapshot from being ready, as the tenant's content, which may be nil, shows it.
func (in Input) verdict(content *snapshotv1.VolumeSnapshotContent) plan.Verdict {
	switch status := in.hostStatus(); {
	case in.Host.DeletionTimestamp != nil:
		return plan.Working.Because(plan.HostTerminating, "Host snapshot %s is being deleted on the host.", in.Names.HostKey(in.Key)).
			Mend("Ask the host's administrator.")
	case in.awaitsKeptData():
		return keeper.AwaitingHost("give the snapshot its kept data")
	case status.Error != nil:
		words := strings.TrimSuffix(in.InTenantNames(ptr.Deref(status.Error.Message, "")), ".")
		return plan.Stuck.Because(plan.SnapshotFailed, "The host cluster failed to take the snapshot: %s.", words).
			Mend("The host cluster tries again. If this lasts, ask its administrator, or delete the snapshot.")
	case !IsReady(in.Host) || content == nil:
		return plan.Working.Because(plan.Provisioning, "The host cluster has not finished taking the snapshot.").
			Mend("If this lasts, ask the host's administrator whether its snapshot controller and the driver's snapshotter run.")
	}
	return plan.Verdict{}
}
