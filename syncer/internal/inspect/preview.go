package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Preview is what the syncer would write first.
type Preview struct {
	Items []steps `json:"items"`
	// Waiting are the pairs that would get no write, and are not settled.
	Waiting []steps  `json:"waiting"`
	Notes   []string `json:"notes,omitempty"`
}

func (v Preview) objects() (ids []identity) {
	for _, item := range v.Items {
		ids = append(ids, item.identity)
	}
	return ids
}

// steps are one pair's writes, in order.
type steps struct {
	identity
	Writes []write `json:"writes,omitempty"`
	// Verdict is what the pair would be told, as far as that is known before the writes.
	Verdict *verdict `json:"verdict,omitempty"`
	// Then says what the writes after these depend on.
	Then string `json:"then,omitempty"`
}

type write struct {
	identity
	Verb plan.Verb `json:"verb"`
	Side string    `json:"side"`
	Why  string    `json:"why"`
	Diff string    `json:"diff,omitempty"`
	// Data says what the deletion of a host claim or snapshot does to its data.
	Data string `json:"data,omitempty"`
}

// HasWrites reports whether anything would be written.
func (v Preview) HasWrites() bool { return len(v.Items) > 0 }

// Preview decides once on each pair in scope.
func (i *Inspector) Preview(ctx context.Context) (Preview, error) {
	both, hasHost := i.source.(*bothSides)
	if !hasHost {
		return Preview{}, errors.New("a plan needs the host")
	}
	// A plan that left a kind out could say that there is nothing to do.
	if err := both.clusters.Unlisted(i.kinds...); err != nil {
		return Preview{}, err
	}
	assessments, err := both.decideAll(ctx, i.scope, math.MaxInt64)
	if err == nil {
		assessments, err = i.present(assessments)
	}
	if err != nil {
		return Preview{}, err
	}
	out := Preview{Items: []steps{}, Waiting: []steps{}, Notes: i.caveats()}
	for _, s := range assessments {
		item, err := i.stepsOf(s)
		switch {
		case err != nil:
			return Preview{}, err
		case len(item.Writes) > 0:
			out.Items = append(out.Items, item)
		case item.Verdict != nil:
			out.Waiting = append(out.Waiting, item)
		}
	}
	return out, nil
}

func (i *Inspector) stepsOf(s assessment) (steps, error) {
	account := i.brief(s)
	item := steps{identity: s.identity, Then: s.then(account)}
	if !s.Verdict.OK() {
		item.Verdict = new(reported(s.Verdict))
	}
	for _, w := range s.Writes {
		ref := w.Ref()
		step := write{identity: identify(i.kinds, view.Pair{Kind: ref.Kind, Key: ref.Key}), Verb: w.Verb, Side: w.Side.String(), Why: w.Why}
		if w.Verb != plan.Delete {
			var err error
			if step.Diff, err = diff(step.of, w); err != nil {
				return steps{}, fmt.Errorf("%s: %w", ref, err)
			}
		} else if w.Side == view.Host {
			step.Data = account.Fate
		}
		item.Writes = append(item.Writes, step)
	}
	return item, nil
}

func (s assessment) then(account kind.Account) string {
	last := len(s.Writes) - 1
	for last >= 0 && s.Writes[last].Side != view.Host {
		last--
	}
	switch {
	case last < 0 || s.refused:
		return ""
	case s.Writes[last].Verb == plan.Create && account.OnceCreated != "":
		return "Later writes depend on the host's answer: " + account.OnceCreated + "."
	case s.Writes[last].Verb == plan.Delete:
		return "Later writes depend on the host's answer: once its object has gone, the virtual cluster's is let go."
	}
	return "Later writes depend on the host's answer."
}

func diff(of *kind.Description, w plan.Write) (string, error) {
	before, beforeErr := manifestOf(of, w.Before)
	after, afterErr := manifestOf(of, w.After)
	to := fmt.Sprint(w.Side, " ", of.Word, " ", view.Pair{Key: w.Ref().Key}.Name())
	from := to
	if w.Before == nil {
		from = "/dev/null"
	}
	return udiff.Unified(from, to, before, after), errors.Join(beforeErr, afterErr)
}

// manifestOf leaves out what only the server sets.
func manifestOf(of *kind.Description, obj client.Object) (string, error) {
	if obj == nil {
		return "", nil
	}
	obj = obj.DeepCopyObject().(client.Object)
	obj.GetObjectKind().SetGroupVersionKind(of.GroupVersionKind())
	obj.SetUID("")
	obj.SetResourceVersion("")
	obj.SetCreationTimestamp(metav1.Time{})
	text, err := yaml.Marshal(obj)
	return strings.TrimSuffix(string(text), "status: {}\n"), err
}

func (v Preview) writeText(p *printer) {
	counts := map[plan.Verb]int{}
	for _, item := range v.Items {
		for _, w := range item.Writes {
			counts[w.Verb]++
		}
		item.writeText(p, false)
	}
	if counts[plan.Delete] > 0 {
		p.write(p.paint(red, "DELETIONS"), "\n\n")
		for _, item := range v.Items {
			item.writeText(p, true)
		}
	}
	if len(v.Waiting) > 0 {
		p.line("These get no write yet, and `volbridge explain` says why:")
		var rows []row
		for _, item := range v.Waiting {
			rows = append(rows, row{cells: []string{"  " + item.title()}, last: string(item.Verdict.Reason), color: colorOf(item.Verdict.state)})
		}
		p.table(rows)
		p.line("")
	}
	if v.HasWrites() {
		p.line(fmt.Sprintf("%d to create, %d to change, %d to delete.", counts[plan.Create], counts[plan.Change]+counts[plan.ChangeStatus], counts[plan.Delete]))
	} else {
		p.line("There is nothing to do.")
	}
	p.notes(v.Notes)
}

// writeText prints either the deletions or the other writes.
func (s steps) writeText(p *printer, deletions bool) {
	isDeletion := func(w write) bool { return w.Verb == plan.Delete }
	writes := slices.DeleteFunc(slices.Clone(s.Writes), func(w write) bool { return isDeletion(w) != deletions })
	if len(writes) == 0 {
		return
	}
	for _, w := range writes {
		p.write(p.paint(bold, fmt.Sprintf("# %s: %s %s %s %s: %s", s.title(), w.Verb, w.Side, w.of.Word, w.pair.Name(), w.Why)), "\n")
		for line := range strings.Lines(w.Diff) {
			p.write(p.paint(map[byte]color{'+': green, '-': red}[line[0]], strings.TrimSuffix(line, "\n")), "\n")
		}
		if w.Data != "" {
			p.line("# " + w.Data)
		}
	}
	if deletions == slices.ContainsFunc(s.Writes, isDeletion) {
		if s.Verdict != nil && s.Verdict.state == plan.Stuck {
			p.write(p.paint(red, fmt.Sprintf("# %s: %s", s.Verdict.Reason, s.Verdict.Message)), "\n")
		}
		if s.Then != "" {
			p.line("# " + s.Then)
		}
	}
	p.line("")
}
