package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Reader is a view.Reader for one gathering.
type Reader struct {
	ctx      context.Context
	clusters *Clusters
	live     bool
	// seen keeps an uncached gathering from reading one object twice, and from seeing two versions of it.
	seen map[view.Ref]client.Object
	// hostPods does the same for the host's pods, by namespace.
	hostPods map[string][]corev1.Pod
	// err is the first read that failed, and failed its side.
	err    error
	failed view.Side
}

// Cached returns a Reader of the mirrors.
func (c *Clusters) Cached(ctx context.Context) *Reader {
	return &Reader{ctx: ctx, clusters: c}
}

// Live returns a Reader that asks the API servers.
func (c *Clusters) Live(ctx context.Context) *Reader {
	return &Reader{ctx: ctx, clusters: c, live: true, seen: map[view.Ref]client.Object{}}
}

// View returns the view that reads through r.
func (r *Reader) View() view.View {
	return view.View{Env: r.clusters.Env, Reader: r}
}

// Failure returns the first read that failed. What was gathered must then be discarded.
func (r *Reader) Failure() (view.Side, error) { return r.failed, r.err }

// Get implements view.Reader.
func (r *Reader) Get(ref view.Ref) client.Object {
	m := r.clusters.mirrors[ref.Collection]
	switch {
	case m == nil || r.err != nil && r.live:
		return nil
	case !r.live:
		return r.getCached(m, ref)
	}
	obj, read := r.seen[ref]
	if !read {
		obj = r.fetch(m, ref)
		r.seen[ref] = obj
	}
	return obj
}

func (r *Reader) getCached(m *mirror, ref view.Ref) client.Object {
	// What could not be listed is not absent.
	err := m.unlisted()
	switch {
	case m.isDeferred():
		return r.getOnDemand(m, ref)
	case r.clusters.own.covers(ref.Collection) && isPathSegment(ref.Key.Name):
		m, err = r.clusters.own.forName(r.ctx, ref.Key)
	}
	r.fail(ref.Side, err)
	return m.get(ref.Key)
}

// Expect implements view.Reader.
func (r *Reader) Expect(ref view.Ref) {
	if !r.live && r.clusters.own.covers(ref.Collection) {
		r.fail(ref.Side, r.clusters.own.expect(r.ctx, ref.Key))
	}
}

// fetch asks the API server.
func (r *Reader) fetch(m *mirror, ref view.Ref) client.Object {
	// A claim may name a volume by any string, and one that cannot be in a URL names nothing.
	if !isPathSegment(ref.Key.Name) || !isPathSegment(ref.Key.Namespace) {
		return nil
	}
	obj := m.of.New()
	err := r.clusters.ask(r.ctx, m.api, func(ctx context.Context) error { return m.api.Get(ctx, ref.Key, obj) })
	if err == nil {
		return m.trim(obj)
	}
	if !apierrors.IsNotFound(err) {
		r.fail(ref.Side, fmt.Errorf("reading %s: %w", ref, err))
	}
	return nil
}

func (r *Reader) fail(side view.Side, err error) {
	if err != nil {
		r.failed, r.err = side, err
	}
}

func isPathSegment(name string) bool {
	return len(rest.IsValidPathSegmentName(name)) == 0
}

// Find implements view.Reader.
func (r *Reader) Find(query view.Query) []client.Object {
	m := r.clusters.mirrors[query.Collection]
	var err error
	switch {
	case m == nil:
		return nil
	case m.isDeferred():
		found, err := r.findOnDemand(m, query.Term)
		r.fail(query.Side, err)
		return found
	case r.clusters.own.covers(query.Collection) && query.OwnSuffice:
		return r.clusters.own.find(query.Term)
	case r.clusters.own.covers(query.Collection):
		m, err = r.clusters.own.forQuery(r.ctx, query)
	}
	r.fail(query.Side, err)
	return m.find(query.Term)
}
