package inspect

import (
	"cmp"
	"time"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// grace outlasts the longest pause between a running syncer's tries.
const grace = 5 * time.Second

// progress tells whether a syncer is at work. It keeps no state of its own, so the only sign is that writes get made.
type progress struct {
	pending map[world.Pair]pendingWrite
	// lastMade is when a pending write was last seen to have been made.
	lastMade time.Time
}

type pendingWrite struct {
	what  string
	since time.Time
}

// judge gives a verdict to each pair whose writes no server refuses, going by this look and the earlier ones.
func (p *progress) judge(standings []standing, now time.Time) {
	pending := map[world.Pair]pendingWrite{}
	for _, s := range standings {
		if len(s.writes) > 0 && !s.refused {
			first := s.writes[0]
			pending[s.Pair] = pendingWrite{what: first.Ref().String() + " " + first.Why, since: now}
		}
	}
	for pair, before := range p.pending {
		if pending[pair].what == before.what {
			pending[pair] = before
		} else {
			p.lastMade = now
		}
	}
	p.pending = pending

	for i := range standings {
		s := &standings[i]
		write, isPending := pending[s.Pair]
		switch {
		case !isPending:
			continue
		case now.Sub(write.since) >= grace && now.Sub(p.lastMade) >= grace:
			s.verdict = plan.Stuck.Because(SyncerNotRunning, "The syncer is not running, or not with these settings and rights: its next step (%s) has not been taken.", s.writes[0].Why).
				Mend("Start `volbridge run`, or read its log. If it does run, give this command its --config, and its identity with --host-as.")
		default:
			s.unproven = now.Sub(p.lastMade) >= grace
			s.verdict = cmp.Or(s.verdict, plan.Working.Because(plan.Syncing, "The syncer has yet to take its next step (%s).", s.writes[0].Why).Mend("Wait a moment."))
		}
	}
}
