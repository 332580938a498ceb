package repair

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

func recoverSnapshot(in snapshot.Input) Step {
	switch {
	case in.Record == nil || in.Paired() || in.Host.DeletionTimestamp != nil:
		return Step{}
	case in.Snapshot != nil:
		return inTheWay(Step{Host: in.Host}, snapshot.Decide(in))
	case !in.TenantAPIs.Kinds.Has(world.Snapshot):
		return blocked(in.Host, "the tenant has no snapshot CRDs; start the syncer with sync.toHost.volumeSnapshots on, which installs them")
	}
	again := &snapshotv1.VolumeSnapshot{ObjectMeta: in.Record.TenantMeta(in.Host), Spec: *in.Record.Snapshot.DeepCopy()}
	again.Spec.VolumeSnapshotClassName = in.Host.Spec.VolumeSnapshotClassName // The default may have changed since.
	convert.MarkRecovered(again)
	return doing(unkeep(in.Env, in.Host, *in.Record).Create(world.Tenant, again, "recover the snapshot"), in.Host,
		"make the snapshot again, and its namespace if need be")
}

func pruneSnapshot(in snapshot.Input) Step {
	if in.Record == nil || in.Paired() || in.Snapshot != nil && in.Snapshot.DeletionTimestamp == nil && !refusesOrphan(snapshot.Decide(in).Verdict) {
		return Step{}
	}
	effect := "DESTROYS the snapshot's data: its content says Delete"
	switch {
	case in.HostContent == nil:
		effect = "DESTROYS the snapshot's data, unless it has a content that says Retain"
	case in.HostPolicy() == snapshotv1.VolumeSnapshotContentRetain:
		effect = "keeps the data: content " + in.HostContent.Name + " is retained, and left to the host's administrator"
	}
	return doing(plan.Plan{}.Delete(world.Host, in.Host, "prune the snapshot"), in.Host, effect)
}
