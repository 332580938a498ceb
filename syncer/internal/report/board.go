package report

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	fromLeftover origin = "leftover"
	// postAfter lets a leftover pass that only a lagging cache has shown.
	postAfter = time.Second
	// retryAfter is for a look that has failed.
	retryAfter = 10 * time.Second
)

// Board tells each namespace of the data that the host has for its missing claims: with an event for people, and with an
// entry in the ledger for commands.
type Board struct {
	reporter *Reporter
	tenant   client.WithWatch
	names    translate.Tenant
	ledger   ledger

	mu     sync.Mutex
	wanted map[view.Pair]notice
	// due is when the next look is, or zero for never.
	due time.Time

	// The rest belongs to Post.
	posted map[view.Pair]posting
	// idleLooks counts up to the second call at which every pair had been decided. Until then, wanted may lack some.
	idleLooks int
	unwatch   context.CancelFunc
}

type notice struct {
	kind.Leftover
	encoded string
	since   time.Time
}

type posting struct {
	notice
	namespace types.UID
	at        time.Time
}

// NewBoard returns an empty Board.
func NewBoard(reporter *Reporter, tenant client.WithWatch, names translate.Tenant) *Board {
	return &Board{
		reporter: reporter, tenant: tenant, names: names, ledger: ledger{tenant, names},
		wanted: map[view.Pair]notice{}, posted: map[view.Pair]posting{}, unwatch: func() {},
	}
}

// Decided notes what a pair has left over, if anything.
func (b *Board) Decided(pair view.Pair, out kinds.Outcome) {
	var next notice
	// A volume that the tenant still has tells of its own leak.
	if leftover := out.Leftover(); leftover != nil && (!leftover.IsLeaked() || out.Subject == nil) {
		leftover.HostNamespace = b.names.HostNamespace
		encoded, _ := json.Marshal(leftover) // It is plain data.
		next = notice{Leftover: *leftover, encoded: string(encoded), since: time.Now()}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch was := b.wanted[pair]; next.encoded {
	case was.encoded:
		return
	case "":
		delete(b.wanted, pair)
	default:
		next.since = cmp.Or(was.since, next.since)
		b.wanted[pair] = next
	}
	b.due = time.Now()
}

func (b *Board) lookBy(due time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.due.IsZero() || due.Before(b.due) {
		b.due = due
	}
}

// Post writes what is due, and deletes what no longer holds. isIdle says that no pair waits to be decided. Calls must not overlap.
func (b *Board) Post(ctx context.Context, isIdle bool) {
	const enoughIdleLooks = 2
	now := time.Now()
	if isIdle && b.idleLooks < enoughIdleLooks {
		if b.idleLooks++; b.idleLooks == enoughIdleLooks {
			b.lookBy(now) // An earlier syncer may have left entries.
		}
	}
	b.mu.Lock()
	if b.due.IsZero() || now.Before(b.due) {
		b.mu.Unlock()
		return
	}
	wanted := maps.Clone(b.wanted)
	b.due = time.Time{}
	b.mu.Unlock()

	if err := b.post(ctx, wanted, b.idleLooks == enoughIdleLooks); err != nil && ctx.Err() == nil {
		b.reporter.log.Warn("a namespace could not be told of a missing PVC's data", "error", err)
		b.lookBy(now.Add(retryAfter))
	}
}

// post writes the ledger first: a command waits only moments for it, and events take two requests each.
func (b *Board) post(ctx context.Context, wanted map[view.Pair]notice, isComplete bool) error {
	namespaces, present, err := b.look(ctx, len(wanted) > 0)
	if err != nil {
		return err
	}
	now, entries := time.Now(), map[types.NamespacedName]*corev1.ConfigMap{}
	for _, n := range wanted {
		if entry := b.ledger.entryFor(n, namespaces[n.Claim.Namespace] != ""); entry != nil && (n.IsKept() || now.Sub(n.since) >= postAfter || !isComplete) {
			entries[client.ObjectKeyFromObject(entry)] = entry
		}
	}
	return cmp.Or(b.ledger.write(ctx, present, entries, isComplete), b.postEvents(ctx, wanted, namespaces, now))
}

func (b *Board) postEvents(ctx context.Context, wanted map[view.Pair]notice, namespaces map[string]types.UID, now time.Time) (firstErr error) {
	for pair, old := range b.posted {
		if n, stays := wanted[pair]; !stays || n.eventKey() != old.eventKey() {
			if err := b.takeDown(ctx, old.eventKey()); err != nil {
				return err
			}
			delete(b.posted, pair)
		}
	}
	for pair, n := range wanted {
		old, namespace := b.posted[pair], namespaces[n.Claim.Namespace]
		switch isCurrent := old.encoded == n.encoded && old.namespace == namespace && now.Sub(old.at) < repeatEvery; {
		case now.Sub(n.since) < postAfter:
			b.lookBy(n.since.Add(postAfter))
			continue
		case namespace == "":
			continue
		case !isCurrent:
			at, err := b.reporter.emit(ctx, n.Claim, fromLeftover, n.event(), isDueAgain)
			if firstErr = cmp.Or(firstErr, err); err != nil {
				continue
			}
			b.posted[pair] = posting{notice: n, namespace: namespace, at: at}
		}
		b.lookBy(b.posted[pair].at.Add(repeatEvery))
	}
	return firstErr
}

// look returns the UIDs of the namespaces that take new objects, and the ledger. While anything is left over, a change
// to either calls for the next look: a namespace may be made again, or an entry deleted.
func (b *Board) look(ctx context.Context, isAnyLeftOver bool) (map[string]types.UID, []corev1.ConfigMap, error) {
	b.unwatch()
	listing, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	var namespaces corev1.NamespaceList
	var entries corev1.ConfigMapList
	if err := b.tenant.List(listing, &entries, LedgerOf(b.names)); err != nil || !isAnyLeftOver {
		return nil, entries.Items, err
	}
	if err := b.tenant.List(listing, &namespaces); err != nil {
		return nil, nil, err
	}
	uids := map[string]types.UID{}
	for _, namespace := range namespaces.Items {
		if namespace.DeletionTimestamp == nil {
			uids[namespace.Name] = namespace.UID
		}
	}
	ctx, b.unwatch = context.WithCancel(ctx)
	go b.awaitChange(ctx, &corev1.NamespaceList{}, namespaces.ResourceVersion)
	go b.awaitChange(ctx, &corev1.ConfigMapList{}, entries.ResourceVersion, LedgerOf(b.names))
	return uids, entries.Items, nil
}

func (b *Board) awaitChange(ctx context.Context, list client.ObjectList, since string, options ...client.ListOption) {
	watcher, err := b.tenant.Watch(ctx, list, append(options, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: since}})...)
	delay := retryAfter
	if err == nil {
		defer watcher.Stop()
		if _, isChange := <-watcher.ResultChan(); isChange {
			delay = 0
		}
	}
	if ctx.Err() == nil {
		b.lookBy(time.Now().Add(delay))
	}
}

func (b *Board) takeDown(ctx context.Context, key client.ObjectKey) error {
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	return client.IgnoreNotFound(b.tenant.Delete(ctx, &corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}))
}

func (n notice) event() corev1.Event {
	event := verdictEvent(n.Verdict())
	event.Annotations = annotationsOf(plan.Verdict{})
	return event
}

func (n notice) eventKey() client.ObjectKey {
	return client.ObjectKey{Namespace: n.Claim.Namespace, Name: eventName(n.Claim, fromLeftover, n.event())}
}
