// Package report tells the tenant of verdicts and of the host's words, as events and as a claim's condition.
package report

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Reporter remembers what it has told only to spare requests. Having forgotten, it reads before it writes.
type Reporter struct {
	tenant  client.Client
	kinds   kind.Table
	apply   func(context.Context, view.Pair, []plan.Write) error
	log     *slog.Logger
	started time.Time

	mu         sync.Mutex
	pairs      map[view.Pair]*memory
	lastServed served
}

// New returns a Reporter that writes events to the tenant, and conditions through apply.
func New(tenant client.Client, table kind.Table, apply func(context.Context, view.Pair, []plan.Write) error, log *slog.Logger) *Reporter {
	return &Reporter{tenant: tenant, kinds: table, apply: apply, log: log, started: time.Now(), pairs: map[view.Pair]*memory{}}
}

// Report tells what is due about a pair. It returns when to call it again though nothing changes, or 0 for never.
func (r *Reporter) Report(ctx context.Context, pair view.Pair, out kinds.Outcome) (time.Duration, error) {
	now := time.Now()
	m, last := r.remember(pair, out, now)
	if out.Subject == nil {
		if m.verdict.State >= plan.Stuck && m.told != m.verdict {
			r.log.Warn(strings.ToLower(string(m.verdict.Reason)), "kind", r.kinds.Of(pair.Kind).Word, "name", pair.Name(), "message", m.verdict.Text())
			m.noteTold(now)
		}
		return 0, nil
	}

	if m.told.Reason != m.verdict.Reason {
		if err := r.end(ctx, out.Subject, m.told); err != nil {
			r.log.Warn("an event could not be written", "kind", r.kinds.Of(pair.Kind).Word, "name", pair.Name(), "error", err)
		}
		m.told = plan.Verdict{}
	}
	due := m.schedule(last)
	putOff, err := r.forward(ctx, m, out, !m.verdict.OK() && !now.Before(due.hostEvents))
	var next time.Duration
	if !m.verdict.OK() {
		if !now.Before(due.event) {
			err = errors.Join(err, r.tell(ctx, pair, m, out.Subject))
		}
		next = m.schedule(last).next(now)
	}
	if (m.verdict.OK() || !now.Before(due.condition)) && m.maySetCondition(out) {
		setErr := r.setCondition(ctx, pair, out.Subject, m.verdict)
		if err = errors.Join(err, setErr); setErr == nil {
			m.shown = m.verdict
		}
	}
	if putOff || m.verdict != out.Verdict {
		next = min(cmp.Or(next, patience), patience)
	}
	return next, err
}

// Overdue reports whether a pair has waited long enough for the host's Normal events to cross. One that has not,
// and still waits when it has, is reported again by then.
func (r *Reporter) Overdue(pair view.Pair) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.pairs[pair]
	return m != nil && !m.verdict.OK() && !time.Now().Before(m.overdueFrom)
}

func (r *Reporter) remember(pair view.Pair, out kinds.Outcome, now time.Time) (*memory, served) {
	var subject types.UID
	if out.Subject != nil {
		subject = out.Subject.GetUID()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.pairs[pair]
	if m == nil || m.subject != subject {
		m = &memory{subject: subject}
	}
	if m.verdict.Reason != out.Verdict.Reason {
		if m.verdict.Reason == plan.Provisioning {
			r.lastServed = served{since: m.since, until: now}
		}
		m.since = now
	}
	m.verdict = m.word(out.Verdict)
	m.overdueFrom = m.schedule(r.lastServed).hostEvents
	if r.pairs[pair] = m; m.verdict.OK() && !hasWarning(out.HostEvents()) {
		delete(r.pairs, pair)
	}
	return m, r.lastServed
}

func (r *Reporter) tell(ctx context.Context, pair view.Pair, m *memory, subject client.Object) error {
	at, err := r.emit(ctx, subject, fromVerdict, verdictEvent(m.verdict), isDueAgain)
	if err != nil {
		return err
	}
	if m.told != m.verdict {
		r.log.Info("waiting", "kind", r.kinds.Of(pair.Kind).Word, "name", pair.Name(), "reason", m.verdict.Reason, "message", m.verdict.Text())
	}
	m.noteTold(at)
	return nil
}

func isDueAgain(present *corev1.Event) bool {
	return time.Since(present.LastTimestamp.Time) >= repeatEvery
}

// Notify tells the tenant once of something that was done to its object.
func (r *Reporter) Notify(ctx context.Context, pair view.Pair, subject client.Object, notice plan.Verdict) {
	r.log.Info("notice", "kind", r.kinds.Of(pair.Kind).Word, "name", pair.Name(), "reason", notice.Reason, "message", notice.Text())
	event := verdictEvent(notice)
	event.Annotations = annotationsOf(plan.Verdict{})
	if _, err := r.emit(ctx, subject, fromNotice, event, func(*corev1.Event) bool { return true }); err != nil {
		r.log.Warn("an event could not be written", "kind", r.kinds.Of(pair.Kind).Word, "name", pair.Name(), "error", err)
	}
}
