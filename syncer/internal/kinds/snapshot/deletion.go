package snapshot

import (
	"slices"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// deletion rests wholly on an uncached read. A snapshot that is to be retained stays on the host, where its handle or recover finds it.
func (in Input) deletion() plan.Plan {
	p := plan.Confirmed()
	switch held := heldByOthers(in.Snapshot, "snapshot"); {
	case !IsSynced(in.Env) && plan.HasFinalizer(in.Snapshot) && in.Serves(view.Host, Kind):
		return plan.Say(Off(in.Env))
	case !in.Paired():
		return in.release(p, "nothing on the host is its own")
	case in.Record.Outlived:
		return in.release(in.noteRetained(p, in.Content), "the host's snapshot stays, to retain the data").
			Noting(plan.Settled.Because(plan.SnapshotRetained, "The deletion policy is Retain, so host snapshot %s stays.", in.Names.HostKey(in.Key)).
				Mend("A content on its handle restores it, and so does `volbridge recover`."))
	case !held.OK():
		return p.Saying(held)
	}
	if first := in.inheritContent(); first.HasWrites() {
		return first
	}
	if first := in.forwardPolicy(); first.HasWrites() || !first.Verdict.OK() {
		return first
	}
	switch decision := in.decide(in.policyAtDeletion()); {
	case decision.Fate != disk.Retained:
		return in.destroy("the virtual cluster deleted its snapshot")
	case decision.Wait != disk.NoWait:
		return keeper.Waiting(decision, "snapshot", time.Now())
	}
	record := *in.Record
	record.Outlived, record.Retain = true, true
	kept := in.WithRecord(in.Host, record)
	in.withdrawOrder(kept)
	return p.Change(view.Host, in.Host, kept, "keep the snapshot, to retain the data")
}

// policyAtDeletion is Delete for a host snapshot that has no data yet, or cannot be kept any more.
func (in Input) policyAtDeletion() snapshotv1.DeletionPolicy {
	sawRetain := in.Content != nil && in.Content.Spec.DeletionPolicy == retain
	if (sawRetain || in.policy() == retain) && in.hostContentName() != "" && in.Host.DeletionTimestamp == nil {
		return retain
	}
	return deletion
}

// release lets a deleted snapshot go. One whose content some other driver serves is left to its controller.
func (in Input) release(p plan.Plan, why string) plan.Plan {
	isOurs := plan.HasFinalizer(in.Snapshot) || in.Content == nil || slices.Contains(in.Content.Finalizers, vclusterFinalizer)
	if !IsSynced(in.Env) || !isOurs {
		return p.RemoveFinalizer(in.Snapshot, why)
	}
	return letGo(p, in.Snapshot, why)
}

// destroy deletes a host snapshot whose data has been given up. That goes with it, if mayDestroy.
func (in Input) destroy(why string) plan.Plan {
	p, host, decision := plan.Plan{}, in.Names.HostKey(in.Key), in.decide(deletion)
	switch {
	case decision.Wait != disk.NoWait:
		return keeper.Waiting(decision, "snapshot", time.Now())
	case in.Host.DeletionTimestamp == nil && !in.hostHasSeenDelete():
		return in.setHostPolicy(p, deletion).Permitted(decision.Permit).
			Saying(plan.Working.Because(plan.HostTerminating, "Host snapshot %s is deleted once the host's snapshot controller has seen that its policy is Delete.", host).
				Mend("If this lasts, ask the host's administrator whether that controller runs."))
	}
	if p = in.deleteHost(decision, why); in.Custody != nil && in.Host.DeletionTimestamp == nil {
		return p.Saying(keeper.AwaitingHost("delete host snapshot " + host.String()))
	}
	return p.Saying(plan.Working.Because(plan.HostTerminating, "Host snapshot %s is being deleted, and waits for its finalizers %v.", host, in.Host.Finalizers).
		Mend("A PVC may still be restoring from it. If this lasts, ask the host's administrator."))
}

// deleteHost deletes the host snapshot or, where the host controller holds its content, has that do so.
func (in Input) deleteHost(decision disk.Decision, why string) plan.Plan {
	if in.Custody != nil && in.Host.DeletionTimestamp == nil {
		return keeper.Order(in.Host, translate.NewOrder(translate.DeleteData, 0), decision, why)
	}
	return plan.Plan{}.Delete(view.Host, in.Host, why).Permitted(decision.Permit)
}

// withdrawOrder takes back a deletion that the host controller has yet to carry out, unless an import still asks for it.
func (in Input) withdrawOrder(host metav1.Object) {
	if !slices.ContainsFunc(in.Imports, givesUpData) {
		translate.SetOrder(host, nil)
	}
}

// expire carries out the deletion of a content that says Delete, and that no snapshot uses.
func (in Input) expire(content *snapshotv1.VolumeSnapshotContent) plan.Plan {
	if held := heldByOthers(content, "content"); !held.OK() {
		return plan.Say(held)
	}
	if !in.mayDestroy() {
		return letGo(plan.Confirmed(), content, "the host retains the data").
			Noting(plan.Stuck.Because(plan.KeptOnHost, "The host's VolumeSnapshotContent says Retain, and the syncer may not change it, so host snapshot %s and its data stay.", in.Names.HostKey(in.Key)).
				Mend("Ask the host's administrator to delete them, or grant the syncer patch on volumesnapshotcontents and use `volbridge prune`."))
	}
	return in.destroy("the virtual cluster deleted a content whose policy is Delete")
}
