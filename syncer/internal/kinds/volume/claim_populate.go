package volume

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/translate"
)

// A volume populator in the tenant fills a helper claim, points that claim's volume at the real claim, and deletes
// the helper once it says Lost. All that we add is the move of the volume on the host.

func isPopulated(source *corev1.TypedObjectReference) bool {
	return source != nil && !isClaim(source) && !isSnapshot(source)
}

// placeForPopulator makes a host claim ahead of its volume only where the populator waits for a node:
// the host's scheduler chooses none for a pod whose claim it cannot see.
func (in claimPair) placeForPopulator(target class.Target) (translate.Placement, plan.Verdict) {
	if !in.EditsVolumes() || !target.WaitsForConsumer() {
		return translate.Placement{}, in.populatorVerdict()
	}
	return translate.ForPopulator(target.HostName), plan.Verdict{}
}

func (in claimPair) populatorVerdict() plan.Verdict {
	source := translate.DataSource(&in.Claim.Spec)
	if !in.EditsVolumes() {
		off := volumeSyncOff(in.Env)
		off.Message = "A volume populator cannot hand its PV to the PVC. " + off.Message
		return off
	}
	return plan.Idle.Because(plan.WaitForPopulator, "The PVC waits for a volume populator to fill a PV from %s %q.", source.Kind, source.Name).
		Mend("If this lasts, check that a populator for that kind runs in the virtual cluster.")
}

func (in claimPair) emptyDiskVerdict() plan.Verdict {
	return plan.Stuck.Because(plan.NotSupported, "The host's provisioner did not wait for the populator, and gave host PVC %s an empty disk. Pods on the host can mount it.", translate.IdentityOf(in.Host).Key()).
		Mend("Recreate the PVC, with a StorageClass whose provisioner supports volume populators.")
}

// isAboutProvisioning reports whether an event is a host controller's answer to a claim that it is meant to pass over.
func isAboutProvisioning(event *corev1.Event) bool {
	switch event.Reason {
	case "ExternalProvisioning", "Provisioning", "ProvisioningFailed", "UnrecognizedDataSourceKind":
		return true
	}
	return false
}
