package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// history is every version of a namespace's claims, to catch states too brief for polling.
type history struct {
	checker
	mu       sync.Mutex
	versions []*corev1.PersistentVolumeClaim
}

func (s side) recordClaims(namespace string) *history {
	s.t.Helper()
	// Version 0 starts from whatever the API server has cached, with no wait.
	fromCache := &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	watch, err := s.Client.Watch(s.t.Context(), &corev1.PersistentVolumeClaimList{}, fromCache)
	s.must(err)
	s.t.Cleanup(watch.Stop)
	h := &history{checker: s.checker}
	go func() {
		for event := range watch.ResultChan() {
			if claim, ok := event.Object.(*corev1.PersistentVolumeClaim); ok {
				h.mu.Lock()
				h.versions = append(h.versions, claim)
				h.mu.Unlock()
			}
		}
	}()
	return h
}

// through returns the versions so far, oldest first, once they include the given one.
func (h *history) through(last *corev1.PersistentVolumeClaim) (versions []*corev1.PersistentVolumeClaim) {
	h.t.Helper()
	isLast := func(version *corev1.PersistentVolumeClaim) bool {
		return version.ResourceVersion == last.ResourceVersion
	}
	h.await(func(context.Context) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		if versions = slices.Clone(h.versions); !slices.ContainsFunc(versions, isLast) {
			return fmt.Errorf("the watch has not shown version %s of %s", last.ResourceVersion, last.Name)
		}
		return nil
	})
	return versions
}
