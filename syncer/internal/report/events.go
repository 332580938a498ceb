package report

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	component    = "volbridge"
	maxMessage   = 2048
	eventTimeout = 30 * time.Second
)

// origin keeps apart the events that have one reason and different causes.
type origin = string

const (
	fromVerdict origin = "verdict"
	fromNotice  origin = "notice"
	fromHost    origin = "host"
)

func verdictEvent(verdict plan.Verdict) corev1.Event {
	event := corev1.Event{Type: corev1.EventTypeWarning, Reason: string(verdict.Reason), Message: verdict.Text(), Count: 1}
	event.Annotations = annotationsOf(verdict)
	if verdict.State <= plan.Idle {
		event.Type = corev1.EventTypeNormal
	}
	return event
}

func hasWarning(events []*corev1.Event) bool {
	return slices.ContainsFunc(events, func(event *corev1.Event) bool { return event.Type == corev1.EventTypeWarning })
}

// forward copies the host's Warning events to the tenant's claim, and its Normal ones too if the claim is overdue.
// Of those with one reason, only the latest crosses. It reports whether any had to be put off.
func (r *Reporter) forward(ctx context.Context, m *memory, out kinds.Outcome, overdue bool) (putOff bool, err error) {
	for _, host := range latestByReason(out.HostEvents()) {
		switch {
		case m.forwarded[host.Reason] == versionOf(host):
			continue
		case host.Type != corev1.EventTypeWarning && (!overdue || out.Subject.GetDeletionTimestamp() != nil):
			continue
		case m.verdict.OK() && host.LastTimestamp.Time.Before(r.started.Truncate(time.Second)):
			continue // It is from before our start, and the claim has got over it.
		case !m.mayUpdate(fromHost + host.Reason):
			putOff = true
			continue
		}
		event := corev1.Event{Type: host.Type, Reason: host.Reason, Message: out.InTenantNames(host.Message), Count: host.Count}
		event.Annotations = annotationsOf(plan.Verdict{})
		_, emitErr := r.emit(ctx, out.Subject, fromHost, event, func(present *corev1.Event) bool {
			return present.Count < host.Count || present.LastTimestamp.Before(&host.LastTimestamp)
		})
		if err = errors.Join(err, emitErr); emitErr == nil {
			put(&m.forwarded, host.Reason, versionOf(host))
		}
	}
	return putOff, err
}

type eventVersion struct {
	uid   types.UID
	count int32
}

func versionOf(event *corev1.Event) eventVersion { return eventVersion{event.UID, event.Count} }

// latestByReason goes by the names where the times are the same, which a recorder gives in order.
func latestByReason(events []*corev1.Event) []*corev1.Event {
	latest := slices.Clone(events)
	slices.SortFunc(latest, func(a, b *corev1.Event) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), b.LastTimestamp.Compare(a.LastTimestamp.Time), cmp.Compare(b.Name, a.Name))
	})
	return slices.CompactFunc(latest, func(a, b *corev1.Event) bool { return a.Reason == b.Reason })
}

// emit makes an event, or counts it up if it is there and has other words, or due says so. It returns the event's time.
//
// client-go's recorder would merge and drop our messages, and start afresh at each restart. An event named after
// its cause can be found again, so that a restart writes nothing, and a request id in a message makes no new one.
func (r *Reporter) emit(ctx context.Context, subject client.Object, from origin, event corev1.Event, due func(*corev1.Event) bool) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	now := metav1.Now()
	event.Message = clip(event.Message)
	event.Name, event.Namespace = eventName(subject, from, event), NamespaceFor(subject.GetNamespace())

	var present corev1.Event
	err := r.tenant.Get(ctx, client.ObjectKeyFromObject(&event), &present)
	switch {
	case err == nil && !due(&present) && present.Message == event.Message && maps.Equal(present.Annotations, event.Annotations):
		return present.LastTimestamp.Time, nil
	case err == nil:
		repeated := present.DeepCopy()
		repeated.Count, repeated.LastTimestamp = max(present.Count+1, event.Count), now
		repeated.Message, repeated.Annotations = event.Message, event.Annotations
		err = r.tenant.Patch(ctx, repeated, client.MergeFrom(&present))
	case apierrors.IsNotFound(err):
		apiVersion, kind := r.kinds.Of(view.KindOf(subject)).GroupVersionKind().ToAPIVersionAndKind()
		event.InvolvedObject = corev1.ObjectReference{
			Kind: kind, APIVersion: apiVersion, Namespace: subject.GetNamespace(), Name: subject.GetName(), UID: subject.GetUID(),
		}
		event.Source.Component, event.ReportingController = component, component
		event.FirstTimestamp, event.LastTimestamp = now, now
		err = r.tenant.Create(ctx, &event)
	}
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		err = nil // Such a namespace takes no events, which is why claims have the condition.
	}
	return now.Time, err
}

// end notes on the event of a verdict that it no longer holds. A claim has its condition for that.
func (r *Reporter) end(ctx context.Context, subject client.Object, verdict plan.Verdict) error {
	if verdict.OK() || view.KindOf(subject) == view.Claim {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	told := &corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: NamespaceFor(subject.GetNamespace()), Name: eventName(subject, fromVerdict, verdictEvent(verdict))}}
	ended := told.DeepCopy()
	ended.Annotations = annotationsOf(plan.Verdict{})
	return client.IgnoreNotFound(r.tenant.Patch(ctx, ended, client.MergeFrom(told)))
}

func eventName(subject client.Object, from origin, event corev1.Event) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{string(subject.GetUID()), from, event.Type, event.Reason}, "\n")))
	name := subject.GetName()
	return strings.TrimRight(name[:min(len(name), 200)], ".-") + "." + hex.EncodeToString(sum[:8])
}

// clip shortens the middle of a long message, because the remedy is at its end.
func clip(message string) string {
	if len(message) > maxMessage {
		message = message[:maxMessage*3/4] + " … " + message[len(message)-maxMessage/4:]
	}
	return strings.ToValidUTF8(message, "")
}
