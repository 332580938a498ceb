// Package report tells the tenant of verdicts and of the host's words, as events and as a claim's condition.
package report

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/decide"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

const (
	// patience is how long a wait that should pass goes untold. Telling of it costs writes, and most are over by then.
	patience = 5 * time.Second
	// providerPatience is the same for a wait on a storage provider, many of which take longer than that.
	providerPatience = 15 * time.Second
	// repeatEvery is well within the hour for which Kubernetes keeps an event.
	repeatEvery = 10 * time.Minute
)

// Reporter remembers what it has told only to spare requests. Having forgotten, it reads before it writes.
type Reporter struct {
	tenant  client.Client
	apply   func(context.Context, world.Pair, []plan.Write) error
	log     *slog.Logger
	started time.Time

	mu    sync.Mutex
	pairs map[world.Pair]*memory
	// served is the last claim that stopped waiting for the host's provisioner.
	served struct{ since, at time.Time }
}

// memory is what we know of a pair that has something to tell. Only the pair's worker changes it.
type memory struct {
	subject types.UID
	verdict plan.Verdict
	since   time.Time

	told   plan.Verdict
	toldAt time.Time
	// forwarded holds the count of each host event when it last crossed.
	forwarded map[types.UID]int32
}

// New returns a Reporter that writes events to the tenant, and conditions through apply.
func New(tenant client.Client, apply func(context.Context, world.Pair, []plan.Write) error, log *slog.Logger) *Reporter {
	return &Reporter{tenant: tenant, apply: apply, log: log, started: time.Now(), pairs: map[world.Pair]*memory{}}
}

// Report tells what is due about a pair. It returns when to call it again though nothing changes, or 0 for never.
func (r *Reporter) Report(ctx context.Context, pair world.Pair, out decide.Outcome) (time.Duration, error) {
	m := r.remember(pair, out)
	if out.Subject == nil {
		if m.verdict.State >= plan.Stuck && m.told != m.verdict {
			r.log.Warn(strings.ToLower(string(m.verdict.Reason)), "kind", pair.Kind.String(), "name", pair.Name(), "message", m.verdict.Text())
			m.told = m.verdict
		}
		return 0, nil
	}

	if m.verdict.OK() {
		return 0, errors.Join(r.setCondition(ctx, pair, out.Subject, m.verdict), r.forward(ctx, m, out, false))
	}
	eventsDue, verdictDue := r.dueIn(m)
	err := r.forward(ctx, m, out, eventsDue <= 0)
	if verdictDue > 0 {
		if eventsDue > 0 {
			verdictDue = min(eventsDue, verdictDue)
		}
		return verdictDue, err
	}
	if m.told != m.verdict || time.Since(m.toldAt) >= repeatEvery {
		err = errors.Join(err, r.tell(ctx, pair, m, out.Subject))
	}
	again := max(time.Until(m.toldAt.Add(repeatEvery)), time.Second)
	if eventsDue > 0 && len(out.HostEvents) > 0 {
		again = min(again, eventsDue)
	}
	return again, errors.Join(err, r.setCondition(ctx, pair, out.Subject, m.verdict))
}

// Overdue reports whether a pair has waited long enough for the host's Normal events to cross. One that has not,
// and still waits when it has, is reported again by then.
func (r *Reporter) Overdue(pair world.Pair) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.pairs[pair]
	return m != nil && !m.verdict.OK() && time.Since(m.since) >= patience
}

func (r *Reporter) remember(pair world.Pair, out decide.Outcome) *memory {
	var subject types.UID
	if out.Subject != nil {
		subject = out.Subject.GetUID()
	}
	now := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.pairs[pair]
	if m == nil || m.subject != subject {
		m = &memory{subject: subject}
	}
	if m.verdict.Reason != out.Verdict.Reason {
		if m.verdict.Reason == plan.Provisioning {
			r.served.since, r.served.at = m.since, now
		}
		m.since = now
	}
	if m.verdict = out.Verdict; m.verdict.OK() {
		m.told = m.verdict
	}
	if r.pairs[pair] = m; m.verdict.OK() && !hasWarning(out.HostEvents) {
		delete(r.pairs, pair)
	}
	return m
}

// dueIn returns how long until the host's Normal events cross, and until the verdict is told.
func (r *Reporter) dueIn(m *memory) (events, verdict time.Duration) {
	events = time.Until(m.since.Add(patience))
	switch {
	case m.verdict.State == plan.Stuck:
		return events, 0
	case m.verdict.Reason == plan.Resizing && m.verdict.State == plan.Working:
		return events, time.Until(m.since.Add(providerPatience))
	case m.verdict.Reason != plan.Provisioning:
		return events, events
	}
	// A claim is only in line for as long as claims that came no later than it are still being served.
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.served.since.Before(m.since.Add(patience)) {
		events = max(events, time.Until(r.served.at.Add(patience)))
	}
	return events, events + providerPatience - patience
}

func (r *Reporter) tell(ctx context.Context, pair world.Pair, m *memory, subject client.Object) error {
	at, err := r.emit(ctx, subject, verdictEvent(m.verdict), func(present *corev1.Event) bool {
		return time.Since(present.LastTimestamp.Time) >= repeatEvery
	})
	if err != nil {
		return err
	}
	if m.told != m.verdict {
		r.log.Info("waiting", "kind", pair.Kind.String(), "name", pair.Name(), "reason", m.verdict.Reason, "message", m.verdict.Text())
	}
	m.told, m.toldAt = m.verdict, at
	return nil
}

// Notify tells the tenant once of something that was done to its object.
func (r *Reporter) Notify(ctx context.Context, pair world.Pair, subject client.Object, notice plan.Verdict) {
	r.log.Info("notice", "kind", pair.Kind.String(), "name", pair.Name(), "reason", notice.Reason, "message", notice.Text())
	if _, err := r.emit(ctx, subject, verdictEvent(notice), func(*corev1.Event) bool { return true }); err != nil {
		r.log.Warn("an event could not be written", "kind", pair.Kind.String(), "name", pair.Name(), "error", err)
	}
}
