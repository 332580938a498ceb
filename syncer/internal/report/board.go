package report

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	// leftoverAnnotation holds a kind.Leftover, on the event that tells of it.
	leftoverAnnotation        = "volbridge.io/leftover"
	fromLeftover       origin = "leftover"
	// postAfter lets a leftover pass that only a lagging cache has shown.
	postAfter = time.Second
	// lookEvery is how often the namespaces are listed while anything is left over. One may be made, or made again.
	lookEvery = 10 * time.Second
)

// Board tells each namespace of the data that the host has for its missing claims, with events that name those claims.
// They are all that a user with rights in that namespace alone can see of the host.
type Board struct {
	reporter *Reporter

	mu     sync.Mutex
	wanted map[view.Pair]notice
	// changed says that there is work before the next look is due.
	changed bool

	// The rest belongs to Post.
	posted   map[view.Pair]posting
	lookedAt time.Time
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
func NewBoard(reporter *Reporter) *Board {
	return &Board{reporter: reporter, wanted: map[view.Pair]notice{}, posted: map[view.Pair]posting{}}
}

// Decided notes what a pair has left over, if anything.
func (b *Board) Decided(pair view.Pair, out kinds.Outcome) {
	var next notice
	// A volume that the tenant still has tells of its own leak.
	if leftover := out.Leftover(); leftover != nil && (!leftover.IsLeaked() || out.Subject == nil) {
		encoded, _ := json.Marshal(leftover) // It is plain data.
		next = notice{Leftover: *leftover, encoded: string(encoded), since: time.Now()}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch next.encoded {
	case b.wanted[pair].encoded:
		return
	case "":
		delete(b.wanted, pair)
	default:
		b.wanted[pair] = next
	}
	b.changed = true
}

// Post writes the events that are due, and deletes those that no longer hold. Calls must not overlap.
func (b *Board) Post(ctx context.Context) {
	b.mu.Lock()
	if !b.changed && (len(b.wanted)+len(b.posted) == 0 || time.Since(b.lookedAt) < lookEvery) {
		b.mu.Unlock()
		return
	}
	wanted := maps.Clone(b.wanted)
	b.changed, b.lookedAt = false, time.Now()
	for _, n := range wanted {
		b.changed = b.changed || time.Since(n.since) < postAfter
	}
	b.mu.Unlock()
	if err := b.post(ctx, wanted); err != nil && ctx.Err() == nil {
		b.reporter.log.Warn("an event about a missing PVC could not be written", "error", err)
	}
}

func (b *Board) post(ctx context.Context, wanted map[view.Pair]notice) (firstErr error) {
	for pair, old := range b.posted {
		if now, stays := wanted[pair]; !stays || now.eventKey() != old.eventKey() {
			if err := b.takeDown(ctx, old.eventKey()); err != nil {
				return err
			}
			delete(b.posted, pair)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	namespaceOf, err := b.namespaces(ctx)
	if err != nil {
		return err
	}
	for pair, n := range wanted {
		old, namespace := b.posted[pair], namespaceOf(n.Claim.Namespace)
		isCurrent := old.encoded == n.encoded && old.namespace == namespace && time.Since(old.at) < repeatEvery
		if isCurrent || namespace == "" || time.Since(n.since) < postAfter {
			continue
		}
		at, err := b.reporter.emit(ctx, n.Claim, fromLeftover, n.event(), isDueAgain)
		if firstErr = cmp.Or(firstErr, err); err == nil {
			b.posted[pair] = posting{notice: n, namespace: namespace, at: at}
		}
	}
	return firstErr
}

// namespaces returns the way to the UID of a namespace that takes events, or to "".
func (b *Board) namespaces(ctx context.Context) (func(string) types.UID, error) {
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	var list corev1.NamespaceList
	err := b.reporter.tenant.List(ctx, &list)
	if apierrors.IsForbidden(err) {
		return func(string) types.UID { return "unknown" }, nil
	}
	uids := map[string]types.UID{}
	for _, namespace := range list.Items {
		if namespace.DeletionTimestamp == nil {
			uids[namespace.Name] = namespace.UID
		}
	}
	return func(name string) types.UID { return uids[name] }, err
}

func (b *Board) takeDown(ctx context.Context, key client.ObjectKey) error {
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	return client.IgnoreNotFound(b.reporter.tenant.Delete(ctx, &corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}))
}

func (n notice) event() corev1.Event {
	event := verdictEvent(n.Verdict())
	event.Annotations = annotationsOf(plan.Verdict{})
	event.Annotations[leftoverAnnotation] = n.encoded
	return event
}

func (n notice) eventKey() client.ObjectKey {
	return client.ObjectKey{Namespace: n.Claim.Namespace, Name: eventName(n.Claim, fromLeftover, n.event())}
}

// LeftoverIn returns what one of our events tells of a missing claim, or nil. An event that a restart has left behind
// stops counting at the time that it names, or else when it is no longer repeated.
func LeftoverIn(event *corev1.Event, now time.Time) *kind.Leftover {
	var leftover kind.Leftover
	if json.Unmarshal([]byte(event.Annotations[leftoverAnnotation]), &leftover) != nil || leftover.Claim == nil || leftover.Claim.Namespace != event.Namespace {
		return nil
	}
	if isRepeated := now.Sub(event.LastTimestamp.Time) < repeatEvery+time.Minute; !isRepeated && !now.Before(leftover.Until) {
		return nil
	}
	return &leftover
}
