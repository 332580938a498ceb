package cluster

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	minRelistDelay = 200 * time.Millisecond
	maxRelistDelay = 3 * time.Second
	// maxDenial outlasts the moment in which a server that has just started denies everyone.
	maxDenial = 10 * time.Second
)

// Clusters is the tenant and the host, with a mirror of each collection that we read.
type Clusters struct {
	*view.Env
	Kinds kind.Table
	// Tenant is nil when only the host is at hand. The tenant then looks empty.
	Tenant, Host *API

	mirrors     map[view.Collection]*mirror
	hostDefault defaultProbe
}

// New returns empty mirrors of the kinds that env lets us read. Load fills them once; Follow keeps them current.
func New(env *view.Env, tenant, host *API) *Clusters {
	c := &Clusters{Env: env, Kinds: cmp.Or(tenant, host).Kinds, Tenant: tenant, Host: host, mirrors: map[view.Collection]*mirror{}}
	c.Kinds.Watch(env)
	for _, api := range []*API{tenant, host} {
		for _, d := range c.Kinds {
			if api != nil && env.Watches(api.Side, d.Kind()) {
				s := newStore(api.Side, d, env)
				c.mirrors[s.Collection] = &mirror{store: s, api: api.serving(env.Access[d.Kind()])}
			}
		}
	}
	return c
}

// Load lists every collection once.
func (c *Clusters) Load(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range c.mirrors {
		group.Go(func() error {
			_, err := m.list(ctx, func(Change) {})
			return err
		})
	}
	return group.Wait()
}

// ErrNewDatastore says that the tenant is no longer the control plane that we connected to.
var ErrNewDatastore = errors.New("the tenant is back on another datastore")

// Listener hears of changes. Its methods are called from several goroutines, and only Relisted may block.
type Listener interface {
	// Listed is called for each object that a list found, or found gone.
	Listed(Change)
	// Relisted is called after each list, before the mirror counts as current. ErrNewDatastore ends Follow.
	Relisted(context.Context, view.Side) error
	// Changed is called for each change that a watch brings.
	Changed(Change)
	// Flipped is called when the answer of Current may have changed.
	Flipped()
}

// Follow keeps the mirrors current until ctx ends, or until a server no longer serves, or keeps denying us, what it allowed before.
func (c *Clusters) Follow(ctx context.Context, log *slog.Logger, listener Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range c.mirrors {
		group.Go(func() error { return m.follow(ctx, log, listener) })
	}
	return group.Wait()
}

func (m *mirror) follow(ctx context.Context, log *slog.Logger, listener Listener) error {
	delay, lastLogged, allowedAt := minRelistDelay, "", time.Now()
	for {
		version, err := m.list(ctx, listener.Listed)
		if err == nil {
			err = listener.Relisted(ctx, m.Side)
		}
		if err == nil {
			listedAt := time.Now()
			m.current.Store(true)
			listener.Flipped()
			err = m.watch(ctx, version, listener.Changed)
			m.current.Store(false)
			listener.Flipped()
			if time.Since(listedAt) > maxRelistDelay {
				delay, lastLogged, allowedAt = minRelistDelay, "", time.Now()
			}
		}
		switch denied := apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err); {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // The error is only that of being stopped.
		case errors.Is(err, ErrNewDatastore):
			return err
		case apierrors.IsNotFound(err) && m.of.Switch != nil:
			return err // Its CRD has gone, as it does with the tenant's datastore.
		case !denied:
			allowedAt = time.Now()
		case time.Since(allowedAt) > maxDenial:
			return err
		}
		if err.Error() != lastLogged && !errors.Is(err, errWatchCutShort) {
			lastLogged = err.Error()
			log.Warn("lost touch with a cluster; listing again", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait.Jitter(delay, 0.2)):
			delay = min(2*delay, maxRelistDelay)
		}
	}
}

// Current reports whether every mirror of a side is listed and watching.
func (c *Clusters) Current(side view.Side) bool {
	for _, m := range c.mirrors {
		if m.Side == side && !m.current.Load() {
			return false
		}
	}
	return true
}

// All returns a collection's objects, in order of name.
func (c *Clusters) All(collection view.Collection) []client.Object {
	if m := c.mirrors[collection]; m != nil {
		return m.all()
	}
	return nil
}

// Pairs returns every pair that has an object on either side, or that the settings call for, in the order of the kinds.
func (c *Clusters) Pairs() []view.Pair {
	pairs, v := sets.New(c.StandingPairs()...), c.Cached(context.Background()).View()
	for _, m := range c.mirrors {
		for _, obj := range m.all() {
			pairs.Insert(c.Kinds.PairsOf(v, m.Side, obj)...)
		}
	}
	return c.Kinds.Sorted(pairs.UnsortedList())
}

// StandingPairs returns the pairs that the settings call for, whatever objects there are.
func (c *Clusters) StandingPairs() (pairs []view.Pair) {
	for _, d := range c.Kinds {
		if d.StandingPairs != nil {
			pairs = append(pairs, d.StandingPairs(c.Env)...)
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
