package volume

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// volumePair is everything that bears on one volume name in the tenant. Absent objects are nil.
type volumePair struct {
	kind.Defaults
	*view.Env
	Name   string
	Tenant *corev1.PersistentVolume
	Agreed *translate.Agreed
	// Claimant is the tenant's claim that Tenant's claimRef names.
	Claimant *corev1.PersistentVolumeClaim

	// Disk is the host's side. If the tenant made the volume, HostName is its private name.
	disk.Disk
	HostName string
	// Claim is the tenant's claim that is paired with HostClaim.
	Claim *corev1.PersistentVolumeClaim

	// Class is the volume's class on the side that does not have the volume yet.
	Class string
	// HostAttributes is the host's name for the attributes class of a volume that is not on the host yet, if that is offered.
	HostAttributes string
	// ClassRetains says that the claim's class in the tenant asks for a Retain that the disk has yet to get.
	ClassRetains bool
	// Aliased says that the tenant has no volume of this name because it is shown the host volume under another.
	Aliased bool
	// Misnamed is set if the volume, or its claim, was paired under other names than ours.
	Misnamed *view.Misnamed
	// Strangers are the host's volumes that are not the tenant's, and hold the disk that Tenant names. They are gathered until it is checked.
	Strangers []*corev1.PersistentVolume
	// Schedulable says that the host's scheduler can choose this free volume of the tenant's, and Awaited that a claim waits for that.
	Schedulable, Awaited bool
	// OnOffer says that the host volume is free, and that the tenant's scheduler may choose it.
	OnOffer bool
	// HostClaimIsLost says that a host claim of ours names the volume, and the host has none for it.
	HostClaimIsLost bool
	// Origin is the host volume whose disk a twin names, while that twin is not on the host yet.
	Origin *corev1.PersistentVolume
	// Forced holds, for each side, the reclaim policy that was put in place of the one we last wrote there, if any.
	Forced [2]view.Override

	// BinderRuns is our guess at whether the tenant has a volume binder.
	BinderRuns bool

	// Evidence is gathered only when there is something to decide.
	Evidence evidence
	// Undeleting says that the claim for which a kept disk is reserved still asks for it.
	Undeleting bool
	// TwinWaits says that the copy of a kept disk is needed, for a twin to find its origin by.
	TwinWaits bool
	// Failure is what the provisioner has said on failing to delete the disk.
	Failure string
	Now     time.Time
}

// gatherSides reads the volume on both sides, and its claims.
func gatherSides(v view.View, name string) volumePair {
	in := volumePair{Env: v.Env, Name: name, Tenant: v.Volume(view.Tenant, name), BinderRuns: v.Binder.Runs(), Now: time.Now()}
	if in.Tenant != nil {
		in.Agreed = translate.AgreedOn(in.Tenant)
		in.Claimant = claimOf(v, view.Tenant, in.Tenant.Spec.ClaimRef)
	}
	in.gatherHost(v)
	in.gatherHostClaim(v)
	in.Forced[view.Tenant] = forcedPolicy(v, view.Tenant, in.Tenant)
	in.classify(v)
	in.gatherClassRetain(v)
	return in
}

// gatherByHostName is gatherSides for a host volume, unless one that the tenant made hides it.
func gatherByHostName(v view.View, host *corev1.PersistentVolume) volumePair {
	// The tenant's volume goes after the host's. Read the other way round, one that is going could look like an orphan.
	if record := v.Names.RecordOf(host); record != nil {
		v.Volume(view.Tenant, record.Name)
	}
	onHost := gatherFromHost(v, host.Name)
	if !onHost.Ours {
		return onHost
	}
	if in := gatherSides(v, cmp.Or(aliasOf(v, host.Name), onHost.Name)); in.HostName == host.Name {
		return in
	}
	return onHost
}

func (in *volumePair) classify(v view.View) {
	in.Forced[view.Host] = forcedPolicy(v, view.Host, in.Host)
	in.Readable, in.Granted, in.UndoesRetain = v.Access[view.Volume].Read, v.VolumeReach(), in.undoesRetain(view.Host)
	if !in.Readable && in.ClaimRecord != nil {
		in.ClassPolicy = classPolicy(v, in.HostClaim)
	}
	in.Disk = disk.Classify(v.Names.Tenant, in.Sight)
}

