package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// podsLifetime is how long one list of a namespace's pods serves all its claims.
const podsLifetime = 15 * time.Second

type podCache struct {
	mu     sync.Mutex
	listed map[string]podList
}

type podList struct {
	pods []corev1.Pod
	at   time.Time
}

// Pods implements view.Reader.
func (r *Reader) Pods(namespace string) []corev1.Pod {
	cache := &r.clusters.pods
	cache.mu.Lock()
	defer cache.mu.Unlock()
	maps.DeleteFunc(cache.listed, func(_ string, list podList) bool { return time.Since(list.at) > podsLifetime })
	if _, listed := cache.listed[namespace]; !listed && r.clusters.Tenant != nil {
		found, _ := r.clusters.Tenant.PodsWithClaims(r.ctx, namespace) // Without them, a message names the finalizer instead.
		cache.listed[namespace] = podList{pods: found[namespace], at: time.Now()}
	}
	return cache.listed[namespace].pods
}

// PodsWithClaims returns the pods that use any claim, by namespace, and without their containers.
func (a *API) PodsWithClaims(ctx context.Context, namespace string) (map[string][]corev1.Pod, error) {
	found := map[string][]corev1.Pod{}
	_, err := a.ListEach(ctx, &corev1.PodList{}, func(obj client.Object) {
		if pod := obj.(*corev1.Pod); slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }) {
			pod.Spec.Containers, pod.Spec.InitContainers = nil, nil
			found[pod.Namespace] = append(found[pod.Namespace], *pod)
		}
	}, client.InNamespace(namespace))
	return found, err
}
