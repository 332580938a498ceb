package snapshot

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Decide returns the next step for a snapshot.
func (in Input) Decide() plan.Plan {
	switch {
	case in.Snapshot == nil && in.Loss != nil:
		return plan.Say(in.Loss.verdict())
	case in.Snapshot == nil && (in.Record == nil || in.Host.DeletionTimestamp != nil):
		return plan.Plan{}
	case in.Snapshot == nil:
		return in.followModeChange().Saying(in.leftOnHost())
	case in.Snapshot.DeletionTimestamp != nil:
		return in.deletion()
	case !IsSynced(in.Env):
		return plan.Say(Off(in.Env))
	case in.Paired():
		return in.follow()
	case in.Misnamed != nil:
		return plan.Say(plan.Misnamed(in.Env, "snapshot", in.Misnamed))
	case wasTaken(in.Snapshot) && (in.Record == nil || in.Record.Earlier != in.Snapshot.UID || in.Record.Outlived || in.ofAnotherTime() || in.Host.DeletionTimestamp != nil):
		return in.lose()
	case in.Record != nil:
		return in.adopt()
	case in.Host != nil:
		return plan.Say(plan.Stuck.Because(plan.NameTaken, "The host cluster already has a snapshot %s, which is not this one's.", in.Names.HostKey(in.Key)).
			Mend("Give the snapshot another name."))
	}
	return in.take()
}

// isRetained reports whether a host snapshot with no pair is kept on purpose, or has been imported.
func (in Input) isRetained() bool { return in.Record.Outlived || len(in.Imports) > 0 }

func (in Input) leftOnHost() plan.Verdict {
	if !in.isRetained() {
		return plan.LeftAsOrphan(kind.Arguments(Short, in.Key), "The virtual cluster's snapshot is gone, and host snapshot %s stays.", in.Names.HostKey(in.Key))
	}
	return plan.Retained.Because(plan.SnapshotRetained, "Host snapshot %s is retained. A content on handle %s restores it.", in.Names.HostKey(in.Key), translate.SnapshotHandle(in.Host)).
		Mend("It goes with the backup that holds it, or with `volbridge prune %s`.", kind.Arguments(Short, in.Key))
}

// Off says why snapshots are not synced.
func Off(env *view.Env) plan.Verdict {
	if env.Access[Kind].Wanted && (!env.Serves(view.Host, Kind) || !env.Serves(view.Tenant, ContentKind)) {
		side := view.Tenant
		if !env.Serves(view.Host, Kind) {
			side = view.Host
		}
		return plan.Stuck.Because(plan.NotSupported, "The %s does not serve the VolumeSnapshot API, snapshot.storage.k8s.io/v1.", side.Noun()).
			Mend("Install the snapshot CRDs there, and on the host their controller. Syncing starts when they appear.")
	}
	return plan.Off(env.Access[Kind].Wanted, setting, "volumesnapshots")
}

func (in Input) take() plan.Plan {
	if verdict := in.obstacle(); !verdict.OK() {
		// A tool makes its class and its snapshot in one go, and the cache may not have the class yet.
		return plan.Plan{Verdict: verdict, Confirm: verdict.Reason == plan.ClassNotFound}
	}
	// A write to the snapshot proves that it is current. Without one, a cache might hide that it has been taken.
	p := plan.Plan{Confirm: plan.HasFinalizer(in.Snapshot)}
	host := in.Names.HostSnapshot(in.Snapshot, in.Choice.HostName, in.Choice.Policy)
	record := in.Names.RecordOf(host)
	record.SourceVolume = in.HostClaim.Spec.VolumeName
	return p.AddFinalizer(in.Names, in.Snapshot).Create(view.Host, in.WithRecord(host, *record), "take the snapshot on the host")
}

// obstacle is the fence for snapshots: the source must be a claim of the tenant's own.
func (in Input) obstacle() plan.Verdict {
	switch source := translate.SnapshotSource(in.Snapshot).Name; {
	case !in.Choice.Obstacle.OK():
		return in.Choice.Obstacle
	case in.Claim == nil:
		return plan.Stuck.Because(plan.SourceNotReady, "The PVC to take a snapshot of, %q, does not exist.", source).
			Mend("Create that PVC, or recreate the snapshot with another source.")
	case in.HostClaim == nil || in.HostClaim.Status.Phase != corev1.ClaimBound || in.HostClaim.DeletionTimestamp != nil:
		return plan.Working.Because(plan.SourceNotReady, "The PVC to take a snapshot of, %q, has no disk of its own on the host.", source).
			Mend("See the events of that PVC.")
	}
	return plan.Verdict{}
}

