package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A claim that is being deleted can leave its name to an heir: a kept disk, or its own. Our finalizer then stays until the
// host has a claim of that name on the heir's disk. Whoever makes the tenant's next claim, `undelete` or a controller
// that never stops trying, adopts that orphan. So there is no race to win.

// keptForTerm finds the host volume that is kept for the claim with a UID.
func keptForTerm(claim types.UID) string { return "kept for " + string(claim) }

// heirTerm finds what is making room for the disk of the deleted claim with a UID.
func heirTerm(deleted types.UID) string { return "heir " + string(deleted) }

// replacedOnHost names the claims that are making room for a kept disk, as far as the host controller can tell.
// An order comes first, and stands until its claim's volume has the note.
func (in volumePair) replacedOnHost(v view.View) (names []string) {
	term := heirTerm(in.Record.Deleted.UID)
	claims := view.SearchIn[client.Object](v, view.Host, view.Claim, in.Host.Spec.ClaimRef.Namespace, term)
	for _, host := range append(claims, view.FindOwn[client.Object](v, view.Volume, term)...) {
		if v.Names.RecordOf(host) != nil {
			names = append(names, "the undelete that replaces "+host.GetName())
		}
	}
	return names
}

// gatherHeir finds the kept disk that a claim leaves its name to.
func (in *claimPair) gatherHeir(v view.View) {
	heir := translate.Heir(in.Claim)
	if heir == "" {
		return
	}
	candidates := []*volumePair{in.Named}
	for _, host := range findOwn(v, keptForTerm(heir)) {
		candidates = append(candidates, new(gatherByHostName(v, host)))
	}
	for _, kept := range candidates {
		if kept != nil && kept.isHeirOf(in.Claim) {
			in.Heir, in.ClassOnHost = kept, v.Class(view.Host, *kept.placement().Class)
		}
	}
}

// isHeirOf reports whether a claim leaves its name to this disk. Only one in the deleted claim's namespace can.
func (in volumePair) isHeirOf(claim *corev1.PersistentVolumeClaim) bool {
	return in.IsUndeletable() && in.Record.Deleted.UID == translate.Heir(claim) && in.Record.Deleted.Namespace == claim.Namespace
}

// isTakenBack reports whether the deletion of a paired claim has been taken back before it reached the host.
func (in claimPair) isTakenBack() bool {
	return translate.Heir(in.Claim) == in.Claim.UID && in.Host.DeletionTimestamp == nil
}

// leaveHostClaim lets the tenant's claim go, and leaves its host claim to the next. Pods on the host notice nothing.
func (in claimPair) leaveHostClaim() plan.Plan {
	record := *in.Record
	if in.Host.Status.Phase != corev1.ClaimPending { // One that has no disk yet goes on asking for what it did.
		record.Undeletes = cmp.Or(record.Undeletes, in.Claim.UID)
	}
	awaiting := in.WithRecord(in.Host, record)
	translate.SetOrder(awaiting, nil)
	return plan.Confirmed().Change(view.Host, in.Host, awaiting, "keep the PVC for its undelete").
		RemoveFinalizer(in.Claim, "its host PVC stays, for the undelete").Saying(in.deletionObstacle())
}

// makeRoomForHeir returns the writes that put the heir's disk under the name, once nothing has that on the host.
func (in claimPair) makeRoomForHeir() plan.Plan {
	if !in.deletionObstacle().OK() {
		return in.awaitPods() // A new pod would get the heir's disk, and hold this claim again.
	}
	claim := in.Heir.deletedClaim()
	claim.Name = in.Key.Name
	translate.AskBack(claim, claim.UID)
	p := in.Heir.undelete(claim)
	if !p.Verdict.OK() {
		return p
	}
	at := in.Heir.placement()
	at.Orders, at.Undeletes = in.orderRules(), claim.UID
	return p.Create(view.Host, in.Names.HostClaim(claim, at), "create the host PVC that the next PVC of this name gets")
}

// awaitPods is waiting, for a claim that has an heir and whose host claim takes no new pod.
func (in claimPair) awaitPods() plan.Plan {
	p := in.waiting()
	if len(in.Pods) > 0 {
		p.Verdict = plan.Stuck.Because(plan.RestartPods, "The PVC is undeleted once these pods have restarted: %s.", listedPods(in.Pods)).
			Mend("Delete them, finished ones too, or run `volbridge undelete` again with --restart-pods.")
	}
	return p
}

// awaitedClaim returns the claim that an orphan waits for, as part of an undelete.
func (in claimPair) awaitedClaim() *corev1.PersistentVolumeClaim {
	claim := in.Record.TenantClaim(in.Host)
	claim.UID, claim.Spec.VolumeName = in.Record.UID, in.Volume.Name
	return claim
}
