package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Status is every pair in scope at a glance.
type Status struct {
	Items   []entry `json:"items"`
	Orphans []entry `json:"orphans"`
	// Retained are the snapshots that the tenant deleted and asked to retain, as a backup does.
	Retained []entry `json:"retained"`
	// Kept are the deleted claims that can be undeleted.
	Kept   []keptEntry `json:"kept"`
	Totals totals      `json:"totals"`
	// Explanations are given when a wait has timed out.
	Explanations []explanation `json:"explanations,omitempty"`
	Notes        []string      `json:"notes,omitempty"`
}

type entry struct {
	identity
	// HostName is "namespace/name" for a claim or a snapshot. It is empty if the host has nothing of the pair's.
	HostName      string  `json:"hostName,omitempty"`
	Phase         string  `json:"phase,omitempty"`
	Size          string  `json:"size,omitempty"`
	Class         string  `json:"class,omitempty"`
	Node          string  `json:"node,omitempty"`
	Volume        string  `json:"volume,omitempty"`
	ReclaimPolicy string  `json:"reclaimPolicy,omitempty"`
	Verdict       verdict `json:"verdict"`
	// Inferred is set on an orphan that only a name gives to the tenant.
	Inferred bool `json:"inferred,omitempty"`
	// Unprotected is set on a claim whose disk would be deleted with the host namespace.
	Unprotected bool `json:"unprotected,omitempty"`
	// implied is set on a settled volume of which its claim's row says all.
	implied bool
}

type totals struct {
	ranked kind.Table
	// Kinds counts the items of each kind, and States all entries in each state.
	Kinds  map[view.Kind]int `json:"kinds"`
	States map[string]int    `json:"states"`
	// BoundBytes is the capacity of the Bound claims.
	BoundBytes int64 `json:"boundBytes"`
	Kept       int   `json:"kept"`
}

// Status returns where the pairs in scope stand.
func (i *Inspector) Status(ctx context.Context) (Status, error) {
	assessments, err := i.lookOnce(ctx)
	return i.status(assessments), err
}

// Watch calls show with the Status after each change, until ctx ends.
func (i *Inspector) Watch(ctx context.Context, show func(Status) error) error {
	const forever = time.Duration(math.MaxInt64)
	_, err := i.lookUntil(ctx, forever, func(assessments []assessment) (bool, error) { return false, show(i.status(existing(assessments))) })
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// Wait is Watch until nothing waits, or until the timeout. It returns the last Status, with explanations if it is not settled.
func (i *Inspector) Wait(ctx context.Context, timeout time.Duration, show func(Status) error) (last Status, settled bool, err error) {
	assessments, err := i.lookUntil(ctx, timeout, func(assessments []assessment) (bool, error) {
		// An object that was named may be yet to come.
		settled = !slices.ContainsFunc(assessments, func(s assessment) bool { return s.waits() || len(i.scope.Named) > 0 && !s.exists() })
		return settled, show(i.status(existing(assessments)))
	})
	if err == nil {
		assessments, err = i.present(assessments)
	}
	if err != nil {
		return Status{}, false, err
	}
	if last = i.status(assessments); !settled {
		explained := i.explain(ctx, slices.DeleteFunc(assessments, func(s assessment) bool { return !s.waits() }), false)
		last.Explanations, last.Notes = explained.Items, explained.Notes
	}
	return last, settled, nil
}

func (i *Inspector) status(assessments []assessment) Status {
	out := Status{Items: []entry{}, Orphans: []entry{}, Retained: []entry{}, Kept: []keptEntry{}, Totals: totals{ranked: i.kinds.Ranked(), Kinds: map[view.Kind]int{}, States: map[string]int{}}, Notes: i.caveats()}
	for _, s := range assessments {
		if s.Verdict.State == plan.Retained && s.Verdict.Reason == plan.KeptForUndelete && len(i.scope.Named) == 0 {
			continue // It is listed by its claim.
		}
		account := i.brief(s)
		e := entryOf(s.identity, account)
		e.implied = e.implied && len(i.scope.Named)+len(i.scope.Kinds) == 0
		out.Totals.States[e.Verdict.State]++
		switch s.Verdict.State {
		case plan.Orphaned:
			out.Orphans = append(out.Orphans, e)
		case plan.Retained:
			out.Retained = append(out.Retained, e)
		default:
			out.Items = append(out.Items, e)
			out.Totals.Kinds[e.Kind]++
			out.Totals.BoundBytes += account.BoundBytes
		}
	}
	i.addLeftovers(&out)
	// The kinds that have no rank come last.
	rank := func(e entry) int { return cmp.Or(e.of.Rank, len(i.kinds)) }
	slices.SortStableFunc(out.Items, func(a, b entry) int { return rank(a) - rank(b) })
	var unprotected []string
	for _, e := range slices.Concat(out.Items, out.Orphans) {
		if e.Unprotected {
			unprotected = append(unprotected, e.pair.Name())
		}
	}
	if len(unprotected) > 0 {
		out.Notes = append(out.Notes, "Unprotected: deleting the host namespace would delete the disks of "+kind.Listed(unprotected)+". "+protectionRemedy)
	}
	return out
}

func entryOf(id identity, a kind.Account) entry {
	if a.Host != nil {
		a.HostName = view.Pair{Key: client.ObjectKeyFromObject(a.Host)}.Name()
	}
	return entry{
		identity: id, HostName: a.HostName, Phase: a.Phase, Size: a.Size, Class: a.Class, Node: a.Node, Volume: a.Volume,
		ReclaimPolicy: a.Policy, Verdict: reported(a.Verdict), implied: a.Implied, Inferred: a.Inferred, Unprotected: a.Unprotected,
	}
}

func (s Status) objects() (ids []identity) {
	for _, e := range s.Items {
		ids = append(ids, e.identity)
	}
	return ids
}

func (s Status) writeText(p *printer) {
	if items := p.shown(s.Items); len(items) > 0 {
		p.table(p.entryRows(items, true))
		p.around("")
	}
	p.section("Orphans, which `volbridge recover` brings back and `volbridge prune` deletes:", s.Orphans)
	p.section("Retained on the host, as for a backup:", s.Retained)
	p.keptSection(s.Kept, time.Now())
	p.around(s.Totals.String())
	for _, e := range s.Explanations {
		if !p.NoHeaders {
			p.line("")
			e.writeText(p)
		}
	}
	p.notes(s.Notes)
}

func (p *printer) section(heading string, entries []entry) {
	if len(entries) > 0 {
		p.around(heading)
		p.table(p.entryRows(entries, true))
		p.around("")
	}
}

func (p *printer) shown(entries []entry) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.implied && p.Format != Wide })
}

