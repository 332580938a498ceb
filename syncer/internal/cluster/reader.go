package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Reader is a world.Reader for one gathering.
type Reader struct {
	ctx      context.Context
	clusters *Clusters
	live     bool
	// seen keeps an uncached gathering from reading one object twice, and from seeing two versions of it.
	seen map[world.Ref]client.Object
	// Failed is the side whose read gave Err.
	Failed world.Side
	// Err is the first read that failed. What was gathered must then be discarded.
	Err error
}

// Cached returns a Reader of the mirrors.
func (c *Clusters) Cached(ctx context.Context) *Reader {
	return &Reader{ctx: ctx, clusters: c}
}

// Live returns a Reader that asks the API servers.
func (c *Clusters) Live(ctx context.Context) *Reader {
	return &Reader{ctx: ctx, clusters: c, live: true, seen: map[world.Ref]client.Object{}}
}

// View returns the view that reads through r.
func (r *Reader) View() world.View {
	return world.View{Env: r.clusters.Env, Reader: r}
}

// Get implements world.Reader.
func (r *Reader) Get(ref world.Ref) client.Object {
	m := r.clusters.mirrors[ref.Collection]
	switch {
	case m == nil || r.Err != nil:
		return nil
	case !r.live:
		return m.get(ref.Key)
	}
	if obj, read := r.seen[ref]; read {
		return obj
	}
	ctx, cancel := context.WithTimeout(r.ctx, requestTimeout)
	defer cancel()
	obj, _ := ref.Kind.New()
	// A claim may name a volume by any string, and one that cannot be in a URL names nothing.
	if !isPathSegment(ref.Key.Name) || !isPathSegment(ref.Key.Namespace) {
		obj = nil
	} else if err := m.api.Get(ctx, ref.Key, obj); err == nil {
		obj = trim(m.env, ref.Side, obj)
	} else if obj = nil; !apierrors.IsNotFound(err) {
		r.Failed, r.Err = ref.Side, fmt.Errorf("reading %s: %w", ref, err)
	}
	r.seen[ref] = obj
	return obj
}

func isPathSegment(name string) bool {
	return len(rest.IsValidPathSegmentName(name)) == 0
}

// Find implements world.Reader.
func (r *Reader) Find(query world.Query) []client.Object {
	if m := r.clusters.mirrors[query.Collection]; m != nil {
		return m.find(query.Term)
	}
	return nil
}

// Pods implements world.Reader.
func (r *Reader) Pods(namespace string) []corev1.Pod {
	if !r.live || r.Err != nil || r.clusters.Tenant == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.ctx, requestTimeout)
	defer cancel()
	var pods corev1.PodList
	if err := r.clusters.Tenant.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
		r.Failed, r.Err = world.Tenant, fmt.Errorf("listing pods: %w", err)
	}
	return pods.Items
}
