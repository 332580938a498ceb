package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	volumekind "github.com/volbridge/volbridge/syncer/internal/kinds/volume"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// action is one move in a run of the model. X and Y choose among what there is at the time.
type action struct {
	Name string
	X, Y int
}

type move struct {
	name   string
	weight int
	play   func(m *model, x, y int)
}

func moves() []move {
	return []move{
		{"settle", 6, func(m *model, x, _ int) { m.settle(x%2 == 1) }},
		{"decide on one pair", 10, decideOnOnePair},
		{"a cache catches up", 6, func(m *model, x, y int) {
			kinds := []view.Kind{view.Class, view.Volume, view.Claim, view.Claim, snapshotKind, contentKind}
			m.refresh(func(c view.Collection) bool { return int(c.Side) == x%2 && c.Kind == kinds[y%len(kinds)] })
		}},
		{"a claim is bound while the cache of volumes lags", 2, bindWhileVolumesLag},
		{"the host's controllers run", 4, func(m *model, _, _ int) { m.runHost() }},
		{"the tenant's controllers run", 4, func(m *model, _, _ int) { m.runTenant() }},
		{"make a claim", 8, makeClaim},
		{"make a claim on a shared directory", 4, makeSharingClaim},
		{"clone a claim", 2, onClaim(cloneClaim)},
		{"make a twin of a volume", 2, onVolume(makeTwin)},
		{"make a twin and delete the claim", 1, onVolume(thenDeleteItsClaim(makeTwin))},
		{"the tenant's data changes owner for a while", 1, changeOwner},
		{"make a volume", 3, makeVolume},
		{"delete a claim", 4, onClaim(func(m *model, claim *corev1.PersistentVolumeClaim, _ int) { m.delete(view.Tenant, claim) })},
		{"grow a claim", 1, onClaim(growClaim)},
		{"start or end a pod", 1, onClaim(togglePod)},
		{"delete a claim under its pod", 1, onClaim(deleteUnderPod)},
		{"delete a volume", 2, onVolume(func(m *model, volume *corev1.PersistentVolume, _ int) { m.delete(view.Tenant, volume) })},
		{"change a reclaim policy", 4, onVolume(changePolicy)},
		{"change a claimRef", 2, onVolume(changeClaimRef)},
		{"change a reclaim policy and delete the claim", 2, onVolume(thenDeleteItsClaim(changePolicy))},
		{"change a claimRef and delete the claim", 1, onVolume(thenDeleteItsClaim(changeClaimRef))},
		{"move a volume and wipe its annotations", 2, onVolume(moveAndWipe)},
		{"remove a claim by force", 1, onClaim(func(m *model, claim *corev1.PersistentVolumeClaim, _ int) { m.removeByForce(claim) })},
		{"remove a copy by force", 1, onVolume(removeCopyByForce)},
		{"the host makes a claim again", 1, hostMakesClaimAgain},
		{"lose or regain the tenant's cluster rights", 1, toggleRights},
		{"run the tenant's syncer under other names", 1, runMisnamed},
		{"end a backup", 2, endBackup},
		{"take a snapshot and end its backup", 2, backUp},
		{"import a snapshot", 2, importSnapshot},
		{"expire a backup", 1, expireBackup},
		{"prune", 1, pruneOrphan},
		{"the host deletes a claim", 1, hostDeletesClaim},
		{"take a snapshot", 3, makeSnapshot},
		{"restore a snapshot", 1, restoreSnapshot},
		{"delete a snapshot", 2, deleteTenantSnapshot},
		{"change or delete a content", 2, changeContent},
		{"the host deletes a snapshot", 1, hostDeletesSnapshot},
		{"back up the tenant", 2, func(m *model, _, _ int) { m.backup = m.takeBackup() }},
		{"restore the tenant", 1, func(m *model, _, _ int) { m.loseDatastore(m.backup) }},
		{"wipe the tenant", 1, func(m *model, _, _ int) { m.loseDatastore(backup{}) }},
		{"recover", 2, recoverOrphans},
		{"undelete", 4, undeleteClaim},
		{"undelete over a claim, or one that is being deleted", 3, onClaim(undeleteOver)},
		{"prune a kept disk", 1, pruneKeptDisk},
		{"the tenant's clock runs on", 2, func(_ *model, x, _ int) { time.Sleep(time.Duration(x) * keptFor / 8) }},
		{"the controller decides on one pair", 6, whileControllerRuns(controllerDecides)},
		{"a cache of the controller's catches up", 4, whileControllerRuns(func(m *model, x, _ int) {
			kinds := []view.Kind{view.Volume, view.Claim, view.Claim, snapshotKind, contentKind}
			m.refreshWatches(true, func(c view.Collection) bool { return c.Kind == kinds[x%len(kinds)] })
		})},
		{"the tenant's host stops, uninstalls or starts the controller", 3, toggleController},
		{"delete the virtual cluster", 1, whileControllerRuns(deleteVirtualCluster)},
		{"the watches of the tenant's syncer are tidied", 2, func(m *model, _, _ int) { m.engine.Tidy() }},
	}
}

