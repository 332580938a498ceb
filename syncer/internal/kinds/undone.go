package kinds

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// withoutFutileWrites decides on a pair so that no write is made which a cluster has just undone.
func (e *Evaluator) withoutFutileWrites(pair view.Pair, reader view.Reader) Outcome {
	out := e.decide(pair, reader)
	_, undone := e.firstFutile(out.Plan, reader)
	if undone.OK() {
		return out
	}
	// A label that cannot be had must not keep the pair from its next steps.
	out = e.decide(pair, asWritten{reader})
	if i, blocked := e.firstFutile(out.Plan, reader); !blocked.OK() {
		out.Writes, out.Verdict = out.Writes[:i], blocked
	} else if out.Verdict.OK() {
		out.Verdict = undone
	}
	return out
}

func (e *Evaluator) firstFutile(p plan.Plan, reader view.Reader) (int, plan.Verdict) {
	for i, write := range p.Writes {
		if met := write.Futile(reader.Overrides(write.Ref())); len(met) > 0 {
			return i, plan.Undone(write.Side, e.Kinds.Of(write.Ref().Kind).Word, met...)
		}
	}
	return 0, plan.Verdict{}
}

// asWritten shows the labels and annotations that were overridden as we wrote them, but for those that decide anything.
type asWritten struct{ view.Reader }

func (r asWritten) Get(ref view.Ref) client.Object {
	obj, overrides := r.Reader.Get(ref), r.Overrides(ref)
	if obj == nil || len(overrides) == 0 {
		return obj
	}
	obj = obj.DeepCopyObject().(client.Object)
	obj.SetLabels(withSent(obj.GetLabels(), "metadata.labels[", overrides))
	obj.SetAnnotations(withSent(obj.GetAnnotations(), "metadata.annotations[", slices.DeleteFunc(slices.Clone(overrides), func(o view.Override) bool {
		return strings.Contains(o.Path, "volbridge.io/") || strings.Contains(o.Path, "kubernetes.io/")
	})))
	return obj
}

func withSent(values map[string]string, pathPrefix string, overrides []view.Override) map[string]string {
	for _, o := range overrides {
		key, found := strings.CutPrefix(strings.TrimSuffix(o.Path, "]"), pathPrefix)
		if sent, err := strconv.Unquote(o.Sent); found && err == nil {
			values = labels.Merge(values, labels.Set{key: sent})
		} else if found {
			delete(values, key)
		}
	}
	return values
}
