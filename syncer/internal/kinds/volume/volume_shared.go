package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Several of the tenant's volumes may name one disk, to share it between namespaces. A twin does so by the opaque handle
// of a copy, its origin. The host would erase the disk with any one of them that says Delete, so that one is retained.

// Sharer is another host volume with data that a volume's deletion would destroy.
type Sharer struct {
	// Name is the tenant's name for it.
	Name string
	// Leaving says that the tenant is deleting it, and any claim that holds it.
	Leaving bool
}

// overlapping returns the other host volumes among the candidates that share data with a volume.
func overlapping(volume *corev1.PersistentVolume, hostName string, candidates []*corev1.PersistentVolume) []*corev1.PersistentVolume {
	return slices.DeleteFunc(candidates, func(other *corev1.PersistentVolume) bool {
		return other.Name == hostName || !translate.SharesData(volume, other)
	})
}

// diskTaken reports whether a volume that is not the tenant's holds any of the data that a new one names.
func diskTaken(v view.View, volume *corev1.PersistentVolume) bool {
	return slices.ContainsFunc(overlapping(volume, v.Names.PrivateName(volume.Name), find(v, view.Host, diskTerms(volume)...)), func(other *corev1.PersistentVolume) bool {
		in := gatherFromHost(v, other.Name)
		return !in.Made && (!in.Ours() || in.Lent)
	})
}

// originOf returns the host volume behind a twin's handle, if that is the tenant's and is to stay.
func originOf(v view.View, twin *corev1.PersistentVolume) *corev1.PersistentVolume {
	for _, shown := range find(v, view.Tenant, handleTerm(twin)) {
		if in := gatherFromHost(v, translate.HostNameOf(shown)); in.Host != nil && in.Ours() && !in.Lent && !in.reclaiming() {
			return in.Host
		}
	}
	return nil
}

// gatherSharer looks only while the disk is about to be let go. Two volumes that the host made never share data.
func (in *volumePair) gatherSharer(v view.View) {
	if in.Host == nil || in.Claim != nil && in.Claim.DeletionTimestamp == nil || in.Claim == nil && !in.Released() && in.HostClaim == nil && !in.IsKept() {
		return
	}
	if in.Policy() == retain && in.askedPolicy() != deletion {
		return
	}
	candidates := findOwn(v, madeDiskTerms(in.Host)...)
	if in.Made {
		candidates = find(v, view.Host, diskTerms(in.Host)...)
	}
	for _, host := range overlapping(in.Host, in.HostName, candidates) {
		other := gatherFromHost(v, host.Name)
		if other.reclaiming() || host.DeletionTimestamp != nil && other.HostClaim == nil {
			continue
		}
		tenant := v.Volume(view.Tenant, other.Name)
		leaving := other.Made && tenant != nil && tenant.DeletionTimestamp != nil && other.Record.UID == tenant.UID &&
			(other.HostClaim == nil || other.Claim != nil && other.Claim.DeletionTimestamp != nil)
		if in.Sharer = (Sharer{other.Name, leaving}); !leaving {
			return
		}
	}
}

func (in volumePair) isShared() bool { return in.Sharer.Name != "" }

// deleteHitsSharer reports whether the tenant asks for a Delete that would at once destroy another volume's data.
func (in volumePair) deleteHitsSharer() bool {
	return in.askedPolicy() == deletion && in.Released() && in.isShared()
}

// awaitsSharer reports whether the disk's last other volume is on its way out, so that the policy can soon be followed.
// Where both are being deleted, one of the two must go first.
func (in volumePair) awaitsSharer() bool {
	return in.Sharer.Leaving && (!in.Made || in.Tenant == nil || in.Tenant.DeletionTimestamp == nil || in.Name > in.Sharer.Name)
}

func (in volumePair) sharerVerdict() plan.Verdict {
	return plan.Working.Because(plan.InUse, "The disk is not deleted while PV %q, which names it too, is being deleted.", in.Sharer.Name).
		Mend("See the events of that PV and of its PVC.")
}

func (in volumePair) sharedNotice() plan.Verdict {
	return plan.Stuck.Because(plan.DiskInUse, "PV %q is retained, although Delete was asked for, because PV %q uses its data too.", in.Name, in.Sharer.Name).
		Mend("Delete that PV first, and then set the policy to Delete again.")
}

// twinRefusal is the fence for a twin, which reaches nothing that the tenant does not have already.
func (in volumePair) twinRefusal() plan.Verdict {
	switch {
	case in.Host != nil:
		return plan.Verdict{}
	case in.Origin == nil:
		return plan.Stuck.Because(plan.VolumeMissing, "The PV's handle stands for a host PV that the virtual cluster does not have.").
			Mend("Copy the source from one of the virtual cluster's own PVs, or delete this one.")
	}
	return plan.Refusal(translate.CheckTwin(in.Tenant, in.Origin))
}
