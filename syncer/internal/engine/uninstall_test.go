package engine_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// The host's snapshot controller deletes a content by the policy that it last saw.
func TestSnapshotThatIsDeletedAroundAnUninstallLeavesNothing(t *testing.T) {
	for _, reach := range []string{"none", "sync"} {
		for _, isOrderedFirst := range []bool{false, true} {
			t.Run(fmt.Sprint(reach, ",ordered first ", isOrderedFirst), func(t *testing.T) {
				inModel(t, setup{Reach: reach, Controller: true}, func(t *testing.T, m *model) {
					makeSnapshot(m, 0, 0)
					m.settle(false)
					m.stopController()
					if deleteTenantSnapshot(m, 0, 0); isOrderedFirst {
						m.settle(false)
					}
					m.release()
					m.refresh(everything)
					m.work(func(int) int { return 0 })
					if m.settle(false); len(m.contents(view.Host)) > 0 {
						t.Error("the host still has the content")
					}
				})
			})
		}
	}
}

// A backup tool makes the host claim again, with a request for Delete that only the host controller would take off.
func TestRetainOvertakesARequestThatNoControllerServes(t *testing.T) {
	inModel(t, setup{Reach: "patch"}, func(t *testing.T, m *model) {
		edit(&m.api, view.Host, m.ourHostClaims()[0], func(host *corev1.PersistentVolumeClaim) {
			record := m.env.Names.RecordOf(host)
			record.PendingPolicy = deleteSnapshot
			m.env.Names.Store(host, *record)
		})
		m.settle(false)
		thenDeleteItsClaim(changePolicy)(m, m.volumes(view.Tenant)[0], 0)
		m.settle(false)
		if shown := m.volumes(view.Tenant); len(shown) != 1 || shown[0].Spec.PersistentVolumeReclaimPolicy != retain || len(m.claims(view.Tenant)) > 0 {
			t.Error("the claim has not gone, or has not left a retained volume")
		}
	})
}
