package repair

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// rebindClaim shows a claim the volume that its host claim got when it was made again. A claim's volumeName cannot
// change, and we never make a claim again for the tenant, so the new volume is shown under the old one's name.
func rebindClaim(v world.View, in claim.Input) Step {
	if in.Host.Status.Phase != corev1.ClaimBound {
		return blocked(in.Host, "the host claim has been made again, and is not Bound yet")
	}
	old, disk := in.Named, volume.GatherOnHost(v, in.Host)
	inUse := old != nil && (old.HostClaim != nil || old.Holder != nil && old.Holder.UID != in.Claim.UID)
	if old == nil || old.Made || disk.Made || inUse || !disk.Bound() {
		return blocked(in.Host, fmt.Sprintf("the host claim is Bound to volume %s, which cannot be shown in the place of %q. "+
			"Delete the claim, which touches nothing on the host, and run recover again", disk.HostName, in.Claim.Spec.VolumeName))
	}

	p := old.TakeFrom(in.Claim)
	if old.Tenant != nil {
		// Kubernetes protects a volume for as long as it says Bound.
		free := old.Tenant.DeepCopy()
		free.Status.Phase = corev1.VolumeAvailable
		p = p.ChangeStatus(old.Tenant, free, "the volume is Available").Delete(world.Tenant, old.Tenant, "make room for the new volume")
	}
	shown := disk.NewCopy(storagevolume.GetPersistentVolumeClaimClass(in.Claim), convert.IdentityOf(in.Claim).ClaimRef())
	convert.Rename(shown, old.Name)
	effect := fmt.Sprintf("bind the claim to host volume %s, which the host gave it in the place of %s", disk.HostName, old.HostName)
	if old.Host != nil {
		effect += "; the host keeps that one too, and the tenant no longer sees it"
	}
	return doing(p.Create(world.Tenant, shown, "show the claim's new volume"), in.Host, effect)
}
