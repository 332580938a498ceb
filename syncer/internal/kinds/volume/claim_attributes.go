package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

func attributesOf(claim *corev1.PersistentVolumeClaim) string {
	return ptr.Deref(claim.Spec.VolumeAttributesClassName, "")
}

// attributesChanged reports whether the claim names an attributes class that its host claim does not.
func (in claimPair) attributesChanged() bool {
	return attributesOf(in.Claim) != "" && (in.Host == nil || ptr.Deref(translate.AttributesClassOf(in.Host), "") != attributesOf(in.Claim))
}

// attributesObstacle holds back a class that the host would not apply. A host without the API drops the field in silence.
func (in claimPair) attributesObstacle() plan.Verdict {
	const setting = readonly.AttributesClassSetting
	switch name := attributesOf(in.Claim); {
	case !in.attributesChanged():
	case !in.Access[readonly.AttributesClass].Wanted:
		return plan.Stuck.Because(plan.SyncOff, "VolumeAttributesClass %q cannot be applied, because the host's are not offered.", name).
			Mend("Set %s.enabled to auto.", setting)
	case !in.Serves(view.Host, readonly.AttributesClass):
		return plan.Stuck.Because(plan.NotSupported, "VolumeAttributesClass %q cannot be applied, because the host does not serve VolumeAttributesClasses.", name).
			Mend("Do without spec.volumeAttributesClassName, or have the host's administrator turn that API on.")
	case in.HostAttributes == "":
		return plan.Stuck.Because(plan.ClassNotFound, "VolumeAttributesClass %q does not exist, or the host does not offer it.", name).
			Mend("Use one of the host's from `kubectl get volumeattributesclass`; %s offers them.", setting)
	}
	return plan.Verdict{}
}

// modified returns a Bound host claim with the attributes class that it should have.
func (in claimPair) modified(host *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	// A class can be taken back only for as long as none has been applied.
	takenBack := attributesOf(in.Claim) == "" && attributesOf(host) != "" && host.Status.CurrentVolumeAttributesClassName == nil &&
		in.Serves(view.Tenant, readonly.AttributesClass) && in.Claim.Status.ModifyVolumeStatus != nil
	if !takenBack && (!in.attributesChanged() || !in.attributesObstacle().OK()) {
		return host
	}
	modified := host.DeepCopy()
	translate.SetAttributesClass(modified, in.HostAttributes, attributesOf(in.Claim))
	return modified
}

// showAttributes puts the host's word on the attributes class into a claim's status, in the tenant's names.
func (in claimPair) showAttributes(status *corev1.PersistentVolumeClaimStatus) {
	status.CurrentVolumeAttributesClassName = readonly.AttributesClassName(in.Env, in.Host, in.Host.Status.CurrentVolumeAttributesClassName)
	status.ModifyVolumeStatus = in.Host.Status.ModifyVolumeStatus.DeepCopy()
	if change := status.ModifyVolumeStatus; change != nil {
		change.TargetVolumeAttributesClassName = *readonly.AttributesClassName(in.Env, in.Host, &change.TargetVolumeAttributesClassName)
	}
}

func (in claimPair) modifyVerdict() plan.Verdict {
	name, status := attributesOf(in.Claim), in.Host.Status.ModifyVolumeStatus
	hostName := cmp.Or(in.HostAttributes, attributesOf(in.Host))
	switch obstacle := in.attributesObstacle(); {
	case !obstacle.OK():
		return obstacle
	case name == "" || hostName == ptr.Deref(in.Host.Status.CurrentVolumeAttributesClassName, ""):
		return plan.Verdict{}
	case status != nil && status.TargetVolumeAttributesClassName == hostName && status.Status == corev1.PersistentVolumeClaimModifyVolumeInfeasible:
		return plan.Stuck.Because(plan.ModifyFailed, "The host's driver refused VolumeAttributesClass %q. %s", name, in.lastWarning(anyReason)).
			Mend("Choose another VolumeAttributesClass.")
	}
	return plan.Working.Because(plan.Modifying, "The host cluster has not applied VolumeAttributesClass %q yet.", name).
		Mend("If this lasts, ask the host's administrator whether the driver's resizer runs.")
}
