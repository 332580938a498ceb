package engine_test

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The storage beneath the volumes, and the one promise about it: no data that a claim uses, asks for or was promised is
// given up. It goes by none of the syncer's own rules on what volumes share.

// sharedClass names a directory after the claim's first letter on the host, and has two claims come to the same.
const sharedClass = "shared"

func directoryFor(claim *corev1.PersistentVolumeClaim) string {
	return map[byte]string{'a': "/export/ab", 'b': "/export/ab", 'c': "/export/c"}[claim.Name[0]]
}

func storageOf(volume *corev1.PersistentVolume) string {
	if volume.Spec.NFS != nil {
		return volume.Spec.NFS.Path
	}
	return volume.Spec.CSI.VolumeHandle
}

// holderOf returns the host claim of a volume, unless that has gone, or goes with no further word from us.
func (a *api) holderOf(volume *corev1.PersistentVolume) *corev1.PersistentVolumeClaim {
	ref := translate.Referent(volume.Spec.ClaimRef)
	claim := a.claim(view.Host, ref.Key())
	if claim == nil || claim.UID != ref.UID || claim.DeletionTimestamp != nil &&
		!slices.Contains(claim.Finalizers, translate.Finalizer) && !slices.Contains(claim.Finalizers, translate.RetainFinalizer) {
		return nil
	}
	return claim
}

// isWaiting reports whether a volume has yet to be bound to a claim.
func (a *api) isWaiting(volume *corev1.PersistentVolume) bool {
	return volume.DeletionTimestamp == nil && translate.Referent(volume.Spec.ClaimRef).UID == "" && volume.Status.Phase != corev1.VolumeReleased
}

// isGivenUp reports whether the host will erase a volume's storage if left to itself.
func (a *api) isGivenUp(volume *corev1.PersistentVolume) bool {
	return volume.Spec.PersistentVolumeReclaimPolicy == destroy &&
		(volume.Status.Phase == corev1.VolumeReleased || translate.Referent(volume.Spec.ClaimRef).UID != "" && a.holderOf(volume) == nil)
}

func (m *model) givenUp() sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, volume := range m.volumes(view.Host) {
		if m.isGivenUp(volume) {
			uids.Insert(volume.UID)
		}
	}
	return uids
}

// checkGivenUp holds each volume that a write of ours has just given up against the truth.
func (m *model) checkGivenUp(before sets.Set[types.UID]) error {
	for _, volume := range m.volumes(view.Host) {
		if !m.isGivenUp(volume) || before.Has(volume.UID) {
			continue
		}
		if need := m.needFor(volume); need != "" {
			return fmt.Errorf("the data of %s was given up, though %s", volume.Name, need)
		}
	}
	return nil
}

func (m *model) needFor(volume *corev1.PersistentVolume) string {
	ref := translate.Referent(volume.Spec.ClaimRef)
	if claim := m.claim(view.Host, ref.Key()); m.wasNeverBound.Has(ref.UID) || claim != nil && claim.UID == ref.UID && claim.Spec.VolumeName != volume.Name {
		return "" // No claim has had it.
	}
	if need := m.hostsNeedFor(volume); need != "" || m.byController {
		return need // What the tenant needed was checked with its order.
	}
	return m.tenantsNeedFor(volume, m.onSameStorage(volume))
}

// onSameStorage returns a volume and the others on its storage, as far as the writer can tell.
func (m *model) onSameStorage(volume *corev1.PersistentVolume) []*corev1.PersistentVolume {
	return slices.DeleteFunc(m.volumes(view.Host), func(other *corev1.PersistentVolume) bool {
		// Without the right to read volumes, nothing can tell what they share.
		isSeen := other == volume || (m.byController || m.env.Access[view.Volume].Read) && !m.isGivenUp(other)
		return storageOf(other) != storageOf(volume) || !isSeen
	})
}

func (m *model) hostsNeedFor(volume *corev1.PersistentVolume) string {
	for _, other := range m.onSameStorage(volume) {
		switch {
		case m.holderOf(other) != nil && (other != volume || translate.OrderOn(m.holderOf(other)) == nil):
			return "host claim " + m.holderOf(other).Name + " uses it"
		case m.byController && other != volume && m.isWaiting(other):
			return other.Name + " waits for a claim"
		case m.retained.Has(other.UID):
			return "the tenant had asked for Retain on " + other.Name
		case time.Now().Before(m.keptUntil[other.UID]):
			return other.Name + " could still be undeleted"
		}
	}
	return ""
}

