package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// podsLifetime is how long one list of a namespace's pods serves all its claims.
const podsLifetime = 15 * time.Second

// PodCache lists the tenant's pods that use any claim, when first asked. What it may not read is missing, and no failure.
type PodCache struct {
	// MaxNamespaces, if set, is how many namespaces are asked for their pods before one list of all is the cheaper way.
	MaxNamespaces int

	mu    sync.Mutex
	lists map[string]podList
}

type podList struct {
	// byNamespace lists once, and outside the lock, so that one namespace does not hold up another.
	byNamespace func() (map[string][]corev1.Pod, error)
	at          time.Time
}

// Pods implements view.Reader.
func (r *Reader) Pods(namespace string) []corev1.Pod {
	if r.clusters.Tenant == nil {
		return nil
	}
	cache := &r.clusters.Pods
	found, err := cache.listOf(r.ctx, r.clusters.Tenant, namespace, true)()
	if err != nil {
		found, _ = cache.listOf(r.ctx, r.clusters.Tenant, namespace, false)() // We may have a right to this namespace alone.
	}
	return found[namespace]
}

// listOf returns the list that covers a namespace. With mayWiden, that can be the list of all.
func (p *PodCache) listOf(ctx context.Context, tenant *API, namespace string, mayWiden bool) func() (map[string][]corev1.Pod, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.lists, func(_ string, list podList) bool { return time.Since(list.at) > podsLifetime })
	if _, listed := p.lists[namespace]; !listed && mayWiden && p.MaxNamespaces > 0 && len(p.lists) >= p.MaxNamespaces {
		namespace = metav1.NamespaceAll
	}
	if _, listed := p.lists[namespace]; !listed {
		p.lists[namespace] = podList{sync.OnceValues(func() (map[string][]corev1.Pod, error) { return tenant.podsWithClaims(ctx, namespace) }), time.Now()}
	}
	return p.lists[namespace].byNamespace
}

// Forget has the pods listed again. It must not overlap with a read.
func (p *PodCache) Forget() { p.lists = map[string]podList{} }

// Failures says, in order, which namespaces' pods could not be listed. It must not overlap with a read.
func (p *PodCache) Failures() (sentences []string) {
	for _, namespace := range slices.Sorted(maps.Keys(p.lists)) {
		if _, err := p.lists[namespace].byNamespace(); err != nil && namespace != metav1.NamespaceAll {
			sentences = append(sentences, fmt.Sprintf("The pods in namespace %s could not be seen: %v.", namespace, err))
		}
	}
	return sentences
}

// podsWithClaims leaves out the pods' containers.
func (a *API) podsWithClaims(ctx context.Context, namespace string) (map[string][]corev1.Pod, error) {
	found := map[string][]corev1.Pod{}
	_, err := a.ListEach(ctx, &corev1.PodList{}, func(obj client.Object) {
		if pod := obj.(*corev1.Pod); len(ClaimsOf(pod)) > 0 {
			pod.Spec.Containers, pod.Spec.InitContainers = nil, nil
			found[pod.Namespace] = append(found[pod.Namespace], *pod)
		}
	}, client.InNamespace(namespace))
	return found, err
}

// ClaimsOf returns the names of the claims that a pod uses.
func ClaimsOf(pod *corev1.Pod) sets.Set[string] {
	names := sets.New[string]()
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.PersistentVolumeClaim != nil:
			names.Insert(volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			names.Insert(pod.Name + "-" + volume.Name)
		}
	}
	return names
}
