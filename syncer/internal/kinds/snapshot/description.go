package snapshot

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/crds"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The kinds of this package, and kubectl's name for the first.
const (
	Kind        view.Kind = "VolumeSnapshot"
	ContentKind view.Kind = "VolumeSnapshotContent"
	Short                 = "vs"
)

const setting = "sync.toHost.volumeSnapshots"

func switchIn(s config.Settings) (string, config.Mode) {
	return setting, kind.Mode(s.Sync.ToHost.VolumeSnapshots.Enabled)
}

// Description describes VolumeSnapshots.
func Description() *kind.Description {
	return &kind.Description{
		Object: &snapshotv1.VolumeSnapshot{}, List: &snapshotv1.VolumeSnapshotList{}, CRD: crds.Manifest("volumesnapshots"),
		Group: snapshotv1.GroupName, Resource: "volumesnapshots", Namespaced: true, Word: "snapshot", Short: Short, Rank: 2,
		Switch: switchIn, Writes: func(config.Settings) (bool, bool) { return true, true },
		WithClaims: true, HostPairs: kind.RecordedPair,
		Terms: func(_ *view.Env, side view.Side, obj client.Object) []string {
			if side == view.Host {
				return nil
			}
			return []string{translate.SnapshotSource(obj.(*snapshotv1.VolumeSnapshot)).String()}
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return Gather(v, key) },
		Waits:  func(obj client.Object) bool { return !IsReady(obj.(*snapshotv1.VolumeSnapshot)) },
	}
}

// Contents describes VolumeSnapshotContents. Without a right to them, the tenant is only shown less.
func Contents() *kind.Description {
	return &kind.Description{
		Object: &snapshotv1.VolumeSnapshotContent{}, List: &snapshotv1.VolumeSnapshotContentList{}, CRD: crds.Manifest("volumesnapshotcontents"),
		Group: snapshotv1.GroupName, Resource: "volumesnapshotcontents", Word: "content", Short: "vsc",
		Switch: switchIn, Writes: func(config.Settings) (bool, bool) { return true, false },
		Shortfalls: func(*view.Env) []kind.Shortfall { return nil },
		Trim: func(env *view.Env, obj client.Object) client.Object {
			if env.CanHoldClaims(obj.(*snapshotv1.VolumeSnapshotContent).Spec.VolumeSnapshotRef.Namespace) {
				return obj
			}
			return &snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: obj.GetName(), ResourceVersion: obj.GetResourceVersion()}}
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return gatherContent(v, key.Name) },
	}
}

// IsSynced reports whether we may take snapshots on the host.
func IsSynced(env *view.Env) bool {
	return env.Access[Kind].Make && env.Access[view.Claim].Read && env.Watches(view.Tenant, Kind) && env.Watches(view.Tenant, ContentKind)
}
