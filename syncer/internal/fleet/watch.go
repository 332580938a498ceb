package fleet

import (
	"context"
	"fmt"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/disk"
)

// Watched is ReadHost for the host controller, which has all but the Leases at hand. It may read no Secret, so a tenant
// counts as departed once its namespace has gone.
func Watched(ctx context.Context, clusters *cluster.Clusters) (Host, error) {
	namespaces := sets.New[string]()
	for namespace := range cluster.Each[*corev1.Namespace](clusters) {
		namespaces.Insert(namespace.Name)
	}
	host := Host{
		Claims: cluster.Each[*corev1.PersistentVolumeClaim](clusters), Volumes: cluster.Each[*corev1.PersistentVolume](clusters), SeesVolumes: true,
		Snapshots: cluster.Each[*snapshotv1.VolumeSnapshot](clusters), Contents: cluster.Each[*snapshotv1.VolumeSnapshotContent](clusters),
		Secrets: func(key types.NamespacedName) (exists, isKnown bool) { return false, !namespaces.Has(key.Namespace) },
	}
	_, err := clusters.Host.ListEach(ctx, &coordinationv1.LeaseList{}, func(obj client.Object) {
		if lease := obj.(*coordinationv1.Lease); TenantOfLease(lease) != "" {
			host.Leases = append(host.Leases, *lease)
		}
	}, client.MatchingFieldsSelector{Selector: NotOfNodes()})
	if err != nil {
		return Host{}, fmt.Errorf("listing the host's leases: %w", err)
	}
	if host.Paused, err = PausedVClusters(ctx, clusters.Host, metav1.NamespaceAll); err != nil {
		return Host{}, fmt.Errorf("listing the host's vClusters: %w", err)
	}
	// Without the provisioners' words, a leak shows by its age.
	host.DeleteFailures, _ = cluster.DeleteFailures(ctx, clusters.Host, client.MatchingFields{"reason": disk.FailedDeleteReason})
	return host, nil
}
