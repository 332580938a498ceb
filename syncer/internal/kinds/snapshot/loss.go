package snapshot

import (
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// loss is the data that the host controller keeps of a host snapshot which went without the tenant asking.
type loss struct {
	Content *snapshotv1.VolumeSnapshotContent
	Record  *translate.Record
}

// heldTerm finds the host contents that the host controller holds for a snapshot of the tenant's.
func heldTerm(snapshot types.NamespacedName) string { return "held " + snapshot.String() }

// findLoss returns the latest loss under a name that the host has no snapshot for, or nil.
func findLoss(v view.View, key types.NamespacedName) (latest *loss) {
	for _, content := range view.Find[*snapshotv1.VolumeSnapshotContent](v, view.Host, ContentKind, heldTerm(key)) {
		record := v.Names.RecordOf(content)
		if isRecoverable(content, record) && (latest == nil || content.CreationTimestamp.After(latest.Content.CreationTimestamp.Time)) {
			latest = &loss{content, record}
		}
	}
	return latest
}

// awaitsKeptData reports whether recover made the host snapshot, and its content has yet to come. The host calls that an error.
func (in Input) awaitsKeptData() bool {
	return sourceContentName(in.Host) != "" && in.hostContentName() == "" && !in.Record.Inherited
}

func (l loss) verdict() plan.Verdict {
	end := ""
	if note := l.Record.Deleted; note != nil && !note.Until.IsZero() {
		end = " until " + note.Until.UTC().Format(time.RFC3339)
	}
	return plan.Orphaned.Because(plan.Orphan, "The snapshot was deleted on the host, and content %s keeps its data%s.", l.Content.Name, end).
		Mend("Bring it back with `volbridge recover`.")
}

// recoverLoss makes the host snapshot again, as an orphan that the tenant's new snapshot adopts.
func (in Input) recoverLoss() kind.Step {
	if in.Snapshot != nil {
		return kind.Blocked(in.Loss.Content, "the virtual cluster has a snapshot of this name; delete that first, which touches nothing on the host")
	}
	in.Host = in.Names.SnapshotAgain(in.Loss.Content, in.Loss.Record)
	in.Record = in.Names.RecordOf(in.Host)
	step := in.recoverOrphan()
	if step.Host = in.Loss.Content; !step.Blocked {
		step.Writes = append(plan.Plan{}.Create(view.Host, in.Host, "ask the host controller for the snapshot's data").Writes, step.Writes...)
	}
	return step
}
