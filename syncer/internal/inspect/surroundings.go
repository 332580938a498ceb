package inspect

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// surroundings is the kind.Surroundings of one report. It goes through each namespace and each kind once, when first asked.
type surroundings struct {
	clusters *cluster.Clusters
	pods     func(namespace string) []corev1.Pod
	nodes    func() []corev1.Node
	owner    func(volume string) (translate.Tenant, bool)
	users    map[string]map[string][]*corev1.Pod
	objects  map[view.Kind][]client.Object
}

func (i *Inspector) surroundings(ctx context.Context) surroundings {
	clusters := i.source.seen()
	return surroundings{
		clusters: clusters, pods: clusters.Cached(ctx).Pods, nodes: sync.OnceValue(func() []corev1.Node { return listNodes(ctx, clusters) }),
		owner: func(volume string) (translate.Tenant, bool) { return ownerOfVolume(ctx, clusters, volume) },
		users: map[string]map[string][]*corev1.Pod{}, objects: map[view.Kind][]client.Object{},
	}
}

// listNodes prefers the host's: a virtual cluster may show few of them, and with few of their labels.
func listNodes(ctx context.Context, clusters *cluster.Clusters) []corev1.Node {
	for _, api := range []*cluster.API{clusters.Host, clusters.Tenant} {
		if api == nil {
			continue
		}
		var nodes []corev1.Node
		if _, err := api.ListEach(ctx, &corev1.NodeList{}, func(obj client.Object) { nodes = append(nodes, *obj.(*corev1.Node)) }); err == nil && len(nodes) > 0 {
			return nodes
		}
	}
	return nil
}

// ownerOfVolume asks the server, since a neighbour's objects are not mirrored.
func ownerOfVolume(ctx context.Context, clusters *cluster.Clusters, name string) (translate.Tenant, bool) {
	volume, claim := &corev1.PersistentVolume{}, &corev1.PersistentVolumeClaim{}
	if clusters.Host == nil || clusters.Host.Get(ctx, client.ObjectKey{Name: name}, volume) != nil || volume.Spec.ClaimRef == nil ||
		client.IgnoreNotFound(clusters.Host.Get(ctx, translate.Referent(volume.Spec.ClaimRef).Key(), claim)) != nil {
		return translate.Tenant{}, false
	}
	for _, obj := range []client.Object{claim, volume} {
		if owner, record := translate.OwnerOf(obj); record != nil {
			return owner, true
		}
	}
	return translate.Tenant{}, false
}

func (s surroundings) PodsUsing(claim types.NamespacedName) []*corev1.Pod {
	if s.users[claim.Namespace] == nil {
		byClaim := map[string][]*corev1.Pod{}
		for _, pod := range s.pods(claim.Namespace) {
			for name := range cluster.ClaimsOf(&pod) {
				byClaim[name] = append(byClaim[name], &pod)
			}
		}
		s.users[claim.Namespace] = byClaim
	}
	return s.users[claim.Namespace][claim.Name]
}

func (s surroundings) Nodes() []corev1.Node { return s.nodes() }

func (s surroundings) OwnerOfVolume(name string) (translate.Tenant, bool) { return s.owner(name) }

func (s surroundings) TenantObjects(of view.Kind) []client.Object {
	if s.objects[of] == nil {
		s.objects[of] = s.clusters.All(view.Collection{Side: view.Tenant, Kind: of})
	}
	return s.objects[of]
}
