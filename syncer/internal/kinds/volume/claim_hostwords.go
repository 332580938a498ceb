package volume

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// HostEvents returns those of the host's events about the claim's pair that the tenant may need, in the host's names.
func (in claimPair) HostEvents() []*corev1.Event {
	switch {
	case !in.paired():
		return nil
	case in.Claim.Status.Phase == corev1.ClaimPending:
		return in.Events
	}
	return slices.DeleteFunc(slices.Clone(in.Events), isStepToADisk)
}

// isStepToADisk reports whether an event only tells how a claim came by its disk, which explains no later wait.
func isStepToADisk(event *corev1.Event) bool {
	switch event.Reason {
	case "WaitForFirstConsumer", "WaitForPodScheduled", "ExternalProvisioning", "Provisioning", "ProvisioningSucceeded":
		return event.Type == corev1.EventTypeNormal
	}
	return false
}

func isWarning(event *corev1.Event) bool { return event.Type == corev1.EventTypeWarning }

func anyReason(string) bool { return true }

// lastWarning returns the words of the host's latest warning whose reason is of interest, or "".
func (in claimPair) lastWarning(ofInterest func(reason string) bool) string {
	var last *corev1.Event
	for _, event := range in.Events {
		if isWarning(event) && ofInterest(event.Reason) && (last == nil || !event.LastTimestamp.Before(&last.LastTimestamp)) {
			last = event
		}
	}
	if last == nil {
		return ""
	}
	return strings.TrimSuffix(in.InTenantNames(last.Message), ".") + "."
}

// InTenantNames rewrites the host's names for the claim, its class, its volume and its source, and leaves out
// what the tenant is not shown of those.
func (in claimPair) InTenantNames(text string) string {
	if in.Claim == nil {
		return text
	}
	keys := []types.NamespacedName{in.Key}
	if source := translate.DataSource(&in.Claim.Spec); source != nil {
		keys = append(keys, types.NamespacedName{Namespace: in.Key.Namespace, Name: source.Name})
	}
	class, more := storagevolume.GetPersistentVolumeClaimClass(in.Claim), map[string]string{}
	for _, name := range []string{class, in.Claim.Spec.VolumeName} {
		if name != "" {
			more[in.Names.PrivateName(name)] = name
		}
	}
	// A mapped class may have a plain word for a name, so it is rewritten only where it is quoted.
	for kind, name := range map[view.Kind]string{view.Class: class, view.AttributesClass: attributesOf(in.Claim)} {
		if hostName := in.Catalogue(kind).MappedTo(name); hostName != "" {
			more[`"`+hostName+`"`] = `"` + name + `"`
		}
	}
	var hostVolume *corev1.PersistentVolume
	if in.Volume != nil {
		hostVolume = in.Volume.Host
	}
	return in.RewriteHostNames(translate.Redact(text, in.ClassOnHost, hostVolume), keys, more)
}
