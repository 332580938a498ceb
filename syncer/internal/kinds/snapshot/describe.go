package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The places in a snapshot's chain.
const (
	Role        plan.Role = "snapshot"
	contentRole plan.Role = "content"
)

// Describe implements kind.Gathered.
func (in Input) Describe(v view.View, verdict plan.Verdict, around kind.Surroundings) kind.Account {
	host := in.Host
	if in.Record == nil {
		host = nil
	}
	account := kind.Account{Verdict: verdict, Host: kind.OrNil(host), Class: in.className(host), Policy: string(in.shownPolicy())}
	account.Chain = kind.Blame(in.links(v, host, verdict), verdict, suspects(verdict)...)
	if snapshot := cmp.Or(in.Snapshot, host); snapshot != nil {
		account.Phase, account.Size = phaseOf(snapshot), restoreSizeOf(snapshot)
	}
	switch {
	case around == nil:
	case verdict.Reason == plan.Orphan, verdict.Reason == plan.SnapshotRetained:
		account.Details = []string{fmt.Sprintf("`volbridge recover %s` would bring the snapshot back, with its data.", kind.Arguments(Short, in.Key))}
	case verdict.Reason == plan.SourceNotReady && in.Claim != nil:
		account.Details = []string{SeeSource("pvc", translate.SnapshotSource(in.Snapshot))}
	}
	account.Details = append(account.Details, kind.FinalizerDetails(in.Subject(), account.Host)...)
	if in.Snapshot != nil && in.Snapshot.DeletionTimestamp != nil {
		account.Fate = "When the snapshot goes, " + in.fateInWords()
		account.Details = append(account.Details, account.Fate)
	}
	return account
}

// SeeSource points from an object that waits to the one that it is to be made from.
func SeeSource(short string, source types.NamespacedName) string {
	return fmt.Sprintf("`volbridge explain %s` says where the source stands.", kind.Arguments(short, source))
}

func suspects(verdict plan.Verdict) []plan.Role {
	switch verdict.Reason {
	case plan.ClassNotFound, plan.NoDefaultClass:
		return []plan.Role{class.Role}
	case plan.SourceNotReady:
		return []plan.Role{kind.ClaimRole}
	case plan.PolicyRefused, plan.InUse, plan.Orphan, plan.Syncing, plan.TenantRefused, plan.SyncerNotRunning:
		return nil
	}
	return []plan.Role{Role.OnHost()}
}

// hasPair is Paired. With no view of the host, our finalizer has to stand for it.
func (in Input) hasPair() bool {
	return in.Paired() || !in.Watches(view.Host, view.Claim) && in.Snapshot != nil && plan.HasFinalizer(in.Snapshot)
}

// shownPolicy goes by the tenant's content: an edit of it reaches the host before any deletion does.
func (in Input) shownPolicy() snapshotv1.DeletionPolicy {
	switch {
	case in.hasPair() && in.Content != nil:
		return in.Content.Spec.DeletionPolicy
	case in.Paired() && in.contentVanished():
		return retain
	case in.Record != nil:
		return in.policy()
	}
	return ""
}

func (in Input) fateInWords() string {
	if !in.hasPair() {
		return "nothing on the host goes with it: it has no snapshot there."
	}
	switch disk.Decide(disk.Facts{HasData: true, Asked: true, Policy: asReclaimPolicy(in.shownPolicy())}).Fate {
	case disk.Retained:
		return "its host snapshot and the data are retained."
	case disk.Destroyed:
		return "the host deletes its data. To keep that, set its content's deletionPolicy to Retain first."
	}
	return "its content's deletionPolicy decides, and that cannot be seen from here. Expect the data to be deleted."
}

// className prefers the snapshot's own word. The host's has the default filled in.
func (in Input) className(host *snapshotv1.VolumeSnapshot) (name string) {
	if host != nil {
		name = ptr.Deref(in.hostClassName(), "")
	}
	if in.Content != nil {
		name = cmp.Or(name, ptr.Deref(in.Content.Spec.VolumeSnapshotClassName, ""))
	}
	if in.Snapshot != nil {
		name = cmp.Or(classOf(in.Snapshot), name)
	}
	return name
}

func (in Input) links(v view.View, host *snapshotv1.VolumeSnapshot, verdict plan.Verdict) []kind.Link {
	links := []kind.Link{{Role: Role, Name: in.Key.String(), State: in.state(view.Tenant, in.Snapshot)}}
	if in.Snapshot != nil && translate.SnapshotSource(in.Snapshot).Name != "" {
		source := translate.SnapshotSource(in.Snapshot)
		links = append(links, kind.ClaimLink(v.Claim(view.Tenant, source), source))
	}
	if verdict.Reason == plan.ClassNotFound {
		links = append(links, kind.Link{Role: class.Role, Name: in.className(host), State: kind.Absent})
	}
	onHost := kind.Link{Role: Role.OnHost(), State: in.state(view.Host, host)}
	if in.Watches(view.Host, view.Claim) {
		onHost.Name = in.Names.HostKey(in.Key).String()
	}
	if in.Host != host {
		onHost.State = kind.SomeoneElses
	}
	return slices.Concat(links, []kind.Link{onHost},
		in.contentLinks(view.Tenant, contentRole, in.Snapshot, in.Content), in.contentLinks(view.Host, contentRole.OnHost(), host, in.HostContent))
}

func (in Input) contentLinks(side view.Side, role plan.Role, of *snapshotv1.VolumeSnapshot, content *snapshotv1.VolumeSnapshotContent) []kind.Link {
	if of == nil || boundName(of) == "" {
		return nil
	}
	return []kind.Link{in.contentLink(side, role, boundName(of), content)}
}

func (in Input) contentLink(side view.Side, role plan.Role, name string, content *snapshotv1.VolumeSnapshotContent) kind.Link {
	if content == nil {
		return kind.Link{Role: role, Name: name, State: kind.Missing(in.Env, side, ContentKind)}
	}
	return kind.Link{Role: role, Name: name, State: kind.PhaseOf(content, content.Spec.Driver) + ", " + string(content.Spec.DeletionPolicy)}
}

func (in Input) state(side view.Side, snapshot *snapshotv1.VolumeSnapshot) string {
	if snapshot == nil {
		return kind.Missing(in.Env, side, Kind)
	}
	return strings.TrimSuffix(phaseOf(snapshot)+", "+restoreSizeOf(snapshot), ", ")
}

// phaseOf sums up a status that has no phase of its own.
func phaseOf(snapshot *snapshotv1.VolumeSnapshot) string {
	switch {
	case IsReady(snapshot):
		return kind.PhaseOf(snapshot, "Ready")
	case snapshot.Status != nil && snapshot.Status.Error != nil:
		return kind.PhaseOf(snapshot, "Failed")
	}
	return kind.PhaseOf(snapshot, "Pending")
}

func restoreSizeOf(snapshot *snapshotv1.VolumeSnapshot) string {
	if snapshot.Status == nil || snapshot.Status.RestoreSize == nil {
		return ""
	}
	return snapshot.Status.RestoreSize.String()
}
