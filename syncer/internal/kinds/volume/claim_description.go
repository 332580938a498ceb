package volume

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Claims describes PersistentVolumeClaims.
func Claims() *kind.Description {
	return &kind.Description{
		Object: &corev1.PersistentVolumeClaim{}, List: &corev1.PersistentVolumeClaimList{},
		Resource: "persistentvolumeclaims", Namespaced: true, Word: "claim", Short: short, Rank: 1,
		Writes:     func(config.Settings) (bool, bool) { return true, true },
		Shortfalls: claimShortfalls, WithClaims: true, Terms: claimTerms, HostPairs: claimHostPairs, ConfiguredPairs: configuredPairs,
		WithStatus: func(obj, from client.Object) client.Object {
			claim := obj.(*corev1.PersistentVolumeClaim).DeepCopy()
			from.(*corev1.PersistentVolumeClaim).Status.DeepCopyInto(&claim.Status)
			return claim
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return gatherClaim(v, key) },
		Waits: func(obj client.Object) bool {
			return obj.(*corev1.PersistentVolumeClaim).Status.Phase == corev1.ClaimPending
		},
		Timed: true, IsMany: true,
	}
}

const short = "pvc"

func claimShortfalls(env *view.Env) (found []kind.Shortfall) {
	if env.Settings.Sync.ToHost.PersistentVolumeClaims.Enabled && !env.SyncsClaims() {
		found = append(found, kind.Shortfall{Effect: "PVCs are not synced", Setting: "sync.toHost.persistentVolumeClaims", Verbs: kind.ManageVerbs, Outright: true})
	}
	if env.Settings.Sync.FromHost.PersistentVolumeClaims.Enabled && !env.Access[view.Claim].Read {
		found = append(found, kind.Shortfall{Effect: "no PVC is lent", Setting: lendingSetting, Verbs: kind.ReadVerbs, Outright: true})
	}
	return found
}

func claimTerms(env *view.Env, side view.Side, obj client.Object) []string {
	claim := obj.(*corev1.PersistentVolumeClaim)
	if side == view.Tenant {
		return tenantClaimTerms(env, claim)
	}
	if name := claim.Spec.VolumeName; !env.Access[view.Volume].Read && name != "" {
		return []string{hostClaimTerm(name)}
	}
	return nil
}

func claimHostPairs(v view.View, host client.Object) []view.Pair {
	pairs := kind.RecordedPair(v, host)
	if key, lent := v.LentAs(client.ObjectKeyFromObject(host)); lent && pairs == nil {
		pairs = []view.Pair{{Kind: view.Claim, Key: key}}
	}
	if name := host.(*corev1.PersistentVolumeClaim).Spec.VolumeName; pairs != nil && name != "" {
		pairs = append(pairs, view.Named(view.Volume, name))
	}
	return pairs
}

func configuredPairs(env *view.Env) (pairs []view.Pair) {
	for key := range env.LentClaims() {
		pairs = append(pairs, view.Pair{Kind: view.Claim, Key: key})
	}
	return pairs
}
