package inspect

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Explanations says why pairs stand as they do.
type Explanations struct {
	Items []explanation `json:"items"`
	Notes []string      `json:"notes,omitempty"`
}

type explanation struct {
	identity
	Verdict verdict  `json:"verdict"`
	Chain   []link   `json:"chain,omitempty"`
	Details []string `json:"details,omitempty"`
}

// identity names a pair in a report.
type identity struct {
	pair      world.Pair
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func identify(pair world.Pair) identity {
	kind, _ := pair.Kind.APIKind()
	return identity{pair: pair, Kind: kind, Namespace: pair.Key.Namespace, Name: pair.Key.Name}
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
	return verdict{state: v.State, State: stateName(v.State), Reason: v.Reason, Message: v.Message, Remedy: v.Remedy}
}

// Explain explains the pairs that were named or, with none, all in scope that are not settled.
func (i *Inspector) Explain(ctx context.Context) (Explanations, error) {
	standings, err := i.lookOnce(ctx)
	if err != nil {
		return Explanations{}, err
	}
	return i.explain(ctx, standings, len(i.scope.Named) > 0), ctx.Err()
}

func (i *Inspector) explain(ctx context.Context, standings []standing, settledToo bool) Explanations {
	out := Explanations{Items: []explanation{}}
	st, users := takeStock(i.source), i.podsByClaim(ctx)
	for _, s := range standings {
		wanted := settledToo || !s.verdict.OK() || s.terminating()
		affinity := affinityOf(s.disk())
		var pods []*corev1.Pod
		if s.Kind == world.Claim && (wanted || affinity != nil) {
			pods = users(s.Key)
		}
		if s.verdict.OK() && affinity != nil && len(pods) > 0 {
			s.verdict = nodeConflict(affinity, pods, i.around.nodes(ctx))
		}
		if wanted || !s.verdict.OK() {
			out.Items = append(out.Items, explanation{identity: identify(s.Pair), Verdict: reported(s.verdict), Chain: s.links(), Details: s.details(st, pods)})
		}
	}
	out.Notes = i.caveats()
	return out
}

// podsByClaim returns a way to find a claim's pods, which goes through each namespace once.
func (i *Inspector) podsByClaim(ctx context.Context) func(types.NamespacedName) []*corev1.Pod {
	byNamespace := map[string]map[string][]*corev1.Pod{}
	return func(claim types.NamespacedName) []*corev1.Pod {
		byClaim, indexed := byNamespace[claim.Namespace]
		if !indexed {
			byClaim = map[string][]*corev1.Pod{}
			for _, pod := range i.around.pods(ctx, claim.Namespace) {
				for _, name := range claimsOf(&pod) {
					byClaim[name] = append(byClaim[name], &pod)
				}
			}
			byNamespace[claim.Namespace] = byClaim
		}
		return byClaim[claim.Name]
	}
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
	p.write(p.paint(bold, title(e.pair)+":"), " ", p.paint(color, heading), "\n\n")

	mark := "<- waits here"
	if e.Verdict.state == plan.Stuck || e.Verdict.state == plan.Orphaned {
		mark = "<- stuck here"
	}
	var rows []row
	for _, l := range e.Chain {
		r := row{cells: []string{"  " + string(l.Role), orDash(l.Name), l.State}}
		if l.Here {
			r.last, r.color = mark, color
		}
		rows = append(rows, r)
	}
	p.table(rows, nil)

	if e.Verdict.Message != "" || len(e.Details) > 0 {
		p.line("")
	}
	p.labelled("Cause:", e.Verdict.Message)
	p.labelled("Remedy:", e.Verdict.Remedy)
	p.labelled("Detail:", e.Details...)
}
