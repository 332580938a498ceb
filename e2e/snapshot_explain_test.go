package e2e

import (
	"github.com/volbridge/volbridge/e2e/internal/lab"
)

func explainFollowsASnapshot(w *world) {
	const words = "the array is read-only"
	source := w.bind("data")
	w.must(w.disks.FailSnapshots(source.HostVolume.Name, words))
	snapshot := w.snapshot("nightly", "data")
	w.awaitWarned(snapshot, words)
	settings := w.settingsFlags(allKindsSettings)
	w.await(w.prints("explain vs/nightly -n "+w.namespace, settings,
		"vs/nightly -n "+w.namespace+": Stuck", words, "PVC "+w.namespace+"/data Bound",
		"host snapshot "+w.syncer.HostNamespace+"/"+w.hostSnapshot(snapshot).Name+" Failed <- stuck here"))
	w.must(w.answerOf(w.bareCommand(w.t.Context(), "explain vs/nightly -n "+w.namespace, "--virtual-kubeconfig", w.syncer.TenantIdentity.Kubeconfig)).
		says(0, ": Stuck", words, "not seen"))

	w.resumeSnapshots(source)
	s := w.awaitTaken(snapshot)
	w.await(w.prints("status -o wide -n "+w.namespace, settings, "1 snapshot",
		"vs/nightly "+w.syncer.HostNamespace+"/"+s.hostSnapshot.Name+" Ready 1Gi "+lab.DefaultSnapshotClass+" - - Delete Settled"))
}
