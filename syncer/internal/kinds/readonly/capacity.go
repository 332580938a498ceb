package readonly

import (
	"crypto/sha256"
	"encoding/hex"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const capacityKind view.Kind = "CSIStorageCapacity"

// Capacities describes CSIStorageCapacities.
func Capacities() *kind.Description {
	return &kind.Description{
		Object: &storagev1.CSIStorageCapacity{}, List: &storagev1.CSIStorageCapacityList{},
		Group: storagev1.GroupName, Resource: "csistoragecapacities", Namespaced: true, Word: "capacity", Short: "capacity",
		Switch: func(s config.Settings) (string, config.Mode) {
			return "sync.fromHost.csiStorageCapacities", kind.Mode(s.Sync.FromHost.CSIStorageCapacities.Enabled)
		},
		Sides: kind.BothOrNeither,
		Terms: func(_ *view.Env, side view.Side, obj client.Object) []string {
			if side == view.Tenant {
				return nil
			}
			return []string{capacityKey(obj).String()}
		},
		HostPairs: func(_ view.View, host client.Object) []view.Pair {
			return []view.Pair{{Kind: capacityKind, Key: capacityKey(host)}}
		},
		Gather: gatherCapacity,
	}
}

// capacityKey returns where the tenant is shown a host's capacity, whose namespace it may not have.
func capacityKey(host client.Object) types.NamespacedName {
	sum := sha256.Sum256([]byte(client.ObjectKeyFromObject(host).String()))
	return types.NamespacedName{Namespace: metav1.NamespaceSystem, Name: "host-" + hex.EncodeToString(sum[:10])}
}

// gatherCapacity shows a capacity under the tenant's name for its class, if claims on that name go to that class.
func gatherCapacity(v view.View, key types.NamespacedName) kind.Gathered {
	in := gatherTenant(v, view.Pair{Kind: capacityKind, Key: key})
	for _, host := range view.Find[*storagev1.CSIStorageCapacity](v, view.Host, capacityKind, key.String()) {
		name := class.TenantName(v, host.StorageClassName)
		if class.GatherTarget(v, name).HostName() != host.StorageClassName {
			if in.tenant == nil || v.Access[view.Class].Read {
				continue
			}
			name = in.tenant.(*storagev1.CSIStorageCapacity).StorageClassName // That we cannot read its class is no cause to withdraw it.
		}
		in.frozen = &storagev1.CSIStorageCapacity{NodeTopology: host.NodeTopology, StorageClassName: name}
		in.follow = func(offer client.Object, digest string) {
			capacity := offer.(*storagev1.CSIStorageCapacity)
			capacity.Capacity, capacity.MaximumVolumeSize = host.Capacity, host.MaximumVolumeSize
			// A provisioner finds its own capacities by their labels, and one in the tenant would delete ours.
			translate.MarkOffer(offer, &metav1.ObjectMeta{}, nil, digest)
		}
	}
	return in
}
