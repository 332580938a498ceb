package snapshot

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// evidence is what bears on the fate of a host snapshot beside its policy. It is gathered only when there is something to decide.
type evidence struct {
	Ownership disk.Ownership
	// Restores are the claims that have yet to be filled from the tenant's own snapshot, and Imported those from one on its handle.
	Restores, Imported []string
	Searched, Fresh    bool
}

func (in *Input) gatherOwnership(v view.View) {
	in.Evidence = evidence{Ownership: v.Ownership(), Fresh: v.IsLive()}
}

// gatherRestores is evidence enough for a snapshot that is retained.
func (in *Input) gatherRestores(v view.View) {
	in.gatherOwnership(v)
	if own := snapshotAt(v, view.Tenant, in.Key); own != nil && own.UID == in.Record.UID && in.Host.DeletionTimestamp == nil {
		in.Evidence.Restores = v.PendingFrom(own)
	}
}

func (in *Input) gatherEvidence(v view.View) {
	if in.gatherRestores(v); in.Host.DeletionTimestamp != nil {
		return // The host begins no restore from it, and protects one that it has begun.
	}
	in.Evidence.Searched = true
	for _, content := range view.Search[*snapshotv1.VolumeSnapshotContent](v, view.Tenant, ContentKind, translate.SnapshotHandle(in.Host)) {
		key := translate.Referent(&content.Spec.VolumeSnapshotRef).Key()
		// The host restores a snapshot only in its own namespace.
		if snapshot := snapshotAt(v, view.Tenant, key); snapshot != nil && isFor(content, snapshot) && v.Names.HostKey(key).Namespace == in.Host.Namespace {
			in.Evidence.Imported = append(in.Evidence.Imported, v.PendingFrom(snapshot)...)
		}
	}
}

// gatherForDecide reads the evidence that a pair's next step calls for, if any.
func (in *Input) gatherForDecide(v view.View) {
	switch {
	case !in.Paired():
	case in.Snapshot.DeletionTimestamp == nil || in.Record.Outlived:
		if in.asked() == deletion {
			in.gatherOwnership(v)
		}
	case in.asked() == retain && in.forwardPolicy().HasWrites():
	case in.policyAtDeletion() == retain:
		in.gatherRestores(v)
	default:
		in.gatherEvidence(v)
	}
}

// decide is the decision on the data, were it given up under a policy. One that is retained serves its imports still.
func (in Input) decide(policy snapshotv1.DeletionPolicy) disk.Decision {
	e := in.Evidence
	f := disk.Facts{HasData: true, Asked: true, Policy: asReclaimPolicy(policy), Ownership: e.Ownership, Copies: e.Restores, Searched: e.Searched, Fresh: e.Fresh}
	if policy != retain {
		f.Copies = slices.Concat(e.Restores, e.Imported)
	}
	if f.Add(in.Host); in.HostContent != nil {
		f.Add(in.HostContent)
	}
	return disk.Decide(f)
}
