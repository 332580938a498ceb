package world

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/convert"
)

// Reader reads both clusters. What it returns is shared, and must not be changed.
// A Reader that can fail keeps its first error for whoever made it, who then discards what was gathered.
type Reader interface {
	// Get returns nil for an object that is absent.
	Get(Ref) client.Object
	// Find returns objects in order of name. It may lag even where Get does not.
	Find(Query) []client.Object
	// Pods returns the tenant's pods in a namespace. They are not cached, so only an uncached Reader has any.
	Pods(namespace string) []corev1.Pod
	// HostDefaultFor asks the host, by a dry run, which class it would give a claim that names none.
	// It serves where we may not read host classes, and its error is the host's answer to that claim.
	HostDefaultFor(hostClaim *corev1.PersistentVolumeClaim) (string, error)
}

// View is what gathering reads from.
type View struct {
	*Env
	Reader
}

func get[T client.Object](v View, c Collection, key types.NamespacedName) (found T) {
	if key.Name != "" && v.Watches(c) {
		found, _ = v.Get(Ref{c, key}).(T)
	}
	return found
}

func find[T client.Object](v View, c Collection, term string) (found []T) {
	if !v.Watches(c) {
		return nil
	}
	for _, obj := range v.Find(Query{c, term}) {
		found = append(found, obj.(T))
	}
	return found
}

// Claim returns a claim, or nil.
func (v View) Claim(side Side, key types.NamespacedName) *corev1.PersistentVolumeClaim {
	if key.Namespace == "" || side == Host && !v.CanHoldClaims(key.Namespace) {
		return nil
	}
	return get[*corev1.PersistentVolumeClaim](v, Collection{side, Claim}, key)
}

// Volume returns a volume, or nil.
func (v View) Volume(side Side, name string) *corev1.PersistentVolume {
	return get[*corev1.PersistentVolume](v, Collection{side, Volume}, types.NamespacedName{Name: name})
}

// Class returns a class, or nil.
func (v View) Class(side Side, name string) *storagev1.StorageClass {
	return get[*storagev1.StorageClass](v, Collection{side, Class}, types.NamespacedName{Name: name})
}

// DefaultClasses returns the classes that are marked as a side's default.
func (v View) DefaultClasses(side Side) []*storagev1.StorageClass {
	return find[*storagev1.StorageClass](v, Collection{side, Class}, defaultTerm)
}

// HostClassesOf returns the host's own classes that use a provisioner.
func (v View) HostClassesOf(provisioner string) []*storagev1.StorageClass {
	return find[*storagev1.StorageClass](v, Collection{Host, Class}, provisionerTerm(provisioner))
}

// VolumesFor returns the volumes whose claimRef names a claim. On the host, those already bound are left out.
func (v View) VolumesFor(side Side, claim types.NamespacedName) []*corev1.PersistentVolume {
	return find[*corev1.PersistentVolume](v, Collection{side, Volume}, reservedTerm(claim))
}

// FreeVolumes returns the tenant's volumes of a class that have no claimRef.
func (v View) FreeVolumes(class string) []*corev1.PersistentVolume {
	return find[*corev1.PersistentVolume](v, Collection{Tenant, Volume}, freeTerm(class))
}

// HostVolumesNear returns the host volumes that could share data with a volume.
func (v View) HostVolumesNear(volume *corev1.PersistentVolume) []*corev1.PersistentVolume {
	var near []*corev1.PersistentVolume
	for _, term := range diskTerms(volume) {
		near = append(near, find[*corev1.PersistentVolume](v, Collection{Host, Volume}, term)...)
	}
	return near
}

// HostClaimsOn returns the host claims that name a volume. It serves where we cannot read the volume's claimRef.
func (v View) HostClaimsOn(volume string) []*corev1.PersistentVolumeClaim {
	return find[*corev1.PersistentVolumeClaim](v, Collection{Host, Claim}, volumeTerm(volume))
}

// HostEvents returns the host's events about one of its claims.
func (v View) HostEvents(claim *corev1.PersistentVolumeClaim) []*corev1.Event {
	return find[*corev1.Event](v, Collection{Host, Event}, aboutTerm(claim.UID))
}

// ClaimPair returns a tenant's claim, and the host claim that is paired with it. Either may be nil.
func (v View) ClaimPair(key types.NamespacedName) (claim, host *corev1.PersistentVolumeClaim) {
	if claim, host = v.Claim(Tenant, key), v.Claim(Host, v.Names.HostKey(key)); claim != nil && host != nil {
		if record := v.Names.RecordOf(host); record != nil && record.UID == claim.UID {
			return claim, host
		}
	}
	return claim, nil
}

// Object returns the object of a pair's kind and name on one side, or nil.
func (v View) Object(side Side, pair Pair) client.Object {
	return get[client.Object](v, Collection{side, pair.Kind}, pair.Key)
}

// Snapshot returns a snapshot, or nil.
func (v View) Snapshot(side Side, key types.NamespacedName) *snapshotv1.VolumeSnapshot {
	if key.Namespace == "" {
		return nil
	}
	return get[*snapshotv1.VolumeSnapshot](v, Collection{side, Snapshot}, key)
}

// Content returns a snapshot content, or nil.
func (v View) Content(side Side, name string) *snapshotv1.VolumeSnapshotContent {
	return get[*snapshotv1.VolumeSnapshotContent](v, Collection{side, Content}, types.NamespacedName{Name: name})
}

// HostSnapshotClass returns one of the host's snapshot classes, or nil.
func (v View) HostSnapshotClass(name string) *snapshotv1.VolumeSnapshotClass {
	return get[*snapshotv1.VolumeSnapshotClass](v, Collection{Host, SnapshotClass}, types.NamespacedName{Name: name})
}

// SnapshotsOf returns the tenant's snapshots of a claim.
func (v View) SnapshotsOf(claim types.NamespacedName) []*snapshotv1.VolumeSnapshot {
	return find[*snapshotv1.VolumeSnapshot](v, Collection{Tenant, Snapshot}, sourceTerm(claim))
}

// HostCapacitiesShownAs returns the host's capacity that would have this place in the tenant, if there is one.
func (v View) HostCapacitiesShownAs(key types.NamespacedName) []*storagev1.CSIStorageCapacity {
	return find[*storagev1.CSIStorageCapacity](v, Collection{Host, Capacity}, shownTerm(key))
}

// Misnamed returns the host's half of a tenant's object that was paired under other names than ours, or nil.
func (v View) Misnamed(obj client.Object) *convert.Misnamed {
	for _, host := range find[client.Object](v, Collection{Host, KindOf(obj)}, misnamedTerm(obj.GetUID())) {
		return v.Names.MisnamedIn(host)
	}
	return nil
}

// AliasOf returns the tenant's copy of a host volume that has another name than the host's, or nil.
func (v View) AliasOf(hostVolume string) *corev1.PersistentVolume {
	for _, alias := range find[*corev1.PersistentVolume](v, Collection{Tenant, Volume}, aliasTerm(hostVolume)) {
		return alias
	}
	return nil
}
