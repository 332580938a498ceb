package view

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/translate"
)

// Reader reads both clusters. What it returns is shared, and must not be changed.
// A Reader that can fail keeps its first error for whoever made it, who then discards what was gathered.
type Reader interface {
	// Get returns nil for an object that is absent.
	Get(Ref) client.Object
	// Expect says that an object is about to be made and read, so that the wait for it can begin now.
	Expect(Ref)
	// Find returns objects in order of name. It may lag even where Get does not.
	Find(Query) []client.Object
	// Search returns the objects under any of the terms, in order of name. A live Reader lists the collection for it,
	// or only the namespace that those terms keep to, so it is for the evidence on which data is destroyed. Any other answers as for FindOwn.
	Search(collection Collection, namespace string, terms ...string) []client.Object
	// IsLive reports whether Get, Search and Ownership ask the API servers.
	IsLive() bool
	// IsFirstLook reports whether the running syncer has yet to decide on the pair, since there has been anything of it.
	IsFirstLook() bool
	// Ownership returns what the Lease says. A syncer learns that only from a live Reader.
	Ownership() disk.Ownership
	// HostPods names the host's pods that use a host claim, if we may list them. It is for commands: the syncer has no such right.
	HostPods(claim types.NamespacedName) (names []string, known bool)
	// DeleteFailure returns what a provisioner last said on failing to delete a host volume, or "" if nothing can be seen.
	DeleteFailure(volume types.UID) string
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

// OfOwner returns the host controller's view under the names of the tenant that a host object says it belongs to, and that
// object's record. The record is nil for an object that is no tenant's.
func (v View) OfOwner(host client.Object) (View, *translate.Record) {
	owner, record := translate.OwnerOf(host)
	if record != nil {
		env := *v.Env
		env.Names, v.Env = translate.NewTranslator(owner), &env
	}
	return v, record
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

// FindOwn is Find on the host, where the tenant's own objects suffice.
func FindOwn[T client.Object](v View, kind Kind, term string) []T {
	return ask[T](v, Query{Collection: Collection{Host, kind}, Term: term, OwnSuffice: true})
}

// Search is SearchIn, in all namespaces.
func Search[T client.Object](v View, side Side, kind Kind, terms ...string) []T {
	return SearchIn[T](v, side, kind, metav1.NamespaceAll, terms...)
}

// SearchIn is Reader.Search for a kind that may not be watched.
func SearchIn[T client.Object](v View, side Side, kind Kind, namespace string, terms ...string) (found []T) {
	if v.Watches(side, kind) {
		for _, obj := range v.Search(Collection{side, kind}, namespace, terms...) {
			found = append(found, obj.(T))
		}
	}
	return found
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
	if key.Namespace == "" || side == Host && !v.IsClaimNamespace(key.Namespace) {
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
