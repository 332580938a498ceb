package inspect

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
)

const (
	pageSize    = 500
	pageTimeout = 30 * time.Second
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
		if all, err := s.listPods(ctx, metav1.NamespaceAll); err == nil {
			s.podsIn, s.allPods = all, true
			return all[namespace]
		}
	}
	found, err := s.listPods(ctx, namespace)
	if s.podsIn[namespace] = found[namespace]; err != nil {
		s.podsErr[namespace] = err
	}
	return found[namespace]
}

func (s *surroundings) listPods(ctx context.Context, namespace string) (map[string][]corev1.Pod, error) {
	found := map[string][]corev1.Pod{}
	return found, listEach(ctx, s.tenant, &corev1.PodList{}, func(obj client.Object) {
		if pod := obj.(*corev1.Pod); len(claimsOf(pod)) > 0 {
			pod.Spec.Containers, pod.Spec.InitContainers = nil, nil
			found[pod.Namespace] = append(found[pod.Namespace], *pod)
		}
	}, client.InNamespace(namespace))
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
			if listEach(ctx, api, &corev1.NodeList{}, func(obj client.Object) { nodes = append(nodes, *obj.(*corev1.Node)) }) == nil {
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
	return caveats[:min(len(caveats), maxListed)]
}

// listEach lists page by page. empty gives the type of the list.
func listEach(ctx context.Context, api *cluster.API, empty client.ObjectList, use func(client.Object), options ...client.ListOption) error {
	for next := ""; ; {
		page := empty.DeepCopyObject().(client.ObjectList)
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		err := api.List(pageCtx, page, append(slices.Clip(options), client.Limit(pageSize), client.Continue(next))...)
		cancel()
		if err != nil {
			return err
		}
		err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			obj := item.(client.Object)
			obj.SetManagedFields(nil)
			use(obj)
			return nil
		})
		if next = page.GetContinue(); err != nil || next == "" {
			return err
		}
	}
}