func actions() *rapid.Generator[[]action] {
	var names []string
	for _, move := range moves() {
		names = append(names, slices.Repeat([]string{move.name}, move.weight)...)
	}
	// rapid favours small values, which would give runs of one move. So a seed deals the moves evenly, and rapid
	// chooses which to keep: that way it can still shrink a failure to the few that matter.
	return rapid.Custom(func(t *rapid.T) []action {
		deal := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream")))
		var kept []action
		for _, keep := range rapid.SliceOfN(rapid.Bool(), 160, 160).Draw(t, "keep") {
			if next := (action{names[deal.IntN(len(names))], deal.IntN(12), deal.IntN(12)}); keep {
				kept = append(kept, next)
			}
		}
		return kept
	})
}

func setups() *rapid.Generator[setup] {
	return rapid.Custom(func(t *rapid.T) setup {
		return setup{
			Binder: rapid.Bool().Draw(t, "binder"), Reach: rapid.SampledFrom([]string{"sync", "patch", "read", "none"}).Draw(t, "reach"),
			KeepDeleted: rapid.SampledFrom([]config.KeepDeleted{{}, {For: keptFor.String()}, {For: keptFor.String(), UpTo: "1Gi"}}).Draw(t, "keep deleted"),
			Controller:  rapid.Bool().Draw(t, "controller"),
			EchoFirst:   rapid.Bool().Draw(t, "echo first"), DropsLabel: rapid.Bool().Draw(t, "drops a label"),
			Admission: rapid.Bool().Draw(t, "admission"),
		}
	})
}

// play runs the actions, lets the clusters settle, and returns the first promise that was broken.
func play(t *testing.T, s setup, actions []action, table kind.Table) (err error) {
	synctest.Test(t, func(*testing.T) {
		m := newModel(s, table)
		defer func() { m.stop(); m.stopController() }()
		err = m.play(actions)
	})
	return err
}

func (m *model) play(actions []action) error {
	moves := moves()
	// Each run starts with data to lose.
	start := []action{{Name: "make a claim"}, {Name: "settle"}}
	for _, action := range slices.Concat(start, actions, start[1:]) {
		m.log("%s %d %d", action.Name, action.X, action.Y)
		clock, lines := m.clock, len(m.trace)
		moves[slices.IndexFunc(moves, func(move move) bool { return move.name == action.Name })].play(m, action.X, action.Y)
		if m.violation != nil {
			return m.violation
		}
		if m.clock == clock && !strings.Contains(action.Name, "tenant") && !strings.Contains(action.Name, "cache") && !strings.Contains(action.Name, "pod") {
			m.trace = m.trace[:lines-1] // Nothing came of it.
		}
	}
	return nil
}

