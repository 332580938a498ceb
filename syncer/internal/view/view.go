package view

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reader reads both clusters. What it returns is shared, and must not be changed.
// A Reader that can fail keeps its first error for whoever made it, who then discards what was gathered.
type Reader interface {
	// Get returns nil for an object that is absent.
	Get(Ref) client.Object
	// Find returns objects in order of name. It may lag even where Get does not.
	Find(Query) []client.Object
	// Overrides returns the fields of an object in which our recent writes were undone.
	Overrides(Ref) []Override
	// Pods returns the tenant's pods in a namespace that use any claim. They serve only to be named: they may lag, or be missing.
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

// Get returns an object, or nil.
func Get[T client.Object](v View, side Side, kind Kind, key types.NamespacedName) (found T) {
	if key.Name != "" && v.Watches(side, kind) {
		found, _ = v.Get(Ref{Collection{side, kind}, key}).(T)
	}
	return found
}

// Find returns the objects that their kind's index has under a term, in order of name.
func Find[T client.Object](v View, side Side, kind Kind, term string) []T {
	return ask[T](v, Query{Collection: Collection{side, kind}, Term: term})
}

// FindOwn is Find on the host, where the objects with our label suffice.
func FindOwn[T client.Object](v View, kind Kind, term string) []T {
	return ask[T](v, Query{Collection: Collection{Host, kind}, Term: term, OwnSuffice: true})
}

func ask[T client.Object](v View, query Query) (found []T) {
	if !v.Watches(query.Side, query.Kind) {
		return nil
	}
	for _, obj := range v.Find(query) {
		found = append(found, obj.(T))
	}
	return found
}

// Object returns the object of a pair's kind and name on one side, or nil.
func (v View) Object(side Side, pair Pair) client.Object {
	return Get[client.Object](v, side, pair.Kind, pair.Key)
}

// Claim returns a claim, or nil.
func (v View) Claim(side Side, key types.NamespacedName) *corev1.PersistentVolumeClaim {
	if key.Namespace == "" || side == Host && !v.CanHoldClaims(key.Namespace) {
		return nil
	}
	return Get[*corev1.PersistentVolumeClaim](v, side, Claim, key)
}

// Volume returns a volume, or nil.
func (v View) Volume(side Side, name string) *corev1.PersistentVolume {
	return Get[*corev1.PersistentVolume](v, side, Volume, types.NamespacedName{Name: name})
}

// Class returns a class, or nil.
func (v View) Class(side Side, name string) *storagev1.StorageClass {
	return Get[*storagev1.StorageClass](v, side, Class, types.NamespacedName{Name: name})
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
