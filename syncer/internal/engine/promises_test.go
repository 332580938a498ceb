package engine_test

import (
	"flag"
	"log"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// TestMain makes the runs seeded and quick. For a longer search, give -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "100", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func TestPromisesHoldWhateverHappens(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		if err := play(t, setups().Draw(rt, "setup"), actions().Draw(rt, "actions"), kinds.Table()); err != nil {
			rt.Fatal(err)
		}
	})
}

// The host binds the claim to another disk before the first copy is named in it.
func TestCopyOfAClaimBoundElsewhereGoes(t *testing.T) {
	run := []action{
		{"a claim is bound while the cache of volumes lags", 2, 0}, {"the host makes a claim again", 1, 0},
		{"a cache catches up", 1, 1}, {"a cache catches up", 1, 0}, {"decide on one pair", 4, 3},
	}
	for pair := range 6 {
		run[len(run)-1].X = pair
		if err := play(t, setup{Reach: "sync"}, run, kinds.Table()); err != nil {
			t.Fatal(err)
		}
	}
}

// The claim comes to name another volume just after its copy was made. Kubernetes protects a volume that says Bound.
func TestCopyOfACrossedClaimCanBeDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(setup{Reach: "sync"}, kinds.Table())
		defer func() { m.stop() }()
		m.settle(false)
		bindWhileVolumesLag(m, 0, 0)
		key := types.NamespacedName{Namespace: namespace, Name: claimName(0)}
		name := m.claim(view.Host, m.env.Names.HostKey(key)).Spec.VolumeName
		m.command(m.planFor(view.Named(view.Volume, name)).Writes)
		edit(&m.api, view.Tenant, m.claim(view.Tenant, key), func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeName = "other" })
		m.runTenant()

		m.delete(view.Tenant, m.volume(view.Tenant, name))
		m.settle(false)
		if left := m.volume(view.Tenant, name); left != nil || m.violation != nil {
			t.Fatalf("the copy is left: %t, and the broken promise is: %v", left != nil, m.violation)
		}
		if m.volume(view.Host, name) == nil {
			t.Fatal("the host's volume went with its copy")
		}
	})
}

// The datastore is from before two backups, and the second has retained the host's snapshot.
func TestRestoredSnapshotIsNotReadyOnceTheHostsIsRetained(t *testing.T) {
	run := []action{
		{Name: "take a snapshot"}, {Name: "settle"}, {Name: "back up the tenant"}, {Name: "end a backup"}, {Name: "settle"},
		{Name: "recover"}, {Name: "settle"}, {Name: "end a backup"}, {Name: "settle"}, {Name: "restore the tenant"},
	}
	if err := play(t, setup{Binder: true, Reach: "sync"}, run, kinds.Table()); err != nil {
		t.Fatal(err)
	}
}

