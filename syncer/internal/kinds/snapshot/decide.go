package snapshot

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Decide returns the next step for a snapshot.
func (in Input) Decide() plan.Plan {
	switch {
	case in.Snapshot == nil && (in.Record == nil || in.Host.DeletionTimestamp != nil):
		return plan.Plan{}
	case in.Snapshot == nil:
		return plan.Say(plan.KeptAsOrphan("The tenant's snapshot is gone, and host snapshot %s is kept.", in.Names.HostKey(in.Key)))
	case in.Snapshot.DeletionTimestamp != nil:
		return in.deletion()
	case !IsSynced(in.Env):
		return plan.Say(Off(in.Env))
	case in.Paired():
		return in.follow()
	case in.Misnamed != nil:
		return plan.Say(plan.Misnamed(in.Env, "snapshot", in.Misnamed))
	case WasTaken(in.Snapshot) && (in.Record == nil || in.Record.Earlier != in.Snapshot.UID || in.ofAnotherTime() || in.Host.DeletionTimestamp != nil):
		return in.lose()
	case in.Record != nil:
		return in.adopt()
	case in.Host != nil:
		return plan.Say(plan.Stuck.Because(plan.NameTaken, "The host already has a snapshot %s, which is not this one's.", in.Names.HostKey(in.Key)).
			Mend("Give the snapshot another name."))
	}
	return in.take()
}

// Off says why snapshots are not synced.
func Off(env *view.Env) plan.Verdict {
	if env.Access[Kind].Wanted && (!env.Serves(view.Host, Kind) || !env.Serves(view.Tenant, ContentKind)) {
		side := view.Tenant
		if !env.Serves(view.Host, Kind) {
			side = view.Host
		}
		return plan.Stuck.Because(plan.NotSupported, "The %s does not serve the VolumeSnapshot API, snapshot.storage.k8s.io/v1.", side).
			Mend("Install the snapshot CRDs there, and on the host their controller. Syncing starts when they appear.")
	}
	return plan.Off(env.Access[Kind].Wanted, setting, "volumesnapshots")
}

func (in Input) take() plan.Plan {
	if verdict := in.obstacle(); !verdict.OK() {
		return plan.Say(verdict)
	}
	// A write to the snapshot proves that it is current. Without one, a cache might hide that it has been taken.
	p := plan.Plan{Confirm: plan.HasFinalizer(in.Snapshot)}
	return p.AddFinalizer(in.Snapshot).Create(view.Host, in.Names.HostSnapshot(in.Snapshot), "take the snapshot on the host")
}

// obstacle is the fence for snapshots: the source must be a claim of the tenant's own.
func (in Input) obstacle() plan.Verdict {
	source, class := translate.SnapshotSource(in.Snapshot).Name, ptr.Deref(in.Snapshot.Spec.VolumeSnapshotClassName, "")
	switch {
	case source == "":
		return plan.Stuck.Because(plan.PolicyRefused, "A snapshot cannot be made from a content, whose handle could name anyone's snapshot on the host.").
			Mend("Take a snapshot of a claim, or bring an earlier one back with `volbridge recover`.")
	case class != "" && in.Class == nil && in.Watches(view.Host, readonly.SnapshotClass):
		return plan.Stuck.Because(plan.ClassNotFound, "The host has no snapshot class %q.", class).
			Mend("Use one of the host's from `kubectl get volumesnapshotclass`; sync.fromHost.volumeSnapshotClasses offers them.")
	case in.Claim == nil:
		return plan.Stuck.Because(plan.SourceNotReady, "The claim to take a snapshot of, %q, does not exist.", source).
			Mend("Make that claim, or make the snapshot again with another source.")
	case in.HostClaim == nil || in.HostClaim.Status.Phase != corev1.ClaimBound || in.HostClaim.DeletionTimestamp != nil:
		return plan.Working.Because(plan.SourceNotReady, "The claim to take a snapshot of, %q, has no disk of its own on the host.", source).
			Mend("See the events of that claim.")
	}
	return plan.Verdict{}
}

// adopt gives an orphan to a new snapshot of its name, if that asks for the same.
func (in Input) adopt() plan.Plan {
	host, class := in.Names.HostKey(in.Key), in.Snapshot.Spec.VolumeSnapshotClassName
	switch {
	case in.Host.DeletionTimestamp != nil:
		return plan.Say(plan.Working.Because(plan.HostTerminating, "Host snapshot %s, from an earlier snapshot of this name, is still being deleted.", host).
			Mend("It waits for its finalizers %v.", in.Host.Finalizers))
	case in.Record.Kept:
		return plan.Say(plan.Stuck.Because(plan.KeptOnHost, "Host snapshot %s still holds a retained snapshot of this name.", host).
			Mend("Delete this snapshot and run `volbridge recover` to have that one back, or `volbridge prune` to be rid of it; or use another name."))
	case !equality.Semantic.DeepEqual(in.Snapshot.Spec.Source, in.Record.Snapshot.Source),
		class != nil && *class != ptr.Deref(in.Host.Spec.VolumeSnapshotClassName, *class):
		return plan.Say(plan.Stuck.Because(plan.OrphanDiffers, "Host snapshot %s is an orphan of this name, with another source or class.", host).
			Mend("Delete this snapshot, which leaves the orphan alone. Then run `volbridge recover`, or `volbridge prune` to take a new one."))
	}
	expected := in.Names.FromLostDatastore(in.Record) || IsRecovered(in.Snapshot) || WasTaken(in.Snapshot)
	return plan.Confirmed().AddFinalizer(in.Snapshot).Change(view.Host, in.Host, in.followed(), "adopt the orphan").
		Noting(plan.Adoption(expected, "snapshot", host))
}

func (in Input) followed() *snapshotv1.VolumeSnapshot {
	host, record := in.Host.DeepCopy(), *in.Record
	record.Follow(host, in.Snapshot)
	record.Kept = false
	in.Names.Store(host, record)
	return host
}

func (in Input) lose() plan.Plan {
	verdict := plan.Stuck.Because(plan.Lost, "Its host snapshot, %s, is gone, and it is not taken again.", in.Names.HostKey(in.Key)).
		Mend("Delete the snapshot, which touches nothing on the host.")
	if in.Record != nil {
		verdict = plan.Stuck.Because(plan.Lost, "Its host snapshot is gone, and %s now holds the data of another time.", in.Names.HostKey(in.Key)).
			Mend("Delete the snapshot, which touches nothing on the host. Then `volbridge recover` brings that other one back.")
	}
	lost := in.Snapshot.DeepCopy()
	if lost.Status == nil {
		lost.Status = &snapshotv1.VolumeSnapshotStatus{}
	}
	// A controller in the tenant has words of its own for a snapshot with no content, and they may stand.
	if lost.Status.ReadyToUse = new(false); lost.Status.Error == nil {
		lost.Status.Error = &snapshotv1.VolumeSnapshotError{Message: &verdict.Message}
	}
	p := plan.Confirmed()
	// That controller copies the content's status to the snapshot, and would wipe an error that the content lacks.
	if in.Content != nil {
		content := in.Content.DeepCopy()
		content.Status = new(ptr.Deref(content.Status, snapshotv1.VolumeSnapshotContentStatus{}))
		content.Status.ReadyToUse, content.Status.Error = new(false), &snapshotv1.VolumeSnapshotError{Message: &verdict.Message}
		p = p.ChangeStatus(in.Content, content, "the content's snapshot is lost")
	}
	return p.ChangeStatus(in.Snapshot, lost, "the snapshot is lost").Saying(verdict)
}
