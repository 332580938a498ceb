package report

import (
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// What is said of one cause may change a few times at once, and then at this rate.
const (
	quickUpdates = 3
	updateEvery  = 20 * time.Second
)

// memory is what we know of a pair that has something to tell. Only the pair's worker changes it.
type memory struct {
	subject types.UID
	wait
	// overdueFrom is when the host's Normal events begin to cross, as last scheduled.
	overdueFrom time.Time
	// shown is what was last put in a claim's condition.
	shown plan.Verdict
	// worded holds what was last told under each reason.
	worded map[plan.Reason]plan.Verdict
	// forwarded holds the host event of each reason as it last crossed.
	forwarded map[string]eventVersion
	updates   map[string]*rate.Limiter
}

// put makes a map when it is first written to. Most pairs wait for a moment, and are told nothing.
func put[K comparable, V any](into *map[K]V, key K, value V) {
	if *into == nil {
		*into = map[K]V{}
	}
	(*into)[key] = value
}

func (m *memory) noteTold(at time.Time) {
	m.told, m.toldAt = m.verdict, at
	put(&m.worded, m.verdict.Reason, m.verdict)
}

func (m *memory) mayUpdate(cause string) bool {
	if m.updates[cause] == nil {
		put(&m.updates, cause, rate.NewLimiter(rate.Every(updateEvery), quickUpdates))
	}
	return m.updates[cause].Allow()
}

// word returns the verdict to tell: the new one, or for now the last of its reason, if that has changed too often.
func (m *memory) word(verdict plan.Verdict) plan.Verdict {
	last, told := m.worded[verdict.Reason]
	switch {
	case !told || last == verdict:
	case m.mayUpdate(fromVerdict + string(verdict.Reason)):
		m.worded[verdict.Reason] = verdict
	default:
		return last
	}
	return verdict
}