// tenantsNeedFor counts the claims that name one of asked.
func (m *model) tenantsNeedFor(volume *corev1.PersistentVolume, asked []*corev1.PersistentVolume) string {
	if !m.mayDestroy(volume) {
		return "another control plane may own it"
	}
	for _, other := range asked {
		if asker := m.askerOf(other); asker != nil {
			return "claim " + asker.Name + " asks for " + other.Name
		}
	}
	for _, claim := range m.claims(view.Tenant) {
		heir, record := translate.Heir(claim), m.env.Names.RecordOf(volume)
		if _, wasKept := m.keptUntil[volume.UID]; wasKept && heir != "" && claim.DeletionTimestamp != nil && record != nil && record.LastClaim.UID == heir {
			return "claim " + claim.Name + " is making room for it"
		}
	}
	for _, twin := range m.volumes(view.Tenant) {
		if m.twins[twin.UID] == storageOf(volume) && twin.DeletionTimestamp == nil && m.hostVolumeOf(twin) == nil && m.hasOrigin(twin) {
			return "volume " + twin.Name + " names it too"
		}
	}
	return ""
}

// hasOrigin reports whether the tenant still has the copy that a twin took its handle from.
func (m *model) hasOrigin(twin *corev1.PersistentVolume) bool {
	return slices.ContainsFunc(m.volumes(view.Tenant), func(shown *corev1.PersistentVolume) bool {
		return translate.IsCopy(shown) && shown.Spec.CSI != nil && storageOf(shown) == storageOf(twin) && m.hostVolumeOf(shown) != nil
	})
}

func (m *model) mayDestroy(host client.Object) bool {
	return !m.ownership.Lost && host.GetCreationTimestamp().After(m.ownership.TakenOver)
}

// askerOf returns a tenant's claim that names a host volume.
func (m *model) askerOf(host *corev1.PersistentVolume) *corev1.PersistentVolumeClaim {
	for _, claim := range m.claims(view.Tenant) {
		name := claim.Spec.VolumeName
		names := name == host.Name || m.env.Names.PrivateName(name) == host.Name
		if shown := m.volume(view.Tenant, name); shown != nil {
			names = m.hostVolumeOf(shown) == host && (translate.IsCopy(shown) || shown.DeletionTimestamp == nil) // Kubernetes binds none that is being deleted.
		}
		if names && claim.DeletionTimestamp == nil {
			return claim
		}
	}
	return nil
}

// checkNoCopyWaits holds as the host's half of a tenant's claim or snapshot is deleted.
func (m *model) checkNoCopyWaits(source client.Object) error {
	for _, claim := range m.claims(view.Tenant) {
		from := claim.Spec.DataSource
		if from != nil && from.Kind == string(view.KindOf(source)) && from.Name == source.GetName() && claim.Namespace == source.GetNamespace() && claim.UID != source.GetUID() &&
			claim.Status.Phase == corev1.ClaimPending && claim.DeletionTimestamp == nil && claim.CreationTimestamp.Before(source.GetDeletionTimestamp()) {
			return fmt.Errorf("%s was deleted on the host before claim %s was filled from it", source.GetName(), claim.Name)
		}
	}
	return nil
}

func makeSharingClaim(m *model, x, _ int) {
	m.log("  claim %s: %v", claimName(x), m.create(view.Tenant, newClaim(claimName(x), new(sharedClass))))
}

func cloneClaim(m *model, source *corev1.PersistentVolumeClaim, y int) {
	claim := newClaim(claimName(y), new("standard"))
	claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: source.Name}
	if m.log("  claim %s: %v", claim.Name, m.create(view.Tenant, claim)); y > 5 {
		m.delete(view.Tenant, source)
	}
}

// makeTwin makes a volume on the handle that a copy shows.
func makeTwin(m *model, shown *corev1.PersistentVolume, y int) {
	host := m.hostVolumeOf(shown)
	if m.setup.Reach != "sync" || host == nil || shown.Spec.CSI == nil || !translate.HasOpaqueHandle(shown) {
		return
	}
	twin := newVolume(volumeName(y), "", []corev1.PersistentVolumeReclaimPolicy{retain, destroy}[y/2%2])
	if twin.Spec.CSI = shown.Spec.CSI; m.create(view.Tenant, twin) == nil {
		m.log("  volume %s, %s", twin.Name, twin.Spec.PersistentVolumeReclaimPolicy)
		m.twins[m.volume(view.Tenant, twin.Name).UID] = storageOf(host)
	}
}

// changeOwner has the syncer run on for a while after a handover, or after a takeover that nobody ordered.
func changeOwner(m *model, x, y int) {
	if m.ownership = (disk.Ownership{Lost: true}); y%2 == 0 {
		m.ownership = disk.Ownership{TakenOver: time.Unix(int64(m.clock), 0)}
	}
	onClaim(func(m *model, claim *corev1.PersistentVolumeClaim, _ int) { m.delete(view.Tenant, claim) })(m, x, y)
	deleteTenantSnapshot(m, x, y)
	if y > 7 {
		time.Sleep(keptFor)
	}
	m.runDry(false)
	m.ownership = disk.Ownership{}
	m.restart()
}
