package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Search implements view.Reader.
func (r *Reader) Search(collection view.Collection, namespace string, terms ...string) (found []client.Object) {
	m := r.clusters.mirrors[collection]
	switch {
	case m == nil || len(terms) == 0 || r.err != nil && r.live:
		return nil
	case !r.live:
		for _, term := range terms {
			found = append(found, r.Find(view.Query{Collection: collection, Term: term, OwnSuffice: true})...)
		}
	case m.unlisted() != nil:
		r.fail(collection.Side, m.unlisted()) // What could not be listed is not absent.
	default:
		byTerm, err := m.searches.join(namespace, terms, func(terms sets.Set[string]) (map[string][]client.Object, error) { return r.list(m, namespace, terms) })
		r.fail(collection.Side, err)
		for _, term := range terms {
			found = append(found, byTerm[term]...)
		}
	}
	slices.SortFunc(found, byName)
	return slices.CompactFunc(found, func(a, b client.Object) bool { return a.GetUID() == b.GetUID() })
}

// list reads a collection, or one namespace of it, from the server, and keeps only what is under the terms.
func (r *Reader) list(m *mirror, namespace string, terms sets.Set[string]) (map[string][]client.Object, error) {
	if r.clusters.hung[m.Side].Load() {
		return nil, errHung
	}
	byTerm, options := map[string][]client.Object{}, m.options()
	options.LabelSelector, options.Namespace = nil, cmp.Or(namespace, options.Namespace)
	_, err := m.api.ListEach(r.ctx, m.of.List, func(obj client.Object) {
		for _, term := range m.of.Terms(m.env, m.Side, obj) {
			if terms.Has(term) {
				byTerm[term] = append(byTerm[term], obj)
			}
		}
	}, options)
	if err != nil {
		return nil, fmt.Errorf("listing each %s in the %s: %w", m.of.Noun(), m.Side.Noun(), err)
	}
	return byTerm, nil
}

// searches lets the deletions of a burst share their lists. Each is answered by one that began after it asked.
type searches struct {
	mu sync.Mutex
	// last holds, by namespace, the latest search that has not ended.
	last map[string]*search
}

type search struct {
	terms    sets.Set[string]
	hasBegun bool
	result   func() (map[string][]client.Object, error)
}

func (s *searches) join(namespace string, terms []string, list func(sets.Set[string]) (map[string][]client.Object, error)) (map[string][]client.Object, error) {
	s.mu.Lock()
	if s.last == nil {
		s.last = map[string]*search{}
	}
	joined := s.last[namespace]
	if running := joined; running == nil || running.hasBegun {
		next := &search{terms: sets.New[string]()}
		next.result = sync.OnceValues(func() (map[string][]client.Object, error) {
			if running != nil {
				_, _ = running.result() // Its answer is for those who asked earlier.
			}
			s.begin(next)
			defer s.end(namespace, next)
			return list(next.terms)
		})
		joined, s.last[namespace] = next, next
	}
	joined.terms.Insert(terms...)
	s.mu.Unlock()
	return joined.result()
}

func (s *searches) begin(begun *search) {
	s.mu.Lock()
	defer s.mu.Unlock()
	begun.hasBegun = true
}

func (s *searches) end(namespace string, ended *search) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last[namespace] == ended {
		delete(s.last, namespace)
	}
}
