package translate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
)

const (
	defaultClassAnnotation     = "storageclass.kubernetes.io/is-default-class"
	betaDefaultClassAnnotation = "storageclass.beta.kubernetes.io/is-default-class"
)

// ClassSource is the part of a class that cannot be changed.
type ClassSource struct {
	Provisioner   string                                `json:"provisioner"`
	Parameters    map[string]string                     `json:"parameters,omitempty"`
	ReclaimPolicy *corev1.PersistentVolumeReclaimPolicy `json:"reclaimPolicy,omitempty"`
	BindingMode   *storagev1.VolumeBindingMode          `json:"volumeBindingMode,omitempty"`
}

// SourceOf returns the part of a class that cannot be changed.
func SourceOf(class *storagev1.StorageClass) *ClassSource {
	return &ClassSource{
		Provisioner:   class.Provisioner,
		Parameters:    maps.Clone(class.Parameters),
		ReclaimPolicy: class.ReclaimPolicy,
		BindingMode:   class.VolumeBindingMode,
	}
}

// newClass returns a class of this source, with the changeable settings of like.
func (s *ClassSource) newClass(meta metav1.ObjectMeta, like *storagev1.StorageClass) *storagev1.StorageClass {
	class := &storagev1.StorageClass{
		ObjectMeta:        meta,
		Provisioner:       s.Provisioner,
		Parameters:        maps.Clone(s.Parameters),
		ReclaimPolicy:     s.ReclaimPolicy,
		VolumeBindingMode: s.BindingMode,
	}
	copyClassSettings(class, like)
	return class
}

func copyClassSettings(to, from *storagev1.StorageClass) {
	to.AllowVolumeExpansion = from.AllowVolumeExpansion
	to.MountOptions = from.MountOptions
	to.AllowedTopologies = from.AllowedTopologies
}

// IsDefaultClass reports whether a class is marked as its cluster's default.
func IsDefaultClass(class *storagev1.StorageClass) bool {
	return class.Annotations[defaultClassAnnotation] == "true" || class.Annotations[betaDefaultClassAnnotation] == "true"
}

// HostClass returns the host class to create for one that the tenant made. It is never a default.
// The caller checks the class against the policy.
func (t Translator) HostClass(class *storagev1.StorageClass) (*storagev1.StorageClass, error) {
	host := SourceOf(class).newClass(metav1.ObjectMeta{Name: t.PrivateName(class.Name)}, class)
	if _, err := t.translateClassSecrets(host.Parameters); err != nil {
		return nil, err
	}
	return t.recorded(host, class), nil
}

// HostClassOfRepeat is HostClass for a class that repeats an offered one. It holds the record, and provisions nothing,
// not even for a host claim that has waited for an earlier class of this name.
func (t Translator) HostClassOfRepeat(class *storagev1.StorageClass) *storagev1.StorageClass {
	source := SourceOf(class)
	source.Provisioner, source.Parameters = storagevolume.NotSupportedProvisioner, nil
	return t.recorded(source.newClass(metav1.ObjectMeta{Name: t.PrivateName(class.Name)}, class), class)
}

func (t Translator) recorded(host, class *storagev1.StorageClass) *storagev1.StorageClass {
	var record Record
	FollowClass(host, &record, class)
	t.Store(host, record)
	return host
}

// TenantClass returns the class that the tenant made, and that a host class was made for.
func (r *Record) TenantClass(host *storagev1.StorageClass) *storagev1.StorageClass {
	return r.Class.newClass(r.tenantMeta(host), host)
}

// FollowClass brings a private host class up to date with the tenant's, and its record with it.
func FollowClass(host *storagev1.StorageClass, record *Record, class *storagev1.StorageClass) {
	record.Follow(host, class)
	record.Class = SourceOf(class)
	mountOptions := host.MountOptions
	copyClassSettings(host, class)
	if checkMountOptions(class.MountOptions) != nil {
		host.MountOptions = mountOptions
	}
}

// Repeats reports whether a class that the tenant made asks for no other disks than a host class makes.
func Repeats(own, host *storagev1.StorageClass) bool {
	return own.Provisioner == host.Provisioner && RepeatsParameters(own.Parameters, host.Name, host.Parameters) &&
		(len(own.MountOptions) == 0 || slices.Equal(own.MountOptions, host.MountOptions)) &&
		(len(own.AllowedTopologies) == 0 || equality.Semantic.DeepEqual(own.AllowedTopologies, host.AllowedTopologies))
}

// SameOffer reports whether two offered classes were made from the same state of the host's.
func SameOffer(a, b *storagev1.StorageClass) bool {
	return a.Annotations[offerAnnotation] == b.Annotations[offerAnnotation]
}

// Offer returns the class that shows host to the tenant as name, with only what a claim's author needs.
// Given the one that the tenant has now, it keeps the metadata that others put there.
func Offer(host *storagev1.StorageClass, name string, isDefault bool, present *storagev1.StorageClass) *storagev1.StorageClass {
	source := SourceOf(host)
	source.Parameters = ShownParameters(host.Name, host.Parameters)
	metadata := shown(host)
	if isDefault {
		metadata.Annotations = with(metadata.Annotations, defaultClassAnnotation, "true")
	}

	offer := source.newClass(metav1.ObjectMeta{Name: name}, host)
	offer.MountOptions = nil // Some drivers take their password there, and only the host mounts anything.
	offered := encode(offer) + encode(metadata)
	if present != nil {
		offer.TypeMeta, offer.ObjectMeta = present.TypeMeta, *present.ObjectMeta.DeepCopy()
		delete(offer.Annotations, defaultClassAnnotation)
		delete(offer.Annotations, betaDefaultClassAnnotation)
	}
	markOffer(offer, metadata, offered)
	return offer
}

// StandInClass stands for a host class that we may not read. It allows expansion, because the tenant would refuse
// a resize otherwise, and waits for a consumer, which works whichever binding mode the real class has.
func StandInClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:           metav1.ObjectMeta{Labels: map[string]string{StandInLabel: "true"}},
		Provisioner:          HostProvisioner,
		ReclaimPolicy:        new(corev1.PersistentVolumeReclaimDelete),
		VolumeBindingMode:    new(storagev1.VolumeBindingWaitForFirstConsumer),
		AllowVolumeExpansion: new(true),
	}
}
