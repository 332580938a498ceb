package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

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
		version, err := m.listOrGiveWay(ctx, listener)
		if err == nil {
			err = listener.Relisted(ctx, m.Side)
		}
		if err == nil {
			listedAt := time.Now()
			m.current.Store(true)
			m.failure.Store(nil)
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
		case apierrors.IsNotFound(err) && m.isOptional():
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

// listOrGiveWay lists, and has the others go on without an optional kind whose list fails or takes long.
func (m *mirror) listOrGiveWay(ctx context.Context, listener Listener) (version string, err error) {
	if !m.isOptional() {
		return m.list(ctx, listener.Listed)
	}
	giveWay := func(err error) {
		if !m.current.Load() {
			m.failure.Store(&err)
			listener.Flipped()
		}
	}
	slow := time.AfterFunc(maxOptionalWait, func() { giveWay(fmt.Errorf("listing each %s in the %s takes too long", m.of.Word, m.Side)) })
	version, err = m.list(ctx, listener.Listed)
	if slow.Stop(); err != nil {
		giveWay(err)
	}
	return version, err
}

// Current reports whether every mirror of a side is listed and watching, but for optional kinds that are done without.
func (c *Clusters) Current(side view.Side) bool {
	for _, m := range c.mirrors {
		if m.Side == side && !m.current.Load() && m.failure.Load() == nil {
			return false
		}
	}
	return true
}
