package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	namespace    = "bench"
	creators     = 8
	burstTimeout = 15 * time.Minute
)

func createMany(ctx context.Context, plane *lab.Plane, count int, object func(i int) client.Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(creators)
	for i := range count {
		group.Go(func() error { return plane.Create(ctx, object(i)) })
	}
	return group.Wait()
}

// bind makes claims named prefix-N, and returns the time from the first request until a watch has seen them all Bound.
func bind(ctx context.Context, plane *lab.Plane, prefix string, count int, options ...manifest.ClaimOption) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, burstTimeout)
	defer cancel()
	var now corev1.PersistentVolumeClaimList
	if err := plane.Client.List(ctx, &now, client.InNamespace(namespace), client.Limit(1)); err != nil {
		return 0, err
	}
	// A server ends a watch that falls behind, as this one can on a busy machine.
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, now.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return plane.Client.Watch(ctx, &corev1.PersistentVolumeClaimList{}, &client.ListOptions{Namespace: namespace, Raw: &options})
		},
	})
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()

	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, watcher.Stop)
	group.Go(func() error {
		return createMany(ctx, plane, count, func(i int) client.Object { return manifest.Claim(namespace, fmt.Sprint(prefix, "-", i), options...) })
	})
	group.Go(func() error {
		bound := sets.New[string]()
		for event := range watcher.ResultChan() {
			claim, isClaim := event.Object.(*corev1.PersistentVolumeClaim)
			if isClaim && claim.Status.Phase == corev1.ClaimBound && strings.HasPrefix(claim.Name, prefix+"-") && bound.Insert(claim.Name).Len() == count {
				return nil
			}
		}
		return errors.Join(fmt.Errorf("only %d of %d claims %s-* were seen Bound in the %s", bound.Len(), count, prefix, plane), ctx.Err())
	})
	err = group.Wait()
	return time.Since(start), err
}
