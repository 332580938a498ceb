package engine_test

import (
	"fmt"
	"maps"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// moveAndWipe is a populator's hand-over: one write points the volume at another claim and empties its annotations.
func moveAndWipe(m *model, volume *corev1.PersistentVolume, y int) {
	helper := m.claim(view.Tenant, translate.Referent(volume.Spec.ClaimRef).Key())
	host := m.hostVolumeOf(volume)
	if m.settle(false); helper == nil || helper.Name == claimName(y) || host == nil || !m.isSettledOn(helper, host.Name) {
		return
	}
	edit(&m.api, view.Tenant, volume, func(volume *corev1.PersistentVolume) {
		volume.Annotations, volume.Spec.ClaimRef = nil, translate.Identity{Namespace: namespace, Name: claimName(y)}.ClaimRef()
	})
	hostClaim := m.claim(view.Host, m.env.Names.HostKey(client.ObjectKeyFromObject(helper)))
	m.settle(y%2 == 0)
	m.delete(view.Tenant, helper)
	m.settle(false)
	if now := m.volume(view.Host, host.Name); (now == nil || now.DeletionTimestamp != nil) && m.violation == nil {
		m.violate(fmt.Errorf("the disk of %s was destroyed with %s, after it had been moved on", host.Name, hostClaim.Name))
	}
}

// isSettledOn reports whether a claim is Bound on both sides to a host volume that no one is deleting.
func (m *model) isSettledOn(claim *corev1.PersistentVolumeClaim, hostName string) bool {
	claim, host := m.claim(view.Tenant, client.ObjectKeyFromObject(claim)), m.volume(view.Host, hostName)
	if claim == nil || host == nil || host.DeletionTimestamp != nil || claim.Status.Phase != corev1.ClaimBound {
		return false
	}
	volume := m.volume(view.Tenant, claim.Spec.VolumeName)
	return volume != nil && volume.DeletionTimestamp == nil && translate.Referent(volume.Spec.ClaimRef).UID == claim.UID && m.hostVolumeOf(volume) == host &&
		m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}).Verdict.OK()
}

// removeByForce is what an operator does who strips the finalizers.
func (m *model) removeByForce(obj client.Object) {
	m.delete(view.Tenant, obj)
	edit(&m.api, view.Tenant, obj, func(obj client.Object) { obj.SetFinalizers(nil) })
}

func removeCopyByForce(m *model, volume *corev1.PersistentVolume, _ int) {
	holder := m.claim(view.Tenant, translate.Referent(volume.Spec.ClaimRef).Key())
	if translate.IsCopy(volume) && holder != nil && m.hadData.Has(holder.UID) {
		// A syncer alone retains a disk whose policy it cannot tell. The controller keeps it for its time.
		if host := m.hostVolumeOf(volume); host != nil && m.setup.Controller {
			m.forgetUnseenWish(host)
		}
		m.removeByForce(volume)
	}
}

// hostMakesClaimAgain is a restore on the host, which keeps a claim's metadata and not its volume.
func hostMakesClaimAgain(m *model, x, y int) {
	claim, found := pick(m.ourHostClaims(), x)
	if !found || ptr.Deref(claim.Spec.StorageClassName, "") == "" || claim.Status.Phase != corev1.ClaimBound || plan.HasFinalizer(claim) {
		return
	}
	hostDeletesClaim(m, x, y)
	m.protect(view.Host, nil)
	again := newClaim(claim.Name, claim.Spec.StorageClassName)
	again.Namespace, again.Labels, again.Spec.Resources = claim.Namespace, claim.Labels, claim.Spec.Resources
	again.Annotations = map[string]string{"volbridge.io/record": claim.Annotations["volbridge.io/record"]}
	if m.claim(view.Host, client.ObjectKeyFromObject(claim)) == nil { // Our finalizer may keep the first.
		m.violate(m.create(view.Host, again))
	}
}

