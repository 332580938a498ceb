package cluster

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

func labelled(team string) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "v", UID: "u", Labels: map[string]string{"team": team}}}
	volume.Spec.PersistentVolumeReclaimPolicy, volume.Spec.StorageClassName = corev1.PersistentVolumeReclaimRetain, "gold"
	return volume
}

// relabel notes a write that the server answers as admit has it, and returns the overrides that then hold.
func relabel(l *overrideLog, from, to string, admit func(*corev1.PersistentVolume)) []view.Override {
	write := plan.Write{Verb: plan.Change, Side: view.Host, Before: labelled(from), After: labelled(to)}
	answer := labelled(to)
	admit(answer)
	l.note(write, write.Before, answer)
	return l.of(write.Ref(), func() types.UID { return "u" })
}

func newLedger() *overrideLog { return &overrideLog{overrides: map[view.Ref]overridden{}} }

func unchanged(*corev1.PersistentVolume) {}

func TestWhatCountsAsAnOverride(t *testing.T) {
	for name, test := range map[string]struct {
		admit func(*corev1.PersistentVolume)
		want  []view.Override
	}{
		"not an answer that is as sent": {admit: unchanged},
		"not a stamp":                   {admit: func(v *corev1.PersistentVolume) { v.Annotations = map[string]string{"at": "noon"} }},
		"not a field that is unknown":   {admit: func(v *corev1.PersistentVolume) { v.Spec.StorageClassName = "" }},
		"another value": {
			admit: func(v *corev1.PersistentVolume) { v.Labels["team"] = "c" },
			want:  []view.Override{{Path: "metadata.labels[team]", Sent: `"b"`, Got: `"c"`}},
		},
		"a label that is dropped": {
			admit: func(v *corev1.PersistentVolume) { v.Labels = nil },
			want:  []view.Override{{Path: "metadata.labels[team]", Sent: `"b"`}},
		},
		"a change to the spec that the write set off": {
			admit: func(v *corev1.PersistentVolume) {
				v.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
			},
			want: []view.Override{{Path: "spec.persistentVolumeReclaimPolicy", Sent: `"Retain"`, Got: `"Delete"`}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, relabel(newLedger(), "a", "b", test.admit)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFightWithAControllerIsGivenUpForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, tries := newLedger(), 1
		for ; relabel(l, "a", "b", unchanged) == nil; tries++ {
			if tries > 30 {
				t.Fatal("the same write is still not given up")
			}
		}
		time.Sleep(OverrideLifetime)
		if left := relabel(l, "a", "b", unchanged); left != nil {
			t.Errorf("it is still given up: %v", left)
		}
	})
}

func TestBusyTenantIsNoFight(t *testing.T) {
	l := newLedger()
	for i := range 200 {
		if found := relabel(l, strconv.Itoa(i%2), strconv.Itoa((i+1)%2), unchanged); found != nil {
			t.Fatalf("write %d is taken for undone: %v", i, found)
		}
	}
}