func (p *printer) entryRows(entries []entry, withHeader bool) []row {
	var rows []row
	add := func(cells, wideCells []string, last string, color color) {
		if p.Format == Wide {
			cells = append(cells, wideCells...)
		}
		for i := range cells {
			cells[i] = orDash(cells[i])
		}
		rows = append(rows, row{cells: cells, last: last, color: color})
	}
	if withHeader && !p.NoHeaders {
		add([]string{"NAMESPACE", "NAME", "HOST NAME", "PHASE", "SIZE", "STORAGECLASS", "NODE"}, []string{"VOLUME", "RECLAIM POLICY"}, "STATE", "")
	}
	for _, e := range entries {
		last := cmp.Or(string(e.Verdict.Reason), e.Verdict.State)
		if e.Inferred {
			last += " (inferred from its claimRef)"
		}
		if p.Format == Wide && e.Verdict.Message != "" {
			last += ": " + e.Verdict.Message
		}
		add([]string{e.Namespace, e.of.Short + "/" + e.Name, e.HostName, e.Phase, e.Size, e.Class, e.Node}, []string{e.Volume, e.ReclaimPolicy}, last, colorOf(e.Verdict.state))
	}
	return rows
}

func (t totals) String() string {
	var kindCounts, stateCounts []string
	for _, d := range t.ranked {
		if n := t.Kinds[d.Kind()]; n > 0 {
			kindCounts = append(kindCounts, counted(n, d.Noun()))
		}
	}
	for state := plan.Settled; state <= plan.Orphaned; state++ {
		if n := t.States[state.String()]; n > 0 {
			stateCounts = append(stateCounts, fmt.Sprintf("%d %s", n, strings.ToLower(state.String())))
		}
	}
	if t.Kept > 0 {
		stateCounts = append(stateCounts, fmt.Sprintf("%d kept", t.Kept))
	}
	switch {
	case len(stateCounts) == 0:
		return "There is nothing to show."
	case len(kindCounts) == 0:
		return strings.Join(stateCounts, ", ") + "."
	}
	return fmt.Sprintf("%s, with %s bound: %s.", strings.Join(kindCounts, ", "), resource.NewQuantity(t.BoundBytes, resource.BinarySI), strings.Join(stateCounts, ", "))
}
