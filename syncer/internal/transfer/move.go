package transfer

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A move begins with one write to the volume, which holds it at Retain, makes it the target's and points it at the
// target's host claim. So the disk always has one owner, and nothing that is deleted afterwards is bound to it.

func (t *Transfer) checkMove(s *survey, d *Disk) string {
	if d.hasBegun {
		return ""
	}
	shown, secret := s.target.Volume(view.Tenant, d.Volume.Name), translate.SecretIn(d.Volume, t.Source.Names.HostNamespace)
	switch {
	case t.isWithinOneTenant():
	case translate.IsPrivate(d.Volume):
		return "its PV was created in the virtual cluster, and goes by its manifest: set it to Retain, delete it and its PVC, and apply both in the target"
	case secret != "":
		return fmt.Sprintf("its PV is mounted with the source's Secret %s, which the target must not have; `volbridge copy` makes a disk with the target's own", secret)
	case shown != nil && !translate.IsCopy(shown):
		return fmt.Sprintf("the target has a PV of its own named %s", shown.Name)
	}
	return t.checkSource(s, d)
}

func (t *Transfer) noteSnapshots(s *survey) {
	var left []string
	for _, snapshot := range s.snapshots {
		source, record := snapshot.Spec.Source.PersistentVolumeClaimName, t.Source.Names.RecordOf(snapshot)
		isOf := func(d *Disk) bool { return d.FromHost.Namespace == snapshot.Namespace && d.FromHost.Name == *source }
		if source != nil && record != nil && slices.ContainsFunc(t.Disks, isOf) {
			left = append(left, record.Key().String())
		}
	}
	if slices.Sort(left); len(left) > 0 {
		t.Notes = append(t.Notes, "these snapshots are not moved, and can still be restored where they are: "+kind.Listed(left))
	}
}

func (t *Transfer) nextMove(s *sight, d *Disk) step {
	volume := s.volumes.named(d.Volume.Name)
	if volume == nil || volume.UID != d.Volume.UID {
		return step{failure: fmt.Errorf("PV %s has gone from the host", d.Volume.Name)}
	}
	to := s.diskOf(t.Target.Names, volume)
	switch record := to.Record; {
	case record == nil || record.Arrival == nil || record.Arrival.From != d.From || record.LastClaim.Key() != d.To():
		// The source's claims go at once, before anyone has cause to call them Lost.
		leaving := t.leave(s, d)
		if leaving.giving = t.give(s, d); leaving.giving.HasWrites() {
			return leaving
		}
		return step{failure: errors.New("the source's PVC has lost the disk since it was checked")}
	case record.Arrival.Claim == nil:
		return step{}
	case translate.Referent(volume.Spec.ClaimRef) == d.FromHost:
		return step{failure: errors.New("the host has put the PV's claimRef back, so the source's PVC was not deleted; look for a mutating webhook or policy")}
	}
	if leaving := t.leave(s, d); !leaving.isOver() {
		return leaving
	}
	switch host := s.hostClaims[t.hostKeyOf(d)]; {
	case to.Released() && volume.Status.Phase == corev1.VolumeReleased:
		return step{failure: errors.New("its new host PVC has been deleted; `volbridge status` shows what is left of the disk")}
	case host == nil && volume.Status.Phase != corev1.VolumeAvailable:
		// A binder that finds the old claimRef in its cache does not look at the claim again until its resync.
		return awaiting("the host's volume binder has yet to see the PV's new claimRef")
	case host == nil && !to.Released():
		creating := t.createHostClaim(s, d)
		creating.recovers = !d.isInPlace()
		return creating
	case host != nil && host.Spec.VolumeName != volume.Name && host.Spec.VolumeName != "":
		return step{failure: errors.New("another PVC has taken the name; delete that")}
	case to.State != disk.Bound || host.Status.Phase != corev1.ClaimBound || volume.Status.Phase != corev1.VolumeBound:
		return awaiting("the host has yet to bind PVC %s", t.hostKeyOf(d))
	}
	if arriving := t.arrive(s, d, to.HostClaim); !arriving.isOver() {
		return arriving
	}
	facts := to.Facts(0, t.keeper().Now)
	facts.Fresh = true
	return doing(t.keeper().EndMove(to, disk.Decide(facts)))
}

// give returns no write for a disk that has changed hands since it was checked.
func (t *Transfer) give(s *sight, d *Disk) plan.Plan {
	from := s.diskOf(t.Source.Names, s.volumes.named(d.Volume.Name))
	if !from.Ours || from.State == disk.Reclaiming || from.Host.DeletionTimestamp != nil || translate.Referent(from.Host.Spec.ClaimRef) != d.FromHost {
		return plan.Plan{}
	}
	arrival := t.Source.Names.Departure(d.From, d.FromHost, d.Claim)
	return t.keeper().BeginMove(from, arrival, d.To(), d.policy == disk.Retain || from.Policy() == disk.Retain)
}

// leave deletes the source's claims, and waits until no pod can use the disk through them.
// The target's syncer may write the volume's record, so that counts only for claims which name this very volume.
func (t *Transfer) leave(s *sight, d *Disk) (next step) {
	claim, host := the(s.sourceClaims, d.From), the(s.hostClaims, d.FromHost)
	if host != nil && host.Spec.VolumeName == d.Volume.Name && t.isSources(host, d) {
		next = awaiting("host PVC %s is being deleted, and waits for its finalizers %v", d.FromHost.Key(), host.Finalizers)
		decision := disk.Decide(disk.Facts{Objects: []types.UID{host.UID}, Fresh: true})
		next.inTarget = t.keeper().LetGo(host, disk.Disk{}, decision, nil, "delete the source's host PVC, whose disk has been moved")
	}
	if claim != nil && (claim.Spec.VolumeName == d.Volume.Name || next.awaits != "") {
		next.inSource = plan.Plan{}.Delete(view.Tenant, claim, "delete the source's PVC")
		if t.isWithinOneTenant() { // Both name one PV there.
			next.awaits = fmt.Sprintf("PVC %s is being deleted, and waits for its finalizers %v", d.From.Key(), claim.Finalizers)
		}
	}
	return next
}

func (t *Transfer) isSources(host *corev1.PersistentVolumeClaim, d *Disk) bool {
	record := t.Source.Names.RecordOf(host)
	return record != nil && record.Identity == d.From
}
