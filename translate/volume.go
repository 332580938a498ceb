package translate

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
)

// IsCopy reports whether a tenant's volume only stands for a host volume. It is never exported.
// The test is on the source, which is frozen, and which a user's own volume cannot pick up along with some metadata.
func IsCopy(volume *corev1.PersistentVolume) bool {
	if handle, attributes := opaqueFields(volume); handle != "" {
		return handle == opaqueHandle(cmp.Or(attributes[hostVolumeAttribute], volume.Name))
	}
	return isMadeByVCluster(volume)
}

// NewCopy returns the frozen part of the tenant's copy of a host volume; ShowVolume fills in the rest.
// It keeps the driver's name, which schedulers and backup tools read, but never the handle, path or secrets.
func NewCopy(host *corev1.PersistentVolume, class string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        host.Name,
			Annotations: map[string]string{storagevolume.AnnDynamicallyProvisioned: HostProvisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			PersistentVolumeSource: opaqueSource(host),
			VolumeMode:             host.Spec.VolumeMode,
			StorageClassName:       class,
		},
	}
}

// Rename gives a new copy another name than its host volume's, for a claim whose volumeName can no longer change.
// The host's name goes into the source, which is frozen, and which no tool strips as it may an annotation.
func Rename(volume *corev1.PersistentVolume, name string) {
	switch s := volume.Spec; {
	case name == volume.Name:
	case s.CSI != nil:
		s.CSI.VolumeAttributes = map[string]string{hostVolumeAttribute: volume.Name}
	default:
		s.FlexVolume.Options[hostVolumeAttribute] = volume.Name
	}
	volume.Name = name
}

// HostNameOf returns the name of the host volume that a copy stands for.
func HostNameOf(volume *corev1.PersistentVolume) string {
	if _, attributes := opaqueFields(volume); IsCopy(volume) {
		return cmp.Or(attributes[hostVolumeAttribute], volume.Name)
	}
	return volume.Name
}

// StandIn returns what a Bound host claim tells of a volume that we may not read.
func StandIn(hostClaim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: hostClaim.Spec.VolumeName, Labels: map[string]string{StandInLabel: "true"}},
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
	metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagevolume.AnnDynamicallyProvisioned, HostProvisioner)
	metadata := shown(host)
	// Provisioners note a disk's ID or path in its volume's annotations too.
	tellsSource := func(_, value string) bool { return Redact(value, nil, host) != value }
	maps.DeleteFunc(metadata.Annotations, tellsSource)
	return metadata.overlay(volume, earlier)
}

// HostVolume returns the host volume to create for one that the tenant made. It is reserved from the start,
// so that no neighbour's claim can bind it. The caller checks the volume against the policy.
func (t Translator) HostVolume(volume *corev1.PersistentVolume, hostClass string) (*corev1.PersistentVolume, error) {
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
	mounted := volume
	if IsTwin(volume) || CheckMountOptions(volume, host) != nil {
		mounted = withMountOptionsOf(volume, host)
	}
	record.Follow(host, mounted)
	if volume.Spec.Capacity.Storage().Cmp(*host.Spec.Capacity.Storage()) > 0 {
		host.Spec.Capacity = volume.Spec.Capacity
	}
	host.Spec.AccessModes = volume.Spec.AccessModes
	host.Spec.MountOptions = mounted.Spec.MountOptions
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

// TenantVolume returns the volume that the tenant made, and that a host volume was made for.
func (r *Record) TenantVolume(host *corev1.PersistentVolume) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{ObjectMeta: r.tenantMeta(host), Spec: *r.Volume.DeepCopy()}
	volume.Spec.Capacity, volume.Spec.PersistentVolumeReclaimPolicy = host.Spec.Capacity, host.Spec.PersistentVolumeReclaimPolicy
	return volume
}

// Reservation returns a claimRef that no claim can satisfy. On the host it keeps a tenant's free volume
// from the neighbours; in the tenant it makes a binder agree that the volume's claim is Lost.
// It has no UID, because a UID that matches no claim starts a reclaim.
func Reservation(namespace string) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "PersistentVolumeClaim", APIVersion: "v1", Namespace: namespace, Name: unclaimable}
}

// IsReservation reports whether ref came from Reservation.
func IsReservation(ref *corev1.ObjectReference) bool {
	return ref != nil && ref.Name == unclaimable
}

// IsUnchecked reports whether a host volume, of any tenant's, has yet to be found alone on its disk.
func IsUnchecked(host *corev1.PersistentVolume) bool {
	return metav1.HasAnnotation(host.ObjectMeta, uncheckedAnnotation)
}

// SetUnchecked puts on or takes off the mark that IsUnchecked reads.
func SetUnchecked(host *corev1.PersistentVolume, unchecked bool) {
	delete(host.Annotations, uncheckedAnnotation)
	if unchecked {
		metav1.SetMetaDataAnnotation(&host.ObjectMeta, uncheckedAnnotation, "true")
	}
}
