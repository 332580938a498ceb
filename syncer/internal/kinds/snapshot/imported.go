package snapshot

import (
	"cmp"
	"slices"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// imported is a snapshot whose source is a content. For it we do the work of a snapshot controller, and one in the
// tenant does no harm.
type imported struct {
	// importedContent has no Content unless the source is an import, and is for this snapshot.
	importedContent
	// Named is the content that the snapshot names, whatever it is.
	Named *snapshotv1.VolumeSnapshotContent
	// Namesake has the snapshot, and whatever the host keeps under its name.
	Namesake Input
	// Restores are the claims that have yet to be filled from the snapshot, while that is being deleted.
	Restores []string
}

// isImport leaves out a snapshot of a content that vCluster put on the host.
func (in Input) isImport() bool {
	return in.Snapshot != nil && sourceContentName(in.Snapshot) != "" && !in.Paired() && (in.Record == nil || !isRecovered(in.Snapshot))
}

func gatherImport(v view.View, pair Input) imported {
	in := imported{Namesake: pair, Named: contentNamed(v, view.Tenant, sourceContentName(pair.Snapshot))}
	in.Env, in.Snapshot = v.Env, pair.Snapshot
	if in.Named != nil && isFor(in.Named, in.Snapshot) && translate.ImportedHandle(in.Named) != "" {
		in.Content, in.Origin = in.Named, resolve(v, translate.ImportedHandle(in.Named))
	}
	return in
}

func (in imported) withRestores(v view.View) imported {
	if in.Origin != nil && in.Snapshot.DeletionTimestamp != nil && plan.HasFinalizer(in.Snapshot) && IsSynced(v.Env) {
		in.Restores = v.PendingFrom(in.Snapshot)
	}
	return in
}

// Subject implements kind.Gathered.
func (in imported) Subject() client.Object { return in.Snapshot }

// Sibling implements kind.Gathered.
func (in imported) Sibling() client.Object { return kind.OrNil(in.Named) }

// Decide implements kind.Gathered.
func (in imported) Decide() plan.Plan {
	switch name := sourceContentName(in.Snapshot); {
	case in.Snapshot.DeletionTimestamp != nil:
		return in.deletion()
	case !IsSynced(in.Env):
		return plan.Say(Off(in.Env))
	case in.Content != nil:
		return in.bind()
	case wasTaken(in.Snapshot):
		verdict := plan.Stuck.Because(plan.Lost, "Its VolumeSnapshotContent, %s, is gone or no longer stands for a snapshot on the host.", name).
			Mend("Recreate the content on the same handle, or delete the snapshot, which touches nothing on the host.")
		return plan.Confirmed().ChangeStatus(in.Snapshot, failedSnapshot(in.Snapshot, verdict), "the snapshot is lost").Saying(verdict)
	case in.Named == nil:
		return plan.Say(plan.Working.Because(plan.SourceNotReady, "The VolumeSnapshotContent to create the snapshot from, %q, does not exist.", name).
			Mend("Create it, with a volumeSnapshotRef to this snapshot."))
	case !isFor(in.Named, in.Snapshot):
		return plan.Say(plan.Stuck.Because(plan.SourceNotReady, "VolumeSnapshotContent %q is for another snapshot.", name).
			Mend("Create a second content on its handle, with a volumeSnapshotRef to this snapshot and no UID."))
	}
	return plan.Say(notOurHandle())
}

// bind shows the content's status on the snapshot, once the content's own plan has set that.
func (in imported) bind() plan.Plan {
	verdict := in.verdict()
	if !equality.Semantic.DeepEqual(in.Content.Status, in.shown().Status) {
		return plan.Say(plan.Working.Because(plan.SourceNotReady, "Its VolumeSnapshotContent, %s, does not yet show how the host's snapshot stands.", in.Content.Name).
			Mend("See the events of that content."))
	}
	if in.Origin == nil {
		return plan.Confirmed().ChangeStatus(in.Snapshot, failedSnapshot(in.Snapshot, verdict), "the host has no snapshot with the content's handle").Saying(verdict)
	}
	content, snapshot, host := in.Content.DeepCopy(), in.Snapshot.DeepCopy(), in.Origin.hostStatus()
	content.Spec.VolumeSnapshotRef.UID = in.Snapshot.UID
	snapshot.Status = in.Namesake.withOwnError(&snapshotv1.VolumeSnapshotStatus{
		BoundVolumeSnapshotContentName: &content.Name, CreationTime: host.CreationTime, ReadyToUse: host.ReadyToUse, RestoreSize: host.RestoreSize,
	})
	return plan.Say(verdict).AddFinalizer(in.Names, in.Snapshot).
		Change(view.Tenant, in.Content, content, "bind the content to its snapshot").
		ChangeStatus(in.Snapshot, snapshot, "follow the content's status")
}

// deletion takes a content that says Delete along with the snapshot. That content's own plan then deletes the data.
func (in imported) deletion() plan.Plan {
	if decision := disk.Decide(disk.Facts{HasData: true, Copies: in.Restores}); decision.Wait != disk.NoWait {
		return keeper.Waiting(decision, "snapshot", time.Now())
	}
	cascades := IsSynced(in.Env) && plan.HasFinalizer(in.Snapshot) &&
		in.Content != nil && in.Content.Spec.VolumeSnapshotRef.UID != "" && in.Content.Spec.DeletionPolicy == deletion
	if !cascades {
		return in.Namesake.deletion()
	}
	p := plan.Confirmed()
	if held := heldByOthers(in.Snapshot, "snapshot"); !held.OK() {
		return p.Saying(held)
	}
	if in.Content.DeletionTimestamp == nil {
		p = p.AddFinalizer(in.Names, in.Content)
	}
	return p.Delete(view.Tenant, in.Content, "the content's policy is Delete, and its snapshot is being deleted").
		Saying(plan.Working.Because(plan.HostTerminating, "The snapshot waits for its VolumeSnapshotContent, %s, and the data on the host to be deleted.", in.Content.Name).
			Mend("See the events of that content."))
}

// Describe implements kind.Gathered.
func (in imported) Describe(_ view.View, verdict plan.Verdict, _ kind.Surroundings) kind.Account {
	account := kind.Account{Verdict: verdict, Phase: phaseOf(in.Snapshot), Size: restoreSizeOf(in.Snapshot), Class: classOf(in.Snapshot)}
	chain := []kind.Link{
		{Role: Role, Name: in.Namesake.Key.String(), State: in.Namesake.state(view.Tenant, in.Snapshot)},
		in.Namesake.contentLink(view.Tenant, contentRole, sourceContentName(in.Snapshot), in.Named),
		{Role: Role.OnHost(), State: kind.Missing(in.Env, view.Host, Kind)},
	}
	if in.Content != nil {
		account.Policy = string(in.Content.Spec.DeletionPolicy)
	}
	if from := in.Origin; from != nil {
		account.Host, account.Class = from.Host, cmp.Or(account.Class, from.className(from.Host))
		chain[2].Name, chain[2].State = in.Names.HostKey(from.Key).String(), from.state(view.Host, from.Host)
		chain = append(chain, from.contentLinks(view.Host, contentRole.OnHost(), from.Host, from.HostContent)...)
	}
	blamed := suspects(verdict)
	if slices.Contains([]plan.Reason{plan.SourceNotReady, plan.PolicyRefused}, verdict.Reason) {
		blamed = []plan.Role{contentRole}
	}
	account.Chain, account.Details = kind.Blame(chain, verdict, blamed...), kind.FinalizerDetails(in.Snapshot, account.Host)
	if in.Snapshot.DeletionTimestamp != nil {
		account.Fate = "When the snapshot goes, " + in.fateInWords()
		account.Details = append(account.Details, account.Fate)
	}
	return account
}

// Recover implements kind.Gathered, for a host snapshot of the same name.
func (in imported) Recover(view.View) kind.Step {
	if in.Namesake.Record == nil || in.Origin != nil && in.Origin.Key == in.Namesake.Key {
		return kind.Step{}
	}
	return kind.Blocked(in.Namesake.Host, "the virtual cluster has another snapshot of this name")
}

// Prune implements kind.Gathered, for a host snapshot of the same name.
func (in imported) Prune(v view.View) kind.Step { return gatherHost(v, in.Namesake.Key).Prune(v) }
