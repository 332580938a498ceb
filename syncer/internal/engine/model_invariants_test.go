package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// checkWrite holds a write that was just made against the truth, not against what the syncer had read.
func (m *model) checkWrite(w plan.Write, before client.Object) error {
	if m.byController {
		return m.checkControllersWrite(w, before)
	}
	if w.Ref().Collection == (view.Collection{Side: view.Host, Kind: snapshotKind}) {
		if isNewOrder(w, before) {
			w.Verb = plan.Delete
		}
		return m.checkSnapshotWrite(w)
	}
	switch obj := before.(type) {
	case *corev1.PersistentVolumeClaim:
		if w.Side == view.Host {
			return m.checkHostClaimWrite(w, obj)
		}
		if w.Verb == plan.Delete {
			return fmt.Errorf("the tenant's claim %s was deleted for it", obj.Name)
		}
	case *corev1.PersistentVolume:
		if w.Side == view.Host {
			return m.checkHostVolumeWrite(w, obj)
		}
		if w.Verb == plan.Delete && !translate.IsCopy(obj) {
			return fmt.Errorf("the tenant's own volume %s was deleted for it", obj.Name)
		}
	case nil:
		if made, isClaim := w.After.(*corev1.PersistentVolumeClaim); isClaim && w.Side == view.Host {
			if claim := m.claim(view.Tenant, m.env.Names.RecordOf(made).Key()); claim != nil && m.hadData.Has(claim.UID) && !m.takesUpItsOwnDisk(claim, made) {
				return fmt.Errorf("claim %s has had a disk, and was given a new host claim", claim.Name)
			}
		}
	}
	return nil
}

func (m *model) checkHostClaimWrite(w plan.Write, host *corev1.PersistentVolumeClaim) error {
	record := m.env.Names.RecordOf(host)
	if record == nil {
		return fmt.Errorf("host claim %s is not ours, and was written to", host.Name)
	}
	claim, now := m.claim(view.Tenant, record.Key()), m.claim(view.Host, client.ObjectKeyFromObject(host))
	asked := claim != nil && claim.UID == record.UID && claim.DeletionTimestamp != nil
	held := now != nil && slices.Contains(now.Finalizers, translate.Finalizer)
	if host.Spec.VolumeName == "" {
		m.wasNeverBound.Insert(host.UID)
	} else {
		m.wasNeverBound.Delete(host.UID)
	}
	if isNewOrder(w, host) {
		return m.checkOrder(w, host)
	}
	if m.pruning {
		m.dismissed.Insert(host.UID)
		return nil
	}
	if w.Verb == plan.Delete && asked && host.DeletionTimestamp == nil && host.Status.Phase == corev1.ClaimBound {
		if err := m.checkNoCopyWaits(claim); err != nil {
			return err
		}
	}
	if volume := m.volume(view.Host, host.Spec.VolumeName); asked && translate.Heir(claim) != "" && volume != nil && volume.Spec.PersistentVolumeReclaimPolicy == retain && w.Verb == plan.Delete {
		m.dismissed.Insert(host.UID) // It goes before its pods, and its disk stays.
		m.promiseToKeep(host, asked)
		return nil
	}
	// Its own claim was deleted before. The check of its volume below still holds.
	makesRoom := record.Outlived && claim != nil && claim.UID != record.UID
	if w.Verb == plan.Delete && !makesRoom && (!asked || inUse(m.pods, claim) && !held) {
		return fmt.Errorf("host claim %s was deleted unasked", host.Name)
	}
	wasHeld := host.DeletionTimestamp != nil && slices.Contains(host.Finalizers, translate.Finalizer)
	if held || w.Verb != plan.Delete && !wasHeld {
		return nil
	}
	if volume := m.volume(view.Host, host.Spec.VolumeName); (!asked || inUse(m.pods, claim)) && volume != nil && volume.Spec.PersistentVolumeReclaimPolicy != retain {
		return fmt.Errorf("host claim %s was let go before the tenant's, and its disk is not retained", host.Name)
	}
	m.dismissed.Insert(host.UID)
	m.promiseToKeep(host, asked)
	return nil
}

