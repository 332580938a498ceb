package election

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestLeadership(t *testing.T) {
	now := time.Now()
	for name, test := range map[string]struct {
		holder, want string
		age          time.Duration
	}{
		"held":     {"pod-1", "pod-1", time.Second},
		"expired":  {"pod-1", "", time.Minute},
		"given up": {"", "", time.Second},
	} {
		spec := coordinationv1.LeaseSpec{HolderIdentity: &test.holder, LeaseDurationSeconds: new(int32(15)), RenewTime: new(metav1.NewMicroTime(now.Add(-test.age)))}
		if got := LeadershipOf(&coordinationv1.Lease{Spec: spec}, now); got.Leader != test.want || (got.Vacancy == "") != (test.want != "") {
			t.Errorf("%s: got %+v, want the leader %q", name, got, test.want)
		}
	}
}
