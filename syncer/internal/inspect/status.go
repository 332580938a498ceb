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

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Status is every pair in scope at a glance.
type Status struct {
	Items   []entry `json:"items"`
	Orphans []entry `json:"orphans"`
	Totals  totals  `json:"totals"`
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
	// implied is set on a settled volume of which its claim's row says all.
	implied bool
}

type totals struct {
	// Kinds counts the items of each kind, and States the items and orphans in each state.
	Kinds  map[string]int `json:"kinds"`
	States map[string]int `json:"states"`
	// BoundBytes is the capacity of the Bound claims.
	BoundBytes int64 `json:"boundBytes"`
}

// Status returns where the pairs in scope stand.
func (i *Inspector) Status(ctx context.Context) (Status, error) {
	standings, err := i.lookOnce(ctx)
	return i.status(standings), err
}

// Watch calls show with the Status after each change, until ctx ends.
func (i *Inspector) Watch(ctx context.Context, show func(Status) error) error {
	const forever = time.Duration(math.MaxInt64)
	_, err := i.lookUntil(ctx, forever, func(standings []standing) (bool, error) { return false, show(i.status(existing(standings))) })
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// Wait is Watch until nothing waits, or until the timeout. It returns the last Status, with explanations if it is not settled.
func (i *Inspector) Wait(ctx context.Context, timeout time.Duration, show func(Status) error) (last Status, settled bool, err error) {
	standings, err := i.lookUntil(ctx, timeout, func(standings []standing) (bool, error) {
		// An object that was named may be yet to come.
		settled = !slices.ContainsFunc(standings, func(s standing) bool { return s.waits() || len(i.scope.Named) > 0 && !s.exists() })
		return settled, show(i.status(existing(standings)))
	})
	if err == nil {
		standings, err = i.present(standings)
	}
	if err != nil {
		return Status{}, false, err
	}
	if last = i.status(standings); !settled {
		explained := i.explain(ctx, slices.DeleteFunc(standings, func(s standing) bool { return !s.waits() }), false)
		last.Explanations, last.Notes = explained.Items, explained.Notes
	}
	return last, settled, nil
}

func (i *Inspector) status(standings []standing) Status {
	out := Status{Items: []entry{}, Orphans: []entry{}, Totals: totals{Kinds: map[string]int{}, States: map[string]int{}}, Notes: i.caveats()}
	for _, s := range standings {
		e := s.entry()
		e.implied = e.implied && len(i.scope.Named)+len(i.scope.Kinds) == 0
		out.Totals.States[e.Verdict.State]++
		if s.verdict.State == plan.Orphaned {
			out.Orphans = append(out.Orphans, e)
			continue
		}
		out.Items = append(out.Items, e)
		out.Totals.Kinds[e.Kind]++
		if s.Kind == world.Claim && s.claim != nil && s.claim.Status.Phase == corev1.ClaimBound {
			out.Totals.BoundBytes += s.claim.Status.Capacity.Storage().Value()
		}
	}
	slices.SortStableFunc(out.Items, func(a, b entry) int { return cmp.Compare(rank(a.pair.Kind), rank(b.pair.Kind)) })
	return out
}

func (s standing) entry() entry {
	e := entry{identity: identify(s.Pair), Class: s.className, Node: s.node(), ReclaimPolicy: string(s.policy), Verdict: reported(s.verdict)}
	if host := s.hostObject(); host != nil {
		e.HostName = world.Pair{Key: convert.IdentityOf(host).Key()}.Name()
	}
	switch s.Kind {
	case world.Claim:
		if claim := cmp.Or(s.claim, s.hostClaim); claim != nil {
			e.Phase, e.Size, e.Volume = phaseOf(claim, string(claim.Status.Phase)), sizeOf(claim), s.volumeName
		}
	case world.Volume:
		if volume := cmp.Or(s.volume, s.hostVolume); volume != nil {
			e.Phase, e.Size = phaseOf(volume, string(volume.Status.Phase)), volume.Spec.Capacity.Storage().String()
			e.implied = s.verdict.OK() && s.claim != nil && e.Phase == string(corev1.VolumeBound) && convert.IsCopy(volume)
		}
	case world.Snapshot:
		if snapshot := cmp.Or(s.snapshot, s.hostSnapshot); snapshot != nil {
			e.Phase, e.Size, e.Node = snapshotPhase(snapshot), restoreSizeOf(snapshot), ""
		}
	case world.Class:
		e.Class, e.HostName = "", s.hostClassName
	}
	return e
}

func (s Status) writeText(p *printer) {
	if items := p.shown(s.Items); len(items) > 0 {
		p.table(p.entryRows(items, true), nil)
		p.line("")
	}
	if len(s.Orphans) > 0 {
		p.line("Orphans, which `volbridge recover` brings back and `volbridge prune` deletes:")
		p.table(p.entryRows(s.Orphans, true), nil)
		p.line("")
	}
	p.line(s.Totals.String())
	for _, e := range s.Explanations {
		p.line("")
		e.writeText(p)
	}
	p.notes(s.Notes)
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
	if withHeader {
		add([]string{"NAMESPACE", "NAME", "HOST NAME", "PHASE", "SIZE", "CLASS", "NODE"}, []string{"VOLUME", "RECLAIM"}, "VERDICT", "")
	}
	for _, e := range entries {
		last := cmp.Or(string(e.Verdict.Reason), e.Verdict.State)
		if p.Format == Wide && e.Verdict.Message != "" {
			last += ": " + e.Verdict.Message
		}
		add([]string{e.Namespace, shortName(e.pair), e.HostName, e.Phase, e.Size, e.Class, e.Node}, []string{e.Volume, e.ReclaimPolicy}, last, colorOf(e.Verdict.state))
	}
	return rows
}

func (t totals) String() string {
	var kindCounts, stateCounts []string
	for _, k := range kinds() {
		if name, _ := k.APIKind(); t.Kinds[name] > 0 {
			kindCounts = append(kindCounts, counted(t.Kinds[name], k.String()))
		}
	}
	for state := plan.Settled; state <= plan.Orphaned; state++ {
		if n := t.States[stateName(state)]; n > 0 {
			stateCounts = append(stateCounts, fmt.Sprintf("%d %s", n, strings.ToLower(stateName(state))))
		}
	}
	switch {
	case len(stateCounts) == 0:
		return "There are no pairs."
	case len(kindCounts) == 0:
		return strings.Join(stateCounts, ", ") + "."
	}
	return fmt.Sprintf("%s, with %s bound: %s.", strings.Join(kindCounts, ", "), resource.NewQuantity(t.BoundBytes, resource.BinarySI), strings.Join(stateCounts, ", "))
}
