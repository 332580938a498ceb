package translate

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/config"
)

const recordVersion = 1

// Record is the annotation on each host object of ours. It says whose the object is, and holds
// what the host object itself does not, so that the tenant's object can be made again from it.
type Record struct {
	Version int    `json:"v"`
	Tenant  string `json:"tenant"`
	Identity
	// ControlPlane is the UID of kube-system in the tenant when the pair was made. Records of release 4e89f2e have none.
	ControlPlane types.UID `json:"controlPlane,omitempty"`
	// Earlier is the UID of the tenant's object that had the host object before an adoption.
	Earlier types.UID `json:"earlier,omitempty"`
	// Rival is a control plane that adopted the object while its owner was alive, and has to keep away.
	Rival types.UID `json:"rival,omitempty"`

	Copied   Keys     `json:"copied,omitzero"`
	Withheld Metadata `json:"withheld,omitzero"`

	// The tenant's own spec. A volume that the host made, and the tenant is only shown, has none.
	Claim    *corev1.PersistentVolumeClaimSpec `json:"claim,omitempty"`
	Volume   *corev1.PersistentVolumeSpec      `json:"volume,omitempty"`
	Class    *ClassSource                      `json:"class,omitempty"`
	Snapshot *snapshotv1.VolumeSnapshotSpec    `json:"snapshot,omitempty"`

	// Revision counts the reclaim policies that the tenant has asked for. It tells an edit from a restored backup.
	Revision int `json:"revision,omitempty"`
	// Inherited is set on what vCluster put on the host: it keeps working whatever the policy says.
	Inherited bool `json:"inherited,omitempty"`

	// SelectedNode is the node on which both sides of a claim last agreed.
	SelectedNode string `json:"selectedNode,omitempty"`
	// Ephemeral is set on a claim that belongs to a pod.
	Ephemeral bool `json:"ephemeral,omitempty"`
	// Retain is set on a claim whose tenant asked for Retain where we could not set it on the volume, and on such a snapshot.
	// On a volume it says that Retain is the tenant's choice and not the host's, so that the tenant may take it back.
	Retain bool `json:"retain,omitempty"`
	// Outlived is set on a claim or snapshot that outlived the tenant's on purpose. Only recover gives it back.
	Outlived bool `json:"kept,omitempty"`

	// PendingPolicy is a deletion policy that the tenant has asked for, by its own class or by an edit, until the host's content has it.
	// On a claim it asks the host controller to take back the tenant's Retain.
	PendingPolicy snapshotv1.DeletionPolicy `json:"pendingPolicy,omitempty"`
	// SourceVolume is the host volume that a snapshot was taken of. Records of release f64e761 have none.
	SourceVolume string `json:"sourceVolume,omitempty"`
	// ModeChange is set on a snapshot whose host content allows a change of volume mode because the tenant asked.
	ModeChange bool `json:"modeChange,omitempty"`

	// LastClaim is the tenant's claim that a volume was last given to.
	LastClaim Identity `json:"heldBy,omitzero"`
	// Held is set on a volume whose own policy is Delete, and that says Retain only because we hold it. Its key is that of version 1.
	Held bool `json:"moving,omitempty"`
	// Deleted is set on a volume whose claim the tenant has deleted, for as long as that can be undone. With Held,
	// the disk is then destroyed.
	Deleted *DeletedClaim `json:"deleted,omitempty"`
	// Discarded is when the owner gave up a disk that has no time for an undelete. With Held, it is destroyed once
	// nothing else needs its data.
	Discarded time.Time `json:"discarded,omitzero"`

	// InCustody is set on a volume that the host controller looks after: one that has Undo, Deleted or Discarded.
	InCustody bool `json:"inCustody,omitempty"`
	// Undo is set on a bound volume. It becomes Deleted if the host claim goes with no order.
	Undo *Undo `json:"undo,omitempty"`
	// Undeletes is set on a claim that asks for the disk of the deleted claim with this UID, until the tenant has it Bound.
	Undeletes types.UID `json:"undeletes,omitempty"`

	// Arrival is set on a volume that was moved to the claim LastClaim.
	Arrival *Arrival `json:"arrival,omitempty"`

	// FromVCluster is set when the record was read from vCluster's marks, and is not stored yet.
	FromVCluster bool `json:"-"`
}

// Identity names one object in the tenant.
type Identity struct {
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name,omitempty"`
	UID       types.UID `json:"uid,omitempty"`
}

