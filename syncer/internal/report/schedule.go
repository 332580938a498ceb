package report

import (
	"time"

	"github.com/volbridge/volbridge/syncer/internal/plan"
)

const (
	// patience is how long a wait that should pass goes untold. Telling of it costs writes, and most are over by then.
	patience = 5 * time.Second
	// providerPatience is the same for a wait on a storage provider, many of which take longer than that.
	providerPatience = 15 * time.Second
	// repeatEvery is well within the hour for which Kubernetes keeps an event.
	repeatEvery = 10 * time.Minute
)

// wait is how long a pair has had its verdict's reason, and what the tenant was last told.
type wait struct {
	verdict plan.Verdict
	since   time.Time

	told   plan.Verdict
	toldAt time.Time
}

// served is the wait of the last claim that the host's provisioner answered.
type served struct{ since, until time.Time }

// schedule says from when each thing is to be told.
type schedule struct {
	// hostEvents is when the host's Normal events begin to cross.
	hostEvents time.Time
	// condition is when the verdict is first shown, and event when its next event is due.
	condition, event time.Time
}

func (w wait) schedule(last served) schedule {
	s := schedule{hostEvents: w.since.Add(patience)}
	switch {
	case w.verdict.State == plan.Stuck:
		s.condition = w.since
	case w.verdict.Reason == plan.Resizing && w.verdict.State == plan.Working:
		s.condition = w.since.Add(providerPatience)
	case w.verdict.Reason == plan.Provisioning:
		// A claim is only in line for as long as claims that came no later than it are still being served.
		if last.since.Before(s.hostEvents) && last.until.After(w.since) {
			s.hostEvents = last.until.Add(patience)
		}
		s.condition = s.hostEvents.Add(providerPatience - patience)
	default:
		s.condition = s.hostEvents
	}
	if s.event = s.condition; w.told == w.verdict {
		s.event = w.toldAt.Add(repeatEvery)
	}
	return s
}

// next returns how long after now the next thing falls due. An event that could not be written is due at once.
func (s schedule) next(now time.Time) time.Duration {
	next := max(s.event.Sub(now), time.Second)
	for _, due := range []time.Time{s.hostEvents, s.condition} {
		if due.After(now) {
			next = min(next, due.Sub(now))
		}
	}
	return next
}
