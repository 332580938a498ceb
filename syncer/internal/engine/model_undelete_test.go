package engine_test

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const keptFor = 4 * time.Minute

func (m *model) keptClaims() []kind.Leftover { return m.kinds.Of(view.Volume).Kept(m.truth()) }

// undeleteClaim brings a claim back under any name, and now and then tries another namespace.
func undeleteClaim(m *model, x, y int) {
	if len(m.keptClaims()) == 0 && m.env.KeepFor > 0 {
		onClaim(func(m *model, claim *corev1.PersistentVolumeClaim, _ int) { m.delete(view.Tenant, claim) })(m, x, y)
		m.settle(false)
	}
	kept, found := pick(m.keptClaims(), x)
	if !found {
		return
	}
	claim := translate.Undeleted(kept.Claim, claimName(y))
	if y == 11 {
		claim.Namespace = "elsewhere"
	}
	m.log("  claim %s/%s on volume %s: %v", claim.Namespace, claim.Name, claim.Spec.VolumeName, m.create(view.Tenant, claim))
}

func pruneKeptDisk(m *model, x, _ int) {
	kept, found := pick(m.keptClaims(), x)
	if !found || kept.Policy != destroy {
		return
	}
	step := m.gather(view.Named(view.Volume, kept.Claim.Spec.VolumeName)).Prune(m.truth())
	if len(step.Writes) > 0 {
		delete(m.keptUntil, step.Host.GetUID())
		m.retained.Delete(step.Host.GetUID())
		m.prune(step)
	}
}

// promiseToKeep notes the least time for which a disk outlives a host claim that the syncer lets go.
func (m *model) promiseToKeep(host *corev1.PersistentVolumeClaim, asked bool) {
	volume := m.volume(view.Host, host.Spec.VolumeName)
	if volume == nil || !asked || host.Status.Phase != corev1.ClaimBound || m.env.KeepFor == 0 {
		return
	}
	claim := m.claim(view.Tenant, m.env.Names.RecordOf(host).Key())
	if shown := m.volume(view.Tenant, claim.Spec.VolumeName); claim.Spec.VolumeName != "" && (shown == nil || translate.Referent(shown.Spec.ClaimRef).UID != claim.UID) {
		return // The claim had parted from its volume, so its deletion asks nothing of the disk.
	}
	m.keptUntil[volume.UID] = time.Now().Add(m.env.KeepFor)
}

// noteUndeleteOnHost ends a promise that has been used: the disk is Bound again, and is kept only as any claim's is.
func (m *model) noteUndeleteOnHost(write plan.Write, before client.Object) {
	volume, isVolume := m.objects[write.Ref()].(*corev1.PersistentVolume)
	if !isVolume || before == nil || m.holderOf(volume) == nil || m.holderOf(volume).Status.Phase != corev1.ClaimBound {
		return
	}
	if was, now := m.env.Names.RecordOf(before), m.env.Names.RecordOf(volume); was != nil && was.Deleted != nil && now.Deleted == nil && now.Undo != nil {
		delete(m.keptUntil, volume.UID)
	}
}

// isGivenAway reports whether a write points a disk that is kept only for an undelete at any other claim.
func (m *model) isGivenAway(before, after *corev1.PersistentVolume) bool {
	was, now, ref := m.env.Names.RecordOf(before), m.env.Names.RecordOf(after), translate.Referent(after.Spec.ClaimRef)
	if was == nil || was.Deleted == nil || !was.Held || ref == translate.Referent(before.Spec.ClaimRef) || ref == was.Deleted.HostClaim {
		return false
	}
	claim := m.claim(view.Tenant, now.LastClaim.Key())
	if host := m.claim(view.Host, ref.Key()); host != nil {
		return m.env.Names.RecordOf(host).Undeletes != was.Deleted.UID // The host claim came first, and must have been made for this.
	}
	if claim != nil && claim.Namespace == was.Deleted.Namespace && translate.Heir(claim) == was.Deleted.UID {
		return false
	}
	return claim == nil || claim.Namespace != was.Deleted.Namespace || translate.Undeletes(claim) != was.Deleted.UID
}

