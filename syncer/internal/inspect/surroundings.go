package inspect

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	// maxNamespaces is how many namespaces are asked for their pods before one list of all is the cheaper way.
	maxNamespaces = 8
)

// surroundings reads the pods and nodes, when first asked. What it may not read is a caveat, not a failure.
type surroundings struct {
	tenant, host *cluster.API

	mu        sync.Mutex
	podsIn    map[string][]corev1.Pod
	podsErr   map[string]error
	allPods   bool
	nodeList  []corev1.Node
	nodesRead bool
}

func newSurroundings(tenant, host *cluster.API) *surroundings {
	s := &surroundings{tenant: tenant, host: host}
	s.forget()
	return s
}

func (s *surroundings) forget() {
	s.podsIn, s.podsErr, s.allPods = map[string][]corev1.Pod{}, map[string]error{}, false
}

// pods returns those in a namespace that use any claim.
func (s *surroundings) pods(ctx context.Context, namespace string) []corev1.Pod {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, read := s.podsIn[namespace]; read || s.allPods {
		return s.podsIn[namespace]
	}
	if len(s.podsIn) == maxNamespaces {
		if all, err := s.tenant.PodsWithClaims(ctx, metav1.NamespaceAll); err == nil {
			s.podsIn, s.allPods = all, true
			return all[namespace]
		}
	}
	found, err := s.tenant.PodsWithClaims(ctx, namespace)
	if s.podsIn[namespace] = found[namespace]; err != nil {
		s.podsErr[namespace] = err
	}
	return found[namespace]
}

func claimsOf(pod *corev1.Pod) []string {
	var names []string
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.PersistentVolumeClaim != nil:
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// nodes prefers the host's: a virtual cluster may show few of them, and with few of their labels.
func (s *surroundings) nodes(ctx context.Context) []corev1.Node {
	for _, api := range []*cluster.API{s.host, s.tenant} {
		if api != nil && !s.nodesRead && len(s.nodeList) == 0 {
			var nodes []corev1.Node
			if _, err := api.ListEach(ctx, &corev1.NodeList{}, func(obj client.Object) { nodes = append(nodes, *obj.(*corev1.Node)) }); err == nil {
				s.nodeList = nodes
			}
		}
	}
	s.nodesRead = true
	return s.nodeList
}

func (s *surroundings) caveats() []string {
	var caveats []string
	for namespace, err := range s.podsErr {
		caveats = append(caveats, fmt.Sprintf("The pods in namespace %s could not be seen: %v.", namespace, err))
	}
	slices.Sort(caveats)
	return caveats[:min(len(caveats), kind.MaxListed)]
}

// surroundingsReader is the kind.Surroundings of one report. It goes through each namespace and each kind once.
type surroundingsReader struct {
	*surroundings
	ctx     context.Context
	source  source
	users   map[string]map[string][]*corev1.Pod
	objects map[view.Kind][]client.Object
}

func (s *surroundings) reader(ctx context.Context, from source) surroundingsReader {
	return surroundingsReader{s, ctx, from, map[string]map[string][]*corev1.Pod{}, map[view.Kind][]client.Object{}}
}

func (r surroundingsReader) PodsUsing(claim types.NamespacedName) []*corev1.Pod {
	if r.users[claim.Namespace] == nil {
		byClaim := map[string][]*corev1.Pod{}
		for _, pod := range r.pods(r.ctx, claim.Namespace) {
			for _, name := range claimsOf(&pod) {
				byClaim[name] = append(byClaim[name], &pod)
			}
		}
		r.users[claim.Namespace] = byClaim
	}
	return r.users[claim.Namespace][claim.Name]
}

func (r surroundingsReader) Nodes() []corev1.Node { return r.nodes(r.ctx) }

func (r surroundingsReader) TenantObjects(of view.Kind) []client.Object {
	if r.objects[of] == nil {
		r.objects[of] = r.source.tenantObjects(of)
	}
	return r.objects[of]
}
