package volume

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Describe implements kind.Gathered.
func (in claimPair) Describe(v view.View, verdict plan.Verdict, around kind.Surroundings) kind.Account {
	disk, ofClass := in.describedDisk(v), class.GatherTarget(v, in.className(v))
	if around != nil && verdict.OK() {
		verdict = disk.podConflict(in.Key, around)
	} else if around != nil {
		verdict = givenPods(verdict, around.PodsUsing(in.Key))
	}
	account := kind.Account{
		Verdict: verdict, Class: ofClass.Name, Policy: string(disk.knownPolicy()),
		OnceCreated: "once it binds the PVC, the virtual cluster gets the PV and its PVC is Bound",
	}

	host, hostLink := in.Host, kind.ClaimLink(in.Host, in.Names.HostKey(in.Key))
	switch hostLink.Role = hostLink.Role.OnHost(); {
	case !in.Watches(view.Host, view.Claim):
		hostLink.Name, hostLink.State = "", kind.NotSeen
	case in.Host != nil && in.Record == nil && !in.isLent():
		host, hostLink.State = nil, kind.SomeoneElses
	}
	nodeLinks, node := disk.nodeLinks(in.Claim, host)
	if nodeLinks == nil && verdict.Reason == plan.WaitForFirstConsumer {
		nodeLinks = []kind.Link{{Role: nodeRole, State: kind.NotYet}}
	}
	chain := slices.Concat([]kind.Link{kind.ClaimLink(in.Claim, in.Key)}, ofClass.Links(v), []kind.Link{hostLink}, disk.links(), nodeLinks)
	account.Chain, account.Host, account.Node = kind.Blame(chain, verdict, claimSuspects(verdict)...), kind.OrNil(host), node

	if claim := cmp.Or(in.Claim, in.Host); claim != nil {
		account.Phase, account.Size, account.Volume = kind.PhaseOf(claim, claim.Status.Phase), kind.SizeOf(claim), disk.Name
	}
	if in.Claim != nil && in.Claim.Status.Phase == corev1.ClaimBound {
		account.BoundBytes = in.Claim.Status.Capacity.Storage().Value()
	}
	if in.Claim != nil && in.Claim.DeletionTimestamp != nil && !in.isLent() {
		account.Fate = "When the PVC goes, " + fateInWords(in.fate(disk))
	}
	if around != nil {
		account.Details = slices.Concat(ofClass.Details(v, verdict, around), in.details(account, ofClass, around))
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

func (in claimPair) describedDisk(v view.View) volumePair {
	if disk := cmp.Or(in.Disk, in.Named, in.Match.Volume); disk != nil {
		return *disk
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

// fate asks the deletion itself what it will do once nothing else holds the claim.
func (in claimPair) fate(disk volumePair) kind.Fate {
	switch {
	case !in.Watches(view.Host, view.Claim) && (disk.Name != "" || plan.HasFinalizer(in.Claim)):
		return kind.FateUnder(disk.knownPolicy()) // The host may have a disk before the tenant is shown it.
	case in.Record == nil || in.Disk == nil:
		return kind.NoData
	}
	in.Claim, in.Pods, in.Snapshots = in.Claim.DeepCopy(), nil, nil
	in.Claim.Finalizers = []string{translate.Finalizer}
	writes := in.deletion().Writes
	switch onHost := slices.IndexFunc(writes, func(w plan.Write) bool { return w.Side == view.Host }); {
	case onHost < 0 && len(writes) > 0, disk.HostName != in.Host.Spec.VolumeName:
		return kind.Orphaned
	case onHost >= 0 && writes[onHost].After != nil && !translate.DeletedAt(writes[onHost].After).IsZero(), disk.Host != nil && !translate.DeletedAt(disk.Host).IsZero():
		return kind.KeptForNow
	case onHost < 0 || endsHostClaim(writes[onHost]):
		return disk.FateWith(in.Host)
	case disk.isBoundTo(in.Claim):
		return kind.FateUnder(disk.Tenant.Spec.PersistentVolumeReclaimPolicy) // A request of the tenant's goes to the host first.
	}
	return kind.Retained
}
