package report

import (
	"testing"
	"time"

	"github.com/volbridge/volbridge/syncer/internal/plan"
)

func TestSchedule(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	stuck := plan.Stuck.Because(plan.ClassNotFound, "No such class.")
	provisioning := plan.Working.Because(plan.Provisioning, "Not yet.")

	// All times are in seconds since the wait began.
	tests := map[string]struct {
		wait                         wait
		last                         served
		hostEvents, condition, event int
		now, next                    int
	}{
		"what is stuck is told at once": {
			wait: wait{verdict: stuck}, hostEvents: 5, next: 1,
		},
		"once told, the host's events are next": {
			wait: wait{verdict: stuck, told: stuck, toldAt: start}, hostEvents: 5, event: 600, next: 5,
		},
		"the event is repeated before it expires": {
			wait: wait{verdict: stuck, told: stuck, toldAt: start}, hostEvents: 5, event: 600, now: 5, next: 595,
		},
		"an event from before a restart keeps its own time": {
			wait: wait{verdict: stuck, told: stuck, toldAt: at(-590)}, hostEvents: 5, event: 10, now: 5, next: 5,
		},
		"other words are told at once": {
			wait: wait{verdict: stuck, told: stuck.Mend("Make it."), toldAt: at(60)}, hostEvents: 5, now: 61, next: 1,
		},
		"a wait that should pass is given time": {
			wait: wait{verdict: plan.Working.Because(plan.Syncing, "Soon.")}, hostEvents: 5, condition: 5, event: 5, next: 5,
		},
		"a resize is given longer": {
			wait: wait{verdict: plan.Working.Because(plan.Resizing, "Soon.")}, hostEvents: 5, condition: 15, event: 15, now: 5, next: 10,
		},
		"so is a provisioner": {
			wait: wait{verdict: provisioning}, hostEvents: 5, condition: 15, event: 15, next: 5,
		},
		"a claim in line waits from the last that was served": {
			wait: wait{verdict: provisioning}, last: served{at(-1), at(30)}, hostEvents: 35, condition: 45, event: 45, now: 30, next: 5,
		},
		"a claim that was passed over is not in line": {
			wait: wait{verdict: provisioning}, last: served{at(6), at(7)}, hostEvents: 5, condition: 15, event: 15, now: 7, next: 8,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			test.wait.since = start
			got := test.wait.schedule(test.last)
			if want := (schedule{at(test.hostEvents), at(test.condition), at(test.event)}); got != want {
				t.Errorf("the schedule is\n%v, want\n%v", got, want)
			}
			if next, want := got.next(at(test.now)), time.Duration(test.next)*time.Second; next != want {
				t.Errorf("the next report is in %s, want %s", next, want)
			}
		})
	}
}
