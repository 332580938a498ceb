package engine_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/marks"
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
	claim := marks.Undeleted(kept.Claim, claimName(y))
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

// isGivenAway reports whether a write points a disk that is kept only for an undelete at any other claim.
func (m *model) isGivenAway(before, after *corev1.PersistentVolume) bool {
	was, now, ref := m.env.Names.RecordOf(before), m.env.Names.RecordOf(after), translate.Referent(after.Spec.ClaimRef)
	if was == nil || was.Deleted == nil || !was.Moving || ref == translate.Referent(before.Spec.ClaimRef) || ref == was.Deleted.HostClaim {
		return false
	}
	claim := m.claim(view.Tenant, now.HeldBy.Key())
	return claim == nil || claim.Namespace != was.Deleted.Namespace || marks.Undeletes(claim) != was.Deleted.UID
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
		if host == nil || !m.isSettledOn(claim, host) || !m.hadData.Has(claim.UID) {
			continue
		}
		switch record := m.env.Names.RecordOf(host); {
		case record != nil && record.Deleted != nil:
			return fmt.Errorf("claim %s is Bound to a disk that is still to expire", claim.Name)
		case m.env.KeepFor > 0 && host.Spec.PersistentVolumeReclaimPolicy != retain:
			return fmt.Errorf("claim %s is Bound to a disk that is not held", claim.Name)
		case m.env.KeepFor == 0 && record != nil && record.Moving:
			return fmt.Errorf("claim %s is Bound to a disk that is held for nothing", claim.Name)
		}
	}
	return nil
}
