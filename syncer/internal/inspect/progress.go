package inspect

import (
	"cmp"
	"time"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// grace outlasts the longest pause between a running syncer's tries.
const grace = 5 * time.Second

// progress tells whether a syncer is at work. One that elects no leader gives no sign but that its writes get made.
type progress struct {
	pending map[view.Pair]pendingWrite
	// lastMade is when a pending write was last seen to have been made.
	lastMade time.Time
}

type pendingWrite struct {
	what  string
	since time.Time
}

// judge gives a verdict to each pair whose writes no server refuses, going by this look and the earlier ones.
// leader holds the syncer's lease, if anyone does. handBack is the command that gives storage back to vCluster,
// and isRolledBack reports whether that has its own syncers on already.
func (p *progress) judge(assessments []assessment, leader, handBack string, isRolledBack func() bool, now time.Time) {
	pending := map[view.Pair]pendingWrite{}
	for _, s := range assessments {
		if s.HasWrites() && !s.refused {
			first := s.Writes[0]
			pending[s.pair] = pendingWrite{what: first.Ref().String() + " " + first.Why, since: now}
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

	for i := range assessments {
		s := &assessments[i]
		write, isPending := pending[s.pair]
		switch stalled := now.Sub(write.since) >= grace && now.Sub(p.lastMade) >= grace; {
		case !isPending:
			continue
		case stalled && isRolledBack(): // The Lease outlasts a sidecar that goes with its API server.
			s.Verdict = plan.Stuck.Because(plan.SyncerNotRunning, "vCluster's own PVC sync is on, as after a `helm rollback`, and the syncer has not taken its next step (%s).", s.Writes[0].Why).
				Mend("Do not start volbridge beside that. Run `%s`, which leaves everything to vCluster.", handBack)
		case stalled && leader != "":
			s.Verdict = plan.Working.Because(plan.Syncing, "The syncer %s runs, and has not taken its next step (%s): it is behind, or has other settings or RBAC permissions.", leader, s.Writes[0].Why).
				Mend("Read its log, or give this command its --config, and its identity with --host-as.")
		case stalled:
			s.Verdict = plan.Stuck.Because(plan.SyncerNotRunning, "The syncer is not running, or not with these settings and RBAC permissions: its next step (%s) has not been taken.", s.Writes[0].Why).
				Mend("Start `volbridge run`, or read its log. If it does run, give this command its --config, and its identity with --host-as. If storage has gone back to vCluster, run `%s`.", handBack)
		default:
			s.unproven = now.Sub(p.lastMade) >= grace
			s.Verdict = cmp.Or(s.Verdict, plan.Working.Because(plan.Syncing, "The syncer has yet to take its next step (%s).", s.Writes[0].Why).Mend("Wait a moment."))
		}
	}
}
