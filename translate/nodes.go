package translate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// VirtualNode has the labels of the tenant's node that stands for the whole host. With none, the two have the same nodes.
type VirtualNode map[string]string

// KnownVirtualNodes returns the labels that Admiralty and Liqo give each node of theirs.
func KnownVirtualNodes() []VirtualNode {
	return []VirtualNode{{"virtual-kubelet.io/provider": "admiralty"}, {"liqo.io/type": "virtual-node"}}
}

// Exists reports whether the tenant has such a node, so that its nodes' names mean nothing on the host.
func (n VirtualNode) Exists() bool { return len(n) > 0 }

// Affinity returns the node affinity for the tenant's copy of a host volume. The host's own terms cannot stay beside ours:
// Admiralty's scheduler, which is Kubernetes 1.30's, looks only at the nodes that any term names.
func (n VirtualNode) Affinity(host *corev1.VolumeNodeAffinity) *corev1.VolumeNodeAffinity {
	if !n.Exists() {
		return host
	}
	var term corev1.NodeSelectorTerm
	for _, key := range slices.Sorted(maps.Keys(n)) {
		term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{n[key]}})
	}
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}}
}

// Topologies is Affinity for the allowed topologies of an offered class.
func (n VirtualNode) Topologies(host []corev1.TopologySelectorTerm) []corev1.TopologySelectorTerm {
	if !n.Exists() {
		return host
	}
	var term corev1.TopologySelectorTerm
	for _, key := range slices.Sorted(maps.Keys(n)) {
		term.MatchLabelExpressions = append(term.MatchLabelExpressions, corev1.TopologySelectorLabelRequirement{Key: key, Values: []string{n[key]}})
	}
	return []corev1.TopologySelectorTerm{term}
}