// A claim comes back while the host's volumes cannot be read, and its own is one that the tenant had made.
func TestClaimNeverTakesThePrivateNameOfItsVolume(t *testing.T) {
	rights := action{Name: "lose or regain the tenant's cluster rights"}
	for _, comeBack := range []action{{"make a claim", 1, 8}, {"make a claim", 4, 9}, {Name: "recover"}} {
		run := []action{{"make a claim", 1, 8}, {"make a volume", 1, 8}, rights, {Name: "wipe the tenant"}, comeBack, {Name: "settle"}, rights}
		for _, binder := range []bool{false, true} {
			if err := play(t, setup{Binder: binder, Reach: "sync"}, run, kinds.Table()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// decidedBy is a pair with a broken decision.
type decidedBy struct {
	kind.Gathered
	plan plan.Plan
}

func (in decidedBy) Decide() plan.Plan { return in.plan }

// deletingHostClaims breaks the claims' decision, so that it deletes a host claim whenever isDue says so.
func deletingHostClaims(isDue func(claim *corev1.PersistentVolumeClaim) bool) func(kind.Table) {
	return func(table kind.Table) {
		gather := table.Of(view.Claim).Gather
		table.Of(view.Claim).Gather = func(v view.View, key types.NamespacedName) kind.Gathered {
			host := v.Claim(view.Host, v.Names.HostKey(key))
			if host == nil || host.DeletionTimestamp != nil || !isDue(v.Claim(view.Tenant, key)) {
				return gather(v, key)
			}
			forged := disk.Decide(disk.Facts{Objects: []types.UID{host.UID}, Fresh: true}).Permit
			return decidedBy{gather(v, key), plan.Plan{}.Delete(view.Host, host, "break the rule").Permitted(forged)}
		}
	}
}

// gatheringWith has every kind see another view than the true one.
func gatheringWith(distort func(view.View) view.View) func(kind.Table) {
	return func(table kind.Table) {
		for _, d := range table {
			if gather := d.Gather; gather != nil {
				d.Gather = func(v view.View, key types.NamespacedName) kind.Gathered { return gather(distort(v), key) }
			}
		}
	}
}

// blindTo finds no evidence in one collection, and none in the Lease.
type blindTo struct {
	view.Reader
	collection view.Collection
}

func (blindTo) Ownership() disk.Ownership { return disk.Ownership{} }

func (b blindTo) Search(collection view.Collection, namespace string, terms ...string) []client.Object {
	if collection == b.collection {
		return nil
	}
	return b.Reader.Search(collection, namespace, terms...)
}

func overlooking(side view.Side, of view.Kind) func(kind.Table) {
	return gatheringWith(func(v view.View) view.View {
		v.Reader = blindTo{v.Reader, view.Collection{Side: side, Kind: of}}
		return v
	})
}

// TestModelCatchesBrokenRules shows that the model can fail.
func TestModelCatchesBrokenRules(t *testing.T) {
	for name, test := range map[string]struct {
		breakIt func(kind.Table)
		want    string
		// first, if set, begins each run, for a rule that few runs would come near.
		first []action
	}{
		"absence is taken for a deletion": {
			want:    "was deleted unasked",
			breakIt: deletingHostClaims(func(claim *corev1.PersistentVolumeClaim) bool { return claim == nil }),
		},
		"a claim is deleted without regard to its volume": {
			want:    "had asked for Retain",
			breakIt: deletingHostClaims(func(claim *corev1.PersistentVolumeClaim) bool { return claim != nil && claim.DeletionTimestamp != nil }),
		},
		"a deleted claim's disk is not kept": {
			want: "could still be undeleted",
			breakIt: gatheringWith(func(v view.View) view.View {
				v.Env = v.Clone()
				v.KeepFor = 0
				return v
			}),
		},
		"the host's other volumes are overlooked": {
			want: "uses it", breakIt: overlooking(view.Host, view.Volume),
			first: []action{{"make a claim on a shared directory", 1, 0}, {"delete a claim", 0, 0}, {Name: "settle"}, {"make a claim on a shared directory", 0, 0}, {Name: "settle"}},
		},
		"a twin is overlooked": {
			want: "names it too", breakIt: overlooking(view.Tenant, view.Volume),
			first: []action{{Name: "make a twin and delete the claim"}},
		},
		"a pending copy is overlooked": {
			want: "was filled from it", breakIt: overlooking(view.Tenant, view.Claim),
			first: []action{{"clone a claim", 0, 7}},
		},
		"a claim that names the volume is overlooked": {
			want: "asks for", breakIt: overlooking(view.Tenant, view.Claim),
			first: []action{{"make a claim", 1, 10}},
		},
		"the Lease is overlooked": {want: "another control plane may own it", breakIt: overlooking(view.Host, view.Class)},
		"a host volume that is seen late wakes nothing": {
			want:    "a wake-up was missed",
			breakIt: func(table kind.Table) { table.Of(view.Volume).HostPairs = kind.RecordedPair },
		},
	} {
		t.Run(name, func(t *testing.T) {
			table := kinds.Table()
			test.breakIt(table)
			for seed := range 2000 {
				if err := play(t, setups().Example(seed), append(slices.Clip(test.first), actions().Example(seed)...), table); err != nil && strings.Contains(err.Error(), test.want) {
					t.Logf("caught with seed %d", seed)
					return
				}
			}
			t.Errorf("no run said %q", test.want)
		})
	}
}

// A request takes two writes, to the record and to the host's content.
func TestSnapshotPolicyOutlastsACrashBetweenItsWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(setup{Reach: "sync"}, kinds.Table())
		defer func() { m.stop() }()
		if err := m.play([]action{{Name: "take a snapshot"}}); err != nil {
			t.Fatal(err)
		}
		for _, policy := range []snapshotv1.DeletionPolicy{retainSnapshot, deleteSnapshot} {
			edit(&m.api, view.Tenant, m.contents(view.Tenant)[0], func(content *snapshotv1.VolumeSnapshotContent) { content.Spec.DeletionPolicy = policy })
			m.refresh(everything)
			m.writesLeft = 1
			m.work(func(int) int { return 0 })
			m.restart()
			m.settle(false)
			if got := m.contents(view.Host)[0].Spec.DeletionPolicy; got != policy || m.violation != nil {
				t.Errorf("the host's content says %s, want %s: %v", got, policy, m.violation)
			}
		}
	})
}

// The syncer hears of the claim's binding, and tidies its watches, before it hears of the volume.
func TestVolumeOfAnOrphanIsHeldThoughItIsSeenLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(keeping("patch", false), kinds.Table())
		defer func() { m.stop() }()
		m.settle(false)
		bindWhileVolumesLag(m, 0, 0)
		m.removeByForce(m.claims(view.Tenant)[0])
		m.refresh(inTenant)
		m.work(func(int) int { return 0 })
		m.engine.Tidy()
		if m.settle(false); m.violation != nil {
			t.Fatal(m.violation)
		}
	})
}

