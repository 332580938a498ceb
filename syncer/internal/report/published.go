package report

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/translate"
)

// A reason can go with more than one state, so the event of a verdict says which, and what it is about.
// The event of a notice, or of a verdict that is over, says Settled.
const (
	stateAnnotation = "volbridge.io/state"
	viaAnnotation   = "volbridge.io/via"
)

// Source selects our events.
func Source() client.MatchingFields { return client.MatchingFields{"source": component} }

// NamespaceFor returns where the events about the objects of a namespace are.
func NamespaceFor(namespace string) string { return cmp.Or(namespace, metav1.NamespaceDefault) }

func annotationsOf(verdict plan.Verdict) map[string]string {
	return map[string]string{stateAnnotation: verdict.State.String(), viaAnnotation: string(verdict.Via)}
}

// Published returns the syncer's last word on a tenant's object, from the object and our events about it.
// A claim's condition says whether that still holds. Of another kind, an event that is still being repeated does.
func Published(obj client.Object, events []*corev1.Event, now time.Time) plan.Verdict {
	claim, isClaim := obj.(*corev1.PersistentVolumeClaim)
	var verdict plan.Verdict
	if isClaim {
		i := slices.IndexFunc(claim.Status.Conditions, translate.IsOurCondition)
		if i < 0 {
			return plan.Verdict{}
		}
		reason := plan.Reason(claim.Status.Conditions[i].Reason)
		verdict = plan.Verdict{State: usualState(reason), Reason: reason, Message: claim.Status.Conditions[i].Message}
	}
	var last *corev1.Event
	for _, event := range events {
		applies := event.Reason == string(verdict.Reason) || !isClaim && now.Sub(event.LastTimestamp.Time) < repeatEvery+time.Minute
		if applies && stateIn(event) != plan.Settled && (last == nil || !event.LastTimestamp.Before(&last.LastTimestamp)) {
			last = event
		}
	}
	if last != nil {
		verdict.State, verdict.Via = stateIn(last), plan.Role(last.Annotations[viaAnnotation])
		verdict.Reason, verdict.Message = plan.Reason(last.Reason), cmp.Or(verdict.Message, last.Message)
	}
	return verdict
}

func stateIn(event *corev1.Event) plan.State {
	for state := plan.Idle; state <= plan.Stuck; state++ {
		if state.String() == event.Annotations[stateAnnotation] {
			return state
		}
	}
	return plan.Settled
}

// usualState serves where the event cannot be had, as in a namespace that is being deleted.
func usualState(reason plan.Reason) plan.State {
	switch reason {
	case plan.WaitForFirstConsumer, plan.WaitForPopulator, plan.Reclaiming:
		return plan.Idle
	case plan.Syncing, plan.Provisioning, plan.Resizing, plan.Modifying, plan.InUse, plan.HostTerminating, plan.NotSelected, plan.MovePending, plan.Unreachable,
		plan.WaitForHostController:
		return plan.Working
	}
	return plan.Stuck
}
