package snapshot

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// beingDeleted is how a snapshot controller tells a sidecar that a content's snapshot no longer needs it.
const beingDeleted = "snapshot.storage.kubernetes.io/volumesnapshot-being-deleted"

// importedContent is a content that the tenant made on a handle of ours. For it we do the work of a driver's sidecar.
type importedContent struct {
	kind.NoRecord
	*view.Env
	Content *snapshotv1.VolumeSnapshotContent
	// Snapshot is the one that uses the content, or nil.
	Snapshot *snapshotv1.VolumeSnapshot
	// Origin is the host's half of the pair that was shown the handle, or nil.
	Origin *Input
}

func gatherImportedContent(v view.View, content *snapshotv1.VolumeSnapshotContent) importedContent {
	in := importedContent{Env: v.Env, Content: content, Origin: resolve(v, translate.ImportedHandle(content))}
	snapshot := snapshotAt(v, view.Tenant, translate.Referent(&content.Spec.VolumeSnapshotRef).Key())
	if snapshot != nil && sourceContentName(snapshot) == content.Name && isFor(content, snapshot) {
		in.Snapshot = snapshot
	}
	if in.Origin != nil && content.DeletionTimestamp != nil && content.Spec.DeletionPolicy == deletion {
		in.Origin.gatherEvidence(v)
	}
	return in
}

// resolve is the fence for handles: the index has only the host snapshots that are this tenant's.
func resolve(v view.View, handle string) *Input {
	for _, found := range view.Find[client.Object](v, view.Host, Kind, handle) {
		// The index may lag, so the snapshot is read by its name too.
		if in := gatherHost(v, v.Names.RecordOf(found).Key()); in.Record != nil && translate.SnapshotHandle(in.Host) == handle {
			return &in
		}
	}
	return nil
}

// Subject implements kind.Gathered.
func (in importedContent) Subject() client.Object { return in.Content }

// Decide implements kind.Gathered.
func (in importedContent) Decide() plan.Plan {
	deleted := in.Content.DeletionTimestamp != nil
	inUse := in.Snapshot != nil && (in.Snapshot.DeletionTimestamp == nil || len(othersFinalizers(in.Snapshot)) > 0)
	p := plan.Plan{Confirm: in.Origin == nil}
	switch {
	case deleted && !inUse:
		return in.deletion()
	case !IsSynced(in.Env):
		return plan.Say(Off(in.Env))
	case deleted:
		p.Verdict = usedBy(in.Snapshot)
	case in.Origin == nil:
		p.Verdict = in.verdict()
	default:
		p = p.AddFinalizer(in.Names, in.Content).Saying(in.Origin.modeChangeObstacle(in.Content))
	}
	return p.ChangeStatus(in.Content, in.shown(), "show how the host's snapshot stands")
}

// shown returns the content with the status that it should have.
func (in importedContent) shown() *snapshotv1.VolumeSnapshotContent {
	if in.Origin == nil {
		return failedContent(in.Content, in.verdict())
	}
	content, status := in.Content.DeepCopy(), in.Origin.hostStatus()
	status.Error = nil // It is in the host's names. The verdict tells of it.
	content.Status = translate.ContentStatus(in.Origin.Host, &status)
	return content
}

// verdict says why nothing can be restored from the content, if so.
func (in importedContent) verdict() plan.Verdict {
	switch {
	case in.Origin != nil:
		return in.Origin.verdict(in.Content)
	case in.Content.Status != nil && in.Content.Status.CreationTime != nil:
		return plan.Stuck.Because(plan.Lost, "The host snapshot that the VolumeSnapshotContent was made on is gone, as when its backup has been deleted.").
			Mend("Delete the snapshot and the content. PVCs that were restored from them keep their data.")
	}
	return notOurHandle()
}

// givesUpData reports whether a content's deletion asks for that of its data.
// Our finalizer is taken off a deletion that must be forgotten, as in a restore drill.
func givesUpData(content *snapshotv1.VolumeSnapshotContent) bool {
	return content.DeletionTimestamp != nil && content.Spec.DeletionPolicy == deletion && plan.HasFinalizer(content)
}

func (in importedContent) deletion() plan.Plan {
	p := plan.Confirmed()
	destroys := givesUpData(in.Content)
	switch {
	case !IsSynced(in.Env) && destroys && in.Serves(view.Host, Kind):
		return plan.Say(Off(in.Env))
	case !destroys || in.Origin == nil:
		return letGo(p, in.Content, "let the content go")
	case !metav1.HasAnnotation(in.Content.ObjectMeta, beingDeleted):
		// The policy was read before the snapshot was. This write fails if Retain was set in between.
		unused := in.Content.DeepCopy()
		metav1.SetMetaDataAnnotation(&unused.ObjectMeta, beingDeleted, "yes")
		return p.Change(view.Tenant, in.Content, unused, "note that no snapshot uses the content")
	}
	return in.Origin.expire(in.Content)
}

// Describe implements kind.Gathered.
func (in importedContent) Describe(_ view.View, verdict plan.Verdict, _ kind.Surroundings) kind.Account {
	account := kind.Account{Verdict: verdict, Policy: string(in.Content.Spec.DeletionPolicy)}
	if in.Origin != nil {
		account.Host = in.Origin.Host
	}
	if in.Content.DeletionTimestamp != nil {
		account.Fate = "When the content goes, " + in.fateInWords()
	}
	return account
}

func (in importedContent) fateInWords() string {
	if in.Content != nil && in.Content.Spec.DeletionPolicy == deletion {
		return "the host deletes the data, for every content on its handle. To keep that, set the content's deletionPolicy to Retain first."
	}
	return "the host's snapshot and the data stay."
}
