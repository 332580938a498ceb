package engine

import (
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// read is one object, by key, or one query, by term.
type read struct {
	view.Collection
	key  types.NamespacedName
	term string
}

// readers knows what each pair read when it was last decided. A change wakes exactly the pairs that read it,
// so no list of who depends on what can fall out of step with the decisions.
//
// Reads are kept as hashes, to save memory. A collision only wakes a pair for nothing.
type readers struct {
	seed maphash.Seed

	mu     sync.Mutex
	byRead map[uint64][]*reader
	byPair map[view.Pair]*reader
}

type reader struct {
	pair  view.Pair
	reads []uint64
	// renewed is how many of reads, from the first, the present decision has made.
	renewed int
}

func newReaders() *readers {
	return &readers{seed: maphash.MakeSeed(), byRead: map[uint64][]*reader{}, byPair: map[view.Pair]*reader{}}
}

// begin has all that a pair has read lapse, unless it is read again before end. Most of it is, and to take a pair
// from among the thousands that read one class is slow. It reports whether the pair had read anything.
func (r *readers) begin(pair view.Pair) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	who, isKnown := r.byPair[pair]
	if !isKnown {
		who = &reader{pair: pair}
		r.byPair[pair] = who
	}
	who.renewed = 0
	return isKnown
}

func (r *readers) add(pair view.Pair, what read) {
	hash := maphash.Comparable(r.seed, what)
	r.mu.Lock()
	defer r.mu.Unlock()
	who := r.byPair[pair]
	i := slices.Index(who.reads, hash)
	if i < 0 {
		i, who.reads, r.byRead[hash] = len(who.reads), append(who.reads, hash), append(r.byRead[hash], who)
	}
	if i >= who.renewed {
		who.reads[i], who.reads[who.renewed] = who.reads[who.renewed], hash
		who.renewed++
	}
}

func (r *readers) end(pair view.Pair) {
	r.mu.Lock()
	defer r.mu.Unlock()
	who := r.byPair[pair]
	for _, hash := range who.reads[who.renewed:] {
		i := slices.Index(r.byRead[hash], who)
		if r.byRead[hash] = slices.Delete(r.byRead[hash], i, i+1); len(r.byRead[hash]) == 0 {
			delete(r.byRead, hash)
		}
	}
	if who.reads = who.reads[:who.renewed]; who.renewed == 0 {
		delete(r.byPair, pair)
	}
}

func (r *readers) has(what read) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byRead[maphash.Comparable(r.seed, what)]) > 0
}

func (r *readers) pairs() []view.Pair {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.byPair))
}

func (r *readers) of(change cluster.Change) []view.Pair {
	r.mu.Lock()
	defer r.mu.Unlock()
	var pairs []view.Pair
	collect := func(what read) {
		for _, who := range r.byRead[maphash.Comparable(r.seed, what)] {
			pairs = append(pairs, who.pair)
		}
	}
	collect(read{Collection: change.Ref.Collection, key: change.Ref.Key})
	for _, term := range slices.Compact(change.Terms) {
		collect(read{Collection: change.Ref.Collection, term: term})
	}
	return pairs
}

// reads is what one evaluation of a pair has read.
type reads struct {
	readers *readers
	pair    view.Pair
	// found says that some object was there.
	found bool
	// overdue says that the pair has waited long enough to be told why.
	overdue bool
	// isFirst says that no earlier evaluation has found anything, or that all which it found has gone.
	isFirst bool
}

// recorder notes each read before it is made, so that a change just after it cannot be missed.
type recorder struct {
	*cluster.Reader
	*reads
}

func (r recorder) IsFirstLook() bool { return r.isFirst }

func (r recorder) Get(ref view.Ref) client.Object {
	r.readers.add(r.pair, read{Collection: ref.Collection, key: ref.Key})
	obj := r.Reader.Get(ref)
	r.found = r.found || obj != nil
	return obj
}

func (r recorder) Expect(ref view.Ref) {
	r.readers.add(r.pair, read{Collection: ref.Collection, key: ref.Key})
	r.Reader.Expect(ref)
}

func (r recorder) Find(query view.Query) []client.Object {
	r.readers.add(r.pair, read{Collection: query.Collection, term: query.Term})
	objects := r.Reader.Find(query)
	r.found = r.found || len(objects) > 0
	return objects
}

func (r recorder) Search(collection view.Collection, namespace string, terms ...string) []client.Object {
	for _, term := range terms {
		r.readers.add(r.pair, read{Collection: collection, term: term})
	}
	return r.Reader.Search(collection, namespace, terms...)
}

// Pods spares the list for a deletion that is over in a moment, as most are.
func (r recorder) Pods(namespace string) []corev1.Pod {
	if !r.overdue {
		return nil
	}
	return r.Reader.Pods(namespace)
}
