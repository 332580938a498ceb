package volume

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The places in a chain that a volume knows of.
const (
	volumeRole plan.Role = "volume"
	nodeRole   plan.Role = "node"
)

// Describe implements kind.Gathered.
func (in volumePair) Describe(v view.View, verdict plan.Verdict, around kind.Surroundings) kind.Account {
	claim, chain := cmp.Or(in.Claimant, in.Claim), in.links()
	account := kind.Account{Verdict: verdict, Host: kind.OrNil(in.visibleHost()), Class: in.className(v), Policy: string(in.knownPolicy())}
	account.Inferred = in.isInferred()
	if claim != nil {
		chain = append(chain, kind.ClaimLink(claim, translate.IdentityOf(claim).Key()))
	}
	var hostClaim *corev1.PersistentVolumeClaim
	if in.ClaimRecord != nil {
		hostClaim = in.HostClaim
		link := kind.ClaimLink(hostClaim, translate.IdentityOf(hostClaim).Key())
		link.Role = kind.ClaimRole.OnHost()
		chain, account.Elsewhere = append(chain, link), "on the host it belongs to the orphan "+link.Name+", which `volbridge recover` brings back"
	}
	nodeLinks, node := in.nodeLinks(claim, hostClaim)
	account.Chain, account.Node = kind.Blame(append(chain, nodeLinks...), verdict, suspectsFor(volumeRole, verdict)...), node
	if volume := cmp.Or(in.Tenant, in.visibleHost()); volume != nil {
		account.Phase, account.Size = kind.PhaseOf(volume, volume.Status.Phase), volume.Spec.Capacity.Storage().String()
		account.Implied = verdict.OK() && claim != nil && account.Phase == string(corev1.VolumeBound) && translate.IsCopy(volume)
	}
	if around != nil {
		account.Details = append(kind.FinalizerDetails(in.Subject(), account.Host), in.deletionDetails(claim != nil)...)
		account.Details = append(account.Details, in.stateDetails()...)
	}
	return account
}

// suspectsFor returns the steps that a verdict on a volume or its claim may be about, likeliest first.
func suspectsFor(role plan.Role, verdict plan.Verdict) []plan.Role {
	switch verdict.Reason {
	case plan.Provisioning, plan.NoVolumeFits, plan.VolumeUnavailable, plan.Crossed, plan.BoundInTenant:
		return []plan.Role{volumeRole}
	case plan.VolumeMissing, plan.DiskInUse, plan.ReclaimFailed, plan.RetainNotApplied:
		return []plan.Role{volumeRole.OnHost(), volumeRole}
	}
	return kind.HostSuspects(role, verdict)
}

func (in volumePair) className(v view.View) string {
	switch {
	case in.Tenant != nil:
		return storagevolume.GetPersistentVolumeClass(in.Tenant)
	case in.Record != nil && in.Record.Volume != nil:
		return in.Record.Volume.StorageClassName
	case in.visibleHost() != nil:
		return class.TenantName(v, storagevolume.GetPersistentVolumeClass(in.Host))
	}
	return ""
}

// visibleHost leaves out a neighbour's volume, which is as good as absent, here as in the verdicts.
func (in volumePair) visibleHost() *corev1.PersistentVolume {
	if in.Host != nil && (in.Ours || in.isFree() || in.IsClaimNamespace(in.Host.Spec.ClaimRef.Namespace)) {
		return in.Host
	}
	return nil
}

// knownPolicy is Policy, or "" where that would be a guess. With no view of the host, it is what the tenant is shown.
func (in volumePair) knownPolicy() corev1.PersistentVolumeReclaimPolicy {
	switch {
	case !in.Watches(view.Host, view.Claim) && in.Tenant != nil:
		return in.Tenant.Spec.PersistentVolumeReclaimPolicy
	case in.visibleHost() != nil || in.ClassPolicy != "" || in.InCustody() || in.Policy() == disk.Retain:
		return in.Policy()
	}
	return ""
}

// links returns the volume's part of a chain. The zero volumePair is a volume that is yet to come.
func (in volumePair) links() []kind.Link {
	if in.Name == "" {
		return []kind.Link{{Role: volumeRole, State: kind.NotYet}}
	}
	host := kind.Link{Role: volumeRole.OnHost(), State: in.state(view.Host, in.visibleHost())}
	if in.Watches(view.Host, view.Claim) {
		host.Name = in.HostName
	}
	return []kind.Link{{Role: volumeRole, Name: in.Name, State: in.state(view.Tenant, in.Tenant)}, host}
}

