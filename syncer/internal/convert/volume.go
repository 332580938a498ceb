package convert

import (
	"cmp"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/translate"
)

const (
	opaqueHandlePrefix  = "volbridge.io/"
	opaqueDriver        = "host.volbridge.io"
	hostVolumeAttribute = markPrefix + "host-volume"
)

// Agreed is the annotation on a tenant's volume, or snapshot content, that says what both sides last agreed on.
// Only a difference from it is a request by the tenant; otherwise the host wins.
type Agreed struct {
	Version int `json:"v"`
	// Host is the host volume's UID, where we may read it.
	Host   types.UID                            `json:"host,omitempty"`
	Policy corev1.PersistentVolumeReclaimPolicy `json:"policy"`
	// Revision is the host's count of policy requests at the time.
	Revision int      `json:"revision,omitempty"`
	Claim    Identity `json:"claim,omitzero"`
	Copied   Keys     `json:"copied,omitzero"`
}

// AgreedOn returns a tenant volume's annotation, or nil if it has none that we understand.
func AgreedOn(volume metav1.Object) *Agreed {
	var agreed Agreed
	if json.Unmarshal([]byte(volume.GetAnnotations()[agreedAnnotation]), &agreed) != nil || agreed.Version != recordVersion {
		return nil
	}
	return &agreed
}

// Store writes the annotation.
func (a Agreed) Store(volume metav1.Object) {
	a.Version = recordVersion
	volume.SetAnnotations(with(volume.GetAnnotations(), agreedAnnotation, encode(a)))
}

// Asks returns the policy that the tenant has asked for and not yet got, or "". The tenant's object says one policy,
// the host has another in force, and revision is the host's count of requests. a may be nil.
//
// Delete is a request only if it differs from an agreement that is still current: a restored backup and vCluster's
// stand-in both say Delete without anyone having asked. Retain needs no such proof, as it destroys nothing.
func (a *Agreed) Asks(says, inForce corev1.PersistentVolumeReclaimPolicy, revision int) corev1.PersistentVolumeReclaimPolicy {
	current := a != nil && a.Revision == revision
	switch {
	case says == inForce || current && says == a.Policy:
	case says == corev1.PersistentVolumeReclaimRetain, says == corev1.PersistentVolumeReclaimDelete && current:
		return says
	}
	return ""
}

func opaqueHandle(of string) string {
	return opaqueHandlePrefix + digest(of)[:32]
}

// IsCopy reports whether a tenant's volume only stands for a host volume. It is never exported.
// The test is on the source, which is frozen, and which a user's own volume cannot pick up along with some metadata.
func IsCopy(volume *corev1.PersistentVolume) bool {
	csi := volume.Spec.CSI
	return csi != nil && strings.HasPrefix(csi.VolumeHandle, opaqueHandlePrefix) || isVClustersCopy(volume)
}

// NewCopy returns the frozen part of the tenant's copy of a host volume; ShowVolume fills in the rest.
// It keeps the driver's name, which schedulers and backup tools read, but never the handle, path or secrets.
func NewCopy(host *corev1.PersistentVolume, class string) *corev1.PersistentVolume {
	driver := opaqueDriver
	if host.Spec.CSI != nil {
		driver = host.Spec.CSI.Driver
	}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        host.Name,
			Annotations: map[string]string{storagevolume.AnnDynamicallyProvisioned: hostProvisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: opaqueHandle(host.Name)},
			},
			VolumeMode:       host.Spec.VolumeMode,
			StorageClassName: class,
		},
	}
}

// Rename gives a new copy another name than its host volume's, for a claim whose volumeName can no longer change.
// The host's name goes into the source, which is frozen, and which no tool strips as it may an annotation.
func Rename(volume *corev1.PersistentVolume, name string) {
	if name != volume.Name {
		volume.Spec.CSI.VolumeAttributes = map[string]string{hostVolumeAttribute: volume.Name}
		volume.Name = name
	}
}

// HostNameOf returns the name of the host volume that a copy stands for.
func HostNameOf(volume *corev1.PersistentVolume) string {
	if csi := volume.Spec.CSI; csi != nil && IsCopy(volume) {
		return cmp.Or(csi.VolumeAttributes[hostVolumeAttribute], volume.Name)
	}
	return volume.Name
}

// StandIn returns what a Bound host claim tells of a volume that we may not read.
func StandIn(hostClaim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: hostClaim.Spec.VolumeName, Labels: map[string]string{translate.StandInLabel: "true"}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:    corev1.ResourceList{corev1.ResourceStorage: *hostClaim.Status.Capacity.Storage()},
			AccessModes: hostClaim.Status.AccessModes,
			VolumeMode:  hostClaim.Spec.VolumeMode,
		},
	}
}

// ShowVolume brings the fields of a copy that the host owns up to date, and returns the metadata copied.
func ShowVolume(volume, host *corev1.PersistentVolume, earlier Keys) Keys {
	volume.Spec.Capacity = host.Spec.Capacity
	volume.Spec.AccessModes = host.Spec.AccessModes
	if volume.Spec.NodeAffinity == nil { // It can be set only once.
		volume.Spec.NodeAffinity = host.Spec.NodeAffinity
	}
	// vCluster's copies hold the real handle, which a driver in the tenant would delete as its own.
	metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagevolume.AnnDynamicallyProvisioned, hostProvisioner)
	return shown(host).overlay(volume, earlier)
}

// HostVolume returns the host volume to create for one that the tenant made. It is reserved from the start,
// so that no neighbour's claim can bind it. The caller checks the volume against the policy.
func (t Tenant) HostVolume(volume *corev1.PersistentVolume, hostClass string) (*corev1.PersistentVolume, error) {
	host := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: t.PrivateName(volume.Name)},
		Spec:       *volume.Spec.DeepCopy(),
	}
	host.Spec.StorageClassName = hostClass
	host.Spec.ClaimRef = Reservation(t.HostNamespace)
	if err := t.translateVolumeSecrets(&host.Spec.PersistentVolumeSource); err != nil {
		return nil, err
	}
	var record Record
	FollowVolume(host, &record, volume)
	t.Store(host, record)
	return host, nil
}

// FollowVolume brings the fields of a host volume that the tenant owns up to date, and its record with them.
// The reclaim policy and the claimRef are not among those: they change by agreement.
func FollowVolume(host *corev1.PersistentVolume, record *Record, volume *corev1.PersistentVolume) {
	record.Follow(host, volume)
	if volume.Spec.Capacity.Storage().Cmp(*host.Spec.Capacity.Storage()) > 0 {
		host.Spec.Capacity = volume.Spec.Capacity
	}
	host.Spec.AccessModes = volume.Spec.AccessModes
	host.Spec.MountOptions = volume.Spec.MountOptions
	if host.Spec.NodeAffinity == nil {
		host.Spec.NodeAffinity = volume.Spec.NodeAffinity
	}

	spec := volume.Spec.DeepCopy()
	spec.Capacity, spec.PersistentVolumeReclaimPolicy = nil, "" // The host's are the true ones.
	if ref := spec.ClaimRef; ref != nil && (ref.UID != "" || IsReservation(ref)) {
		// A binding is read from the host. Only the user's own reservation needs keeping.
		spec.ClaimRef = nil
		if record.Volume != nil {
			spec.ClaimRef = record.Volume.ClaimRef
		}
	}
	record.Volume = spec
}
