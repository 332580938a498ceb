package marks

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/translate"
)

// These texts are on users' clusters. They must open in every later release.
func TestFirstFormatStillOpens(t *testing.T) {
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
		"volbridge.io/agreed": `{"v":1,"host":"uid-9","policy":"Retain","revision":1,"claim":{"namespace":"shop","name":"data","uid":"uid-1"},"copied":{"annotations":["a"]}}`,
	}}}
	agreed := &Agreed{Version: 1, Host: "uid-9", Policy: "Retain", Revision: 1, Claim: translate.Identity{Namespace: "shop", Name: "data", UID: "uid-1"}, Copied: translate.Keys{Annotations: []string{"a"}}}
	if diff := cmp.Diff(agreed, AgreedOn(volume)); diff != "" {
		t.Errorf("the agreement (-want +got):\n%s", diff)
	}

	marked := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		UID: "uid-1", Annotations: map[string]string{"volbridge.io/bound": "uid-1", "volbridge.io/requested": "5Gi"},
	}}
	if largest := LargestRequest(marked); !WasBound(marked) || largest.String() != "5Gi" {
		t.Errorf("bound %t, largest request %s", WasBound(marked), &largest)
	}
}

func TestRestoredClaimWasNeverBound(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{UID: "uid-1"}}
	MarkBound(claim)
	if claim.UID = "restored"; WasBound(claim) {
		t.Error("the mark has outlived the claim that it was put on")
	}
}
