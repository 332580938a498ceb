package inspect

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

func TestSyncerIsNotRunningOnlyIfNoWriteIsMade(t *testing.T) {
	var p progress
	start := time.Now()
	for _, look := range []struct {
		after    time.Duration
		pending  []string
		leader   string
		want     plan.Reason
		unproven bool
	}{
		{0, []string{"last", "first"}, "", plan.Syncing, true},
		{grace - time.Second, []string{"last", "first"}, "", plan.Syncing, true},
		{grace, []string{"last"}, "", plan.Syncing, false},
		{2*grace - time.Second, []string{"last"}, "", plan.Syncing, false},
		{2 * grace, []string{"last"}, "", plan.SyncerNotRunning, false},
		{2 * grace, []string{"last"}, "pod-1", plan.Syncing, false},
		{3 * grace, []string{"new", "last"}, "", plan.Syncing, true},
	} {
		var assessments []assessment
		for _, name := range look.pending {
			assessments = append(assessments, assessment{
				identity: identity{pair: view.Named(view.Volume, name)},
				Outcome:  kinds.Outcome{Plan: plan.Plan{}.Create(view.Host, &corev1.PersistentVolume{}, "make it")},
			})
		}
		p.judge(assessments, look.leader, "volbridge release", func() bool { return false }, start.Add(look.after))
		if got := assessments[0]; got.Verdict.Reason != look.want || got.unproven != look.unproven {
			t.Errorf("after %s: got %s and unproven %t, want %s and %t", look.after, got.Verdict.Reason, got.unproven, look.want, look.unproven)
		}
	}
}

func TestSilenceInTheTenant(t *testing.T) {
	now := time.Now()
	recent, old := metav1.NewTime(now.Add(-time.Second)), metav1.NewTime(now.Add(-time.Hour))
	held := []string{translate.Finalizer}
	for name, test := range map[string]struct {
		meta  metav1.ObjectMeta
		phase corev1.PersistentVolumeClaimPhase
		want  plan.Reason
	}{
		"bound":               {metav1.ObjectMeta{CreationTimestamp: old}, corev1.ClaimBound, ""},
		"new":                 {metav1.ObjectMeta{CreationTimestamp: recent}, corev1.ClaimPending, plan.Syncing},
		"never taken up":      {metav1.ObjectMeta{CreationTimestamp: old}, corev1.ClaimPending, plan.SyncerNotRunning},
		"in line on the host": {metav1.ObjectMeta{CreationTimestamp: old, Finalizers: held}, corev1.ClaimPending, plan.Syncing},
		"just deleted":        {metav1.ObjectMeta{DeletionTimestamp: &recent, Finalizers: held}, corev1.ClaimBound, plan.Syncing},
		"never let go":        {metav1.ObjectMeta{DeletionTimestamp: &old, Finalizers: held}, corev1.ClaimBound, plan.SyncerNotRunning},
		"held by another":     {metav1.ObjectMeta{DeletionTimestamp: &old}, corev1.ClaimBound, ""},
	} {
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: test.meta, Status: corev1.PersistentVolumeClaimStatus{Phase: test.phase}}
		if got := untold(kinds.Table().Of(view.Claim), claim, now).Reason; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
