package fleet

import (
	"cmp"
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/translate"
)

// PausedVClusters finds the vClusters of a namespace, or of all, whose control planes are scaled to zero.
// That is what `vcluster pause`, sleep mode and a restore all come to.
func PausedVClusters(ctx context.Context, host client.Reader, namespace string) (sets.Set[types.NamespacedName], error) {
	var statefulSets appsv1.StatefulSetList
	var deployments appsv1.DeploymentList
	options := []client.ListOption{client.InNamespace(namespace), client.MatchingLabels{"app": "vcluster"}}
	err := cmp.Or(host.List(ctx, &statefulSets, options...), host.List(ctx, &deployments, options...))

	paused := sets.New[types.NamespacedName]()
	note := func(workload metav1.ObjectMeta, replicas *int32) {
		if workload.Labels["release"] == workload.Name && ptr.Deref(replicas, 1) == 0 {
			paused.Insert(types.NamespacedName{Namespace: workload.Namespace, Name: workload.Name})
		}
	}
	for _, workload := range statefulSets.Items {
		note(workload.ObjectMeta, workload.Spec.Replicas)
	}
	for _, workload := range deployments.Items {
		note(workload.ObjectMeta, workload.Spec.Replicas)
	}
	return paused, err
}

// VClusterSyncsClaims reports whether a vCluster's own sync of claims is known to be on, by the Secret that its chart writes from 0.20.
func VClusterSyncsClaims(ctx context.Context, host client.Reader, tenant translate.Tenant) bool {
	var secret corev1.Secret
	var values struct {
		Sync struct {
			ToHost struct{ PersistentVolumeClaims struct{ Enabled bool } }
		}
	}
	return host.Get(ctx, client.ObjectKey{Namespace: tenant.HostNamespace, Name: "vc-config-" + tenant.Name}, &secret) == nil &&
		yaml.Unmarshal(secret.Data["config.yaml"], &values) == nil && values.Sync.ToHost.PersistentVolumeClaims.Enabled
}