// IdentityOf returns an object's identity.
func IdentityOf(obj metav1.Object) Identity {
	return Identity{Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID()}
}

// Referent returns the identity that a claimRef names, or the zero one for none.
func Referent(ref *corev1.ObjectReference) Identity {
	if ref == nil {
		return Identity{}
	}
	return Identity{Namespace: ref.Namespace, Name: ref.Name, UID: ref.UID}
}

// Key returns the identity without its UID.
func (id Identity) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: id.Namespace, Name: id.Name}
}

// ClaimRef returns a reference to the claim with this identity.
func (id Identity) ClaimRef() *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "PersistentVolumeClaim", APIVersion: "v1", Namespace: id.Namespace, Name: id.Name, UID: id.UID}
}

// RecordOf says whose a host object is, from that object alone. It returns nil for one that is not this tenant's.
// An object with a record is paired if the tenant has an object of that identity, and an orphan otherwise.
// The record's fields may be replaced, but what they point to is shared, and must not be changed.
func (t Translator) RecordOf(host metav1.Object) *Record {
	record := t.storedRecord(host)
	// vCluster copies a tenant's annotations to the host, so a record beside its marks may be a neighbour's text.
	if manager, isLabelled := host.GetLabels()[vclusterManagedBy]; isMarkedByVCluster(host) || isLabelled && manager != t.Name {
		record = t.vclusterRecord(host)
	}
	if record == nil || !t.describes(record, host) {
		return nil
	}
	return record
}

// OwnerOf returns the tenant that a host object belongs to under the first of these namings that fits, and its record.
// The record is nil for an object that is no tenant's. With no namings, all are tried.
func OwnerOf(host metav1.Object, namings ...config.Naming) (Tenant, *Record) {
	if len(namings) == 0 {
		namings = Namings()
	}
	owner := Tenant{Name: host.GetLabels()[vclusterManagedBy], HostNamespace: host.GetNamespace()}
	if !isMarkedByVCluster(host) {
		var record struct{ Tenant string }
		if text, found := host.GetAnnotations()[recordAnnotation]; !found || json.Unmarshal([]byte(text), &record) != nil {
			return Tenant{}, nil
		}
		owner.HostNamespace, owner.Name, _ = strings.Cut(record.Tenant, "/")
	}
	for _, owner.Naming = range namings {
		if record := NewTranslator(owner).RecordOf(host); record != nil && owner.fits(host, record) {
			return owner, record
		}
	}
	return Tenant{}, nil
}

// fits tells the naming of a volume, whose record does not, by the claim that it was last given to.
func (t Tenant) fits(host metav1.Object, record *Record) bool {
	volume, isVolume := host.(*corev1.PersistentVolume)
	if !isVolume || t.Naming == config.NamingSame || record.LastClaim.Name == "" {
		return true
	}
	leadsToClaim := func(naming config.Naming) bool {
		return Tenant{Name: t.Name, HostNamespace: t.HostNamespace, Naming: naming}.HostKey(record.LastClaim.Key()) == Referent(volume.Spec.ClaimRef).Key()
	}
	return leadsToClaim(t.Naming) || !slices.ContainsFunc(Namings(), leadsToClaim)
}

func (t Translator) storedRecord(host metav1.Object) *Record {
	text, found := host.GetAnnotations()[recordAnnotation]
	if !found {
		return nil
	}
	if known, found := t.parsed.Get(text); found {
		return new(known.(Record))
	}
	var record Record
	// A later format is left alone, like anything else that we do not understand.
	if json.Unmarshal([]byte(text), &record) != nil || record.Version != recordVersion || record.Tenant != t.id() {
		return nil
	}
	t.parsed.Add(text, record)
	return &record
}

// describes tells a record on its own object from one that was copied to another along with a manifest.
func (t Translator) describes(record *Record, host metav1.Object) bool {
	switch host := host.(type) {
	case *corev1.PersistentVolumeClaim:
		return record.Claim != nil && t.HostKey(record.Key()) == IdentityOf(host).Key()
	case *snapshotv1.VolumeSnapshot:
		return record.Snapshot != nil && t.HostKey(record.Key()) == IdentityOf(host).Key()
	case *corev1.PersistentVolume:
		if record.Volume == nil {
			return record.Name == host.GetName()
		}
		return t.PrivateName(record.Name) == host.GetName()
	case *snapshotv1.VolumeSnapshotContent:
		return record.Snapshot != nil && t.HostKey(record.Key()) == Referent(&host.Spec.VolumeSnapshotRef).Key()
	case *storagev1.StorageClass:
		return record.Class != nil && t.PrivateName(record.Name) == host.GetName()
	}
	return false
}