// gatherVolume reads what a claim needs to know of a volume.
func gatherVolume(v view.View, name string) volumePair {
	in := gatherSides(v, name)
	switch {
	case in.Tenant == nil:
		in.Aliased = (in.Ours || in.isInferred()) && aliasOf(v, in.HostName) != ""
	case !in.Ours:
		in.Misnamed = in.findMisnamed(v)
		in.HostClaimIsLost = slices.ContainsFunc(view.Find[client.Object](v, view.Tenant, view.Claim, namingTerm(name)), func(claim client.Object) bool {
			_, host := v.ClaimPair(client.ObjectKeyFromObject(claim))
			return host != nil && host.Spec.VolumeName == in.HostName
		})
	}

	switch {
	case in.Tenant == nil && in.Claim != nil:
		in.Class = storagevolume.GetPersistentVolumeClaimClass(in.Claim)
		if !storagevolume.PersistentVolumeClaimHasClass(in.Claim) {
			in.Class = class.TenantName(v, storagevolume.GetPersistentVolumeClaimClass(in.HostClaim))
		}
	case in.Tenant != nil && in.Made && in.Host == nil && v.SyncsVolumes():
		in.Class = class.GatherTarget(v, storagevolume.GetPersistentVolumeClass(in.Tenant)).HostNameForVolume()
		in.HostAttributes = readonly.AttributesClassUnder(v, ptr.Deref(in.Tenant.Spec.VolumeAttributesClassName, ""))
		if translate.IsTwin(in.Tenant) {
			in.Origin = originOf(v, in.Tenant)
		} else {
			in.Strangers = strangersOn(v, in.Tenant, find(v, view.Host, overlapTerms(in.Tenant)...))
		}
	}
	in.gatherScheduling(v)
	if in.isReservedForUndelete() {
		claim := v.Claim(view.Tenant, in.Record.LastClaim.Key())
		in.Undeleting = claim != nil && (in.isReservedBy(claim) && in.isAskedBackBy(claim) || in.isHeirOf(claim))
	}
	return in
}

// gatherStake reads the volume that the end of a host claim bears on, unless that is the one that is given.
// It is Gone if the claim has none.
func gatherStake(v view.View, hostClaim *corev1.PersistentVolumeClaim, given *volumePair) *volumePair {
	in := volumePair{Env: v.Env, Now: time.Now()}
	switch name := hostClaim.Spec.VolumeName; {
	case name == "":
		return &in
	case given != nil && given.HostName == name:
		in = *given
	default:
		in = gatherFromHost(v, name)
	}
	switch {
	case in.HostClaim != nil && in.HostClaim.UID == hostClaim.UID:
	case in.State == disk.Unseen, in.isFree():
		// For all we know, the host is binding the two at this moment.
		in.HostClaim, in.ClaimRecord, in.Claim = hostClaim, v.Names.RecordOf(hostClaim), nil
		in.classify(v)
	default:
		return &volumePair{Env: v.Env, Now: in.Now}
	}
	return &in
}

// gatherFromHost reads a host volume, whatever the tenant has under its name.
func gatherFromHost(v view.View, hostName string) volumePair {
	in := volumePair{Env: v.Env, Name: hostName, HostName: hostName, Now: time.Now()}
	if in.Host = v.Volume(view.Host, hostName); in.Host != nil {
		if in.Record = v.Names.RecordOf(in.Host); in.Record != nil {
			in.Name, in.Made = in.Record.Name, in.Record.Volume != nil
		}
	}
	in.gatherHostClaim(v)
	in.classify(v)
	return in
}

// nameFor returns the tenant's name for the volume that a host claim names.
func nameFor(v view.View, claim, hostClaim *corev1.PersistentVolumeClaim) string {
	hostName := hostClaim.Spec.VolumeName
	if named := claim.Spec.VolumeName; named == hostName || named != "" && v.Names.PrivateName(named) == hostName {
		return named
	}
	if named := v.Volume(view.Tenant, claim.Spec.VolumeName); named != nil && translate.HostNameOf(named) == hostName {
		return named.Name
	}
	if alias := aliasOf(v, hostName); alias != "" {
		return alias
	}
	if host := v.Volume(view.Host, hostName); host != nil {
		if record := v.Names.RecordOf(host); record != nil {
			return record.Name
		}
	}
	return hostName
}

func (in *volumePair) gatherHost(v view.View) {
	in.Made = in.Tenant != nil && !translate.IsCopy(in.Tenant)
	if in.Made || in.Tenant == nil && mayBeMade(v, in.Name) {
		in.readHost(v, v.Names.PrivateName(in.Name), in.Name)
		if in.Made = in.Made || in.Record != nil; in.Made {
			return
		}
	}
	hostName := in.Name
	if in.Tenant != nil {
		hostName = translate.HostNameOf(in.Tenant)
	}
	in.readHost(v, hostName, hostName)
	if in.Host != nil && translate.IsPrivate(in.Host) && (in.Record == nil || in.Record.Volume != nil) {
		in.Host, in.Record = nil, nil // A tenant's volume is never shown under its private name.
	}
}

// mayBeMade spares a syncer that follows volumes by name a second watch for each one that is provisioned.
func mayBeMade(v view.View, name string) bool {
	return !v.FollowsOwnVolumes() || !strings.HasPrefix(name, provisionedPrefix) || len(view.FindOwn[client.Object](v, view.Volume, madeTerm(name))) > 0
}

