package inspect

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/class"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// gatherChain follows a pair through both clusters. A kind with no case here has a verdict and no chain.
func gatherChain(v world.View, pair world.Pair) chain {
	c := chain{hidden: hidden{host: !v.Rights.ReadClaims, hostVolumes: !v.Rights.ReadVolumes, hostClasses: !v.Rights.ReadClasses}}
	switch pair.Kind {
	case world.Claim:
		c.addClaim(v, claim.Gather(v, pair.Key))
	case world.Volume:
		in := volume.Gather(v, pair.Key.Name)
		c.addVolume(in)
		c.claim = cmp.Or(in.Holder, in.Claim)
		if in.ClaimRecord != nil || in.Claim != nil {
			c.hostClaim, c.hostClaimName = in.HostClaim, convert.IdentityOf(in.HostClaim).Key().String()
		}
		switch {
		case in.Tenant != nil:
			c.addClass(v, storagevolume.GetPersistentVolumeClass(in.Tenant))
		case in.Record != nil && in.Record.Volume != nil:
			c.addClass(v, in.Record.Volume.StorageClassName)
		case c.hostVolume != nil:
			c.addClass(v, class.TenantName(v, storagevolume.GetPersistentVolumeClass(c.hostVolume)))
		}
	case world.Class:
		c.addClass(v, pair.Key.Name)
	case world.Snapshot:
		c.addSnapshot(v, snapshot.Gather(v, pair.Key))
	}
	return c
}

func (c *chain) addClaim(v world.View, in claim.Input) {
	c.claim, c.hostClaim, c.hostClaimName = in.Claim, in.Host, v.Names.HostKey(in.Key).String()
	c.lent = in.IsLoan() && (in.Claim == nil || convert.LentFrom(in.Claim) != "")
	c.foreign = in.Host != nil && in.Record == nil && !c.lent
	disk := cmp.Or(in.Disk, in.Named, in.Match.Volume)
	switch {
	case in.Claim != nil:
		c.addClass(v, cmp.Or(storagevolume.GetPersistentVolumeClaimClass(in.Claim), in.Class.Name, in.HostClass))
	case in.Record != nil:
		c.addClass(v, cmp.Or(in.OrphanClass(), class.TenantName(v, storagevolume.GetPersistentVolumeClaimClass(in.Host))))
		if in.Host.Spec.VolumeName != "" {
			disk = new(volume.Gather(v, volume.NameFor(v, &corev1.PersistentVolumeClaim{Spec: *in.Record.Claim}, in.Host)))
		}
	}
	if disk != nil {
		c.addVolume(*disk)
	}
	if in.Claim != nil && in.Claim.DeletionTimestamp != nil {
		c.fate = fateOf(in, c.policy)
	}
}

func (c *chain) addVolume(in volume.Input) {
	c.volume, c.volumeName, c.hostVolumeName = in.Tenant, in.Name, in.HostName
	// A neighbour's volume is as good as absent, here as in the verdicts.
	if in.Host != nil && (in.Ours() || in.IsFree() || in.CanHoldClaims(in.Host.Spec.ClaimRef.Namespace)) {
		c.hostVolume = in.Host
	}
	if policy := in.Policy(); c.hostVolume != nil || in.ClassPolicy != "" || policy == corev1.PersistentVolumeReclaimRetain {
		c.policy = policy
	}
}

func (c *chain) addClass(v world.View, name string) {
	if name == "" {
		return
	}
	in := class.Gather(v, name)
	c.className, c.class = name, in.Tenant
	switch {
	case in.Record != nil:
		c.hostClassName, c.hostClass = in.Private.Name, in.Private
	case in.Offer != nil:
		c.hostClassName, c.hostClass = in.Offer.HostName, in.Offer.Class
	default:
		host := v.Class(world.Host, name)
		c.withheld = host != nil && !convert.IsPrivate(host)
	}
}