// toggleRights takes the syncer's ClusterRoleBinding away, or gives it back. Losing it must change nothing.
func toggleRights(m *model, _, _ int) {
	lost := !m.env.Access[view.Class].Read
	if !lost {
		m.settle(false)
	}
	granted := m.env
	m.env = m.env.Clone()
	if m.env.Access = maps.Clone(m.granted); !lost {
		for _, of := range []view.Kind{view.Class, view.Volume, contentKind} {
			m.env.Access[of] = view.Access{Wanted: true, Version: m.granted[of].Version}
		}
		m.kinds.Watch(m.env)
		m.changesNothingThatWasSettled(granted)
	}
	m.restart()
}

// runMisnamed starts the syncer once with a wrong --name or naming.
func runMisnamed(m *model, x, _ int) {
	m.settle(false)
	right := m.env
	names := right.Names.Tenant
	if x%2 == 0 {
		names.Name = "misspelt"
	} else {
		names.Naming = config.NamingSame
	}
	var bound []*corev1.PersistentVolumeClaim
	for _, claim := range m.claims(view.Tenant) {
		if m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}).Verdict.OK() {
			bound = append(bound, claim)
		}
	}
	m.env = right.Clone()
	m.env.Names = translate.NewTranslator(names)
	for _, claim := range bound {
		if p := m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}); p.HasWrites() || p.Verdict.Reason != plan.NamesChanged {
			m.violate(fmt.Errorf("under %+v, claim %s gets %d writes and is told: %s", names, claim.Name, len(p.Writes), p.Verdict.Text()))
		}
	}
	m.env = right
}

// changesNothingThatWasSettled checks the plans for the pairs that were settled under an earlier Env.
func (m *model) changesNothingThatWasSettled(earlier *view.Env) {
	now := m.env
	for _, pair := range m.pairs() {
		m.env = earlier
		wasSettled := m.planFor(pair).Verdict.OK()
		m.env = now
		for _, write := range m.effective(m.planFor(pair)) {
			if wasSettled && write.Verb != plan.Create {
				m.violate(fmt.Errorf("a lost right has the syncer %s %s: %s", write.Verb, write.Ref(), write.Why))
			}
		}
	}
}

// endBackup is Velero's three calls, with no pause between them.
func endBackup(m *model, x, _ int) {
	content, found := pick(m.contents(view.Tenant), x)
	if !found {
		return
	}
	ref := translate.Referent(&content.Spec.VolumeSnapshotRef)
	snapshot, host := m.snapshotAt(view.Tenant, ref.Key()), m.snapshotAt(view.Host, m.env.Names.HostKey(ref.Key()))
	if snapshot == nil || snapshot.UID != ref.UID || snapshot.DeletionTimestamp != nil || host == nil {
		return
	}
	edit(&m.api, view.Tenant, content, func(content *snapshotv1.VolumeSnapshotContent) { content.Spec.DeletionPolicy = retainSnapshot })
	m.delete(view.Tenant, content)
	m.delete(view.Tenant, snapshot)
	m.backedUp[host.UID] = snapshot.UID
}

// pruneOrphan prunes one claim.
func pruneOrphan(m *model, x, _ int) {
	host, found := pick(m.ourHostClaims(), x)
	if !found {
		return
	}
	step := m.gather(view.Pair{Kind: view.Claim, Key: m.env.Names.RecordOf(host).Key()}).Prune(m.truth())
	if volume := m.volume(view.Host, host.Spec.VolumeName); volume != nil && len(step.Writes) > 0 {
		m.forgetUnseenWish(volume)
		delete(m.keptUntil, volume.UID)
	}
	m.prune(step)
}

// prune carries out a step. Whatever that destroys, the preview must have said so.
func (m *model) prune(step kind.Step) {
	givenUp := m.givenUp()
	m.pruning = true
	m.command(step.Writes)
	m.pruning = false
	if m.givenUp().Difference(givenUp).Len() > 0 && !strings.Contains(step.Effect, "DESTROYS the data") && !strings.Contains(step.Effect, "no disk") {
		m.violate(fmt.Errorf("prune destroys a disk of %s, and says: %s", step.Host.GetName(), step.Effect))
	}
}
