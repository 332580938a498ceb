package view

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The field managers that an API server derives from the two syncers' user agents.
const (
	vclusterManager = "vcluster"
	// FieldManager is ours.
	FieldManager = "volbridge"
)

// TrimManagedFields drops an object's managed fields, but for the trace that IsVClustersCopy reads.
func TrimManagedFields(obj client.Object) {
	entries := obj.GetManagedFields()
	obj.SetManagedFields(nil)
	switch KindOf(obj) {
	case Class, SnapshotClass, "CSIDriver", "CSINode", "CSIStorageCapacity":
		isVClusters := func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == vclusterManager && entry.Operation == metav1.ManagedFieldsOperationUpdate
		}
		isOthers := func(entry metav1.ManagedFieldsEntry) bool {
			return !isVClusters(entry) && entry.Manager != FieldManager
		}
		if slices.ContainsFunc(entries, isVClusters) && !slices.ContainsFunc(entries, isOthers) {
			obj.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: vclusterManager, Operation: metav1.ManagedFieldsOperationUpdate}})
		}
	}
}

// IsVClustersCopy reports whether vCluster's syncer made a class or CSI object in the tenant, to show one of the host's.
// It leaves no mark on those and erases any of ours, so the evidence is that no one else has written a field.
func (v View) IsVClustersCopy(obj client.Object) bool {
	kind := KindOf(obj)
	if entries := obj.GetManagedFields(); len(entries) != 1 || entries[0].Manager != vclusterManager || !v.Access[kind].Read {
		return false
	}
	// vCluster applies the manifests in its values under the same name. A copy has this annotation only from its original.
	applied, isApplied := obj.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	if !isApplied {
		return true
	}
	host := v.Object(Host, Named(kind, obj.GetName()))
	return host != nil && host.GetAnnotations()[corev1.LastAppliedConfigAnnotation] == applied
}
