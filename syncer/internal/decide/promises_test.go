package decide_test

import (
	"flag"
	"log"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// TestMain makes the runs seeded and quick. For a longer search, give -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func TestPromisesHoldWhateverHappens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if err := play(setups().Draw(t, "setup"), actions().Draw(t, "actions"), realDecider); err != nil {
			t.Fatal(err)
		}
	})
}

// TestModelCatchesBrokenRules shows that the model can fail.
func TestModelCatchesBrokenRules(t *testing.T) {
	for name, test := range map[string]struct {
		decider decider
		want    string
	}{
		"absence is taken for a deletion": {
			want: "was deleted unasked",
			decider: func(v world.View, pair world.Pair) plan.Plan {
				p := realDecider(v, pair)
				if pair.Kind == world.Claim && p.Verdict.State == plan.Orphaned {
					return plan.Confirmed().Delete(world.Host, claim.Gather(v, pair.Key).Host, "collect the orphan")
				}
				return p
			},
		},
		"a claim is deleted without regard to its volume": {
			want: "had asked for Retain",
			decider: func(v world.View, pair world.Pair) plan.Plan {
				if pair.Kind != world.Claim {
					return realDecider(v, pair)
				}
				in := claim.Gather(v, pair.Key)
				if in.Claim != nil && in.Claim.DeletionTimestamp != nil {
					in.Disk, in.Named = nil, nil
				}
				return claim.Decide(in)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range 2000 {
				if err := play(setups().Example(seed), actions().Example(seed), test.decider); err != nil && strings.Contains(err.Error(), test.want) {
					return
				}
			}
			t.Errorf("no run said %q", test.want)
		})
	}
}
