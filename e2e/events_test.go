package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestWarningCrossesInTheTenantsNames(t *testing.T) {
	inShared(t, []setup{plain, underRole, sameNames}, func(w *world) {
		const format = `the disk of claim "%s/%s" is failing; replace %[2]s`
		b := w.bind("data")
		w.host.warn(b.HostClaim, fmt.Sprintf(format, b.HostClaim.Namespace, b.HostClaim.Name))

		event := w.tenant.awaitEvent(b.Claim, corev1.EventTypeWarning, fmt.Sprintf(format, w.namespace, "data"))
		w.must(same("the event's object", event.InvolvedObject.Name, "data"))
	})
}

func TestEarlierClaimsWarningDoesNotCross(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		earlier := w.bind("data")
		w.tenant.remove(earlier.Claim)
		w.awaitNothingLeft(earlier)
		b := w.bind("data")

		w.host.warn(earlier.HostClaim, "about the earlier claim")
		w.host.warn(b.HostClaim, "about this claim")
		w.tenant.awaitEvent(b.Claim, corev1.EventTypeWarning, "about this claim")
		w.holds(w.tenant.noEvent(b.Claim, "about the earlier claim"))
	})
}

// The host's binder says this if it hears of a claim before it hears that the volume was reserved for it.
func TestLateBindersRefusalDoesNotCross(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		b := w.bind("data")

		w.host.warnWithReason(b.HostClaim, "FailedBinding", "volume already bound to a different claim.")
		w.host.warn(b.HostClaim, "a later warning")
		w.tenant.awaitEvent(b.Claim, corev1.EventTypeWarning, "a later warning")
		w.holds(w.tenant.noEvent(b.Claim, "already bound"))
	})
}

// It is not parallel: on a crowded machine, any claim may be a waiting one.
func TestNormalEventsCrossOnlyWhileAClaimWaits(t *testing.T) {
	w := privateWorld(t, plain)
	quick := w.bind("quick")
	w.host.awaitEvent(quick.HostClaim, corev1.EventTypeNormal, "Successfully provisioned")

	waiting := w.claim("waiting", manifest.OfClass(lab.LocalClass))
	w.tenant.awaitEvent(waiting, corev1.EventTypeNormal, "waiting for first consumer")

	// The quick claim is the older, so its events would have crossed by now.
	w.must(w.tenant.noEvent(quick.Claim, "")(t.Context()))
}

// warn plays a storage driver that reports on a claim.
func (s side) warn(claim *corev1.PersistentVolumeClaim, message string) {
	s.t.Helper()
	s.warnWithReason(claim, "VolumeConditionAbnormal", message)
}

func (s side) warnWithReason(claim *corev1.PersistentVolumeClaim, reason, message string) {
	s.t.Helper()
	now := metav1.Now()
	s.create(&corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: claim.Namespace, GenerateName: "warning-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
		},
		Type:           corev1.EventTypeWarning,
		Reason:         reason,
		Message:        message,
		Source:         corev1.EventSource{Component: "health-monitor"},
		FirstTimestamp: now,
		LastTimestamp:  now,
		Count:          1,
	})
}

// awaitReasons waits until the claim has an event for each reason.
func (s side) awaitReasons(claim *corev1.PersistentVolumeClaim, reasons ...string) {
	s.t.Helper()
	s.await(func(ctx context.Context) error {
		events, err := s.Events(ctx, claim)
		missing := sets.New(reasons...)
		for _, event := range events {
			missing.Delete(event.Reason)
		}
		return errors.Join(err, same("missing events", sets.List(missing), nil))
	})
}

// noEvent checks that no event about the claim says the phrase.
func (s side) noEvent(claim *corev1.PersistentVolumeClaim, phrase string) func(context.Context) error {
	return func(ctx context.Context) error {
		events, err := s.Events(ctx, claim)
		for _, event := range events {
			if strings.Contains(event.Message, phrase) {
				return fmt.Errorf("%s has the event %q", s.Describe(claim), event.Message)
			}
		}
		return err
	}
}