func (m *model) checkHostVolumeWrite(w plan.Write, host *corev1.PersistentVolume) error {
	ref := translate.Referent(host.Spec.ClaimRef)
	holder := m.claim(view.Host, ref.Key())
	held := holder != nil && holder.UID == ref.UID
	switch record := m.env.Names.RecordOf(host); {
	case host.Name == "free" || held && m.env.Names.RecordOf(holder) == nil:
		return fmt.Errorf("host volume %s is not ours, and was written to", host.Name)
	case w.Verb == plan.Delete && !m.pruning:
		if record == nil || record.Volume == nil || held {
			return fmt.Errorf("host volume %s was deleted, though it is in use or not the tenant's own", host.Name)
		}
		if volume := m.volume(view.Tenant, record.Name); volume == nil || volume.UID != record.UID || volume.DeletionTimestamp == nil {
			return fmt.Errorf("host volume %s was deleted unasked", host.Name)
		}
	case w.Verb == plan.Delete:
	case m.isGivenAway(host, w.After.(*corev1.PersistentVolume)):
		return fmt.Errorf("the kept disk of %s was given to a claim that is not its undelete", host.Name)
	case held && translate.Referent(w.After.(*corev1.PersistentVolume).Spec.ClaimRef) != ref:
		return fmt.Errorf("the claimRef of host volume %s was changed while its claim exists", host.Name)
	}
	return nil
}

func (m *model) checkDestroyed(volume *corev1.PersistentVolume) error {
	claim := m.claim(view.Host, translate.Referent(volume.Spec.ClaimRef).Key())
	switch {
	case claim != nil && claim.UID == volume.Spec.ClaimRef.UID:
		return nil // The host bound the claim elsewhere, and this disk was never used.
	case !m.dismissed.Has(volume.Spec.ClaimRef.UID):
		return fmt.Errorf("the disk of %s was destroyed, and no one had deleted its claim", volume.Name)
	case time.Now().Before(m.keptUntil[volume.UID]):
		return fmt.Errorf("the disk of %s was destroyed while it could still be undeleted", volume.Name)
	case m.retained.Has(volume.UID):
		return fmt.Errorf("the disk of %s was destroyed, though the tenant had asked for Retain", volume.Name)
	}
	return nil
}

// checkSettled holds once nothing changes: the tenant sees the truth, and whatever waits says why.
func (m *model) checkSettled() error {
	users := map[string]string{}
	for _, claim := range m.claims(view.Tenant) {
		verdict := m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}).Verdict
		if verdict.Reason == plan.Syncing || verdict.Reason == plan.Provisioning {
			return fmt.Errorf("claim %s waits for something that never comes: %s", claim.Name, verdict.Text())
		}
		if onHost := m.claim(view.Host, m.env.Names.HostKey(client.ObjectKeyFromObject(claim))); claim.Status.Phase == corev1.ClaimBound && claim.DeletionTimestamp == nil &&
			m.hadData.Has(claim.UID) && strings.HasPrefix(claim.Spec.VolumeName, "pvc-") {
			if volume := m.volume(view.Tenant, claim.Spec.VolumeName); onHost == nil || volume == nil || translate.HostNameOf(volume) != onHost.Spec.VolumeName {
				return fmt.Errorf("claim %s says Bound to a disk that its host claim does not have", claim.Name)
			}
		}
		if !verdict.OK() {
			continue
		}
		host, volume := m.claim(view.Host, m.env.Names.HostKey(client.ObjectKeyFromObject(claim))), m.volume(view.Tenant, claim.Spec.VolumeName)
		switch {
		case claim.Status.Phase != corev1.ClaimBound || claim.DeletionTimestamp != nil:
			return fmt.Errorf("claim %s waits in silence", claim.Name)
		case host == nil || host.Status.Phase != corev1.ClaimBound || volume == nil || m.hostVolumeOf(volume) == nil || m.hostVolumeOf(volume).Name != host.Spec.VolumeName:
			return fmt.Errorf("claim %s says Bound, and the host does not", claim.Name)
		case host.Spec.VolumeName == "free":
			return fmt.Errorf("claim %s has a volume that was not offered", claim.Name)
		case users[host.Spec.VolumeName] != "":
			return fmt.Errorf("claims %s and %s share a disk", claim.Name, users[host.Spec.VolumeName])
		case claim.Status.Capacity.Storage().Cmp(*host.Status.Capacity.Storage()) != 0:
			return fmt.Errorf("claim %s shows another size than the host's", claim.Name)
		}
		users[host.Spec.VolumeName] = claim.Name
	}
	for _, host := range m.ourHostClaims() {
		claim := m.claim(view.Tenant, m.env.Names.RecordOf(host).Key())
		awaitsController := translate.OrderOn(host) != nil && m.controller == nil
		if slices.Contains(host.Finalizers, translate.Finalizer) && !awaitsController && m.env.EditsVolumes() && (claim == nil || claim.DeletionTimestamp == nil) {
			return fmt.Errorf("host claim %s is held for a deletion that no one is making", host.Name)
		}
	}
	for _, volume := range m.volumes(view.Tenant) {
		verdict := m.planFor(view.Pair{Kind: view.Volume, Key: client.ObjectKeyFromObject(volume)}).Verdict
		if verdict.OK() && (volume.DeletionTimestamp != nil || m.env.Access[view.Volume].Read && m.hostVolumeOf(volume) == nil) {
			return fmt.Errorf("volume %s is being deleted or has no host volume, and nothing says why", volume.Name)
		}
	}
	return nil
}

