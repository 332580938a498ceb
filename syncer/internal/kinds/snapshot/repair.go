package snapshot

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Recover implements kind.Gathered.
func (in Input) Recover(view.View) kind.Step {
	switch {
	case in.Loss != nil:
		return in.recoverLoss()
	case in.Record == nil || in.Paired() || in.Host.DeletionTimestamp != nil:
		return kind.Step{}
	case in.Snapshot != nil:
		return kind.InTheWay(in.Host, in.Decide().Verdict)
	}
	return in.recoverOrphan()
}

func (in Input) recoverOrphan() kind.Step {
	if !in.Serves(view.Tenant, Kind) {
		return kind.Blocked(in.Host, "the virtual cluster has no snapshot CRDs; start the syncer with sync.toHost.volumeSnapshots on, which installs them")
	}
	again := in.Record.TenantSnapshot(in.Host)
	again.Spec.VolumeSnapshotClassName = in.hostClassName() // The default may have changed, and the tenant's own class gone.
	markRecovered(again)
	return kind.Doing(kind.AllowAdoption(in.Env, in.Host, *in.Record).Create(view.Tenant, again, "recover the snapshot"), in.Host,
		"recreate the snapshot, and its namespace if need be")
}

// Prune implements kind.Gathered.
func (in Input) Prune(v view.View) kind.Step {
	if in.Record == nil || in.Paired() || in.Snapshot != nil && in.Snapshot.DeletionTimestamp == nil && !kind.RefusesOrphan(in.Decide().Verdict) {
		return kind.Step{}
	}
	in.gatherEvidence(v)
	decision := in.decide(deletion)
	step := kind.Doing(in.deleteHost(decision, "prune the snapshot"), in.Host, "DESTROYS the snapshot's data: its content says Delete")
	step.Retained = in.isRetained() || in.isRetainNoted()
	switch {
	case len(step.Writes) == 0:
	case decision.Wait != disk.NoWait:
		step.Writes, step.Blocked, step.Effect = nil, true, keeper.Obstacle(decision)
	case in.HostContent == nil:
		step.Effect = "DESTROYS the snapshot's data, unless it has a content that says Retain"
	case in.Record.Outlived && in.mayDestroy():
		p := in.destroy("prune the snapshot")
		if step.Writes, step.Effect = p.Writes, "DESTROYS the snapshot's data, which was retained: a backup may need it"; !in.hostHasSeenDelete() {
			step.Awaits = p.Verdict.Text()
		}
	case in.hostPolicy() == retain:
		step.Effect = "keeps the data: content " + in.HostContent.Name + " is retained, and left to the host's administrator"
	}
	return step
}

// isRetainNoted reports whether only our record knows that the tenant wants the data retained.
func (in Input) isRetainNoted() bool { return in.Record.Retain && in.hostPolicy() != retain }

// BeforeLeaving implements kind.Gathered. A Retain must not be left where only the syncer would see it.
func (in Input) BeforeLeaving(v view.View, _ bool) plan.Plan {
	switch {
	case in.Record == nil || v.Ownership().Lost:
	case in.Paired() && in.asked() == retain:
		return in.forwardPolicy()
	case in.isRetainNoted() && !in.PolicyForced && in.Host.DeletionTimestamp == nil:
		return in.setHostPolicy(plan.Plan{}, retain)
	}
	return plan.Plan{}
}

// ToVCluster implements kind.Gathered. The tenant's content keeps its shield, or vCluster would export it.
func (in Input) ToVCluster() (plan.Plan, client.Object) {
	if in.Record == nil {
		return plan.Plan{}, nil
	}
	p := kind.HandToVCluster(in.Env, in.Host, in.Host.DeepCopy(), *in.Record, in.Paired() && in.Snapshot.DeletionTimestamp == nil)
	if in.Paired() && in.isRetainNoted() && !in.mayPatchContent() && p.HasWrites() {
		p.Writes[0].Why += "; NOTE: vCluster will not honour the Retain that volbridge could not set, so set it on host content " + in.hostContentName()
	}
	return p, in.Host
}
