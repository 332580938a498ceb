package translate

import (
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

// Placement says where on the host a claim may find its disk. It is the part of a host claim
// that the fence decides, so none of it is taken from the tenant's claim as it stands.
type Placement struct {
	// Class is the host class. With nil the host would choose, so that is for dry runs only.
	Class *string
	// Volume is the host volume to bind, once it is known that the claim may have it.
	Volume   string
	Selector *metav1.LabelSelector
	// AttributesClass is the host's name for the claim's attributes class. With "" the claim's own name is used.
	AttributesClass string
	// CloneOf names the tenant's claim to copy, in the same namespace.
	CloneOf string
	// RestoreOf is the tenant's name for the host snapshot to restore.
	RestoreOf types.NamespacedName
	// Annotations are what the class's secret templates read from the host claim.
	Annotations map[string]string
	// Orders says which of the claim's own labels and annotations may give the driver an order.
	Orders OrderRules
	// Retain says that the disk is to be retained, whatever the host class says.
	Retain bool
	// Undeletes is the UID of the deleted claim whose kept disk is asked for.
	Undeletes types.UID

	populated bool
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

// ForPopulator returns the placement of a claim that a scheduler can choose a node for, and that binds nothing but
// the volume that is later reserved for it. Provisioners pass over an unknown data source, and refuse a selector.
func ForPopulator(class string) Placement {
	return Placement{Class: &class, Selector: OnlyReserved().Selector, populated: true}
}

// IsForPopulator reports whether a host claim was made by ForPopulator.
func IsForPopulator(host *corev1.PersistentVolumeClaim) bool {
	source := host.Spec.DataSourceRef
	return source != nil && ptr.Deref(source.APIGroup, "") == populatedGroup
}

// HostClaim returns the host claim to create for a tenant's claim.
func (t Translator) HostClaim(claim *corev1.PersistentVolumeClaim, at Placement) *corev1.PersistentVolumeClaim {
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
	if at.CloneOf != "" || at.RestoreOf.Name != "" {
		source := corev1.TypedLocalObjectReference{APIGroup: new(snapshotv1.GroupName), Kind: "VolumeSnapshot", Name: t.HostKey(at.RestoreOf).Name}
		if at.CloneOf != "" {
			source = corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: t.HostKey(types.NamespacedName{Namespace: claim.Namespace, Name: at.CloneOf}).Name}
		}
		host.Spec.DataSource = &source
		host.Spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	}
	if at.populated {
		host.Spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: new(populatedGroup), Kind: "PopulatedInTenant", Name: claim.Name}
	}
	record := Record{Claim: &claim.Spec, Ephemeral: IsEphemeral(claim), Retain: at.Retain, Undeletes: at.Undeletes, SelectedNode: claim.Annotations[storagevolume.AnnSelectedNode]}
	_ = t.FollowClaim(host, &record, claim, at.Orders) // What is refused stays behind. The caller has asked CheckOrders.
	Metadata{Annotations: at.Annotations}.overlay(host, Keys{})
	SetSelectedNode(host, record.SelectedNode)
	if name := claim.Spec.VolumeAttributesClassName; name != nil && at.AttributesClass != "" {
		SetAttributesClass(host, at.AttributesClass, *name)
	}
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

// TenantClaim returns the tenant's claim that a host claim was made for. It names no volume that it did not name then.
func (r *Record) TenantClaim(host *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: r.tenantMeta(host), Spec: *r.Claim.DeepCopy()}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *host.Spec.Resources.Requests.Storage()}
	claim.Spec.VolumeAttributesClassName = AttributesClassOf(host)
	return claim
}

// LentClaim returns the claim that shows a lent host claim to the tenant. It has no class, so that the tenant can
// neither provision nor resize it, and binds nothing but the volume that we reserve for it.
func LentClaim(host *corev1.PersistentVolumeClaim, key types.NamespacedName) *corev1.PersistentVolumeClaim {
	at := OnlyReserved()
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      host.Spec.AccessModes,
			Resources:        host.Spec.Resources,
			VolumeMode:       host.Spec.VolumeMode,
			StorageClassName: at.Class,
			Selector:         at.Selector,
		},
	}
	shown(host).overlay(claim, Keys{})
	// The name keeps a user's renamed copy of the manifest from passing for ours.
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, LentAnnotation, key.String()+"/"+string(host.UID))
	return claim.DeepCopy()
}

// LentFrom returns the UID of the host claim that LentClaim made a claim for, or "" for any other claim.
func LentFrom(claim *corev1.PersistentVolumeClaim) types.UID {
	uid, marked := strings.CutPrefix(claim.Annotations[LentAnnotation], IdentityOf(claim).Key().String()+"/")
	if !marked {
		return ""
	}
	return types.UID(uid)
}
