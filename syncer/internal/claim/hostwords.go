package claim

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/translate"
)

// HostEvents returns the host's events about the claim's pair, in the host's names.
func (in Input) HostEvents() []*corev1.Event {
	if !in.Paired() {
		return nil
	}
	return in.Events
}

func anyReason(string) bool { return true }

// lastWarning returns the words of the host's latest warning whose reason is of interest, or "".
func (in Input) lastWarning(ofInterest func(reason string) bool) string {
	var last *corev1.Event
	for _, event := range in.Events {
		if event.Type == corev1.EventTypeWarning && ofInterest(event.Reason) && (last == nil || !event.LastTimestamp.Before(&last.LastTimestamp)) {
			last = event
		}
	}
	if last == nil {
		return ""
	}
	return strings.TrimSuffix(in.InTenantNames(last.Message), ".") + "."
}

// InTenantNames rewrites the host's names for the claim, its class, its volume and its source.
func (in Input) InTenantNames(text string) string {
	if in.Claim == nil {
		return text
	}
	var names [][2]string
	addClaim := func(name string) {
		key := in.Key
		key.Name = name
		host := in.Names.HostKey(key)
		names = append(names, [2]string{host.String(), key.String()}, [2]string{host.Name, name})
	}
	addClaim(in.Key.Name)
	if source := translate.DataSource(&in.Claim.Spec); source != nil && isClaim(source) {
		addClaim(source.Name)
	}
	class := storagevolume.GetPersistentVolumeClaimClass(in.Claim)
	for _, name := range []string{class, in.Claim.Spec.VolumeName} {
		if name != "" {
			names = append(names, [2]string{in.Names.PrivateName(name), name})
		}
	}
	// A mapped class may have a plain word for a name, so it is rewritten only where it is quoted.
	for hostName, name := range in.Settings.Sync.FromHost.StorageClasses.Mappings.ByName {
		if name == class {
			names = append(names, [2]string{`"` + hostName + `"`, `"` + name + `"`})
		}
	}

	slices.SortStableFunc(names, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var oldNew []string
	for _, pair := range names {
		oldNew = append(oldNew, pair[:]...)
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}
