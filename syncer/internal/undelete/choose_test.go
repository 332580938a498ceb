package undelete

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

func TestChoose(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	claimOn := func(volume string) *corev1.PersistentVolumeClaim {
		return &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "data", UID: types.UID("of-" + volume), Finalizers: []string{translate.Finalizer}},
			Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: volume},
			Status:     corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound},
		}
	}
	kept := func(volume string, age time.Duration) kind.Leftover {
		return kind.Leftover{Claim: claimOn(volume), Deleted: now.Add(-age), Bytes: 1 << 30}
	}
	old, empty, replaced := kept("old", 3*time.Hour), kept("empty", time.Minute), kept("replaced", time.Minute)
	replaced.Replaced = true
	terminating := claimOn("live")
	terminating.DeletionTimestamp = &metav1.Time{Time: now}
	makingRoom := terminating.DeepCopy()
	translate.LeaveNameTo(makingRoom, old.Claim.UID)
	byName := view.Pair{Kind: view.Claim, Key: types.NamespacedName{Namespace: "shop", Name: "data"}}

	for name, test := range map[string]struct {
		leftovers     []kind.Leftover
		present       *corev1.PersistentVolumeClaim
		volume        string
		want, wantErr string
	}{
		"the only disk":                   {leftovers: []kind.Leftover{old}, want: "old"},
		"beside a successor":              {leftovers: []kind.Leftover{old}, present: claimOn("live"), want: "old"},
		"two disks":                       {leftovers: []kind.Leftover{old, empty}, wantErr: "pv/empty (1Gi, deleted 60s ago), pv/old (1Gi, deleted 3h ago)"},
		"one of two, by its volume":       {leftovers: []kind.Leftover{old, empty}, volume: "old", want: "old"},
		"a Terminating claim":             {present: terminating, want: "live"},
		"a disk and a Terminating claim":  {leftovers: []kind.Leftover{old}, present: terminating, wantErr: "several disks"},
		"the undelete that has begun":     {leftovers: []kind.Leftover{old, empty}, present: makingRoom, want: "old"},
		"not what an undelete replaced":   {leftovers: []kind.Leftover{replaced}, present: claimOn("old"), wantErr: "undeleted already"},
		"what it replaced, by its volume": {leftovers: []kind.Leftover{replaced}, volume: "replaced", want: "replaced"},
		"a claim in use":                  {present: claimOn("live"), wantErr: "exists and is not being deleted"},
		"nothing":                         {wantErr: "no disk is kept"},
	} {
		sight, want := Sight{Leftovers: test.leftovers}, byName
		if test.present != nil {
			sight.Claims = append(sight.Claims, test.present)
		}
		if test.volume != "" {
			want = view.Named(view.Volume, test.volume)
		}
		switch got, err := sight.Choose(want, now); {
		case err != nil && (test.wantErr == "" || !strings.Contains(err.Error(), test.wantErr)):
			t.Errorf("%s: got the error %q, want %q", name, err, test.wantErr)
		case err == nil && got.Claim.Spec.VolumeName != test.want:
			t.Errorf("%s: chose %s, want %q", name, got.Claim.Spec.VolumeName, test.want)
		}
	}
}
