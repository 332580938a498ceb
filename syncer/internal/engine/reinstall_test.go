package engine_test

import (
	"testing"

	"github.com/volbridge/volbridge/syncer/internal/kinds"
)

// The host claim is kept for want of a right, and goes once that is back and a new claim needs its name.
func TestRetainedOrphanMakesRoomWithoutCostingData(t *testing.T) {
	rights, settle, claim := action{Name: "lose or regain the tenant's cluster rights"}, action{Name: "settle"}, action{"make a claim", 0, 2}
	run := []action{claim, settle, rights, {Name: "change a reclaim policy and delete the claim"}, settle, claim, settle, rights}
	for _, binder := range []bool{false, true} {
		if err := play(t, setup{Binder: binder, Reach: "patch"}, run, kinds.Table()); err != nil {
			t.Fatal(err)
		}
	}
}
