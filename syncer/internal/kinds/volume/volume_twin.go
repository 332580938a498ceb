package volume

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Several of the tenant's volumes may name one disk, to share it between namespaces. A twin does so by the opaque handle
// of a copy, its origin.

// originOf returns the host volume behind a twin's handle, if that is the tenant's and is to stay.
func originOf(v view.View, twin *corev1.PersistentVolume) *corev1.PersistentVolume {
	for _, shown := range find(v, view.Tenant, handleTerm(twin)) {
		if in := gatherFromHost(v, translate.HostNameOf(shown)); in.Host != nil && in.Ours && !in.Lent && !in.isBeingErased() {
			return in.Host
		}
	}
	return nil
}

// isBeingErased reports whether nothing of ours stands between the host and the disk any more.
func (in volumePair) isBeingErased() bool {
	return in.State == disk.Reclaiming ||
		in.State == disk.Bound && in.HostPolicy() != disk.Retain && in.HostClaim.DeletionTimestamp != nil && !hasOurFinalizer(in.HostClaim)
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