// adopt gives an orphan to a new snapshot of its name, if that asks for the same.
func (in Input) adopt() plan.Plan {
	host := in.Names.HostKey(in.Key)
	switch {
	case in.Host.DeletionTimestamp != nil:
		return plan.Say(plan.Working.Because(plan.HostTerminating, "Host snapshot %s, from an earlier snapshot of this name, is still being deleted.", host).
			Mend("It waits for its finalizers %v.", in.Host.Finalizers))
	case in.Record.Outlived:
		return plan.Say(plan.Stuck.Because(plan.KeptOnHost, "Host snapshot %s still holds a retained snapshot of this name.", host).
			Mend("Delete this snapshot and run `volbridge recover` to have that one back, or `volbridge prune %s` to be rid of it; or use another name.", kind.Arguments(Short, in.Key)))
	case !in.sameSource() || !in.sameClass():
		return plan.Say(plan.Stuck.Because(plan.OrphanDiffers, "Host snapshot %s is an orphan of this name, with another source or class.", host).
			Mend("Delete this snapshot, which leaves the orphan alone. Then run `volbridge recover`, or `volbridge prune %s` to take a new one.", kind.Arguments(Short, in.Key)))
	case !isRecovered(in.Snapshot) && !wasTaken(in.Snapshot) && in.isOfAnotherDisk():
		return plan.Say(plan.Stuck.Because(plan.OrphanDiffers, "Host snapshot %s is an orphan of this name, and was taken of another disk than PVC %q has now.", host, translate.SnapshotSource(in.Snapshot).Name).
			Mend("Use another name, or run `volbridge prune %s` to take a new one. To have the old one back, delete this snapshot, which leaves the orphan alone, and run `volbridge recover`.", kind.Arguments(Short, in.Key)))
	}
	expected := in.Names.FromLostDatastore(in.Record) || isRecovered(in.Snapshot) || wasTaken(in.Snapshot)
	return plan.Confirmed().AddFinalizer(in.Names, in.Snapshot).Change(view.Host, in.Host, in.followed(), "adopt the orphan").
		Noting(plan.Adoption(expected, "snapshot", host))
}

// isOfAnotherDisk reports whether the source's name has come to stand for another disk than the orphan was taken of, or is about to.
func (in Input) isOfAnotherDisk() bool {
	switch {
	case in.HostClaim == nil:
		return in.Claim != nil
	case in.Record.SourceVolume == "":
		return in.HostClaim.CreationTimestamp.After(in.Host.CreationTimestamp.Time)
	}
	return in.HostClaim.Spec.VolumeName != in.Record.SourceVolume
}

func (in Input) sameSource() bool {
	// vCluster kept only the host's name for the source.
	return equality.Semantic.DeepEqual(in.Snapshot.Spec.Source, in.Record.Snapshot.Source) ||
		in.Record.Inherited && in.Names.HostKey(translate.SnapshotSource(in.Snapshot)) == translate.SnapshotSource(in.Host)
}

func (in Input) sameClass() bool {
	name := classOf(in.Snapshot)
	return name == "" || name == ptr.Deref(in.hostClassName(), name) || name == ptr.Deref(in.Record.Snapshot.VolumeSnapshotClassName, "")
}

func (in Input) followed() *snapshotv1.VolumeSnapshot {
	host, record := in.Host.DeepCopy(), *in.Record
	record.Follow(host, in.Snapshot)
	record.Outlived = false
	in.withdrawOrder(host)
	if record.Inherited {
		record.Snapshot = &in.Snapshot.Spec
	}
	if in.Paired() && in.knowsHostContent() {
		record.PendingPolicy = "" // It has been applied, or cannot be. From now on the tenant's content speaks.
	}
	in.Names.Store(host, record)
	return host
}

func (in Input) lose() plan.Plan {
	verdict := plan.Stuck.Because(plan.Lost, "Its host snapshot, %s, is gone, and it is not taken again.", in.Names.HostKey(in.Key)).
		Mend("Delete the snapshot, which touches nothing on the host.")
	switch {
	case in.Loss != nil:
		verdict = verdict.Mend("The host keeps its data for a time. Delete the snapshot, which touches nothing on the host. Then `volbridge recover` brings it back.")
	case in.Record != nil && in.Record.Outlived:
		verdict = plan.Stuck.Because(plan.Lost, "Host snapshot %s has been retained since, as for a backup, and no longer belongs to this one.", in.Names.HostKey(in.Key)).
			Mend("Delete the snapshot, which touches nothing on the host. Then `volbridge recover` brings the retained one back.")
	case in.Record != nil:
		verdict = plan.Stuck.Because(plan.Lost, "Its host snapshot is gone, and %s now holds the data of another time.", in.Names.HostKey(in.Key)).
			Mend("Delete the snapshot, which touches nothing on the host. Then `volbridge recover` brings that other one back.")
	}
	p := plan.Confirmed()
	// A controller in the tenant copies the content's status to the snapshot, and would wipe an error that the content lacks.
	if in.Content != nil {
		p = p.ChangeStatus(in.Content, failedContent(in.Content, verdict), "the content's snapshot is lost")
	}
	return p.ChangeStatus(in.Snapshot, failedSnapshot(in.Snapshot, verdict), "the snapshot is lost").Saying(verdict)
}

func failedSnapshot(snapshot *snapshotv1.VolumeSnapshot, verdict plan.Verdict) *snapshotv1.VolumeSnapshot {
	failed := snapshot.DeepCopy()
	failed.Status = new(ptr.Deref(failed.Status, snapshotv1.VolumeSnapshotStatus{}))
	// A controller in the tenant has words of its own for a snapshot with no content, and they may stand.
	if failed.Status.ReadyToUse = new(false); failed.Status.Error == nil {
		failed.Status.Error = &snapshotv1.VolumeSnapshotError{Message: &verdict.Message}
	}
	return failed
}

func failedContent(content *snapshotv1.VolumeSnapshotContent, verdict plan.Verdict) *snapshotv1.VolumeSnapshotContent {
	failed := content.DeepCopy()
	failed.Status = new(ptr.Deref(failed.Status, snapshotv1.VolumeSnapshotContentStatus{}))
	failed.Status.ReadyToUse, failed.Status.Error = new(false), &snapshotv1.VolumeSnapshotError{Message: &verdict.Message}
	return failed
}
