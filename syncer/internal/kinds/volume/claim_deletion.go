package volume

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const claimProtection = "kubernetes.io/pvc-protection"

// deletion is the only place that deletes a host claim, and all of it rests on an uncached read.
// Our finalizer stays until the host claim has gone, so that a new claim of the same name finds the name free.
func (in claimPair) deletion() plan.Plan {
	p := plan.Confirmed()
	switch {
	case !in.paired() && !plan.HasFinalizer(in.Claim):
		if len(in.Claim.Finalizers) == 0 || !in.isLoan() && (!in.SyncsClaims() || !in.Selects(in.Claim)) {
			return plan.Plan{}
		}
		return in.waiting()
	case !in.Settings.Sync.ToHost.PersistentVolumeClaims.Enabled:
		return p.RemoveFinalizer(in.Claim, "PVC sync is off, so the host's PVC stays").Noting(in.kept("PVC sync is off (sync.toHost.persistentVolumeClaims.enabled)."))
	case !in.SyncsClaims():
		return plan.Say(in.off())
	case in.Misnamed != nil:
		return p.RemoveFinalizer(in.Claim, "its host PVC has other names, so it stays").Noting(plan.Misnamed(in.Env, "PVC", in.Misnamed))
	case !in.paired():
		if in.Named != nil {
			p.Writes = in.Named.takeBack().Writes
		}
		return p.RemoveFinalizer(in.Claim, "nothing on the host is its own")
	case !plan.HasFinalizer(in.Claim) && (in.crossed() || in.isReplaced() || in.Record.Kept):
		return in.waiting()
	case in.crossed(), in.isReplaced():
		return p.RemoveFinalizer(in.Claim, "the host's PVC holds another disk, so it stays").Noting(in.kept("It holds another PV than this PVC named."))
	case in.Record.Kept:
		return p.RemoveFinalizer(in.Claim, "the host's PVC stays, to retain the disk").
			Noting(in.kept(in.whyKept()))
	}

	held := in.waiting()
	if !held.Verdict.OK() && !in.mayCloseToPods() {
		return held
	}
	switch first, keep := in.beforeRelease(held.Verdict.OK() && in.isUndeletable()); {
	case first.HasWrites(), !first.Verdict.OK():
		p.Writes = first.Writes
		return p.Saying(first.Verdict)
	case !held.Verdict.OK():
		return in.closeToPods().Saying(held.Verdict)
	case keep && (in.Host.DeletionTimestamp == nil || in.isHeldOnHost()):
		record := *in.Record
		record.Kept = true
		return p.Change(view.Host, in.Host, in.WithRecord(in.Host, record), "keep the PVC as an orphan, to retain the disk")
	}
	return in.deleteOnHost(p, "the virtual cluster deleted its PVC").Noting(in.tooLargeNotice()).
		Saying(plan.Working.Because(plan.HostTerminating, "Host PVC %s is being deleted, and waits for its finalizers %v.", translate.IdentityOf(in.Host).Key(), in.Host.Finalizers).
			Mend("A pod on the host may still use it. If this lasts, ask the host's administrator."))
}

// beforeRelease returns what must reach the host before its claim goes, and whether that claim must stay to keep the disk.
func (in claimPair) beforeRelease(undeletable bool) (first plan.Plan, keep bool) {
	switch {
	case in.Disk == nil:
	case in.Disk.HostName != in.Host.Spec.VolumeName:
		return first, true // A volume of the tenant's hides the disk, so there is no telling what was asked for it.
	case in.Disk.HostClaim != nil && in.Disk.HostClaim.UID == in.Host.UID:
		return in.Disk.BeforeRelease(undeletable)
	}
	return first, in.Record.Retain
}

// isProtected takes the tenant's word for whether pods hold the claim. Pipelines lift it to keep their finished pods.
func (in claimPair) isProtected() bool {
	return slices.Contains(in.Claim.Finalizers, claimProtection)
}

// waiting says what holds the claim. Pods are not watched, so their names are looked up again.
func (in claimPair) waiting() plan.Plan {
	return plan.Plan{Verdict: in.heldBack(), Recheck: len(in.Pods) > 0}
}

// heldBack keeps the disk for as long as a real cluster would: until the pods and every other finalizer have gone.
func (in claimPair) heldBack() plan.Verdict {
	if len(in.Pods) > 0 {
		return plan.Working.Because(plan.InUse, "The PVC is not deleted while pods use it: %s.", strings.Join(in.Pods[:min(len(in.Pods), 5)], ", ")).
			Mend("Delete those pods, finished ones too.")
	}
	if len(in.Snapshots) > 0 && in.paired() {
		return plan.Working.Because(plan.InUse, "The PVC is not deleted while snapshots of it are being taken: %s.", strings.Join(in.Snapshots, ", ")).
			Mend("See their events. Delete one that the host cannot take, or wait for it.")
	}
	others := slices.DeleteFunc(slices.Clone(in.Claim.Finalizers), func(name string) bool { return name == translate.Finalizer })
	if len(others) > 0 {
		return plan.Working.Because(plan.InUse, "The PVC is not deleted until these finalizers have gone: %s.", strings.Join(others, ", ")).
			Mend("Look at the controllers that own them.")
	}
	return plan.Verdict{}
}

func (in claimPair) kept(why string) plan.Verdict {
	return plan.Stuck.Because(plan.KeptOnHost, "Host PVC %s stays as an orphan. %s", in.Names.HostKey(in.Key), why).
		Mend("Bring it back with `volbridge recover`, or delete it with `volbridge prune`.")
}
