package cluster

import (
	"context"
	"fmt"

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
		// What could not be listed is not absent.
		if err := m.unlisted(); err != nil {
			r.failed, r.err = ref.Side, err
		}
		return m.get(ref.Key)
	}
	if obj, read := r.seen[ref]; read {
		return obj
	}
	obj := m.of.New()
	// A claim may name a volume by any string, and one that cannot be in a URL names nothing.
	if !isPathSegment(ref.Key.Name) || !isPathSegment(ref.Key.Namespace) {
		obj = nil
	} else if err := r.clusters.ask(r.ctx, m.api, func(ctx context.Context) error { return m.api.Get(ctx, ref.Key, obj) }); err == nil {
		obj = m.trim(obj)
	} else if obj = nil; !apierrors.IsNotFound(err) {
		r.failed, r.err = ref.Side, fmt.Errorf("reading %s: %w", ref, err)
	}
	r.seen[ref] = obj
	return obj
}

func isPathSegment(name string) bool {
	return len(rest.IsValidPathSegmentName(name)) == 0
}

// Find implements view.Reader.
func (r *Reader) Find(query view.Query) []client.Object {
	if m := r.clusters.mirrors[query.Collection]; m != nil {
		return m.find(query.Term)
	}
	return nil
}
