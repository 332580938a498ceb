package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

func (s survey) addClaim(claim *corev1.PersistentVolumeClaim) {
	isHeld := slices.Contains(claim.Finalizers, translate.RetainFinalizer)
	if claim.Labels[translate.TenantLabel] == "" && !isHeld {
		return
	}
	owner, record := translate.OwnerOf(claim)
	if record == nil || record.FromVCluster && !isHeld {
		return
	}
	t, bytes := s.tenant(owner.HostNamespace, owner.Name), claim.Status.Capacity.Storage().Value()
	if class := storagevolume.GetPersistentVolumeClaimClass(claim); claim.Status.Phase != corev1.ClaimBound {
		t.use(class, Pending, claim.Spec.Resources.Requests.Storage().Value())
	} else if t.use(class, Bound, bytes); !isHeld && s.isExposed(claim) {
		t.Add(Counts{Unprotected: 1})
		t.UnprotectedClaims = append(t.UnprotectedClaims, record.Key().String())
	}
	if t.Add(Counts{Claims: 1, Bytes: bytes}); isHeld {
		t.Add(Counts{Held: 1})
		t.Disks = append(t.Disks, Disk{Volume: claim.Spec.VolumeName, Claim: record.Key().String(), Bytes: bytes, State: "its PVC is held by a finalizer, until the PV says Retain"})
	}
}

// isExposed goes by the host controller's mark where the volumes cannot be read.
func (s survey) isExposed(claim *corev1.PersistentVolumeClaim) bool {
	if s.SeesVolumes {
		return s.exposed.Has(claim.Spec.VolumeName)
	}
	return translate.CustodyOf(claim) == nil
}

// addMarked reports whether a volume has a record.
func (s survey) addMarked(volume *corev1.PersistentVolume) bool {
	owner, record := translate.OwnerOf(volume)
	if record == nil || record.FromVCluster {
		return volume.Labels[translate.TenantLabel] != ""
	}
	d := disk.Classify(owner, disk.Sight{Host: volume, Record: record, Made: record.Volume != nil, Readable: true})
	if entry, counts, isLeft := s.entryFor(d); isLeft && d.Ours && s.covers(owner.HostNamespace) {
		if record.LastClaim.Name != "" {
			entry.Claim = record.LastClaim.Key().String()
		}
		t := s.tenant(owner.HostNamespace, owner.Name)
		if t.addDisk(volume, entry, counts); d.Hold == disk.ForUndelete && d.Record.Deleted.Unasked {
			t.expiresAt(entry.KeptUntil)
		}
	}
	return true
}

func (t *Tenant) addDisk(volume *corev1.PersistentVolume, entry Disk, counts Counts) {
	state := Retained
	switch {
	case counts.Leaked > 0:
		state = Leaked
	case counts.Kept > 0:
		state = Kept
	}
	t.Add(counts)
	t.use(storagevolume.GetPersistentVolumeClass(volume), state, entry.Bytes)
	t.Disks = append(t.Disks, entry)
}

// entryFor says how a disk with no claim is listed and counted, if it is. A kept one whose own policy is Retain counts as retained.
func (s survey) entryFor(d disk.Disk) (entry Disk, counts Counts, isLeft bool) {
	entry = Disk{Volume: d.Host.Name, Bytes: d.Bytes(), State: "retained"}
	switch failure := s.DeleteFailures[d.Host.UID]; {
	case d.IsLeaked(failure, s.now):
		entry.Leaked, entry.State = true, "not deleted by the host: "+d.Leak(failure)
		return entry, Counts{Leaked: 1, LeakedBytes: entry.Bytes}, true
	case d.Hold == disk.ForUndelete && d.Record.Deleted.Unasked:
		entry.KeptUntil, entry.State = d.Deadline(0), "kept for `volbridge recover`, since its PVC was deleted on the host"
		if !entry.KeptUntil.IsZero() {
			entry.State += ", until " + entry.KeptUntil.Format(time.RFC3339)
		}
		return entry, Counts{Kept: 1, KeptBytes: entry.Bytes}, true
	case d.Hold == disk.ForUndelete:
		entry.KeptUntil = d.Record.Deleted.Until
		entry.State = "kept " + d.Hold.String() + ", at least until " + entry.KeptUntil.Format(time.RFC3339)
		return entry, Counts{Kept: 1, KeptBytes: entry.Bytes}, true
	case d.Hold == disk.ForOthers:
		entry.State = "kept " + d.Hold.String()
		return entry, Counts{Kept: 1, KeptBytes: entry.Bytes}, true
	}
	return entry, Counts{Retained: 1, RetainedBytes: entry.Bytes}, d.HostPolicy() == disk.Retain
}

// addInferred gives a volume to the known tenant with the longest name that fits, or else to the one that the name spells.
func (s survey) addInferred(volume *corev1.PersistentVolume, known map[string][]string) {
	entry, counts, isLeft := s.entryFor(disk.Classify(translate.Tenant{}, disk.Sight{Host: volume, Readable: true}))
	ref := translate.Referent(volume.Spec.ClaimRef)
	inferred := view.Infer(ref.Name)
	name := inferred.Tenant()
	if !isLeft || ref.UID == "" || !s.covers(ref.Namespace) || name == "" && (!inferred.IsShortened() || !strings.Contains(ref.Name, "-x-") && len(known[ref.Namespace]) == 0) {
		return
	}
	fitting := slices.DeleteFunc(slices.Clone(known[ref.Namespace]), func(name string) bool { return !inferred.Fits(name) })
	if len(fitting) == 1 || len(fitting) > 1 && !inferred.IsShortened() {
		name = slices.MaxFunc(fitting, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	}
	if key, isSure := inferred.Claim(); isSure {
		entry.Claim = key.String()
	}
	entry.Inferred, entry.State, counts.Inferred = true, entry.State+"; ownership is inferred", counts.Retained
	s.tenant(ref.Namespace, name).addDisk(volume, entry, counts)
}
