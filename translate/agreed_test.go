package translate

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// These texts are on users' clusters. They must open in every later release.
func TestFirstMarksOnTheTenantsObjectsStillOpen(t *testing.T) {
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
		"volbridge.io/agreed": `{"v":1,"host":"uid-9","policy":"Retain","revision":1,"claim":{"namespace":"shop","name":"data","uid":"uid-1"},"copied":{"annotations":["a"]}}`,
	}}}
	agreed := &Agreed{Version: 1, Host: "uid-9", Policy: "Retain", Revision: 1, Claim: Identity{Namespace: "shop", Name: "data", UID: "uid-1"}, Copied: Keys{Annotations: []string{"a"}}}
	if diff := cmp.Diff(agreed, AgreedOn(volume)); diff != "" {
		t.Errorf("the agreement (-want +got):\n%s", diff)
	}

	marked := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		UID: "uid-1", Annotations: map[string]string{"volbridge.io/bound": "uid-1", "volbridge.io/requested": "5Gi"},
	}}
	if largest := LargestRequest(marked); !WasBound(marked, nil) || largest.String() != "5Gi" {
		t.Errorf("bound %t, largest request %s", WasBound(marked, nil), &largest)
	}
}

func TestRestoredClaimWasNeverBound(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{UID: "uid-1"}}
	MarkBound(claim)
	if claim.UID = "restored"; WasBound(claim, nil) {
		t.Error("the mark has outlived the claim that it was put on")
	}
}

func TestUnmarkedClaimGoesByItsVolume(t *testing.T) {
	volume := func(name string, had types.UID) *corev1.PersistentVolume {
		volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}}
		Agreed{Had: had}.Store(volume)
		return volume
	}
	ours := []string{Finalizer}
	for name, test := range map[string]struct {
		phase      corev1.PersistentVolumeClaimPhase
		finalizers []string
		volume     *corev1.PersistentVolume
		want       bool
	}{
		"the volume remembers it":            {corev1.ClaimPending, nil, volume("disk", "uid-1"), true},
		"a binder bound it before the host":  {corev1.ClaimBound, ours, volume("disk", "earlier"), false},
		"its volume was removed":             {corev1.ClaimBound, ours, nil, true},
		"a binder saw its volume go":         {corev1.ClaimLost, ours, nil, true},
		"it waits for its volume":            {corev1.ClaimPending, ours, nil, false},
		"it was never synced":                {corev1.ClaimBound, nil, nil, false},
		"another volume cannot speak for it": {corev1.ClaimPending, ours, volume("other", "uid-1"), false},
	} {
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{UID: "uid-1", Finalizers: test.finalizers}}
		claim.Spec.VolumeName, claim.Status.Phase = "disk", test.phase
		if got := WasBound(claim, test.volume); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}