// effective returns the writes of a plan that a server would not drop.
func (m *model) effective(p plan.Plan) []plan.Write {
	return slices.DeleteFunc(slices.Clone(p.Writes), func(w plan.Write) bool {
		if w.Verb != plan.Change || m.admit == nil {
			return false
		}
		admitted := w.After.DeepCopyObject().(client.Object)
		m.admit(w.Side, admitted)
		return equality.Semantic.DeepEqual(admitted, w.Before) || w.Before != m.objects[w.Ref()]
	})
}

// checkNothingWasMissed holds once the queue is empty and every watch has caught up.
func (m *model) checkNothingWasMissed() error {
	for _, pair := range m.pairs() {
		p := m.planFor(pair)
		if writes := m.effective(p); len(writes) > 0 {
			return fmt.Errorf("a wake-up was missed: nothing has the syncer %s %s: %s", writes[0].Verb, writes[0].Ref(), writes[0].Why)
		}
		if claim := m.claim(view.Tenant, pair.Key); pair.Kind == view.Claim && claim != nil && p.Verdict.OK() && m.toldTo(claim) != "" && !m.isStillUndone(claim, p) {
			return fmt.Errorf("a wake-up was missed: claim %s is settled, and still says %s", claim.Name, m.toldTo(claim))
		}
	}
	return nil
}

// isStillUndone reports whether WriteUndone is true of a claim although the syncer's memory of that has expired before its next try.
func (m *model) isStillUndone(claim *corev1.PersistentVolumeClaim, p plan.Plan) bool {
	return m.toldTo(claim) == plan.WriteUndone && p.HasWrites() && len(m.effective(p)) == 0
}

func (m *model) toldTo(claim *corev1.PersistentVolumeClaim) plan.Reason {
	for _, condition := range claim.Status.Conditions {
		if condition.Type == translate.SyncedCondition {
			return plan.Reason(condition.Reason)
		}
	}
	return ""
}

// checkAllIsTold holds once every wait has lasted.
func (m *model) checkAllIsTold() error {
	for _, claim := range m.claims(view.Tenant) {
		if p := m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}); m.toldTo(claim) != p.Verdict.Reason && !m.isStillUndone(claim, p) {
			return fmt.Errorf("claim %s is told %q, and not %q", claim.Name, m.toldTo(claim), p.Verdict.Reason)
		}
	}
	return nil
}
