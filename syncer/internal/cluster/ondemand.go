package cluster

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// onDemand lets a command that is about a few objects read those alone.
type onDemand struct {
	// list fills the mirror, once.
	list func() error
	// got holds the objects that have been read by key, and found those by term.
	got, found sync.Map
}

// Defer leaves the large collections out of Load. Their objects are then read one by one, and a collection is listed
// only if a question is asked of all of it.
func (c *Clusters) Defer(ctx context.Context) {
	for _, m := range c.mirrors {
		if m.of.IsMany {
			m.onDemand = &onDemand{list: sync.OnceValue(func() error {
				_, err := m.list(ctx, func(Change) {})
				return err
			})}
		}
	}
}

func (m *mirror) isDeferred() bool { return m.onDemand != nil && !m.isListed() }

func (r *Reader) getOnDemand(m *mirror, ref view.Ref) client.Object {
	known, isKnown := m.onDemand.got.Load(ref.Key)
	if !isKnown {
		if known = r.fetch(m, ref); r.err == nil {
			m.onDemand.got.Store(ref.Key, known)
		}
	}
	obj, _ := known.(client.Object)
	return obj
}

func (r *Reader) findOnDemand(m *mirror, term string) ([]client.Object, error) {
	if m.of.FieldsFor == nil {
		err := m.onDemand.list()
		return m.find(term), err
	}
	if known, isKnown := m.onDemand.found.Load(term); isKnown {
		return known.([]client.Object), nil
	}
	var found []client.Object
	options := m.options()
	options.FieldSelector = m.of.FieldsFor(term)
	_, err := m.api.ListEach(r.ctx, m.of.List, func(obj client.Object) { found = append(found, m.trim(obj)) }, options)
	if err != nil && m.isOptional() {
		m.failure.Store(&err)
		return nil, nil
	}
	m.onDemand.found.Store(term, found)
	return found, err
}
