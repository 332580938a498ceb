package volume

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Volumes describes PersistentVolumes.
func Volumes() *kind.Description {
	return &kind.Description{
		Object: &corev1.PersistentVolume{}, List: &corev1.PersistentVolumeList{},
		Resource: "persistentvolumes", Word: "volume", Short: "pv", Rank: 3,
		// With the setting off, a patch still sets Retain, and marks a retained volume as the tenant's.
		Writes:     func(s config.Settings) (bool, bool) { return true, s.Sync.ToHost.PersistentVolumes.Enabled },
		Shortfalls: volumeShortfalls, Trim: trim, Terms: volumeTerms, HostPairs: volumeHostPairs,
		FollowsOwn: (*view.Env).FollowsOwnVolumes, IsMany: true, Kept: keptClaims,
		WithStatus: func(obj, from client.Object) client.Object {
			volume := obj.(*corev1.PersistentVolume).DeepCopy()
			from.(*corev1.PersistentVolume).Status.DeepCopyInto(&volume.Status)
			return volume
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered {
			in := gatherVolume(v, key.Name)
			in.gatherContest(v)
			in.gatherKeeping(v)
			return in
		},
		NamespaceOf: func(obj client.Object) string {
			return translate.Referent(obj.(*corev1.PersistentVolume).Spec.ClaimRef).Namespace
		},
	}
}

func volumeShortfalls(env *view.Env) []kind.Shortfall {
	found := syncShortfalls(env)
	switch access := env.Access[view.Volume]; {
	case env.Settings.Policy.KeepDeleted.ByHost && !access.Read:
		found = append(found, kind.Shortfall{Effect: "the virtual cluster is not told which disks are kept", Setting: "policy.keepDeleted.byHost", Verbs: kind.ReadVerbs, Outright: true})
	case env.KeepFor > 0 && !env.Settings.Policy.KeepDeleted.ByHost && !access.Patch:
		found = append(found, kind.Shortfall{
			Effect: "a deleted PVC cannot be undeleted, and its disk is kept as an orphan, unless the host controller runs", Setting: "policy.keepDeleted.for", Verbs: kind.ReadVerbs + ", patch", Outright: true,
		})
	}
	return found
}

func syncShortfalls(env *view.Env) []kind.Shortfall {
	switch enabled := env.Settings.Sync.ToHost.PersistentVolumes.Enabled; {
	case enabled && !env.SyncsVolumes():
		return []kind.Shortfall{{Effect: "the virtual cluster cannot create PVs", Setting: "sync.toHost.persistentVolumes", Verbs: kind.ManageVerbs, Outright: true}}
	case !enabled && !env.Access[view.Volume].Read:
		return []kind.Shortfall{{Effect: "the virtual cluster is shown stand-in PVs", Setting: "sync.toHost.persistentVolumeClaims", Verbs: kind.ReadVerbs}}
	}
	return nil
}

// trim keeps enough of a neighbour's volume to know that it is not ours, which disk it holds, and whether it would be ours
// under another host namespace.
func trim(env *view.Env, obj client.Object) client.Object {
	volume := obj.(*corev1.PersistentVolume)
	ref := volume.Spec.ClaimRef
	if ref == nil || env.IsClaimNamespace(ref.Namespace) || env.Names.RecordOf(volume) != nil {
		return volume
	}
	digest := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: volume.Name, UID: volume.UID, ResourceVersion: volume.ResourceVersion},
		Spec:       corev1.PersistentVolumeSpec{ClaimRef: &corev1.ObjectReference{Namespace: ref.Namespace, Name: ref.Name, UID: ref.UID}},
		Status:     corev1.PersistentVolumeStatus{Phase: volume.Status.Phase},
	}
	if misnamed := env.MisnamedIn(volume); misnamed != nil && misnamed.Names.Name == env.Names.Name {
		digest.Annotations = volume.Annotations
	}
	if env.SyncsVolumes() || env.IsCommand {
		digest.Spec.PersistentVolumeReclaimPolicy = volume.Spec.PersistentVolumeReclaimPolicy
		digest.Spec.PersistentVolumeSource, digest.Spec.NodeAffinity = volume.Spec.PersistentVolumeSource, volume.Spec.NodeAffinity
		translate.SetUnchecked(digest, translate.IsUnchecked(volume))
	}
	return digest
}

// volumeHostPairs goes by the claim for a volume that the host made, which does not say whose it is, and may be seen
// after the last change to that claim.
func volumeHostPairs(v view.View, obj client.Object) []view.Pair {
	if pairs := kind.RecordedPair(v, obj); pairs != nil {
		return pairs
	}
	if host := obj.(*corev1.PersistentVolume); mayBeOnOffer(v.Env, host) || seemsLeftBehind(v.Env, host) {
		return []view.Pair{view.Named(view.Volume, obj.GetName())}
	}
	claim := v.Claim(view.Host, translate.Referent(obj.(*corev1.PersistentVolume).Spec.ClaimRef).Key())
	if claim == nil || claim.Spec.VolumeName != obj.GetName() {
		return nil
	}
	if _, lent := v.LentAs(client.ObjectKeyFromObject(claim)); !lent && v.Names.RecordOf(claim) == nil {
		return nil
	}
	return []view.Pair{view.Named(view.Volume, obj.GetName())}
}