// checkKeptDisks holds once nothing changes: a claim waits for room only while there is none, and a disk that has a claim again has its own policy.
func (m *model) checkKeptDisks() error {
	if !m.env.Access[view.Volume].Patch {
		return nil
	}
	var total int64
	for _, kept := range m.keptClaims() {
		if kept.Policy == destroy && time.Now().Before(kept.Until) {
			total += kept.Bytes
		}
	}
	for _, claim := range m.claims(view.Tenant) {
		if m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}).Verdict.Reason == plan.KeptOverLimit && total <= m.env.KeepUpTo {
			return fmt.Errorf("claim %s waits for room, though only %d bytes are kept", claim.Name, total)
		}
		host := m.volume(view.Host, claim.Spec.VolumeName)
		if host == nil || !m.isSettledOn(claim, host.Name) || !m.hadData.Has(claim.UID) {
			continue
		}
		switch record := m.env.Names.RecordOf(host); {
		case record != nil && record.Deleted != nil && (m.controller != nil || !record.InCustody || !record.Deleted.Unstarted):
			return fmt.Errorf("claim %s is Bound to a disk that is still to expire", claim.Name)
		case m.env.KeepFor > 0 && host.Spec.PersistentVolumeReclaimPolicy != retain:
			return fmt.Errorf("claim %s is Bound to a disk that is not held", claim.Name)
		case m.env.KeepFor == 0 && record != nil && record.Held && !m.setup.Controller:
			return fmt.Errorf("claim %s is Bound to a disk that is held for nothing", claim.Name)
		}
	}
	return nil
}

// takesUpItsOwnDisk reports whether a new host claim names the disk that is kept for the very claim that lost it, or for its heir.
func (m *model) takesUpItsOwnDisk(claim, host *corev1.PersistentVolumeClaim) bool {
	volume := m.volume(view.Host, host.Spec.VolumeName)
	if volume == nil {
		return false
	}
	record := m.env.Names.RecordOf(volume)
	asksFor := cmp.Or(translate.Heir(claim), claim.UID)
	return record != nil && (record.Deleted != nil && record.Deleted.UID == asksFor || record.Undo != nil && record.LastClaim.UID == asksFor)
}

// undeleteOver is `undelete --replace`, or the undelete of a Terminating claim. Then a controller makes the claim again
// at the first moment that it can, and if nothing else happens meanwhile, that must have the disk.
func undeleteOver(m *model, claim *corev1.PersistentVolumeClaim, y int) {
	key, heir := client.ObjectKeyFromObject(claim), claim
	if kept, found := pick(m.keptClaims(), y); found && y%2 == 0 && kept.Claim.Namespace == claim.Namespace && m.askerOf(m.hostVolumeNamed(kept.Claim)) == nil {
		heir = kept.Claim
	}
	if !plan.HasFinalizer(claim) || translate.Heir(claim) != "" || heir.Spec.VolumeName == "" {
		return
	}
	host := m.hostVolumeNamed(heir)
	present := m.claim(view.Host, m.env.Names.HostKey(key))
	isSure := y >= 6 && host != nil && present != nil && present.DeletionTimestamp == nil && claim.DeletionTimestamp == nil &&
		m.isSettledOn(claim, present.Spec.VolumeName) && m.isAtRest()
	edit(&m.api, view.Tenant, claim, func(claim *corev1.PersistentVolumeClaim) { translate.LeaveNameTo(claim, heir.UID) })
	if m.delete(view.Tenant, claim); !isSure {
		return
	}
	m.log("  for the disk %s", host.Name)
	m.runDry(false)
	m.pods = nil
	if m.runDry(y%2 == 0); m.claim(view.Tenant, key) != nil {
		return // A clone holds it.
	}
	again := translate.AsCreated(heir)
	again.Name, again.Spec.VolumeName = key.Name, ""
	m.violate(m.create(view.Tenant, again))
	m.runDry(false)
	if now := m.claim(view.Host, m.env.Names.HostKey(key)); now == nil || now.Spec.VolumeName != host.Name {
		m.violate(fmt.Errorf("claim %s was undeleted on %s, and a controller's claim has another disk", key.Name, host.Name))
	}
}

// hostVolumeNamed returns the host volume behind the one that a tenant's claim names.
func (m *model) hostVolumeNamed(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	if shown := m.volume(view.Tenant, claim.Spec.VolumeName); shown != nil {
		return m.hostVolumeOf(shown)
	}
	return cmp.Or(m.volume(view.Host, claim.Spec.VolumeName), m.volume(view.Host, m.env.Names.PrivateName(claim.Spec.VolumeName)))
}

// isAtRest reports whether nothing is about to happen, and whatever keeps disks can do so.
func (m *model) isAtRest() bool {
	clock := m.clock
	m.runDry(false)
	return m.clock == clock && (m.controller != nil || !m.setup.Controller && m.env.Access[view.Volume].Patch)
}
