package volume

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/translate"
)

func TestStepsToADiskCrossOnlyWhileTheClaimWaitsForOne(t *testing.T) {
	events := []*corev1.Event{
		{Type: corev1.EventTypeNormal, Reason: "Provisioning"},
		{Type: corev1.EventTypeWarning, Reason: "ProvisioningFailed"},
		{Type: corev1.EventTypeNormal, Reason: "ExternalExpanding"},
	}
	for phase, want := range map[corev1.PersistentVolumeClaimPhase][]*corev1.Event{
		corev1.ClaimPending: events,
		corev1.ClaimBound:   events[1:],
		corev1.ClaimLost:    events[1:],
	} {
		claim := &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{Phase: phase}}
		in := claimPair{Claim: claim, Record: &translate.Record{}, Events: events}
		if got := in.HostEvents(); !slices.Equal(got, want) {
			t.Errorf("a %s claim is given %v, want %v", phase, got, want)
		}
	}
}
