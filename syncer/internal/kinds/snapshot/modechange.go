package snapshot

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// allowModeChange on a content lets a claim of another volume mode be restored from it.
const allowModeChange = "snapshot.storage.kubernetes.io/allow-volume-mode-change"

func allowsModeChange(content *snapshotv1.VolumeSnapshotContent) bool {
	return content != nil && content.Annotations[allowModeChange] == "true"
}

// followModeChange has the host's content allow a change of mode for as long as any of the tenant's does.
// What the host's administrator has allowed is left alone.
func (in Input) followModeChange() plan.Plan {
	var p plan.Plan
	asked := allowsModeChange(in.Content) || slices.ContainsFunc(in.Imports, allowsModeChange)
	if !in.mayPatchContent() || asked && allowsModeChange(in.HostContent) || !asked && !in.Record.ModeChange {
		return p
	}
	content, record := in.HostContent.DeepCopy(), *in.Record
	if record.ModeChange = asked; asked {
		metav1.SetMetaDataAnnotation(&content.ObjectMeta, allowModeChange, "true")
		return p.Change(view.Host, in.Host, in.WithRecord(in.Host, record), "note that the virtual cluster allows a change of volume mode").
			Change(view.Host, in.HostContent, content, "allow a change of volume mode")
	}
	delete(content.Annotations, allowModeChange)
	return p.Change(view.Host, in.HostContent, content, "no longer allow a change of volume mode").
		Change(view.Host, in.Host, in.WithRecord(in.Host, record), "note that the virtual cluster allows no change of volume mode")
}

// modeChangeObstacle warns a content of the tenant's whose annotation cannot reach the host.
func (in Input) modeChangeObstacle(content *snapshotv1.VolumeSnapshotContent) plan.Verdict {
	if !allowsModeChange(content) || in.Access[ContentKind].Patch || allowsModeChange(in.HostContent) {
		return plan.Verdict{}
	}
	return plan.Stuck.Because(plan.RightMissing, "The syncer may not put %s on the host's VolumeSnapshotContent, so a restore to another volume mode may fail.", allowModeChange).
		Mend("Grant it get, list, watch and patch on volumesnapshotcontents, or ask the host's administrator to annotate that content.")
}
