package decide_test

import (
	"fmt"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// moveAndWipe is a populator's hand-over: one write points the volume at another claim and empties its annotations.
func moveAndWipe(m *model, volume *corev1.PersistentVolume, y int) {
	helper := m.claim(world.Tenant, convert.Referent(volume.Spec.ClaimRef).Key())
	host := m.hostVolumeOf(volume)
	if m.settle(false); helper == nil || helper.Name == claimName(y) || host == nil || !m.isSettledOn(helper, host) {
		return
	}
	edit(&m.api, world.Tenant, volume, func(volume *corev1.PersistentVolume) {
		volume.Annotations, volume.Spec.ClaimRef = nil, convert.Identity{Namespace: namespace, Name: claimName(y)}.ClaimRef()
	})
	hostClaim := m.claim(world.Host, m.env.Names.HostKey(client.ObjectKeyFromObject(helper)))
	m.settle(y%2 == 0)
	m.delete(world.Tenant, helper)
	m.settle(false)
	if now := m.volume(world.Host, host.Name); (now == nil || now.DeletionTimestamp != nil) && m.violation == nil {
		m.violate(fmt.Errorf("the disk of %s was destroyed with %s, after it had been moved on", host.Name, hostClaim.Name))
	}
}

// isSettledOn reports whether a claim is Bound on both sides to a host volume that no one is deleting.
func (m *model) isSettledOn(claim *corev1.PersistentVolumeClaim, host *corev1.PersistentVolume) bool {
	claim, host = m.claim(world.Tenant, client.ObjectKeyFromObject(claim)), m.volume(world.Host, host.Name)
	if claim == nil || host == nil || host.DeletionTimestamp != nil || claim.Status.Phase != corev1.ClaimBound {
		return false
	}
	volume := m.volume(world.Tenant, claim.Spec.VolumeName)
	return volume != nil && volume.DeletionTimestamp == nil && convert.Referent(volume.Spec.ClaimRef).UID == claim.UID && m.hostVolumeOf(volume) == host &&
		m.planFor(world.Pair{Kind: world.Claim, Key: client.ObjectKeyFromObject(claim)}).Verdict.OK()
}

// removeByForce is what an operator does who strips the finalizers.
func (m *model) removeByForce(obj client.Object) {
	m.delete(world.Tenant, obj)
	edit(&m.api, world.Tenant, obj, func(obj client.Object) { obj.SetFinalizers(nil) })
}

func removeCopyByForce(m *model, volume *corev1.PersistentVolume, _ int) {
	holder := m.claim(world.Tenant, convert.Referent(volume.Spec.ClaimRef).Key())
	if convert.IsCopy(volume) && holder != nil && holder.Annotations["volbridge.io/bound"] == string(holder.UID) {
		m.removeByForce(volume)
	}
}

// hostMakesClaimAgain is a restore on the host, which keeps a claim's metadata and not its volume.
func hostMakesClaimAgain(m *model, x, y int) {
	claim, found := pick(m.ourHostClaims(), x)
	if !found || ptr.Deref(claim.Spec.StorageClassName, "") == "" || claim.Status.Phase != corev1.ClaimBound {
		return
	}
	hostDeletesClaim(m, x, y)
	m.protect(world.Host, nil)
	again := newClaim(claim.Name, claim.Spec.StorageClassName, "")
	again.Namespace, again.Labels, again.Spec.Resources = claim.Namespace, claim.Labels, claim.Spec.Resources
	again.Annotations = map[string]string{"volbridge.io/record": claim.Annotations["volbridge.io/record"]}
	m.violate(m.create(world.Host, again))
}

// toggleRights takes the syncer's ClusterRoleBinding away, or gives it back. Losing it must change nothing.
func toggleRights(m *model, _, _ int) {
	if m.env.Rights != m.granted {
		m.env.Rights = m.granted
		m.refresh(everything)
		return
	}
	m.settle(false)
	rights := &m.env.Rights
	rights.ReadVolumes, rights.PatchVolumes, rights.MakeVolumes, rights.ReadClasses = false, false, false, false
	rights.Read, rights.PatchContents = world.KindSet(0).With(world.Snapshot), false
	m.changesNothing("a lost right")
}

// runMisnamed starts the syncer once with a wrong --name or naming.
func runMisnamed(m *model, x, _ int) {
	m.settle(false)
	right := m.env.Names
	names := right.Tenant
	if x%2 == 0 {
		names.Name = "misspelt"
	} else {
		names.Naming = config.NamingSame
	}
	var bound []*corev1.PersistentVolumeClaim
	for _, claim := range m.claims(world.Tenant) {
		if m.planFor(world.Pair{Kind: world.Claim, Key: client.ObjectKeyFromObject(claim)}).Verdict.OK() {
			bound = append(bound, claim)
		}
	}
	m.env.Names = convert.NewTenant(names)
	for _, claim := range bound {
		if p := m.planFor(world.Pair{Kind: world.Claim, Key: client.ObjectKeyFromObject(claim)}); p.Busy() || p.Verdict.Reason != plan.NamesChanged {
			m.violate(fmt.Errorf("under %+v, claim %s gets %d writes and is told: %s", names, claim.Name, len(p.Writes), p.Verdict.Text()))
		}
	}
	m.env.Names = right
}

// changesNothing checks that no object that exists would be written to.
func (m *model) changesNothing(cause string) {
	for _, pair := range m.pairsIn(m.cache) {
		for _, write := range m.planFor(pair).Writes {
			if write.Verb != plan.Create && !m.waited(pair) {
				m.violate(fmt.Errorf("%s has the syncer %s %s: %s", cause, write.Verb, write.Ref(), write.Why))
			}
		}
	}
}

// waited reports whether a pair was not settled under the rights that were granted. Fewer may move it on.
func (m *model) waited(pair world.Pair) bool {
	now := m.env.Rights
	defer func() { m.env.Rights = now }()
	m.env.Rights = m.granted
	return !m.planFor(pair).Verdict.OK()
}

// endBackup is Velero's three calls, with no pause between them.
func endBackup(m *model, x, _ int) {
	content, found := pick(m.contents(world.Tenant), x)
	if !found {
		return
	}
	ref := convert.Referent(&content.Spec.VolumeSnapshotRef)
	snapshot, host := m.snapshotAt(world.Tenant, ref.Key()), m.snapshotAt(world.Host, m.env.Names.HostKey(ref.Key()))
	if snapshot == nil || snapshot.UID != ref.UID || snapshot.DeletionTimestamp != nil || host == nil {
		return
	}
	edit(&m.api, world.Tenant, content, func(content *snapshotv1.VolumeSnapshotContent) { content.Spec.DeletionPolicy = retainSnapshot })
	m.delete(world.Tenant, content)
	m.delete(world.Tenant, snapshot)
	m.backedUp[host.UID] = snapshot.UID
}

// pruneOrphan prunes one claim. Whatever that destroys, the preview must have said so.
func pruneOrphan(m *model, x, _ int) {
	host, found := pick(m.ourHostClaims(), x)
	if !found {
		return
	}
	step := repair.Prune(reader{env: m.env, gets: m.objects, finds: m.objects}.view(), world.Pair{Kind: world.Claim, Key: m.env.Names.RecordOf(host).Key()})
	volume := m.volume(world.Host, host.Spec.VolumeName)
	if len(step.Writes) == 0 {
		return
	}
	if volume != nil && volume.Spec.PersistentVolumeReclaimPolicy == destroy && !strings.Contains(step.Effect, "DESTROY") {
		m.violate(fmt.Errorf("prune destroys the disk of %s, and says: %s", host.Name, step.Effect))
	}
	for _, write := range step.Writes[:len(step.Writes)-1] {
		m.violate(m.write(write, write.Before))
	}
	hostDeletesClaim(m, x, 0)
}
