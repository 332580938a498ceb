package volume

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

func reservedTerm(claim types.NamespacedName) string { return "reserved " + claim.String() }
func freeTerm(class string) string                   { return "free " + class }
func madeTerm(name string) string                    { return "made " + name }
func aliasTerm(hostName string) string               { return "alias " + hostName }

// hostClaimTerm is the term under which a host claim must be found by the volume that it names, where that cannot be read.
func hostClaimTerm(volume string) string { return "volume " + volume }

// namingTerm finds the tenant's claims that name a volume.
func namingTerm(volume string) string { return "naming " + volume }

func atTerm(d translate.Disk) string    { return "at " + d.String() }
func belowTerm(d translate.Disk) string { return "below " + d.String() }

// diskTerms puts a volume at each of its directories, and below each that holds those.
func diskTerms(volume *corev1.PersistentVolume) []string {
	terms := sets.New[string]()
	for _, d := range translate.DisksOf(volume) {
		terms.Insert(atTerm(d))
		for _, parent := range d.Parents() {
			terms.Insert(belowTerm(parent))
		}
	}
	return terms.UnsortedList()
}

// overlapTerms find the volumes that may share data with one.
func overlapTerms(volume *corev1.PersistentVolume) (terms []string) {
	for _, d := range translate.DisksOf(volume) {
		terms = append(terms, atTerm(d), belowTerm(d))
		for _, parent := range d.Parents() {
			terms = append(terms, atTerm(parent))
		}
	}
	return terms
}

// directoryTerms find the volumes on the same directory as one. A whole disk has none.
func directoryTerms(volume *corev1.PersistentVolume) (terms []string) {
	for _, d := range translate.DisksOf(volume) {
		if d.Path != "" {
			terms = append(terms, atTerm(d))
		}
	}
	return terms
}

func handleTerm(volume *corev1.PersistentVolume) string {
	return "handle " + translate.OpaqueHandleOn(volume)
}

// tenantClaimTerms returns the terms under which this package must find a tenant's claim.
func tenantClaimTerms(env *view.Env, claim *corev1.PersistentVolumeClaim) (terms []string) {
	terms = view.SourceTerms(claim)
	if replacingOn(claim) != nil {
		terms = append(terms, fakeTerm)
	}
	if claim.Spec.VolumeName != "" {
		terms = append(terms, namingTerm(claim.Spec.VolumeName))
	}
	if heir := translate.Heir(claim); heir != "" && claim.DeletionTimestamp != nil {
		terms = append(terms, heirTerm(heir))
	}
	if env.SyncsVolumes() && isWaiting(claim) {
		terms = append(terms, waitingTerm(storagevolume.GetPersistentVolumeClaimClass(claim)))
	}
	return terms
}

func volumeTerms(env *view.Env, side view.Side, obj client.Object) (terms []string) {
	volume := obj.(*corev1.PersistentVolume)
	switch ref := volume.Spec.ClaimRef; {
	case ref == nil && side == view.Tenant:
		terms = append(terms, freeTerm(storagevolume.GetPersistentVolumeClass(volume)))
	case ref != nil && (side == view.Tenant || ref.UID == ""):
		terms = append(terms, reservedTerm(translate.Referent(ref).Key()))
	}
	if hostName := translate.HostNameOf(volume); side == view.Tenant && hostName != volume.Name {
		terms = append(terms, aliasTerm(hostName))
	}
	if side == view.Tenant && isFake(volume) {
		terms = append(terms, fakeTerm)
	}
	if side == view.Tenant && env.SyncsVolumes() && translate.HasOpaqueHandle(volume) && translate.IsCopy(volume) {
		terms = append(terms, handleTerm(volume))
	}
	if side == view.Tenant && env.Settings.Sync.ToHost.PersistentVolumes.Enabled && !translate.IsCopy(volume) {
		terms = append(terms, diskTerms(volume)...)
	}
	if side == view.Host && volume.Spec.PersistentVolumeSource != (corev1.PersistentVolumeSource{}) {
		terms = append(terms, diskTerms(volume)...)
		if record := env.Names.RecordOf(volume); record != nil {
			terms = append(terms, recordTerms(volume, record)...)
		}
	}
	return terms
}

func recordTerms(host *corev1.PersistentVolume, record *translate.Record) (terms []string) {
	if record.Deleted != nil && host.Status.Phase != corev1.VolumeBound {
		terms = append(terms, keptTerm, keptForTerm(record.Deleted.UID))
	}
	if record.Undo != nil && host.Status.Phase != corev1.VolumeBound {
		terms = append(terms, keptTerm, keptForTerm(record.LastClaim.UID), lossTerm(record.LastClaim))
	} else if record.Deleted != nil && record.Deleted.Unasked {
		terms = append(terms, lossTerm(record.Deleted.Identity))
	}
	if record.Volume != nil {
		terms = append(terms, madeTerm(record.Name))
	}
	return terms
}

func findOwn(v view.View, terms ...string) (found []*corev1.PersistentVolume) {
	for _, term := range terms {
		found = append(found, view.FindOwn[*corev1.PersistentVolume](v, view.Volume, term)...)
	}
	return found
}

func find(v view.View, side view.Side, terms ...string) (found []*corev1.PersistentVolume) {
	for _, term := range terms {
		found = append(found, view.Find[*corev1.PersistentVolume](v, side, view.Volume, term)...)
	}
	return found
}

// volumesReservedFor returns the volumes whose claimRef names a claim. On the host, those already bound are left out.
func volumesReservedFor(v view.View, side view.Side, claim types.NamespacedName) []*corev1.PersistentVolume {
	return find(v, side, reservedTerm(claim))
}

// ownReservedFor is ReservedFor on the host, for a claim whose host claim the host would bind to such a volume anyway.
func ownReservedFor(v view.View, hostClaim types.NamespacedName) []*corev1.PersistentVolume {
	return findOwn(v, reservedTerm(hostClaim))
}

// freeVolumes returns the tenant's volumes of a class that have no claimRef.
func freeVolumes(v view.View, class string) []*corev1.PersistentVolume {
	return find(v, view.Tenant, freeTerm(class))
}

// aliasOf returns the name of the tenant's copy of a host volume, if that is not the host's name.
func aliasOf(v view.View, hostName string) string {
	for _, alias := range find(v, view.Tenant, aliasTerm(hostName)) {
		return alias.Name
	}
	return ""
}
