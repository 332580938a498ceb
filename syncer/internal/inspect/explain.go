package inspect

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Explanations says why pairs stand as they do.
type Explanations struct {
	Items []explanation `json:"items"`
	Notes []string      `json:"notes,omitempty"`
}

type explanation struct {
	identity
	Verdict verdict     `json:"verdict"`
	Chain   []kind.Link `json:"chain,omitempty"`
	Details []string    `json:"details,omitempty"`
}

// verdict is a plan.Verdict in a report.
type verdict struct {
	state   plan.State
	State   string      `json:"state"`
	Reason  plan.Reason `json:"reason,omitempty"`
	Message string      `json:"message,omitempty"`
	Remedy  string      `json:"remedy,omitempty"`
}

func reported(v plan.Verdict) verdict {
	return verdict{state: v.State, State: v.State.String(), Reason: v.Reason, Message: v.Message, Remedy: v.Remedy}
}

// Explain explains the pairs that were named or, with none, all in scope that are not settled.
func (i *Inspector) Explain(ctx context.Context) (Explanations, error) {
	assessments, err := i.lookOnce(ctx)
	if err != nil {
		return Explanations{}, err
	}
	return i.explain(ctx, assessments, len(i.scope.Named) > 0), ctx.Err()
}

func (i *Inspector) explain(ctx context.Context, assessments []assessment, settledToo bool) Explanations {
	out := Explanations{Items: []explanation{}}
	v, around, namesakes := i.view(ctx), i.surroundings(ctx), i.namesakes(ctx)
	for _, s := range assessments {
		if !settledToo && s.Verdict.State == plan.Retained {
			continue
		}
		terminating := s.Subject != nil && s.Subject.GetDeletionTimestamp() != nil
		unasked := !settledToo && s.Verdict.OK() && !terminating
		account := s.Describe(v, s.Verdict, around)
		if !s.told.OK() && s.told.Reason != account.Verdict.Reason {
			account.Details = append(account.Details, fmt.Sprintf("The syncer last said %s: %s", s.told.Reason, s.told.Message))
		}
		if settledToo && s.Subject != nil && !terminating {
			account.Details = append(account.Details, namesakes(s.pair)...)
		}
		if !unasked || !account.Verdict.OK() {
			out.Items = append(out.Items, explanation{identity: s.identity, Verdict: reported(account.Verdict), Chain: account.Chain, Details: account.Details})
		}
	}
	for _, l := range i.leftovers() {
		if pair := (view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(l.Claim)}); !l.IsKept() {
			out.Items = append(out.Items, explanation{identity: identify(i.kinds, pair), Verdict: reported(l.Verdict())})
		}
	}
	out.Notes = i.caveats()
	return out
}

func (e Explanations) objects() (ids []identity) {
	for _, item := range e.Items {
		ids = append(ids, item.identity)
	}
	return ids
}

func (e Explanations) writeText(p *printer) {
	if len(e.Items) == 0 {
		p.line("Nothing waits.")
	}
	for n, item := range e.Items {
		if n > 0 {
			p.line("")
		}
		item.writeText(p)
	}
	p.notes(e.Notes)
}

func (e explanation) writeText(p *printer) {
	color, heading := colorOf(e.Verdict.state), e.Verdict.State
	if e.Verdict.Reason != "" {
		heading += " (" + string(e.Verdict.Reason) + ")"
	}
	p.write(p.paint(bold, e.title()+":"), " ", p.paint(color, heading), "\n\n")

	mark := "<- waits here"
	if e.Verdict.state == plan.Stuck || e.Verdict.state == plan.Orphaned {
		mark = "<- stuck here"
	}
	var rows []row
	for _, l := range e.Chain {
		r := row{cells: []string{"  " + l.Role.Noun(), orDash(l.Name), l.State}}
		if l.Here {
			r.last, r.color = mark, color
		}
		rows = append(rows, r)
	}
	p.table(rows)

	if e.Verdict.Message != "" || len(e.Details) > 0 {
		p.line("")
	}
	p.labelled("Cause:", e.Verdict.Message)
	p.labelled("Remedy:", e.Verdict.Remedy)
	p.labelled("Detail:", e.Details...)
}
