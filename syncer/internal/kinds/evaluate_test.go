package kinds

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// scripted is a pair whose plan depends on which reader gathered it.
type scripted struct {
	nothing
	decide func() plan.Plan
}

func (s scripted) Decide() plan.Plan { return s.decide() }

type stubReader struct {
	view.Reader
	live bool
}

func (stubReader) Failure() (view.Side, error)        { return view.Host, nil }
func (stubReader) Overrides(view.Ref) []view.Override { return nil }
func (stubReader) Get(view.Ref) client.Object         { return &corev1.PersistentVolume{} }

func evaluate(e *Evaluator, decide func(live bool) plan.Plan, use func(*Outcome) error) (Outcome, error) {
	e.Env = &view.Env{}
	e.Kinds = kind.Table{{Object: &corev1.PersistentVolume{}, Gather: func(v view.View, _ types.NamespacedName) kind.Gathered {
		return scripted{decide: func() plan.Plan { return decide(v.Reader.(stubReader).live) }}
	}}}
	return e.Evaluate(view.Named(view.Volume, "v"), stubReader{}, func() Reader { return stubReader{live: true} }, use)
}

func TestPlanThatTurnsOutExclusiveIsGatheredAndUsedUnderTheLock(t *testing.T) {
	e := &Evaluator{}
	isLocked := func() bool {
		if !e.exclusive.TryLock() {
			return true
		}
		e.exclusive.Unlock()
		return false
	}
	var gatheredLocked, usedLocked bool
	_, err := evaluate(e, func(live bool) plan.Plan {
		gatheredLocked = isLocked()
		return plan.Plan{Confirm: true, Exclusive: live}
	}, func(*Outcome) error {
		usedLocked = isLocked()
		return nil
	})
	if err != nil || !gatheredLocked || !usedLocked || isLocked() {
		t.Errorf("error %v; locked while gathering %t, while used %t, and afterwards %t", err, gatheredLocked, usedLocked, isLocked())
	}
}

func TestPanicIsAVerdictForTheTenantAndAStackForTheLog(t *testing.T) {
	out, err := evaluate(&Evaluator{}, func(bool) plan.Plan { panic("boom") }, nil)
	if out.Subject == nil || out.Verdict.Reason != plan.InternalError || err == nil || !strings.Contains(err.Error(), "evaluate_test.go") {
		t.Errorf("the verdict on %v is %+v, and the error %v", out.Subject, out.Verdict, err)
	}
}
