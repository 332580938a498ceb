package volume

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Describe implements kind.Gathered.
func (in claimPair) Describe(v view.View, verdict plan.Verdict, around kind.Surroundings) kind.Account {
	volume, ofClass := in.describedVolume(v), class.GatherTarget(v, in.className(v))
	if around != nil && verdict.OK() {
		verdict = volume.podConflict(in.Key, around)
	} else if around != nil {
		verdict = givenPods(verdict, around.PodsUsing(in.Key))
	}
	account := kind.Account{
		Verdict: verdict, Class: ofClass.Name, Policy: string(volume.knownPolicy()),
		OnceCreated: "once it binds the PVC, the virtual cluster gets the PV and its PVC is Bound",
	}

	host, hostLink := in.Host, kind.ClaimLink(in.Host, in.Names.HostKey(in.Key))
	switch hostLink.Role = hostLink.Role.OnHost(); {
	case !in.Watches(view.Host, view.Claim):
		hostLink.Name, hostLink.State = "", kind.NotSeen
	case in.Host != nil && in.Record == nil && !in.isLent():
		host, hostLink.State = nil, kind.SomeoneElses
	}
	nodeLinks, node := volume.nodeLinks(in.Claim, host)
	if nodeLinks == nil && verdict.Reason == plan.WaitForFirstConsumer {
		nodeLinks = []kind.Link{{Role: nodeRole, State: kind.NotYet}}
	}
	chain := slices.Concat([]kind.Link{kind.ClaimLink(in.Claim, in.Key)}, ofClass.Links(v), []kind.Link{hostLink}, volume.links(), nodeLinks)
	account.Chain, account.Host, account.Node = kind.Blame(chain, verdict, claimSuspects(verdict)...), kind.OrNil(host), node

	if claim := cmp.Or(in.Claim, in.Host); claim != nil {
		account.Phase, account.Size, account.Volume = kind.PhaseOf(claim, claim.Status.Phase), kind.SizeOf(claim), volume.Name
	}
	if in.Claim != nil && in.Claim.Status.Phase == corev1.ClaimBound {
		account.BoundBytes = in.Claim.Status.Capacity.Storage().Value()
	}
	if in.Record != nil && in.Host.Status.Phase == corev1.ClaimBound && in.Host.DeletionTimestamp == nil {
		account.Unprotected = volume.HostPolicy() != disk.Retain && !volume.RetainIsNoted()
	}
	if in.Claim != nil && in.Claim.DeletionTimestamp != nil && !in.isLent() {
		account.Fate = "When the PVC goes, " + fateInWords(in.decision(volume))
	}
	if around != nil {
		account.Details = slices.Concat(ofClass.Details(v, verdict, around), in.details(account, ofClass, around), in.neighbourDetails(verdict, around))
	}
	return account
}

func claimSuspects(verdict plan.Verdict) []plan.Role {
	switch verdict.Reason {
	case plan.ClassNotFound, plan.NoDefaultClass:
		return []plan.Role{class.Role}
	case plan.WaitForFirstConsumer, plan.NodeConflict:
		return []plan.Role{nodeRole}
	case plan.HostProvisionerFailed:
		return []plan.Role{nodeRole, volumeRole}
	case plan.NotLent, plan.Resizing, plan.ResizeFailed, plan.Modifying, plan.ModifyFailed:
		return []plan.Role{kind.ClaimRole.OnHost()}
	}
	return suspectsFor(kind.ClaimRole, verdict)
}

// isLent reports whether the claim only shows one that belongs to the host.
func (in claimPair) isLent() bool {
	return in.isLoan() && (in.Claim == nil || translate.LentFrom(in.Claim) != "")
}

func (in claimPair) describedVolume(v view.View) volumePair {
	if volume := cmp.Or(in.Volume, in.Named, in.Match.Volume); volume != nil {
		return *volume
	}
	if in.Claim == nil && in.Record != nil && in.Host.Spec.VolumeName != "" {
		return gatherVolume(v, nameFor(v, in.Record.TenantClaim(in.Host), in.Host))
	}
	return volumePair{Env: in.Env}
}

func (in claimPair) className(v view.View) string {
	switch {
	case in.Claim != nil:
		return cmp.Or(storagevolume.GetPersistentVolumeClaimClass(in.Claim), in.Class.Name, in.HostClass)
	case in.Record != nil:
		return cmp.Or(in.orphanClass(), class.TenantName(v, storagevolume.GetPersistentVolumeClaimClass(in.Host)))
	}
	return ""
}

// decision is that on the data of a claim which is being deleted.
func (in claimPair) decision(volume volumePair) disk.Decision {
	_, leavesHost := in.deletionWithoutHost()
	switch {
	case !in.Watches(view.Host, view.Claim) && (volume.Name != "" || plan.HasFinalizer(in.Claim)):
		return volume.fateUnder(volume.knownPolicy()) // The host may have a disk before the tenant is shown it.
	case leavesHost:
		return disk.Decide(disk.Facts{HasData: in.Record != nil && in.Volume != nil, NeedsClaim: true})
	}
	f := in.facts()
	if in.Stake.forwardPolicy().HasWrites() {
		f.Policy = in.Stake.askedPolicy() // A request of the tenant's goes to the host first.
	}
	return disk.Decide(f)
}
