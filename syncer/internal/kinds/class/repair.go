package class

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Recover implements kind.Gathered.
func (in Input) Recover(view.View) kind.Step {
	var p plan.Plan
	switch {
	case in.Record == nil || in.Paired():
		return kind.Step{}
	case in.tenantMade:
		return kind.InTheWay(in.Private, in.Decide().Verdict)
	case in.Tenant != nil:
		p = p.Delete(view.Tenant, in.Tenant, "the virtual cluster's own StorageClass takes its name back")
	}
	return kind.Doing(p.Create(view.Tenant, in.Record.TenantClass(in.Private), "recover the StorageClass"), in.Private, "recreate the StorageClass")
}

// Prune implements kind.Gathered.
func (in Input) Prune(view.View) kind.Step {
	if in.Record == nil || in.Paired() || in.tenantMade && !kind.RefusesOrphan(in.Decide().Verdict) {
		return kind.Step{}
	}
	return kind.Doing(plan.Plan{}.Delete(view.Host, in.Private, "prune the StorageClass"), in.Private, "deletes the StorageClass; no disk is touched")
}

// ToVCluster implements kind.Gathered.
func (in Input) ToVCluster() (plan.Plan, client.Object) {
	if in.Record == nil {
		return plan.Plan{}, nil
	}
	if in.isOnlyRecorded() {
		return plan.Plan{}.Delete(view.Host, in.Private, "it provisions nothing, and vCluster makes its own"), in.Private
	}
	return kind.HandToVCluster(in.Env, in.Private, in.Private.DeepCopy(), *in.Record, in.Paired() && in.Tenant.DeletionTimestamp == nil), in.Private
}
