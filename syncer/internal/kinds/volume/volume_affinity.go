package volume

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/translate"
)

// shownAffinity is the node affinity that a copy should have.
func (in volumePair) shownAffinity() *corev1.VolumeNodeAffinity {
	if in.Host == nil {
		return in.VirtualNode.Affinity(nil)
	}
	return in.VirtualNode.Affinity(in.Host.Spec.NodeAffinity)
}

// showOn brings a copy's fields that the host owns up to date, and returns the metadata copied.
func (in volumePair) showOn(volume *corev1.PersistentVolume, earlier translate.Keys) translate.Keys {
	source := *in.source()
	source.Spec.NodeAffinity = in.shownAffinity()
	in.Names.Sign(volume)
	return translate.ShowVolume(volume, &source, earlier)
}

func (in volumePair) isPlacedByUs(volume *corev1.PersistentVolume) bool {
	affinity := volume.Spec.NodeAffinity
	return !in.Made && affinity != nil && (in.Agreed != nil && in.Agreed.Placed || equality.Semantic.DeepEqual(affinity, in.shownAffinity()))
}

// isMisplaced reports whether a copy names other nodes than it should. One that only the tenant's user has tied to nodes does not.
func (in volumePair) isMisplaced() bool {
	if in.Made || in.Tenant == nil || in.Tenant.Spec.NodeAffinity == nil || in.unreadable() != "" {
		return false
	}
	want := in.shownAffinity()
	return (want != nil || in.isPlacedByUs(in.Tenant)) && !equality.Semantic.DeepEqual(in.Tenant.Spec.NodeAffinity, want)
}

// withVirtualNodes adds to the wait for a pod that the tenant's scheduler may never send one.
func (in claimPair) withVirtualNodes(verdict plan.Verdict) plan.Verdict {
	own := in.Class.Tenant
	if verdict.Reason != plan.WaitForFirstConsumer || !in.VirtualNode.Exists() || own == nil || own.Provisioner != storagevolume.NotSupportedProvisioner || !in.hostProvisions() {
		return verdict
	}
	return verdict.Mend("%s A pod with Admiralty's no-reservation never reaches the host while StorageClass %q says %s: recreate that with the provisioner %s.",
		verdict.Remedy, own.Name, own.Provisioner, translate.HostProvisioner)
}
