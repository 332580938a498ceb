package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	pageSize = 250

	// A watch that a proxy has stopped passing on looks like a quiet one, until the server fails to end it in time.
	minWatchTime = 90 * time.Second
	watchJitter  = 30 * time.Second
	watchGrace   = 15 * time.Second
)

var errWatchCutShort = errors.New("the watch was cut short")

// mirror keeps a store current.
//
// It is not an informer, because an informer resumes after a lost connection. A tenant can come back on an empty
// or older datastore, where versions have gone backwards; an informer then keeps the objects that vanished and
// misses the new ones, without a word. A mirror resumes only a watch that ran its full time.
type mirror struct {
	*store
	api *API
	// current says that the store was listed, and that its watch has not broken since.
	current atomic.Bool
	// failure is why an optional kind is done without, until a list succeeds.
	failure atomic.Pointer[error]
	// labels and fields, if set, make it a mirror of a part of its collection.
	labels labels.Selector
	fields fields.Selector
	// tried, if set, is told how each list has ended.
	tried func(error)
	// onDemand is set on a mirror that is not listed until that is needed.
	onDemand *onDemand
	searches searches
}

// isOptional reports whether the other kinds are synced while this one cannot be listed.
func (m *mirror) isOptional() bool { return m.of.Switch != nil }

// unlisted returns why the mirror is done without, or nil.
func (m *mirror) unlisted() error {
	if failure := m.failure.Load(); failure != nil && !m.current.Load() {
		return *failure
	}
	return nil
}

func (m *mirror) options() *client.ListOptions {
	if m.Side == view.Tenant {
		return &client.ListOptions{}
	}
	return &client.ListOptions{Namespace: m.of.HostNamespace(m.env), LabelSelector: m.labels, FieldSelector: cmp.Or(m.fields, m.of.HostFields)}
}

// list fills the store, and returns the version to watch from.
func (m *mirror) list(ctx context.Context, report func(Change)) (string, error) {
	var entries []*entry
	version, err := m.api.ListEach(ctx, m.of.List, func(obj client.Object) { entries = append(entries, m.pack(m.trim(obj))) }, m.options())
	if err != nil {
		return "", fmt.Errorf("listing each %s in the %s: %w", m.of.Noun(), m.Side.Noun(), err)
	}
	m.replace(entries, version, func(change Change) {
		change.Listed = true
		report(change)
	})
	return version, nil
}

// watch follows the collection from a version until the connection is lost.
func (m *mirror) watch(ctx context.Context, version string, report func(Change)) error {
	for {
		duration := (minWatchTime + rand.N(watchJitter)).Truncate(time.Second)
		started := time.Now()
		var err error
		switch version, err = m.watchFor(ctx, duration, version, report); {
		case apierrors.IsResourceExpired(err), apierrors.IsGone(err):
			return errWatchCutShort // A quiet collection with no bookmarks, as events are, falls behind the compaction.
		case err != nil:
			return fmt.Errorf("watching each %s in the %s: %w", m.of.Noun(), m.Side.Noun(), err)
		}
		// The server ends a watch with a last bookmark up to two seconds before its time.
		if time.Since(started) < duration-3*time.Second {
			return errWatchCutShort
		}
	}
}

func (m *mirror) watchFor(ctx context.Context, duration time.Duration, version string, report func(Change)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, duration+watchGrace)
	defer cancel()
	options := m.options()
	options.Raw = &metav1.ListOptions{ResourceVersion: version, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(duration.Seconds()))}
	watcher, err := m.api.Watch(ctx, m.of.List, options)
	if err != nil {
		return "", err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type == watch.Error {
			return "", apierrors.FromObject(event.Object)
		}
		obj := event.Object.(client.Object)
		if version = obj.GetResourceVersion(); event.Type == watch.Bookmark {
			continue
		}
		if change, changed := m.observe(m.trim(obj), event.Type == watch.Deleted); changed {
			report(change)
		}
	}
	return version, ctx.Err()
}
