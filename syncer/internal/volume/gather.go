// Package volume shows the tenant its host volumes, and puts the tenant's own volumes on the host.
//
// A tenant's volume is either made by the tenant, and has a private name on the host, or is a copy of a host volume
// of the same name. Either way the host is the truth, and the tenant can ask for two things: a reclaim policy, and a
// new claimRef. A host volume's claimRef never changes while the host claim that it names exists.
package volume

import (
	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/class"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Input is everything that bears on one volume name in the tenant. Absent objects are nil.
type Input struct {
	*world.Env
	Name   string
	Tenant *corev1.PersistentVolume
	Agreed *convert.Agreed
	// Holder is the tenant's claim that Tenant's claimRef names.
	Holder *corev1.PersistentVolumeClaim

	// Made says that the tenant made the volume, so that HostName is its private name.
	Made     bool
	HostName string
	// Host is also nil where we may not read host volumes. Record is its record, if it has one of ours.
	Host   *corev1.PersistentVolume
	Record *convert.Record

	// HostClaim is the host claim that holds the host volume, and ClaimRecord its record if it is ours.
	HostClaim   *corev1.PersistentVolumeClaim
	ClaimRecord *convert.Record
	// Claim is the tenant's claim that is paired with HostClaim.
	Claim *corev1.PersistentVolumeClaim
	// Lent says that HostClaim is only lent to the tenant. ClaimRecord is then made up, and nothing is written to the host.
	Lent bool

	// Class is the volume's class on the side that does not have the volume yet.
	Class string
	// ClassPolicy is the reclaim policy that an unreadable volume was provisioned with, if its class tells.
	ClassPolicy corev1.PersistentVolumeReclaimPolicy
	// Aliased says that the tenant has no volume of this name because it is shown the host volume under another.
	Aliased bool
	// Misnamed is set if the volume, or its claim, was paired under other names than ours.
	Misnamed *convert.Misnamed
	// DiskTaken says that another host volume holds the disk that Tenant names.
	DiskTaken bool
}

// Gather reads what Decide needs.
func Gather(v world.View, name string) Input {
	in := Input{Env: v.Env, Name: name, Tenant: v.Volume(world.Tenant, name)}
	if in.Tenant != nil {
		in.Agreed = convert.AgreedOn(in.Tenant)
		in.Holder = claimOf(v, world.Tenant, in.Tenant.Spec.ClaimRef)
	}
	in.gatherHost(v)
	in.gatherHostClaim(v)
	switch {
	case in.Tenant == nil:
		in.Aliased = in.Ours() && v.AliasOf(in.HostName) != nil
	case !in.Ours():
		in.Misnamed = in.findMisnamed(v)
	}

	switch {
	case in.Tenant == nil && in.Claim != nil:
		in.Class = storagevolume.GetPersistentVolumeClaimClass(in.Claim)
		if !storagevolume.PersistentVolumeClaimHasClass(in.Claim) {
			in.Class = class.TenantName(v, storagevolume.GetPersistentVolumeClaimClass(in.HostClaim))
		}
	case in.Tenant != nil && in.Made && in.Host == nil && v.SyncsVolumes():
		in.Class = class.GatherTarget(v, storagevolume.GetPersistentVolumeClass(in.Tenant)).HostNameForVolume()
		in.DiskTaken = diskTaken(v, in.Tenant)
	}
	if !v.Rights.ReadVolumes && in.ClaimRecord != nil {
		in.ClassPolicy = classPolicy(v, in.HostClaim)
	}
	return in
}

// GatherOnHost reads the volume that a host claim names, whatever the tenant has under that name.
func GatherOnHost(v world.View, hostClaim *corev1.PersistentVolumeClaim) Input {
	in := Input{Env: v.Env, Name: hostClaim.Spec.VolumeName, HostName: hostClaim.Spec.VolumeName}
	if in.Host = v.Volume(world.Host, in.HostName); in.Host != nil {
		if in.Record = v.Names.RecordOf(in.Host); in.Record != nil {
			in.Name, in.Made = in.Record.Name, in.Record.Volume != nil
		}
	}
	in.gatherHostClaim(v)
	if !v.Rights.ReadVolumes {
		in.ClassPolicy = classPolicy(v, hostClaim)
	}
	return in
}

// NameFor returns the tenant's name for the volume that a host claim names.
func NameFor(v world.View, claim, hostClaim *corev1.PersistentVolumeClaim) string {
	hostName := hostClaim.Spec.VolumeName
	if named := claim.Spec.VolumeName; named == hostName || named != "" && v.Names.PrivateName(named) == hostName {
		return named
	}
	if named := v.Volume(world.Tenant, claim.Spec.VolumeName); named != nil && convert.HostNameOf(named) == hostName {
		return named.Name
	}
	if alias := v.AliasOf(hostName); alias != nil {
		return alias.Name
	}
	if host := v.Volume(world.Host, hostName); host != nil {
		if record := v.Names.RecordOf(host); record != nil {
			return record.Name
		}
	}
	return hostName
}

func (in *Input) gatherHost(v world.View) {
	in.Made = in.Tenant != nil && !convert.IsCopy(in.Tenant)
	if in.Made || in.Tenant == nil {
		in.readHost(v, v.Names.PrivateName(in.Name), in.Name)
		if in.Made = in.Made || in.Record != nil; in.Made {
			return
		}
	}
	hostName := in.Name
	if in.Tenant != nil {
		hostName = convert.HostNameOf(in.Tenant)
	}
	in.readHost(v, hostName, hostName)
	if in.Host != nil && convert.IsPrivate(in.Host) && (in.Record == nil || in.Record.Volume != nil) {
		in.Host, in.Record = nil, nil // A tenant's volume is never shown under its private name.
	}
}

func (in *Input) readHost(v world.View, hostName, recordedName string) {
	in.HostName, in.Host, in.Record = hostName, v.Volume(world.Host, hostName), nil
	if in.Host != nil {
		if record := v.Names.RecordOf(in.Host); record != nil && record.Name == recordedName {
			in.Record = record
		}
	}
}

func (in *Input) gatherHostClaim(v world.View) {
	if in.Host != nil {
		in.HostClaim = claimOf(v, world.Host, in.Host.Spec.ClaimRef)
	} else if !v.Rights.ReadVolumes {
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
		if claim := v.Claim(world.Tenant, in.ClaimRecord.Key()); claim != nil && claim.UID == in.ClaimRecord.UID {
			in.Claim = claim
		}
	} else if key, lent := v.LentAs(convert.IdentityOf(in.HostClaim).Key()); lent && !in.Made {
		in.Lent, in.ClaimRecord = true, &convert.Record{Identity: convert.Identity{Namespace: key.Namespace, Name: key.Name}}
		if claim := v.Claim(world.Tenant, key); claim != nil && convert.LentFrom(claim) == in.HostClaim.UID {
			in.Claim = claim
		}
	}
}

// findMisnamed looks for the pair of a volume that is not ours under our names. A copy has no record, so its claim tells.
func (in Input) findMisnamed(v world.View) *convert.Misnamed {
	switch {
	case in.Made:
		return v.Misnamed(in.Tenant)
	case in.Holder == nil:
		return nil
	case in.boundOutside() && in.Host.Status.Phase == corev1.VolumeBound:
		return v.Names.MisnamedAt(convert.Referent(in.Host.Spec.ClaimRef).Key(), in.Holder)
	}
	return v.Misnamed(in.Holder)
}

// claimOf returns the claim that a claimRef names: by UID, or by name alone if it has none.
func claimOf(v world.View, side world.Side, ref *corev1.ObjectReference) *corev1.PersistentVolumeClaim {
	if ref == nil || convert.IsReservation(ref) {
		return nil
	}
	claim := v.Claim(side, convert.Referent(ref).Key())
	if claim == nil || ref.UID != "" && ref.UID != claim.UID {
		return nil
	}
	return claim
}

func boundClaim(v world.View, hostName string) *corev1.PersistentVolumeClaim {
	for _, found := range v.HostClaimsOn(hostName) {
		claim := v.Claim(world.Host, convert.IdentityOf(found).Key())
		if claim != nil && claim.Spec.VolumeName == hostName && claim.Status.Phase == corev1.ClaimBound {
			return claim
		}
	}
	return nil
}

// diskTaken lets the tenant nest its own volumes, but not name one disk twice or overlap with anyone else's.
func diskTaken(v world.View, volume *corev1.PersistentVolume) bool {
	for _, other := range v.HostVolumesNear(volume) {
		if other.Name == v.Names.PrivateName(volume.Name) || !convert.SharesData(volume, other) {
			continue
		}
		if record := v.Names.RecordOf(other); record == nil || record.Volume == nil || convert.SameDisk(volume, other) {
			return true
		}
	}
	return false
}

// classPolicy trusts a class only for a volume provisioned from it, and only if it has not been made anew since.
func classPolicy(v world.View, hostClaim *corev1.PersistentVolumeClaim) corev1.PersistentVolumeReclaimPolicy {
	if hostClaim.Spec.VolumeName != "pvc-"+string(hostClaim.UID) {
		return ""
	}
	host := v.Class(world.Host, storagevolume.GetPersistentVolumeClaimClass(hostClaim))
	if host == nil || host.ReclaimPolicy == nil || host.CreationTimestamp.After(hostClaim.CreationTimestamp.Time) {
		return ""
	}
	return *host.ReclaimPolicy
}
