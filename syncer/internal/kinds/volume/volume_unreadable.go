package volume

import (
	"strings"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// unreadable returns the resource that the tenant's volume was made to agree with, and that we may no longer read,
// or "". What we could tell without it is less than the volume says, and is no evidence against that.
func (in volumePair) unreadable() string {
	switch {
	case in.Tenant == nil || in.Agreed == nil:
		return ""
	case !in.Access[view.Claim].Read:
		return "persistentvolumeclaims"
	case in.Access[view.Volume].Read:
		return ""
	case in.Agreed.Host != "":
		return "persistentvolumes"
	case !in.Access[view.Class].Read && in.Ours && in.Agreed.Policy == disk.Retain && in.Policy() != disk.Retain && in.Agreed.Revision == in.revision():
		return "storageclasses" // A stand-in had its Retain from the class.
	}
	return ""
}

// nameIsUnreadable reports whether a host volume may be one that the tenant made, whose name there only its record tells.
// A claim must wait for the right to read that: it could never take back a volumeName that was the private one.
func nameIsUnreadable(env *view.Env, hostName string) bool {
	return !env.Access[view.Volume].Read && env.Settings.Sync.ToHost.PersistentVolumes.Enabled && strings.HasPrefix(hostName, translate.PrivatePrefix)
}

// leaveAsSeen keeps only the binding and the size up to date. Requests wait, with the agreement that shows them.
func (in volumePair) leaveAsSeen() plan.Plan {
	volume := in.Tenant.DeepCopy()
	if in.boundOnHost() {
		volume.Spec.ClaimRef = in.wantedClaimRef()
		if size := in.HostClaim.Status.Capacity; size.Storage().Cmp(*volume.Spec.Capacity.Storage()) > 0 {
			volume.Spec.Capacity = size
		}
	}
	if p := (plan.Plan{}).Change(view.Tenant, in.Tenant, volume, "follow the host's PVC"); p.HasWrites() {
		return p
	}
	return in.followPhase().Saying(plan.Unreadable(in.unreadable()))
}
