package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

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
	// Selector may be nil.
	Selector labels.Selector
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
	chosen, err := selection.choose(table, v, all, steps)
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
			if step.Doubt != "" && len(selection.Named) == 0 {
				step.Blocked, step.Effect = true, step.Effect+"; "+step.Doubt+", so this is done only by name"
			}
			items = append(items, Item{pair, step, table.Of(pair.Kind).Gather(v, pair.Key).Describe(v, plan.Verdict{}, nil).Size})
		}
	}
	return items, nil
}

func (s Selection) choose(table kind.Table, v view.View, all []view.Pair, steps map[view.Pair]kind.Step) (map[view.Pair]bool, error) {
	chosen := map[view.Pair]bool{}
	if len(s.Named) == 0 {
		for pair, step := range steps {
			chosen[pair] = !step.OnlyByName && (s.Retained || !step.Retained) && (s.Namespace == "" || cmp.Or(pair.Key.Namespace, step.Alias.Key.Namespace) == s.Namespace) &&
				table.Selects(s.Selector, v, pair)
		}
	}
	for _, want := range s.Named {
		if table.Of(want.Kind).Namespaced && want.Key.Namespace == "" {
			want.Key.Namespace = s.Namespace
		}
		matches := func(pair view.Pair) bool {
			return pair.Kind == want.Kind && pair.Key.Name == want.Key.Name && (want.Key.Namespace == "" || pair.Key == want.Key)
		}
		those := func(keep func(view.Pair) bool) []view.Pair {
			return slices.DeleteFunc(slices.Clone(all), func(pair view.Pair) bool { return !keep(pair) })
		}
		found, how := those(matches), "give its namespace with -n"
		// An alias counts only if the name itself stands for nothing to repair.
		aliased := those(func(pair view.Pair) bool { return matches(steps[pair].Alias) })
		if len(aliased) > 0 && !slices.ContainsFunc(found, func(pair view.Pair) bool { return steps[pair].Effect != "" }) {
			found, how = aliased, "name one of these PVs as pv/NAME"
		}
		var names []string
		for _, pair := range found {
			chosen[pair], names = true, append(names, pair.Name())
		}
		switch {
		case len(names) == 0:
			return nil, fmt.Errorf("there is no %s, in the virtual cluster or among its orphans", table.Name(want))
		case len(names) > 1:
			return nil, fmt.Errorf("%s could be %s: %s", table.Name(want), strings.Join(names, " or "), how)
		}
	}
	return chosen, nil
}