// provisionedPrefix and its claim's UID are the name that provisioners give a volume.
const provisionedPrefix = "pvc-"

// expectVolume has a syncer that follows volumes by name listen for a host claim's while that is being provisioned, and not after.
func expectVolume(v view.View, hostClaim *corev1.PersistentVolumeClaim) {
	if v.FollowsOwnVolumes() {
		v.Expect(view.Ref{Collection: view.Collection{Side: view.Host, Kind: view.Volume}, Key: types.NamespacedName{Name: provisionedPrefix + string(hostClaim.UID)}})
	}
}

func (in *volumePair) readHost(v view.View, hostName, recordedName string) {
	in.HostName, in.Host, in.Record = hostName, v.Volume(view.Host, hostName), nil
	if in.Host != nil {
		if record := v.Names.RecordOf(in.Host); record != nil && record.Name == recordedName {
			in.Record = record
		}
	}
}

func (in *volumePair) gatherHostClaim(v view.View) {
	if in.Host != nil {
		in.HostClaim = claimOf(v, view.Host, in.Host.Spec.ClaimRef)
	} else if !v.Access[view.Volume].Read {
		in.HostClaim = boundClaim(v, in.HostName)
	}
	// A volume can be reserved for a claim that was bound elsewhere.
	if in.HostClaim != nil && in.HostClaim.Spec.VolumeName != "" && in.HostClaim.Spec.VolumeName != in.HostName {
		in.HostClaim = nil
	}
	if in.HostClaim == nil {
		return
	}
	if in.ClaimRecord = v.Names.RecordOf(in.HostClaim); in.ClaimRecord != nil {
		if !v.IsHost {
			in.Custody = translate.CustodyOf(in.HostClaim)
		}
		if claim := v.Claim(view.Tenant, in.ClaimRecord.Key()); claim != nil && claim.UID == in.ClaimRecord.UID {
			in.Claim = claim
		}
	} else if key, lent := v.LentAs(translate.IdentityOf(in.HostClaim).Key()); lent && !in.Made {
		in.Lent, in.ClaimRecord = true, &translate.Record{Identity: translate.Identity{Namespace: key.Namespace, Name: key.Name}}
		if claim := v.Claim(view.Tenant, key); claim != nil && translate.LentFrom(claim) == in.HostClaim.UID {
			in.Claim = claim
		}
	}
}

// findMisnamed looks for the pair of a volume that is not ours under our names. A copy has no record, so its claim tells.
func (in volumePair) findMisnamed(v view.View) *view.Misnamed {
	switch {
	case in.Made:
		return v.Misnamed(in.Tenant)
	case in.Claimant == nil:
		return nil
	case in.boundOutside() && in.Host.Status.Phase == corev1.VolumeBound:
		return v.MisnamedAt(translate.Referent(in.Host.Spec.ClaimRef).Key(), in.Claimant)
	}
	return v.Misnamed(in.Claimant)
}

// claimOf returns the claim that a claimRef names: by UID, or by name alone if it has none.
func claimOf(v view.View, side view.Side, ref *corev1.ObjectReference) *corev1.PersistentVolumeClaim {
	if ref == nil || translate.IsReservation(ref) {
		return nil
	}
	claim := v.Claim(side, translate.Referent(ref).Key())
	if claim == nil || ref.UID != "" && ref.UID != claim.UID {
		return nil
	}
	return claim
}

func boundClaim(v view.View, hostName string) *corev1.PersistentVolumeClaim {
	for _, found := range view.Find[client.Object](v, view.Host, view.Claim, hostClaimTerm(hostName)) {
		claim := v.Claim(view.Host, translate.IdentityOf(found).Key())
		if claim != nil && claim.Spec.VolumeName == hostName && claim.Status.Phase == corev1.ClaimBound {
			return claim
		}
	}
	return nil
}

// classPolicy trusts a class only for a volume provisioned from it, and only if it has not been made anew since.
func classPolicy(v view.View, hostClaim *corev1.PersistentVolumeClaim) corev1.PersistentVolumeReclaimPolicy {
	if hostClaim.Spec.VolumeName != provisionedPrefix+string(hostClaim.UID) {
		return ""
	}
	host := v.Class(view.Host, storagevolume.GetPersistentVolumeClaimClass(hostClaim))
	if host == nil || host.ReclaimPolicy == nil || host.CreationTimestamp.After(hostClaim.CreationTimestamp.Time) {
		return ""
	}
	return *host.ReclaimPolicy
}

// Subject implements kind.Gathered.
func (in volumePair) Subject() client.Object { return kind.OrNil(in.Tenant) }

// Sibling implements kind.Gathered.
func (in volumePair) Sibling() client.Object { return kind.OrNil(in.Claimant) }
