package engine_test

import (
	"fmt"
	"testing"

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
