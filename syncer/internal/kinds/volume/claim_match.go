package volume

import (
	"cmp"
	"hash/fnv"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// maxUnsynced bounds the work spent on volumes that have not reached the host, most of which never will.
const maxUnsynced = 8

// matching is the outcome of looking for an existing volume for a claim that names none.
type matching struct {
	Volume *volumePair
	// Scheduled stands in for Volume where a scheduler is to choose. It is one of the volumes that fit.
	Scheduled *volumePair
	// Blocked is why the best volume that fits cannot be had.
	Blocked plan.Verdict
	// PassedOver says that there are volumes for the claim's class, or reserved for it, that do not fit it.
	PassedOver bool
}

// matchReserved looks for a volume whose claimRef names the claim, as a user or the tenant's scheduler has set it.
func matchReserved(v view.View, claim *corev1.PersistentVolumeClaim, class string) matching {
	var m matching
	key := translate.IdentityOf(claim).Key()
	for _, reserved := range volumesReservedFor(v, view.Tenant, key) {
		if storagevolume.IsVolumeBoundToClaim(reserved, claim) && m.fits(reserved, claim, class, true) && attributesMisfit(reserved, attributesOf(claim)) == "" {
			return matching{Volume: new(gatherVolume(v, reserved.Name))}
		}
	}
	m.takeReserved(v, ownReservedFor(v, v.Names.HostKey(key)), claim, class)
	return m
}

// takeReserved takes the first of the host's volumes that is reserved for the claim, and fits it.
func (m *matching) takeReserved(v view.View, onHost []*corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim, class string) {
	for _, reserved := range onHost {
		if in := gatherVolume(v, reserved.Name); !in.Made && in.isReservedFor(claim) && m.fits(reserved, claim, class, true) {
			*m = matching{Volume: &in}
			return
		}
	}
}

// match pairs in the tenant, by Kubernetes' own rules. The host is then told the pair, and never has to find it.
func match(v view.View, claim *corev1.PersistentVolumeClaim, class string) matching {
	m := matchReserved(v, claim, class)
	if m.Volume != nil || translate.DataSource(&claim.Spec) != nil {
		return m // A free volume does not hold the data that was asked for.
	}

	var synced, unsynced []*corev1.PersistentVolume
	for _, free := range rotated(freeVolumes(v, class), claim) {
		switch {
		case v.Names.IsAnothers(free):
		case !m.fits(free, claim, class, false):
		case plan.HasFinalizer(free) || translate.IsCopy(free):
			synced = append(synced, available(free))
		default:
			unsynced = append(unsynced, available(free))
		}
	}
	wanted := *claim
	wanted.Spec.StorageClassName = &class
	if !m.choose(v, &wanted, synced, len(synced)) {
		m.choose(v, &wanted, unsynced, maxUnsynced)
	}
	return m
}

func (m *matching) fits(candidate *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim, class string, reserved bool) bool {
	fits := misfitOf(candidate, claim, class, reserved) == ""
	m.PassedOver = m.PassedOver || !fits
	return fits
}

// choose takes the best candidate that the host can give the claim.
func (m *matching) choose(v view.View, claim *corev1.PersistentVolumeClaim, candidates []*corev1.PersistentVolume, tries int) bool {
	tried := map[string]*corev1.PersistentVolume{}
	for range tries {
		best, err := storagevolume.FindMatchingVolume(claim, candidates, nil, tried, false, true)
		if err != nil || best == nil {
			m.PassedOver = m.PassedOver || len(tried) < len(candidates)
			return false
		}
		tried[best.Name] = best
		in := gatherVolume(v, best.Name)
		if in.Tenant == nil || in.Tenant.Spec.ClaimRef != nil || in.OnOffer {
			continue
		}
		if obstacle := in.obstacle(claim); obstacle.State == plan.Stuck {
			m.Blocked = cmp.Or(m.Blocked, obstacle)
			continue
		}
		m.Volume = &in
		return true
	}
	return false
}

// available lets a volume be matched before we have given it a phase, as happens when it is applied with its claim.
func available(free *corev1.PersistentVolume) *corev1.PersistentVolume {
	if free.Status.Phase == corev1.VolumeAvailable {
		return free
	}
	shallow := *free
	shallow.Status.Phase = corev1.VolumeAvailable
	return &shallow
}

// rotated starts each claim at another place among equal volumes, so that claims made together seldom want the same one.
func rotated(volumes []*corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) []*corev1.PersistentVolume {
	if len(volumes) == 0 {
		return nil
	}
	hash := fnv.New32a()
	hash.Write([]byte(claim.Namespace + "/" + claim.Name))
	start := int(hash.Sum32()>>1) % len(volumes)
	return slices.Concat(volumes[start:], volumes[:start])
}