func (in volumePair) state(side view.Side, volume *corev1.PersistentVolume) string {
	if volume == nil {
		return kind.Missing(in.Env, side, view.Volume)
	}
	return fmt.Sprintf("%s, %s, %s%s", kind.PhaseOf(volume, volume.Status.Phase), volume.Spec.Capacity.Storage(), volume.Spec.PersistentVolumeReclaimPolicy, kind.StandInMark(volume))
}

// nodeLinks says where the data lies or, going by the claims before there is any, where it is to be made.
func (in volumePair) nodeLinks(claims ...*corev1.PersistentVolumeClaim) (links []kind.Link, node string) {
	volume := cmp.Or(in.visibleHost(), in.Tenant)
	if affinity := affinityOf(volume); affinity != nil {
		node = describeAffinity(affinity)
		return []kind.Link{{Role: nodeRole, Name: node, State: "holds the data"}}, node
	}
	for _, claim := range claims {
		if claim != nil {
			node = cmp.Or(claim.Annotations[storagevolume.AnnSelectedNode], node)
		}
	}
	if node == "" || volume != nil && kind.StandInMark(volume) == "" {
		return nil, "" // Any node can reach a real volume that has no affinity.
	}
	return []kind.Link{{Role: nodeRole, Name: node, State: "selected for the first pod"}}, node
}

// podConflict is the verdict on a claim whose pod cannot run where the volume's data lies.
func (in volumePair) podConflict(claim types.NamespacedName, around kind.Surroundings) plan.Verdict {
	affinity := affinityOf(in.Tenant)
	if shown := in.shownAffinity(); !in.Made && in.visibleHost() != nil && shown != nil {
		affinity = shown.Required
	} else if host := in.visibleHost(); host != nil {
		affinity = affinityOf(host)
	}
	if affinity == nil || len(around.PodsUsing(claim)) == 0 {
		return plan.Verdict{}
	}
	return nodeConflict(affinity, around.PodsUsing(claim), around.Nodes())
}

func (in volumePair) deletionDetails(hasClaim bool) []string {
	switch policy := in.knownPolicy(); {
	case in.Tenant == nil || in.Tenant.DeletionTimestamp == nil:
	case hasClaim:
		return []string{"When its PVC goes, " + fateInWords(in.fateUnder(policy))}
	case !in.Made:
		return []string{"This PV only shows the host's, so deleting it deletes no data."}
	case policy == disk.Retain:
		return []string{"When the PV goes, the data stays where it is."}
	case policy != "":
		return []string{"The reclaim policy is Delete, so the host deletes the data of a PV that has had a PVC."}
	}
	return nil
}

// stateDetails names the state of a disk that no claim has.
func (in volumePair) stateDetails() []string {
	if in.State != disk.Held {
		return nil
	}
	return []string{fmt.Sprintf("On the host the disk is %s, %s.", in.State, in.Hold)}
}

// fateUnder is the decision on a volume's claim as far as a policy tells it.
func (in volumePair) fateUnder(policy corev1.PersistentVolumeReclaimPolicy) disk.Decision {
	claim := cmp.Or(in.Claimant, in.Claim)
	return disk.Decide(disk.Facts{HasData: true, Asked: true, Policy: policy, Promised: claim != nil && isToBeKept(in.Env, claim)})
}

// fateInWords completes "When the claim goes,".
func fateInWords(decision disk.Decision) string {
	switch {
	case decision.Fate == disk.Deferred:
		return "the disk stays for as long as " + keeper.Needers(decision) + ", and is then deleted."
	case len(decision.Others) > 0:
		return "the disk and its data are kept, because " + keeper.Needers(decision) + "."
	}
	return [...]string{
		disk.Untouched:  "the disk and its data are kept.",
		disk.NoData:     "nothing on the host goes with it: it has no disk there.",
		disk.Retained:   "the disk and its data are kept.",
		disk.Orphaned:   "its host PVC and the data stay, as an orphan.",
		disk.Kept:       "the disk is kept as policy.keepDeleted says, and `volbridge undelete` brings the PVC back.",
		disk.LeftToHost: "the host's reclaim policy decides, and that cannot be seen from here. Expect the data to be deleted.",
		disk.Destroyed:  "the host deletes the disk and its data. To keep them, set its PV's reclaim policy to Retain first.",
	}[decision.Fate]
}
