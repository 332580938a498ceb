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
	_, undone := e.UpToFutile(out.Writes, reader)
	if undone.OK() {
		return out
	}
	// A label that cannot be had must not keep the pair from its next steps.
	out = e.decide(pair, asWritten{reader})
	if useful, blocked := e.UpToFutile(out.Writes, reader); !blocked.OK() {
		out.Writes, out.Verdict = useful, blocked
	} else if out.Verdict.OK() {
		out.Verdict = undone
	}
	return out
}

// UpToFutile returns the writes that come before the first which a cluster would only undo again, and the verdict on that one.
func (e *Evaluator) UpToFutile(writes []plan.Write, reader view.Reader) ([]plan.Write, plan.Verdict) {
	for i, write := range writes {
		if met := write.Futile(reader.Overrides(write.Ref())); len(met) > 0 {
			return writes[:i], plan.Undone(write.Side, e.Kinds.Of(write.Ref().Kind).Word, met...)
		}
	}
	return writes, plan.Verdict{}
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
