package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const lendingSetting = "sync.fromHost.persistentVolumeClaims"

// isLoan reports whether the name is a lent claim's, or the tenant has a claim that we made for a loan.
func (in claimPair) isLoan() bool {
	_, lent := in.Loan(in.Key)
	return in.Record == nil && (lent || in.Claim != nil && translate.LentFrom(in.Claim) != "")
}

// onLoan reports whether the tenant's claim shows the very host claim that is lent.
func (in claimPair) onLoan() bool {
	key, lent := in.LentAs(in.Names.HostKey(in.Key))
	return lent && key == in.Key && in.Claim != nil && in.Host != nil && translate.LentFrom(in.Claim) == in.Host.UID
}

// lend shows the tenant a claim that belongs to the host. It never writes to the host.
func (in claimPair) lend() plan.Plan {
	host, lent := in.Loan(in.Key)
	ours := in.Claim != nil && translate.LentFrom(in.Claim) != ""
	switch {
	case ours && host != in.Names.HostKey(in.Key):
		return plan.Plan{}.Delete(view.Tenant, in.Claim, "the host's PVC is no longer lent")
	case lent && host != in.Names.HostKey(in.Key):
		return plan.Say(plan.Stuck.Because(plan.NotLent, "Host PVC %s is not lent as %s: pods that name that PVC would look for %s.", host, in.Key, in.Names.HostKey(in.Key)).
			Mend("Give the host's PVC that name, and correct %s.mappings.", lendingSetting))
	case !in.Access[view.Claim].Read:
		return plan.Say(plan.Off(true, lendingSetting, "persistentvolumeclaims"))
	case in.Claim != nil && !ours:
		return plan.Say(plan.Stuck.Because(plan.NameTaken, "This name is kept for host PVC %s, which is lent to the virtual cluster, and pods that name this PVC will use that other disk.", host).
			Mend("Take it out of %s.mappings. Or, if its data is not needed, delete this PVC, and the lent one takes its place.", lendingSetting))
	case in.Claim == nil && (in.Host == nil || in.Host.DeletionTimestamp != nil):
		return plan.Say(plan.Stuck.Because(plan.NotLent, "Host PVC %s is to be lent, but does not exist.", host).
			Mend("Create it, or take it out of %s.mappings.", lendingSetting))
	case in.Claim == nil:
		claim := translate.LentClaim(in.Host, in.Key)
		in.Names.Sign(claim)
		return plan.Plan{}.Create(view.Tenant, claim, "show the lent PVC")
	case !in.onLoan() || in.Host.Status.Phase == corev1.ClaimLost:
		return in.lose(plan.Stuck.Because(plan.Lost, "The lent host PVC %s is gone, has been replaced, or has lost its PV.", host).
			Mend("Delete this PVC. If the host has one of that name, it is then lent anew."))
	case in.bound():
		claim := in.Claim.DeepCopy()
		in.Names.Sign(claim)
		return in.showBound(claim)
	case in.Host.Status.Phase == corev1.ClaimBound:
		return plan.Say(in.unboundVerdict())
	}
	return plan.Say(plan.Working.Because(plan.NotLent, "The lent host PVC %s is not Bound. %s", host, cmp.Or(in.lastWarning(anyReason), "It may be waiting for its first pod on the host.")).
		Mend("Have it bound on the host: a lent PVC is not provisioned from here."))
}
