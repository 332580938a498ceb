package inspect

import (
	"cmp"
	"fmt"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

const (
	snapshotRole     role = "snapshot"
	hostSnapshotRole role = "host snapshot"
	contentRole      role = "content"
	hostContentRole  role = "host content"
)

// These complete "When the snapshot goes,".
const (
	snapshotNoData    fate = "nothing on the host goes with it: it has no snapshot there."
	snapshotDestroyed fate = "the host deletes its data. To keep that, set its content's deletionPolicy to Retain first."
	snapshotOrphaned  fate = "its host snapshot and the data stay, as an orphan."
	snapshotUnknown   fate = "its content's deletionPolicy decides, and that cannot be seen from here. Expect the data to be deleted."
)

func (c *chain) addSnapshot(v world.View, in snapshot.Input) {
	c.snapshot, c.content, c.hostSnapshotName = in.Snapshot, in.Content, v.Names.HostKey(in.Key).String()
	c.hidden.host = !v.Watches(world.Collection{Side: world.Host, Kind: world.Snapshot})
	c.hidden.hostContents = !v.Watches(world.Collection{Side: world.Host, Kind: world.Content})
	c.foreign, c.fate = in.Host != nil && in.Record == nil, snapshotNoData
	if in.Record != nil {
		c.hostSnapshot, c.hostContent = in.Host, in.HostContent
		c.policy = corev1.PersistentVolumeReclaimPolicy(in.Policy())
	}
	if in.Snapshot != nil {
		c.claim = v.Claim(world.Tenant, convert.SnapshotSource(in.Snapshot))
	}
	c.nameSnapshotClass()
	if in.Paired() {
		c.followContentsPolicy()
	}
}

// nameSnapshotClass prefers the host's word, which has the default filled in.
func (c *chain) nameSnapshotClass() {
	if c.snapshot != nil {
		c.className = ptr.Deref(c.snapshot.Spec.VolumeSnapshotClassName, "")
	}
	if c.content != nil {
		c.className = ptr.Deref(c.content.Spec.VolumeSnapshotClassName, c.className)
	}
	if c.hostSnapshot != nil {
		c.className = ptr.Deref(c.hostSnapshot.Spec.VolumeSnapshotClassName, c.className)
	}
}

// followContentsPolicy goes by what the tenant sees: an edit of it reaches the host before any deletion does.
func (c *chain) followContentsPolicy() {
	if c.content != nil {
		c.policy = corev1.PersistentVolumeReclaimPolicy(c.content.Spec.DeletionPolicy)
	}
	switch c.policy {
	case "":
		c.fate = snapshotUnknown
	case corev1.PersistentVolumeReclaimRetain:
		c.fate = snapshotOrphaned
	default:
		c.fate = snapshotDestroyed
	}
}

func (s standing) snapshotLinks() []link {
	links := []link{{Role: snapshotRole, Name: s.Name(), State: describeSnapshot(s.snapshot, false)}}
	if s.snapshot != nil && convert.SnapshotSource(s.snapshot).Name != "" {
		links = append(links, s.claimLink(convert.SnapshotSource(s.snapshot).String()))
	}
	if s.verdict.Reason == plan.ClassNotFound {
		links = append(links, link{Role: classRole, Name: s.className, State: absent})
	}
	host := link{Role: hostSnapshotRole, Name: s.hostSnapshotName, State: describeSnapshot(s.hostSnapshot, s.hidden.host)}
	if s.foreign {
		host.State = someoneElses
	}
	links = append(links, host)
	if name := contentNameOf(s.snapshot); name != "" {
		links = append(links, link{Role: contentRole, Name: name, State: describeContent(s.content, s.hidden.contents)})
	}
	if name := contentNameOf(s.hostSnapshot); name != "" {
		links = append(links, link{Role: hostContentRole, Name: name, State: describeContent(s.hostContent, s.hidden.hostContents)})
	}
	return links
}

func (s standing) snapshotSuspects() []role {
	switch s.verdict.Reason {
	case plan.ClassNotFound:
		return []role{classRole}
	case plan.SourceNotReady:
		return []role{claimRole}
	case plan.PolicyRefused, plan.InUse, plan.Orphan, plan.Syncing, plan.TenantRefused, SyncerNotRunning:
		return nil
	}
	return []role{hostSnapshotRole}
}

func (s standing) snapshotDetails() []string {
	switch {
	case s.verdict.Reason == plan.Orphan:
		return []string{fmt.Sprintf("`volbridge recover %s` would bring the snapshot back, with its data.", title(s.Pair))}
	case s.verdict.Reason == plan.SourceNotReady && s.claim != nil:
		return []string{seeAlso(world.Pair{Kind: world.Claim, Key: convert.SnapshotSource(s.snapshot)})}
	}
	return nil
}

// restoreDetails points from a claim that waits to the snapshot that it waits for.
func (s standing) restoreDetails() []string {
	if s.claim == nil || s.verdict.Reason != plan.SourceNotReady {
		return nil
	}
	source := s.claim.Spec.DataSource
	if source == nil || ptr.Deref(source.APIGroup, "") != snapshotv1.GroupName {
		return nil
	}
	pair := world.Pair{Kind: world.Snapshot, Key: s.Key}
	pair.Key.Name = source.Name
	return []string{seeAlso(pair)}
}

func seeAlso(source world.Pair) string {
	return fmt.Sprintf("`volbridge explain %s` says where the source stands.", title(source))
}

func contentNameOf(snapshot *snapshotv1.VolumeSnapshot) string {
	if snapshot == nil || snapshot.Status == nil {
		return ""
	}
	return ptr.Deref(snapshot.Status.BoundVolumeSnapshotContentName, "")
}

// snapshotPhase sums up a status that has no phase of its own.
func snapshotPhase(snapshot *snapshotv1.VolumeSnapshot) string {
	switch {
	case convert.IsReady(snapshot):
		return phaseOf(snapshot, "Ready")
	case snapshot.Status != nil && snapshot.Status.Error != nil:
		return phaseOf(snapshot, "Failed")
	}
	return phaseOf(snapshot, "Pending")
}

func restoreSizeOf(snapshot *snapshotv1.VolumeSnapshot) string {
	if snapshot.Status == nil || snapshot.Status.RestoreSize == nil {
		return ""
	}
	return snapshot.Status.RestoreSize.String()
}

func describeSnapshot(snapshot *snapshotv1.VolumeSnapshot, hidden bool) string {
	switch {
	case snapshot == nil:
		return missing(hidden)
	case restoreSizeOf(snapshot) == "":
		return snapshotPhase(snapshot)
	}
	return snapshotPhase(snapshot) + ", " + restoreSizeOf(snapshot)
}

func describeContent(content *snapshotv1.VolumeSnapshotContent, hidden bool) string {
	if content == nil {
		return missing(hidden)
	}
	return cmp.Or(phaseOf(content, ""), content.Spec.Driver) + ", " + string(content.Spec.DeletionPolicy)
}
