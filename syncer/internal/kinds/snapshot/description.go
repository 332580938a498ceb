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
		Terms: func(env *view.Env, side view.Side, obj client.Object) []string {
			switch snapshot := obj.(*snapshotv1.VolumeSnapshot); {
			case side == view.Tenant:
				return []string{translate.SnapshotSource(snapshot).String()}
			case env.Names.RecordOf(snapshot) != nil:
				return []string{translate.SnapshotHandle(snapshot)}
			}
			return nil
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered {
			in := gatherPair(v, key)
			if in.isImport() {
				return gatherImport(v, in).withRestores(v)
			}
			in.gatherForDecide(v)
			return in
		},
		Waits: func(obj client.Object) bool { return !IsReady(obj.(*snapshotv1.VolumeSnapshot)) },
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
			if env.IsClaimNamespace(obj.(*snapshotv1.VolumeSnapshotContent).Spec.VolumeSnapshotRef.Namespace) {
				return obj
			}
			return &snapshotv1.VolumeSnapshotContent{ObjectMeta: metav1.ObjectMeta{Name: obj.GetName(), ResourceVersion: obj.GetResourceVersion()}}
		},
		Terms: func(env *view.Env, side view.Side, obj client.Object) []string {
			if handle := translate.ImportedHandle(obj.(*snapshotv1.VolumeSnapshotContent)); side == view.Tenant && handle != "" {
				return []string{handle}
			}
			if record := env.Names.RecordOf(obj); side == view.Host && record != nil {
				return []string{heldTerm(record.Key())}
			}
			return nil
		},
		HostPairs: func(v view.View, host client.Object) []view.Pair {
			if record := v.Names.RecordOf(host); record != nil {
				return []view.Pair{{Kind: Kind, Key: record.Key()}}
			}
			return nil
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered {
			content := contentNamed(v, view.Tenant, key.Name)
			if content != nil && translate.ImportedHandle(content) != "" {
				return gatherImportedContent(v, content)
			}
			return gatherContent(v, content)
		},
	}
}

// IsSynced reports whether we may take snapshots on the host.
func IsSynced(env *view.Env) bool {
	return env.Access[Kind].Make && env.Access[view.Claim].Read && env.Watches(view.Tenant, Kind) && env.Watches(view.Tenant, ContentKind)
}