// The host controller cannot see the claim that names the first volume, and takes both volumes for done with.
func TestSharedDataStaysForAClaimThatTheHostCannotSee(t *testing.T) {
	for _, hasController := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			m := newModel(setup{Reach: "sync", Controller: hasController}, kinds.Table())
			defer func() { m.stop(); m.stopController() }()
			makeSharingClaim(m, 0, 0)
			makeSharingClaim(m, 1, 0)
			m.settle(false)
			first, last := m.claims(view.Tenant)[0], m.claims(view.Tenant)[1]
			m.delete(view.Tenant, first)
			m.settle(false)

			asker := newClaim(claimName(2), new(sharedClass))
			asker.Spec.VolumeName = first.Spec.VolumeName
			m.violate(m.create(view.Tenant, asker))
			m.delete(view.Tenant, last)
			m.settle(false)
			if m.volume(view.Host, first.Spec.VolumeName) == nil || m.violation != nil {
				t.Errorf("with a controller, %t: the volume that is asked for has gone, or this promise is broken: %v", hasController, m.violation)
			}
		})
	}
}

// A binder gives the volume a claim, and it is deleted before it has been found alone on its disk.
func TestClaimIsToldThatItsUncheckedVolumeIsBeingDeleted(t *testing.T) {
	run := []action{
		{"delete the virtual cluster", 10, 11}, {"make a claim", 2, 10}, {"make a volume", 0, 8}, {"decide on one pair", 6, 1},
		{"decide on one pair", 5, 2}, {"decide on one pair", 9, 6}, {"the tenant's controllers run", 5, 8}, {"delete a volume", 5, 0},
	}
	with := setup{Binder: true, Reach: "sync", Controller: true, Admission: true, EchoFirst: true, KeepDeleted: config.KeepDeleted{For: keptFor.String()}}
	if err := play(t, with, run, kinds.Table()); err != nil {
		t.Fatal(err)
	}
}

// inModel runs a test on a new model that has one Bound claim, and fails it if a promise is broken.
func inModel(t *testing.T, s setup, test func(t *testing.T, m *model)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		m := newModel(s, kinds.Table())
		defer func() { m.stop(); m.stopController() }()
		makeClaim(m, 0, 0)
		m.settle(false)
		if test(t, m); m.violation != nil {
			t.Error(m.violation)
		}
	})
}

// The claim comes from a backup, its name on the host has gone to a later one, and its own disk is retained.
func TestRecoveredVolumeRemembersItsClaim(t *testing.T) {
	inModel(t, setup{Reach: "patch"}, func(t *testing.T, m *model) {
		before := m.takeBackup()
		thenDeleteItsClaim(changePolicy)(m, m.volumes(view.Tenant)[0], 0)
		m.settle(false)
		makeClaim(m, 0, 0)
		m.settle(false)
		m.loseDatastore(before)
		m.removeByForce(m.volumes(view.Tenant)[0])
		recoverOrphans(m, 0, 0)
		if m.settle(false); m.claims(view.Tenant)[0].Status.Phase != corev1.ClaimLost {
			t.Errorf("the claim is %s", m.claims(view.Tenant)[0].Status.Phase)
		}
	})
}

// A volume that names another claim loses its protection, and can be gone before the syncer has seen what it said.
func TestRetainThatWentWithItsVolumeStillKeepsTheDisk(t *testing.T) {
	for _, reach := range []string{"none", "patch", "sync"} {
		inModel(t, setup{Reach: reach, Controller: true}, func(t *testing.T, m *model) {
			claim := m.claims(view.Tenant)[0]
			changePolicy(m, m.volumes(view.Tenant)[0], 0)
			m.removeByForce(m.volumes(view.Tenant)[0])
			m.delete(view.Tenant, claim)
			m.settle(false)
			time.Sleep(2 * hostKeepsFor)
			if m.settle(false); m.volume(view.Host, claim.Spec.VolumeName) == nil {
				t.Errorf("with the reach %s, the disk has gone", reach)
			}
		})
	}
}
