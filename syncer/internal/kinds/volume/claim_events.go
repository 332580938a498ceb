package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const eventKind view.Kind = "Event"

// HostEvents describes the host's Events about claims, which only a claim's decision reads.
func HostEvents() *kind.Description {
	const setting = "sync.fromHost.events"
	return &kind.Description{
		Object: &corev1.Event{}, List: &corev1.EventList{}, Resource: "events", Namespaced: true, Word: "event", Short: "ev",
		Switch: func(s config.Settings) (string, config.Mode) {
			return setting, kind.Mode(s.Sync.FromHost.Events.Enabled)
		},
		Shortfalls: func(env *view.Env) []kind.Shortfall {
			if access := env.Access[eventKind]; access.Wanted && !access.Read {
				return []kind.Shortfall{{Effect: "the host's events do not reach the virtual cluster", Setting: setting, Verbs: "list, watch"}}
			}
			return nil
		},
		Sides: kind.HostIndexOnly, WithClaims: true,
		// A success explains no wait, and is a third of the events of a claim.
		HostFields: fields.AndSelectors(
			fields.OneTermEqualSelector("involvedObject.kind", string(view.Claim)), fields.OneTermNotEqualSelector("reason", "ProvisioningSucceeded"),
		),

		Trim: func(_ *view.Env, obj client.Object) client.Object { return eventDigest(obj.(*corev1.Event)) },
		Terms: func(_ *view.Env, _ view.Side, obj client.Object) []string {
			return []string{string(obj.(*corev1.Event).InvolvedObject.UID)}
		},
		IsMany: true, FieldsFor: func(uid string) fields.Selector { return fields.OneTermEqualSelector("involvedObject.uid", uid) },
		// The host sends several Normal events for every claim.
		IsChatter: func(obj client.Object) bool { return obj.(*corev1.Event).Type == corev1.EventTypeNormal },
	}
}

// withoutLateRefusals drops what the host's binder said before it heard that the volume names the claim.
func (in claimPair) withoutLateRefusals(events []*corev1.Event) []*corev1.Event {
	if in.Volume == nil || in.Volume.Host == nil {
		return events
	}
	if isComing := in.awaitsKeptDisk() && in.Volume.IsUndeletable(); !isComing && !storagevolume.IsVolumeBoundToClaim(in.Volume.Host, in.Host) {
		return events
	}
	return slices.DeleteFunc(slices.Clone(events), func(event *corev1.Event) bool { return event.Reason == "FailedBinding" })
}

// eventDigest also folds the two generations of event fields into the older.
func eventDigest(event *corev1.Event) *corev1.Event {
	digest := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: event.Namespace, Name: event.Name, UID: event.UID, ResourceVersion: event.ResourceVersion},
		InvolvedObject: corev1.ObjectReference{UID: event.InvolvedObject.UID},
		Type:           event.Type,
		Reason:         event.Reason,
		Message:        event.Message,
		Count:          max(event.Count, 1),
		LastTimestamp:  event.LastTimestamp,
	}
	switch {
	case event.Series != nil:
		digest.Count, digest.LastTimestamp = event.Series.Count, metav1.NewTime(event.Series.LastObservedTime.Time)
	case event.LastTimestamp.IsZero():
		digest.LastTimestamp = event.CreationTimestamp
	}
	return digest
}