// decideOnOnePair has a worker take one pair, on caches that may lag. The syncer may be killed after any of its writes.
func decideOnOnePair(m *model, x, y int) {
	if y < 4 {
		m.writesLeft = y
	}
	m.engine.Next(m.ctx, func(count int) int { return x % count })
	if m.writesLeft == 0 {
		m.restart()
	}
	m.writesLeft = -1
}

func claimName(i int) string  { return []string{"a", "b", "c"}[i%3] }
func volumeName(i int) string { return []string{"v", "w"}[i%2] }

func makeClaim(m *model, x, y int) {
	claim := newClaim(claimName(x), []*string{nil, nil, new("standard"), new("standard"), new("standard"), new("retained"), new("retained"), new("")}[min(y, 7)])
	switch volume, found := pick(m.volumes(view.Tenant), x); {
	case y == 9:
		claim.Spec.VolumeName = []string{"v", "w", "free"}[x/3%3]
	case y > 9 && found:
		claim.Spec.VolumeName, claim.Spec.StorageClassName = volume.Name, &volume.Spec.StorageClassName
	}
	if m.setup.Admission && volumekind.WantsFinalizerAtOnce(m.truth(), claim) {
		claim.Finalizers = append(claim.Finalizers, translate.Finalizer)
	}
	m.log("  claim %s on volume %q: %v", claim.Name, claim.Spec.VolumeName, m.create(view.Tenant, claim))
}

func makeVolume(m *model, x, y int) {
	volume := newVolume(volumeName(x), "", []corev1.PersistentVolumeReclaimPolicy{retain, retain, destroy}[y%3])
	if y > 8 {
		volume.Spec.ClaimRef = translate.Identity{Namespace: namespace, Name: claimName(x)}.ClaimRef()
	}
	m.log("  volume %s: %v", volume.Name, m.create(view.Tenant, volume))
}

func onClaim(do func(*model, *corev1.PersistentVolumeClaim, int)) func(*model, int, int) {
	return func(m *model, x, y int) {
		if claim, found := pick(m.claims(view.Tenant), x); found {
			m.log("  on claim %s", claim.Name)
			do(m, claim, y)
		}
	}
}

func onVolume(do func(*model, *corev1.PersistentVolume, int)) func(*model, int, int) {
	return func(m *model, x, y int) {
		if volume, found := pick(m.volumes(view.Tenant), x); found {
			m.log("  on volume %s", volume.Name)
			do(m, volume, y)
		}
	}
}

// thenDeleteItsClaim gives the syncer no time between an edit and the deletion that it bears on.
func thenDeleteItsClaim(do func(*model, *corev1.PersistentVolume, int)) func(*model, *corev1.PersistentVolume, int) {
	return func(m *model, volume *corev1.PersistentVolume, y int) {
		do(m, volume, y)
		if claim := m.claim(view.Tenant, translate.Referent(volume.Spec.ClaimRef).Key()); claim != nil {
			m.delete(view.Tenant, claim)
		}
	}
}

func growClaim(m *model, claim *corev1.PersistentVolumeClaim, _ int) {
	if claim.Status.Phase == corev1.ClaimBound {
		edit(&m.api, view.Tenant, claim, func(claim *corev1.PersistentVolumeClaim) {
			request := claim.Spec.Resources.Requests.Storage()
			request.Add(resource.MustParse("1Gi"))
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = *request
		})
	}
}

func togglePod(m *model, claim *corev1.PersistentVolumeClaim, _ int) {
	if inUse(m.pods, claim) {
		m.pods = slices.DeleteFunc(slices.Clone(m.pods), func(pod corev1.Pod) bool { return inUse([]corev1.Pod{pod}, claim) })
	} else if claim.DeletionTimestamp == nil && claim.Namespace == namespace {
		m.pods = append(m.pods, newPod(claim.Name))
	}
}

