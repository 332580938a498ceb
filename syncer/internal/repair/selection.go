package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Item is a pair with the step that a repair would take for it.
type Item struct {
	view.Pair
	kind.Step
	// Size is that of the data, or else of the request for it.
	Size string
}

// Selection narrows a repair to a namespace or to named objects. The zero Selection is everything.
type Selection struct {
	Namespace string
	// Named may leave a claim's namespace empty, if the name alone is clear.
	Named []view.Pair
	// Retained takes in what was kept on purpose.
	Retained bool
}

// Items returns the pairs among all that a repair has something to do or say about, in the order of all.
// With pullNeeds, the pairs that a selected one needs are selected too. Without, it is blocked unless they are.
func Items(table kind.Table, v view.View, all []view.Pair, repair Repair, selection Selection, pullNeeds bool) ([]Item, error) {
	steps := map[view.Pair]kind.Step{}
	for _, pair := range all {
		if step := repair.stepFor(table, v, pair); step.Effect != "" {
			steps[pair] = step
		}
	}
	chosen, err := selection.choose(table, all, steps)
	if err != nil {
		return nil, err
	}
	// What a pair needs is of an earlier kind, so one pass from the end reaches the needs of needs.
	for _, pair := range slices.Backward(all) {
		for _, need := range steps[pair].Needs {
			switch {
			case !chosen[pair] || chosen[need]:
			case pullNeeds:
				chosen[need] = true
			default:
				steps[pair] = kind.Blocked(steps[pair].Host, fmt.Sprintf("%s holds it, and is not among those to go", table.Name(need)))
			}
		}
	}
	var items []Item
	for _, pair := range all {
		if step, found := steps[pair]; found && chosen[pair] {
			items = append(items, Item{pair, step, table.Of(pair.Kind).Gather(v, pair.Key).Describe(v, plan.Verdict{}, nil).Size})
		}
	}
	return items, nil
}

func (s Selection) choose(table kind.Table, all []view.Pair, steps map[view.Pair]kind.Step) (map[view.Pair]bool, error) {
	chosen := map[view.Pair]bool{}
	if len(s.Named) == 0 {
		for pair, step := range steps {
			chosen[pair] = !step.OnlyByName && (s.Retained || !step.Retained) && (s.Namespace == "" || pair.Key.Namespace == s.Namespace)
		}
	}
	for _, want := range s.Named {
		if table.Of(want.Kind).Namespaced && want.Key.Namespace == "" {
			want.Key.Namespace = s.Namespace
		}
		var names []string
		for _, pair := range all {
			if pair.Kind == want.Kind && pair.Key.Name == want.Key.Name && (want.Key.Namespace == "" || pair.Key == want.Key) {
				chosen[pair], names = true, append(names, pair.Name())
			}
		}
		switch {
		case len(names) == 0:
			return nil, fmt.Errorf("there is no %s, in the tenant or among its orphans", table.Name(want))
		case len(names) > 1:
			return nil, fmt.Errorf("%s could be %s: give its namespace with -n", table.Name(want), strings.Join(names, " or "))
		}
	}
	return chosen, nil
}
