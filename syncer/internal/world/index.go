package world

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/convert"
)

// Query asks for the objects of a collection that Terms files under one term.
type Query struct {
	Collection
	Term string
}

const defaultTerm = "default"

func reservedTerm(claim types.NamespacedName) string { return "reserved " + claim.String() }
func freeTerm(class string) string                   { return "free " + class }
func volumeTerm(name string) string                  { return "volume " + name }
func provisionerTerm(name string) string             { return "provisioner " + name }
func sourceTerm(claim types.NamespacedName) string   { return "source " + claim.String() }
func shownTerm(key types.NamespacedName) string      { return "shown " + key.String() }
func misnamedTerm(uid types.UID) string              { return "misnamed " + string(uid) }
func aliasTerm(hostName string) string               { return "alias " + hostName }
func aboutTerm(uid types.UID) string                 { return "about " + string(uid) }

func diskTerms(volume *corev1.PersistentVolume) []string {
	places := sets.New[string]()
	for _, disk := range convert.DisksOf(volume) {
		places.Insert("disk " + disk.Place)
	}
	return sets.List(places)
}

// Terms returns the terms under which an object is found, so that no decision has to scan a collection.
func (e *Env) Terms(side Side, obj client.Object) []string {
	var terms []string
	if side == Host {
		if misnamed := e.Names.MisnamedIn(obj); misnamed != nil {
			terms = append(terms, misnamedTerm(misnamed.UID))
		}
	}
	switch obj := obj.(type) {
	case *storagev1.StorageClass:
		if convert.IsDefaultClass(obj) {
			terms = append(terms, defaultTerm)
		}
		if side == Host && !convert.IsPrivate(obj) {
			terms = append(terms, provisionerTerm(obj.Provisioner))
		}
	case *corev1.PersistentVolume:
		switch ref := obj.Spec.ClaimRef; {
		case ref == nil && side == Tenant:
			terms = append(terms, freeTerm(storagevolume.GetPersistentVolumeClass(obj)))
		case ref != nil && (side == Tenant || ref.UID == ""):
			terms = append(terms, reservedTerm(convert.Referent(ref).Key()))
		}
		if hostName := convert.HostNameOf(obj); side == Tenant && hostName != obj.Name {
			terms = append(terms, aliasTerm(hostName))
		}
		if side == Host && e.SyncsVolumes() {
			terms = append(terms, diskTerms(obj)...)
		}
	case *corev1.PersistentVolumeClaim:
		if side == Host && !e.Rights.ReadVolumes && obj.Spec.VolumeName != "" {
			terms = append(terms, volumeTerm(obj.Spec.VolumeName))
		}
	case *snapshotv1.VolumeSnapshot:
		if side == Tenant {
			terms = append(terms, sourceTerm(convert.SnapshotSource(obj)))
		}
	case *storagev1.CSIStorageCapacity:
		if side == Host {
			terms = append(terms, shownTerm(convert.CapacityKey(obj)))
		}
	case *corev1.Event:
		terms = append(terms, aboutTerm(obj.InvolvedObject.UID))
	}
	return terms
}

// Watches reports whether we read a collection at all. One that we do not read looks empty.
func (e *Env) Watches(c Collection) bool {
	if c.Kind.IsOptional() {
		return e.watchesOptional(c)
	}
	if c.Side == Tenant {
		return c.Kind != Event
	}
	switch c.Kind {
	case Class:
		return e.Rights.ReadClasses
	case Volume:
		return e.Rights.ReadVolumes
	case Claim:
		return e.Rights.ReadClaims
	default:
		return e.Rights.ReadEvents && e.Settings.Sync.FromHost.Events.Enabled
	}
}

// PairsOf returns the pairs that an object belongs to.
func (e *Env) PairsOf(side Side, obj client.Object) []Pair {
	kind := KindOf(obj)
	switch {
	case side == Host && kind == Capacity:
		return []Pair{{kind, convert.CapacityKey(obj)}}
	case side == Tenant || kind.IsFact():
		return []Pair{{kind, client.ObjectKeyFromObject(obj)}}
	case kind == Event || kind == Content:
		return nil
	}
	var pairs []Pair
	lentAs, lent := e.LentAs(client.ObjectKeyFromObject(obj))
	switch record := e.Names.RecordOf(obj); {
	case record != nil:
		pairs = []Pair{{kind, record.Key()}}
	case lent && kind == Claim:
		pairs = []Pair{{Claim, lentAs}}
	case kind == Class && !convert.IsPrivate(obj):
		return []Pair{{Class, types.NamespacedName{Name: e.MappedClass(obj.GetName())}}}
	default:
		return nil
	}
	if claim, isClaim := obj.(*corev1.PersistentVolumeClaim); isClaim && claim.Spec.VolumeName != "" {
		pairs = append(pairs, Pair{Volume, types.NamespacedName{Name: claim.Spec.VolumeName}})
	}
	return pairs
}

// PairsWokenBy returns each pair to which an object can give work though the pair has no other object.
// A volume that the host made does not say whose it is, and may be seen after the last change to the claim that does.
func (v View) PairsWokenBy(side Side, obj client.Object) []Pair {
	pairs := v.PairsOf(side, obj)
	if volume, isVolume := obj.(*corev1.PersistentVolume); isVolume && side == Host && len(pairs) == 0 {
		if claim := v.Claim(Host, convert.Referent(volume.Spec.ClaimRef).Key()); claim != nil && claim.Spec.VolumeName == volume.Name {
			return v.PairsOf(Host, claim)
		}
	}
	return pairs
}

// StandingPairs returns the pairs that the settings call for, whatever objects there are.
func (e *Env) StandingPairs() []Pair {
	var pairs []Pair
	for _, name := range e.Settings.Sync.FromHost.StorageClasses.Mappings.ByName {
		pairs = append(pairs, Pair{Class, types.NamespacedName{Name: name}})
	}
	if name := e.Settings.Sync.FromHost.StorageClasses.Default; name != "" {
		pairs = append(pairs, Pair{Class, types.NamespacedName{Name: name}})
	}
	for key := range e.loans {
		pairs = append(pairs, Pair{Claim, key})
	}
	return pairs
}

// MappedClass returns the name under which a host class would be offered.
func (e *Env) MappedClass(hostName string) string {
	if name, mapped := e.Settings.Sync.FromHost.StorageClasses.Mappings.ByName[hostName]; mapped {
		return name
	}
	return hostName
}