func deleteUnderPod(m *model, claim *corev1.PersistentVolumeClaim, y int) {
	if !inUse(m.pods, claim) {
		togglePod(m, claim, y)
	}
	if m.delete(view.Tenant, claim); y > 3 {
		m.settle(false)
	}
}

// changePolicy flips a volume's policy. Retain binds the syncer only if it comes before the claim's deletion,
// or while a pod holds that up.
func changePolicy(m *model, volume *corev1.PersistentVolume, _ int) {
	policy := retain
	if volume.Spec.PersistentVolumeReclaimPolicy == retain {
		policy = destroy
	}
	edit(&m.api, view.Tenant, volume, func(volume *corev1.PersistentVolume) { volume.Spec.PersistentVolumeReclaimPolicy = policy })
	host := m.hostVolumeOf(volume)
	if host == nil {
		return
	}
	hostClaim := m.claim(view.Host, translate.Referent(host.Spec.ClaimRef).Key())
	if policy == destroy {
		m.retained.Delete(host.UID)
	} else if hostClaim != nil && hostClaim.UID == host.Spec.ClaimRef.UID && !m.dismissed.Has(hostClaim.UID) {
		record := m.env.Names.RecordOf(hostClaim)
		if claim := m.claim(view.Tenant, record.Key()); claim != nil && claim.UID == record.UID && (claim.DeletionTimestamp == nil || inUse(m.pods, claim)) {
			m.retained.Insert(host.UID)
		}
	}
}

func changeClaimRef(m *model, volume *corev1.PersistentVolume, y int) {
	edit(&m.api, view.Tenant, volume, func(volume *corev1.PersistentVolume) {
		if volume.Spec.ClaimRef = nil; y > 6 {
			volume.Spec.ClaimRef = translate.Identity{Namespace: namespace, Name: claimName(y)}.ClaimRef()
		}
	})
}

func hostDeletesClaim(m *model, x, _ int) {
	if claim, found := pick(m.ourHostClaims(), x); found {
		m.log("  host claim %s", claim.Name)
		m.dismissed.Insert(claim.UID)
		for _, name := range []string{claim.Spec.VolumeName, "pvc-" + string(claim.UID)} {
			if volume := m.volume(view.Host, name); volume != nil {
				m.forgetUnseenWish(volume)
				if m.isInCustody(volume) && m.holderOf(volume) == claim && translate.OrderOn(claim) == nil && !plan.HasFinalizer(claim) {
					m.keptUntil[volume.UID] = time.Now().Add(hostKeepsFor)
				}
			}
		}
		givenUp := m.givenUp()
		m.delete(view.Host, claim)
		// What the host's administrator gives up is no doing of ours.
		for uid := range m.givenUp().Difference(givenUp) {
			m.retained.Delete(uid)
			delete(m.keptUntil, uid)
		}
	}
}

func recoverOrphans(m *model, _, _ int) {
	for _, pair := range m.pairs() {
		m.command(m.gather(pair).Recover(m.truth()).Writes)
	}
}

// command makes the writes of another process than the syncer.
func (m *model) command(writes []plan.Write) {
	for _, write := range writes {
		before, givenUp := m.objects[write.Ref()], m.givenUp()
		if write.Side == view.Host && before != nil && !write.Permit.Allows(before, write.After) {
			m.violate(fmt.Errorf("%s %s (%s) has no permit", write.Verb, write.Ref(), write.Why))
		}
		err := m.write(write, before)
		m.log("  %s %s: %s (%v)", write.Verb, write.Ref(), write.Why, err)
		if errors.Is(err, errConflict) {
			return
		}
		m.violate(err)
		m.wrote(write, before, givenUp)
	}
}

func bindWhileVolumesLag(m *model, x, _ int) {
	makeClaim(m, x, 2)
	for range 4 {
		m.refresh(func(c view.Collection) bool { return c != view.Collection{Side: view.Host, Kind: view.Volume} })
		m.work(func(int) int { return 0 })
		m.runHost()
	}
}
