package cluster

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Clusters is the tenant and the host, with a mirror of each collection that we read.
type Clusters struct {
	*view.Env
	Kinds kind.Table
	// Tenant is nil when only the host is at hand. The tenant then looks empty.
	Tenant, Host *API
	Pods         PodCache
	// ReadOwnership reads the Lease. It is nil where there is none to go by.
	ReadOwnership func(context.Context) (disk.Ownership, error)

	mirrors map[view.Collection]*mirror
	// own is set if the mirror of one host collection has only what bears our label.
	own         *ownObjects
	hostDefault defaultProbe
	overrideLog overrideLog
	previewed   preview
	// caughtUp is signalled when a side may have become current.
	caughtUp sync.Cond
	// hung says, by side, that a server has stopped answering.
	hung [2]atomic.Bool
}

// New returns empty mirrors of the kinds that env lets us read. Load fills them once; Follow keeps them current.
func New(env *view.Env, tenant, host *API) *Clusters {
	cmp.Or(tenant, host).Kinds.Watch(env)
	c := withMirrors(env, tenant, host, env.Watches)
	if env.IsCommand && host != nil {
		c.ReadOwnership = c.Leases().Ownership
	}
	for _, m := range c.mirrors {
		if m.Side == view.Host && m.of.FollowsOwn != nil && m.of.FollowsOwn(env) {
			c.own = newOwnObjects(c, m)
		}
	}
	return c
}

// Writer returns Clusters that read nothing, and write objects of any kind in any namespace: through the gate, like all others.
func (c *Clusters) Writer() *Clusters {
	return withMirrors(c.Env, c.Tenant, c.Host, func(view.Side, view.Kind) bool { return true })
}

func withMirrors(env *view.Env, tenant, host *API, isMirrored func(view.Side, view.Kind) bool) *Clusters {
	c := &Clusters{Env: env, Kinds: cmp.Or(tenant, host).Kinds, Tenant: tenant, Host: host, mirrors: map[view.Collection]*mirror{}}
	c.Pods.lists, c.overrideLog.overrides, c.caughtUp.L = map[string]podList{}, map[view.Ref]overridden{}, new(sync.Mutex)
	for _, api := range []*API{tenant, host} {
		for _, d := range c.Kinds {
			if api != nil && isMirrored(api.Side, d.Kind()) {
				s := newStore(api.Side, d, env)
				c.mirrors[s.Collection] = &mirror{store: s, api: api.serving(env.Access[d.Kind()])}
			}
		}
	}
	return c
}

// Load lists every collection once.
func (c *Clusters) Load(ctx context.Context) error {
	return cmp.Or(c.LoadWhatCanBe(ctx), c.Unlisted(c.Kinds...))
}

// LoadWhatCanBe is Load that does without an optional kind whose list fails, as Follow does.
func (c *Clusters) LoadWhatCanBe(ctx context.Context) error {
	group, listing := errgroup.WithContext(ctx)
	for _, m := range c.mirrors {
		if m.onDemand != nil {
			continue
		}
		group.Go(func() error {
			_, err := m.list(listing, func(Change) {})
			if err != nil && m.isOptional() {
				m.failure.Store(&err)
				return ctx.Err()
			}
			return err
		})
	}
	return group.Wait()
}

// Unlisted returns why one of these kinds is done without, or nil.
func (c *Clusters) Unlisted(kinds ...*kind.Description) (first error) {
	for _, d := range kinds {
		for _, side := range []view.Side{view.Tenant, view.Host} {
			if m := c.mirrors[view.Collection{Side: side, Kind: d.Kind()}]; m != nil {
				first = cmp.Or(first, m.unlisted())
			}
		}
	}
	return first
}

// LoadNamespaces lists one kind in some of the tenant's namespaces, for someone who may not see them all.
// The kind then counts as watched in the tenant alone.
func (c *Clusters) LoadNamespaces(ctx context.Context, d *kind.Description, namespaces []string) error {
	if !d.Namespaced {
		namespaces = []string{metav1.NamespaceAll}
	}
	m := &mirror{store: newStore(view.Tenant, d, c.Env), api: c.Tenant}
	for _, namespace := range namespaces {
		add := func(obj client.Object) { m.set(client.ObjectKeyFromObject(obj), m.pack(obj)) }
		if _, err := m.api.ListEach(ctx, d.List, add, client.InNamespace(namespace)); err != nil {
			return fmt.Errorf("listing each %s in the virtual cluster: %w", d.Noun(), err)
		}
	}
	c.mirrors[m.Collection], c.Access[d.Kind()] = m, view.Access{Watched: [2]bool{view.Tenant: true}}
	return nil
}

// All returns a collection's objects, in order of name.
func (c *Clusters) All(collection view.Collection) []client.Object {
	m := c.mirrors[collection]
	if m == nil || m.isDeferred() && m.onDemand.list() != nil {
		return nil
	}
	return m.all()
}

// Each yields the objects of one kind on the host, in no order. It serves a host whose objects would not all fit in memory decoded.
func Each[T client.Object](c *Clusters) iter.Seq[T] {
	return func(yield func(T) bool) {
		if m := c.mirrors[view.Collection{Side: view.Host, Kind: view.KindOf(*new(T))}]; m != nil {
			m.each(func(obj client.Object) bool { return yield(obj.(T)) })
		}
	}
}

// Pairs returns every pair that has an object on either side, or that the settings call for, in the order of the kinds.
func (c *Clusters) Pairs() []view.Pair {
	pairs, v := sets.New(c.ConfiguredPairs()...), c.Cached(context.Background()).View()
	for _, m := range c.mirrors {
		for _, obj := range c.All(m.Collection) {
			pairs.Insert(c.Kinds.PairsOf(v, m.Side, obj)...)
		}
	}
	return c.Kinds.Sorted(pairs.UnsortedList())
}

// ConfiguredPairs returns the pairs that the settings call for, whatever objects there are.
func (c *Clusters) ConfiguredPairs() (pairs []view.Pair) {
	for _, d := range c.Kinds {
		if d.ConfiguredPairs != nil {
			pairs = append(pairs, d.ConfiguredPairs(c.Env)...)
		}
	}
	return pairs
}

// Leases returns the way to the tenant's Leases, in the clusters that are at hand.
func (c *Clusters) Leases() election.Leases {
	leases := election.Leases{Names: c.Names.Tenant}
	if c.Tenant != nil {
		leases.Tenant = c.Tenant
	}
	if c.Host != nil {
		leases.Host = c.Host
	}
	return leases
}
