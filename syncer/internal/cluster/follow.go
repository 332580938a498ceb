package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	minRelistDelay = 200 * time.Millisecond
	maxRelistDelay = 3 * time.Second
	// maxDenial outlasts the moment in which a server that has just started denies everyone.
	maxDenial = 10 * time.Second
	// maxOptionalWait is how long the list of an optional kind may hold up the others.
	maxOptionalWait = 10 * time.Second
)

// ErrNewDatastore says that the tenant is no longer the control plane that we connected to.
var ErrNewDatastore = errors.New("the virtual cluster is back on another datastore")

// Follow keeps the mirrors current until ctx ends, or until a server no longer serves, or keeps denying us, what it allowed before.
//
// report is called from several goroutines, and must not block. relisted is called after each list of the tenant's, before
// the mirror counts as current. Its ErrNewDatastore ends Follow.
func (c *Clusters) Follow(ctx context.Context, log *slog.Logger, report func(Change), relisted func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	if c.own != nil {
		c.own.followWith(func(m *mirror) context.CancelFunc {
			ctx, stop := context.WithCancel(ctx)
			group.Go(func() error { return c.follow(ctx, m, log, report, relisted) })
			return stop
		})
		group.Go(func() error {
			<-ctx.Done()
			c.own.followWith(nil)
			return nil
		})
	}
	for _, m := range c.mirrors {
		group.Go(func() error { return c.follow(ctx, m, log, report, relisted) })
	}
	return group.Wait()
}

func (c *Clusters) follow(ctx context.Context, m *mirror, log *slog.Logger, report func(Change), relisted func(context.Context) error) error {
	lastLogged, allowedAt := "", time.Now()
	return Retry(ctx, minRelistDelay, maxRelistDelay, func(ctx context.Context) error {
		version, err := c.listOrGiveWay(ctx, m, report)
		if m.tried != nil {
			m.tried(err)
		}
		if err == nil && m.Side == view.Tenant {
			err = relisted(ctx)
		}
		if err == nil {
			listedAt := time.Now()
			m.current.Store(true)
			m.failure.Store(nil)
			c.wakeWaiters()
			err = m.watch(ctx, version, report)
			m.current.Store(false)
			if time.Since(listedAt) > maxRelistDelay {
				lastLogged, allowedAt = "", time.Now()
			}
		}

		switch denied := apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err); {
		case ctx.Err() != nil, errors.Is(err, ErrNewDatastore):
			return err
		case apierrors.IsNotFound(err) && m.isOptional():
			return err // Its CRD has gone, as it does with the tenant's datastore.
		case !denied:
			allowedAt = time.Now()
		case time.Since(allowedAt) > maxDenial:
			return err
		}
		// One of many mirrors of a kind would only repeat what the first has said.
		if err.Error() != lastLogged && !errors.Is(err, errWatchCutShort) && m.tried == nil {
			lastLogged = err.Error()
			log.Warn("lost touch with a cluster; listing again", "error", err)
		}
		return nil
	})
}

// listOrGiveWay lists, and has the others go on without an optional kind whose list fails or takes long.
func (c *Clusters) listOrGiveWay(ctx context.Context, m *mirror, report func(Change)) (version string, err error) {
	if !m.isOptional() {
		return m.list(ctx, report)
	}
	giveWay := func(err error) {
		if !m.current.Load() && ctx.Err() == nil {
			m.failure.Store(&err)
			c.wakeWaiters()
		}
	}
	slow := time.AfterFunc(maxOptionalWait, func() { giveWay(fmt.Errorf("listing each %s in the %s takes too long", m.of.Noun(), m.Side.Noun())) })
	version, err = m.list(ctx, report)
	if slow.Stop(); err != nil {
		giveWay(err)
	}
	return version, err
}

// Current reports whether every mirror of these sides is listed and watching, but for optional kinds that are done without.
func (c *Clusters) Current(sides ...view.Side) bool {
	for _, m := range c.mirrors {
		if slices.Contains(sides, m.Side) && !m.current.Load() && m.failure.Load() == nil {
			return false
		}
	}
	return true
}

// Lists counts the lists of a side. It grows whenever that side may have come back on another datastore.
func (c *Clusters) Lists(side view.Side) (count int) {
	for _, m := range c.mirrors {
		if m.Side == side {
			count += m.currentEpoch()
		}
	}
	return count
}

// Await blocks until these sides are current. It returns false if ctx ends first.
func (c *Clusters) Await(ctx context.Context, sides ...view.Side) bool {
	defer context.AfterFunc(ctx, c.wakeWaiters)()
	c.caughtUp.L.Lock()
	defer c.caughtUp.L.Unlock()
	for ctx.Err() == nil && !c.Current(sides...) {
		c.caughtUp.Wait()
	}
	return ctx.Err() == nil
}

func (c *Clusters) wakeWaiters() {
	c.caughtUp.L.Lock()
	defer c.caughtUp.L.Unlock()
	c.caughtUp.Broadcast()
}
