package convert

import (
	"cmp"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
)

// Placement says where on the host a claim may find its disk. It is the part of a host claim
// that the fence decides, so none of it is taken from the tenant's claim as it stands.
type Placement struct {
	// Class is the host class. With nil the host would choose, so that is for dry runs only.
	Class *string
	// Volume is the host volume to bind, once it is known that the claim may have it.
	Volume   string
	Selector *metav1.LabelSelector
	// CloneOf names the tenant's claim to copy, in the same namespace.
	CloneOf string
	// RestoreOf names the tenant's snapshot to restore, in the same namespace.
	RestoreOf string
	// Annotations are what the class's secret templates read from the host claim.
	Annotations map[string]string
}

// OnlyReserved returns a placement that binds nothing but a volume that the host has reserved for the claim.
// An empty class alone would take any free volume that has no class.
func OnlyReserved() Placement {
	const key = markPrefix + "reserved"
	return Placement{
		Class: new(""),
		Selector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: key, Operator: metav1.LabelSelectorOpExists},
			{Key: key, Operator: metav1.LabelSelectorOpDoesNotExist},
		}},
	}
}

// HostClaim returns the host claim to create for a tenant's claim.
func (t Tenant) HostClaim(claim *corev1.PersistentVolumeClaim, at Placement) *corev1.PersistentVolumeClaim {
	key := t.HostKey(IdentityOf(claim).Key())
	host := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      claim.Spec.AccessModes,
			Resources:        claim.Spec.Resources,
			VolumeMode:       claim.Spec.VolumeMode,
			StorageClassName: at.Class,
			VolumeName:       at.Volume,
			Selector:         at.Selector,

			VolumeAttributesClassName: claim.Spec.VolumeAttributesClassName,
		},
	}
	if name := cmp.Or(at.CloneOf, at.RestoreOf); name != "" {
		source := corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: t.HostKey(types.NamespacedName{Namespace: claim.Namespace, Name: name}).Name}
		if at.RestoreOf != "" {
			source.APIGroup, source.Kind = new(snapshotv1.GroupName), "VolumeSnapshot"
		}
		host.Spec.DataSource = &source
		host.Spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	}
	record := Record{Claim: &claim.Spec, Ephemeral: IsEphemeral(claim), SelectedNode: claim.Annotations[storagevolume.AnnSelectedNode]}
	record.Follow(host, claim)
	Metadata{Annotations: at.Annotations}.overlay(host, Keys{})
	SetSelectedNode(host, record.SelectedNode)
	t.Store(host, record)
	return host.DeepCopy()
}

// IsEphemeral reports whether a claim was made for one pod, and goes with it.
func IsEphemeral(claim *corev1.PersistentVolumeClaim) bool {
	owner := metav1.GetControllerOfNoCopy(claim)
	return owner != nil && owner.Kind == "Pod" && owner.APIVersion == "v1"
}

// SetSelectedNode sets or, given "", removes the scheduler's choice of node.
func SetSelectedNode(claim *corev1.PersistentVolumeClaim, node string) {
	if node == "" {
		delete(claim.Annotations, storagevolume.AnnSelectedNode)
		return
	}
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagevolume.AnnSelectedNode, node)
}

// DataSource returns what a claim is to be filled from, in whichever field it says so, or nil.
func DataSource(spec *corev1.PersistentVolumeClaimSpec) *corev1.TypedObjectReference {
	source := spec.DataSourceRef.DeepCopy()
	if old := spec.DataSource; source == nil && old != nil {
		source = &corev1.TypedObjectReference{APIGroup: old.APIGroup, Kind: old.Kind, Name: old.Name}
	}
	if source != nil && source.APIGroup != nil && *source.APIGroup == "" {
		source.APIGroup = nil
	}
	return source
}

// LargestRequest returns the most that this copy of a tenant's claim is known to have asked for.
// A lower request is the tenant's own only if it has seen the higher one; otherwise it comes from a backup.
func LargestRequest(claim *corev1.PersistentVolumeClaim) resource.Quantity {
	size, err := resource.ParseQuantity(claim.Annotations[requestedAnnotation])
	if err != nil {
		return resource.Quantity{}
	}
	return size
}

// MarkRequest raises LargestRequest to the claim's present request.
func MarkRequest(claim *corev1.PersistentVolumeClaim) {
	if request := claim.Spec.Resources.Requests.Storage(); request.Cmp(LargestRequest(claim)) > 0 {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, requestedAnnotation, request.String())
	}
}