// IsPrivate reports whether some tenant, ours or another, made this host volume or class.
func IsPrivate(host metav1.Object) bool {
	_, recorded := host.GetAnnotations()[recordAnnotation]
	_, marked := host.GetLabels()[vclusterManagedBy]
	return strings.HasPrefix(host.GetName(), PrivatePrefix) && (recorded || marked)
}

// Store writes a record onto a host object. Whatever tied the object to vCluster goes in the same write.
func (t Translator) Store(host metav1.Object, record Record) {
	if record.FromVCluster {
		t.removeVClusterMarks(host)
	}
	unshield(host) // An orphan is shielded when its tenant is released to vCluster.
	record.Version, record.Tenant = recordVersion, t.id()
	record.InCustody = record.InCustody && (record.Undo != nil || record.Deleted != nil || !record.Discarded.IsZero())
	stored := t.storedRecord(host)
	switch {
	case stored == nil:
		record.ControlPlane = t.ControlPlane
	case stored.UID != record.UID:
		// The object that lost the host object has come back for it, so it was never gone.
		if stored.Earlier == record.UID && stored.ControlPlane != t.ControlPlane {
			record.Rival = stored.ControlPlane
		}
		record.ControlPlane, record.Earlier = t.ControlPlane, stored.UID
	}
	if !reflect.DeepEqual(stored, &record) { // Most decisions change nothing, and this is quicker than to encode.
		host.SetAnnotations(with(host.GetAnnotations(), recordAnnotation, encode(record)))
	}
	host.SetLabels(with(host.GetLabels(), TenantLabel, t.Label()))
	if record.Claim != nil {
		host.GetLabels()[NamespaceLabel] = record.Namespace
	}
	if record.Claim != nil && t.Naming == config.NamingVCluster {
		// `vcluster snapshot create --include-volumes` takes the claims with this label, and would complete with none.
		host.GetLabels()[vclusterManagedBy] = t.Name
	}
	if delete(host.GetAnnotations(), deletedAtAnnotation); record.Deleted != nil {
		host.GetAnnotations()[deletedAtAnnotation] = record.Deleted.At.Format(time.RFC3339Nano)
	}
}

// FromLostDatastore reports whether a record is known to have been made for another datastore than the tenant's present one.
func (t Translator) FromLostDatastore(record *Record) bool {
	return record.ControlPlane != "" && t.ControlPlane != "" && record.ControlPlane != t.ControlPlane
}

// Follow makes a host object the pair of a tenant's object: it takes on its identity and its metadata.
// The record still has to be stored.
func (r *Record) Follow(host, tenant metav1.Object) {
	crossing, withheld := split(tenant)
	r.Identity = IdentityOf(tenant)
	r.Copied, r.Withheld = crossing.overlay(host, r.Copied), withheld
}

// tenantMeta returns the name, labels and annotations that the tenant's object had.
func (r *Record) tenantMeta(host metav1.Object) metav1.ObjectMeta {
	pick := func(withheld, onHost map[string]string, copied []string) map[string]string {
		all := maps.Clone(withheld)
		for _, key := range copied {
			_, differs := withheld[key]
			if value, found := onHost[key]; found && !differs {
				all = with(all, key, value)
			}
		}
		return all
	}
	return metav1.ObjectMeta{
		Namespace:   r.Namespace,
		Name:        r.Name,
		Labels:      pick(r.Withheld.Labels, host.GetLabels(), r.Copied.Labels),
		Annotations: pick(r.Withheld.Annotations, host.GetAnnotations(), r.Copied.Annotations),
	}
}

// TenantLabels returns the labels of the tenant's object that a host object was made for.
func (t Translator) TenantLabels(host metav1.Object) labels.Set {
	if record := t.RecordOf(host); record != nil {
		return record.tenantMeta(host).Labels
	}
	return nil
}

// recordedMetadata is what a volume or content keeps of tenantMeta. Past a limit it is nothing, since the hold must not fail for it.
func (r *Record) recordedMetadata(host metav1.Object) Metadata {
	const maxBytes = 64 << 10
	meta := r.tenantMeta(host)
	if kept := (Metadata{Labels: meta.Labels, Annotations: meta.Annotations}); len(encode(kept)) <= maxBytes {
		return kept
	}
	return Metadata{}
}

func encode[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding %T, which is plain data: %v", value, err))
	}
	return string(text)
}
