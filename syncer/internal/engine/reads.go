package engine

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// read is one object, by key, or one query, by term.
type read struct {
	world.Collection
	key  types.NamespacedName
	term string
}

// readers knows what each pair read when it was last decided. A change wakes exactly the pairs that read it,
// so no list of who depends on what can fall out of step with the decisions.
type readers struct {
	mu     sync.Mutex
	byRead map[read]map[world.Pair]struct{}
	byPair map[world.Pair][]read
}

func newReaders() *readers {
	return &readers{byRead: map[read]map[world.Pair]struct{}{}, byPair: map[world.Pair][]read{}}
}

func (r *readers) add(pair world.Pair, what read) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.byRead[what][pair]; known {
		return
	}
	if r.byRead[what] == nil {
		r.byRead[what] = map[world.Pair]struct{}{}
	}
	r.byRead[what][pair] = struct{}{}
	r.byPair[pair] = append(r.byPair[pair], what)
}

func (r *readers) forget(pair world.Pair) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, what := range r.byPair[pair] {
		if delete(r.byRead[what], pair); len(r.byRead[what]) == 0 {
			delete(r.byRead, what)
		}
	}
	delete(r.byPair, pair)
}

func (r *readers) of(change cluster.Change) []world.Pair {
	r.mu.Lock()
	defer r.mu.Unlock()
	var pairs []world.Pair
	for pair := range r.byRead[read{Collection: change.Ref.Collection, key: change.Ref.Key}] {
		pairs = append(pairs, pair)
	}
	for _, term := range slices.Compact(change.Terms) {
		for pair := range r.byRead[read{Collection: change.Ref.Collection, term: term}] {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// recorder notes each read before it is made, so that a change just after it cannot be missed.
type recorder struct {
	world.Reader
	readers *readers
	pair    world.Pair
	// found says that some object was there.
	found bool
}

func (r *recorder) Get(ref world.Ref) client.Object {
	r.readers.add(r.pair, read{Collection: ref.Collection, key: ref.Key})
	obj := r.Reader.Get(ref)
	r.found = r.found || obj != nil
	return obj
}

func (r *recorder) Find(query world.Query) []client.Object {
	r.readers.add(r.pair, read{Collection: query.Collection, term: query.Term})
	return r.Reader.Find(query)
}
