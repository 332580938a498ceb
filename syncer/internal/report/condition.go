package report

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// maySetCondition keeps the syncers of one control plane from overwriting each other's word without end.
func (m *memory) maySetCondition(out kinds.Outcome) bool {
	claim, isClaim := out.Subject.(*corev1.PersistentVolumeClaim)
	switch {
	case !isClaim || out.Say == kinds.None:
		return false
	case out.Say == kinds.Sole:
		return true
	}
	i := slices.IndexFunc(claim.Status.Conditions, translate.IsOurCondition)
	if i < 0 {
		return true
	}
	present := plan.Reason(claim.Status.Conditions[i].Reason)
	if out.Say == kinds.Candidate {
		return m.shown != m.verdict || present == plan.NotSelected
	}
	return present == plan.NotSelected || present == m.shown.Reason && m.shown != m.verdict
}

// setCondition shows a verdict on a claim. A settled claim has no condition, which saves a write for each.
func (r *Reporter) setCondition(ctx context.Context, pair view.Pair, subject client.Object, verdict plan.Verdict) error {
	claim, isClaim := subject.(*corev1.PersistentVolumeClaim)
	if !isClaim {
		return nil
	}
	want := corev1.PersistentVolumeClaimCondition{
		Type: translate.SyncedCondition, Status: corev1.ConditionFalse,
		Reason: string(verdict.Reason), Message: clip(verdict.Text()), LastTransitionTime: metav1.Now(),
	}
	if i := slices.IndexFunc(claim.Status.Conditions, translate.IsOurCondition); i >= 0 {
		have := claim.Status.Conditions[i]
		if want.LastTransitionTime = have.LastTransitionTime; have == want {
			return nil
		}
	} else if verdict.OK() {
		return nil
	}

	changed := claim.DeepCopy()
	changed.Status.Conditions = slices.DeleteFunc(changed.Status.Conditions, translate.IsOurCondition)
	why := "the PVC is synced"
	if !verdict.OK() {
		changed.Status.Conditions, why = append(changed.Status.Conditions, want), "say why the PVC waits"
	}
	return r.apply(ctx, pair, plan.Plan{}.ChangeStatus(claim, changed, why).Writes)
}
