package snapshot

import (
	groupv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const groupKind view.Kind = "VolumeGroupSnapshot"

// Groups describes VolumeGroupSnapshots, which are only told that nothing takes them.
func Groups() *kind.Description {
	return &kind.Description{
		Object: &groupv1.VolumeGroupSnapshot{}, List: &groupv1.VolumeGroupSnapshotList{},
		Group: groupv1.GroupName, Resource: "volumegroupsnapshots", Namespaced: true, Beta: true, Word: "groupsnapshot", Short: "vgs",
		Switch: switchIn, Sides: kind.TenantOnly, Shortfalls: func(*view.Env) []kind.Shortfall { return nil },
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered {
			return group{Group: view.Get[*groupv1.VolumeGroupSnapshot](v, view.Tenant, groupKind, key)}
		},
	}
}

type group struct {
	kind.NoRecord
	Group *groupv1.VolumeGroupSnapshot
}

// Subject implements kind.Gathered.
func (in group) Subject() client.Object { return kind.OrNil(in.Group) }

// Decide implements kind.Gathered. One that is ready was taken by a driver inside the tenant.
func (in group) Decide() plan.Plan {
	if g := in.Group; g == nil || g.DeletionTimestamp != nil || g.Status != nil && ptr.Deref(g.Status.ReadyToUse, false) {
		return plan.Plan{}
	}
	return plan.Say(plan.Stuck.Because(plan.NotSupported, "VolumeGroupSnapshots are not synced to the host, so this one is never taken.").
		Mend("Delete it, and create a VolumeSnapshot of each PVC. Pause the application meanwhile if they must be of one moment."))
}
