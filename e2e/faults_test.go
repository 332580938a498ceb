package e2e

import (
	"math/rand/v2"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab/chaos"
)

func TestLong_NoDataIsLostToAnOutage(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync, privateHost(t))
	workload := w.newWorkload()
	w.start()
	w.endure(workload, workload.Outages())
}

func TestNoDataIsLostToBadAnswers(t *testing.T) {
	inParallel(t, makingVolumes(), idleOnSharedHost, func(w *world) {
		workload := w.newWorkload()
		faults, err := workload.BadAnswers()
		w.must(err)
		w.start()
		w.endure(workload, faults)
	})
}

func (w *world) newWorkload() *chaos.Workload {
	w.t.Helper()
	seed := rand.Uint64()
	w.t.Logf("the workload's seed is %d", seed)
	return chaos.NewWorkload(w.syncer, w.namespace, seed)
}

// endure plays a round for each fault, after a calm start that leaves disks with files on them.
func (w *world) endure(workload *chaos.Workload, faults []chaos.Fault) {
	w.t.Helper()
	w.awaitOffered(hostClasses()...)
	for _, fault := range append([]chaos.Fault{{Name: "no fault"}}, faults...) {
		took, err := workload.Round(w.t.Context(), fault)
		if err != nil {
			w.t.Fatalf("%s: %v", fault.Name, err)
		}
		w.t.Logf("%s: settled in %s", fault.Name, took)
	}
}
