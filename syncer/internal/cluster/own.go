package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	// maxNamed is the most watches that one tenant keeps for single objects. With more, it watches the whole collection.
	maxNamed = 50
	// maxAwaited is how many more it opens where a keeper labels the objects, since those are needed only until it has.
	maxAwaited = 250
)

// ownObjects follows the part of a cluster-wide host collection that a small tenant reads. If every tenant watched all of it,
// the host's load would grow with the square of its size.
//
// Our objects have our label only where a keeper holds them. Each other one that is read by name gets a watch of its own.
// The whole collection is watched only while a decision asks a question of it, or while the names are too many.
type ownObjects struct {
	clusters *Clusters
	// labelled finds the objects that no decision knows the name of.
	labelled *mirror

	mu sync.Mutex
	// follow starts a mirror, and returns what stops it. It is nil while the clusters are not followed.
	follow func(*mirror) context.CancelFunc
	// named holds the names that have no label. Their parts are nil while whole serves them.
	named map[types.NamespacedName]*part
	whole *part
	// asked holds the terms for which whole is needed.
	asked sets.Set[string]
}

// part is a mirror that is started and stopped while the others run.
type part struct {
	*mirror
	stop context.CancelFunc
	// attempt ends with the first list, and its cause is why that failed.
	attempt context.Context
}

func newOwnObjects(c *Clusters, labelled *mirror) *ownObjects {
	labelled.labels = labels.SelectorFromSet(labels.Set{translate.TenantLabel: c.Names.Label()})
	return &ownObjects{clusters: c, labelled: labelled, named: map[types.NamespacedName]*part{}, asked: sets.New[string]()}
}

func (o *ownObjects) covers(collection view.Collection) bool {
	return o != nil && o.labelled.Collection == collection
}

func (o *ownObjects) followWith(follow func(*mirror) context.CancelFunc) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.follow = follow
}

func (o *ownObjects) start(selector fields.Selector) *part {
	attempt, tried := context.WithCancelCause(context.Background())
	p := &part{attempt: attempt, stop: func() {}, mirror: &mirror{
		store: newStore(view.Host, o.labelled.of, o.labelled.env), api: o.labelled.api, fields: selector, tried: tried,
	}}
	if o.follow == nil {
		tried(context.Canceled)
	} else {
		p.stop = o.follow(p.mirror)
	}
	return p
}

// listed waits for the part's first list. After that it is read as any mirror is, through an outage too.
func (o *ownObjects) listed(ctx context.Context, p *part) (*mirror, error) {
	if p.isListed() {
		return p.mirror, nil
	}
	return p.mirror, o.clusters.ask(ctx, p.api, func(ctx context.Context) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.attempt.Done():
		}
		if p.isListed() {
			return nil
		}
		return context.Cause(p.attempt)
	})
}

// present returns the part that follows an object which has no label, or nil. The caller holds the lock.
func (o *ownObjects) present(key types.NamespacedName) *part {
	if named := o.named[key]; named != nil && (o.whole == nil || !o.whole.isListed()) {
		return named
	}
	return o.whole
}

// following returns the mirror that has an object, if there is one.
func (o *ownObjects) following(key types.NamespacedName) *mirror {
	o.mu.Lock()
	defer o.mu.Unlock()
	if p := o.present(key); p != nil {
		return p.mirror
	}
	return o.labelled
}

// forName returns a mirror that follows an object from now on.
func (o *ownObjects) forName(ctx context.Context, key types.NamespacedName) (*mirror, error) {
	o.mu.Lock()
	if o.whole == nil && o.isLeftToLabel(key) {
		o.drop(key)
		o.mu.Unlock()
		return o.labelled, nil
	}
	switch {
	case o.present(key) != nil:
	case len(o.named) >= maxNamed+min(5*o.labelled.size(), maxAwaited):
		o.whole = o.start(nil)
	default:
		o.named[key] = o.start(fields.OneTermEqualSelector("metadata.name", key.Name))
	}
	if _, isKnown := o.named[key]; !isKnown && o.labelled.versionOf(key) == "" {
		o.named[key] = nil
	}
	p := o.present(key)
	o.mu.Unlock()
	return o.listed(ctx, p)
}

// isLeftToLabel reports whether the labelled mirror has an object, and no older than it has been read before.
func (o *ownObjects) isLeftToLabel(key types.NamespacedName) bool {
	version, p := o.labelled.versionOf(key), o.named[key]
	if version == "" || p == nil {
		return version != ""
	}
	seen := p.versionOf(key)
	return seen != "" && !isLater(seen, version)
}

func (o *ownObjects) drop(key types.NamespacedName) {
	if p := o.named[key]; p != nil {
		p.stop()
	}
	delete(o.named, key)
}

// expect follows an object that is yet to be made, while that is cheap.
func (o *ownObjects) expect(ctx context.Context, key types.NamespacedName) error {
	o.mu.Lock()
	isCheap := len(o.named) < maxNamed/2
	o.mu.Unlock()
	if !isCheap {
		return nil
	}
	_, err := o.forName(ctx, key)
	return err
}

// forQuery returns a mirror that can answer a query from now on.
func (o *ownObjects) forQuery(ctx context.Context, query view.Query) (*mirror, error) {
	o.mu.Lock()
	if o.asked.Insert(query.Term); o.whole == nil {
		o.whole = o.start(nil)
	}
	p := o.whole
	o.mu.Unlock()
	return o.listed(ctx, p)
}

// find answers a query from whatever is followed now.
func (o *ownObjects) find(term string) []client.Object {
	o.mu.Lock()
	if whole := o.whole; whole != nil && whole.isListed() {
		o.mu.Unlock()
		return whole.find(term)
	}
	named := maps.Clone(o.named)
	o.mu.Unlock()
	found := slices.DeleteFunc(o.labelled.find(term), func(obj client.Object) bool {
		p := named[client.ObjectKeyFromObject(obj)]
		return p != nil && p.isListed()
	})
	for _, p := range named {
		if p != nil {
			found = append(found, p.find(term)...)
		}
	}
	slices.SortFunc(found, byName)
	return found
}

// Tidy ends the watches that no decision needs any more. If it reports so, every pair must be decided again, to have
// what it reads followed by name.
func (c *Clusters) Tidy(isRead func(view.Ref) bool, isAsked func(view.Query) bool) (narrowed bool) {
	o := c.own
	if o == nil {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	collection := o.labelled.Collection
	for key, p := range o.named {
		switch {
		case !isRead(view.Ref{Collection: collection, Key: key}), o.isLeftToLabel(key):
			o.drop(key)
		case p != nil && o.present(key) != p:
			p.stop()
			o.named[key] = nil
		}
	}
	maps.DeleteFunc(o.asked, func(term string, _ sets.Empty) bool { return !isAsked(view.Query{Collection: collection, Term: term}) })
	if o.whole == nil || len(o.asked) > 0 || 2*len(o.named) > maxNamed {
		return false
	}
	o.whole.stop()
	o.whole = nil
	maps.DeleteFunc(o.named, func(_ types.NamespacedName, p *part) bool { return p == nil })
	return true
}

// mirrorOf returns the mirror that has an object, without starting to follow it.
func (c *Clusters) mirrorOf(ref view.Ref) *mirror {
	if c.own.covers(ref.Collection) {
		return c.own.following(ref.Key)
	}
	return c.mirrors[ref.Collection]
}
